"""What became of sample cases, in words."""

from collections import Counter

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL
from toolselect.reports.prose.blocks import Item, SpanKind, span
from toolselect.reports.prose.decision import METRIC_SUFFIXES, move_item, p_value
from toolselect.stats.paired import Direction, PairedSamples
from toolselect.stats.verdict import Decision, GroupKind, GroupMove
from toolselect.wording import count

_MOST_QUOTED = 3


def group_summary(group: GroupMove) -> str:
    """Such as "requests for code_read fell from 91% to 58%"."""
    shares = f"from {group.before:.0%} to {group.after:.0%}{METRIC_SUFFIXES[group.metric]}"
    if group.kind is GroupKind.TAKEN:
        verb = "takes" if group.direction is Direction.WORSE else "no longer takes"
        return f"{span(group.tool or '')} {verb} requests that are not meant for it (their score went {shares})"
    return f"{_subject(group)} {_verb(group)} {shares}"


def _subject(group: GroupMove) -> str:
    if group.tool is None:
        return f"the {count(group.cases, 'sample case')}"
    return "requests for no tool" if group.tool == NO_TOOL else f"requests for {span(group.job or group.tool)}"


def _verb(group: GroupMove) -> str:
    # A provider that has changed since the base can make the recorded shares point the other way.
    if group.direction is Direction.WORSE and group.after < group.before:
        return "fell"
    if group.direction is Direction.BETTER and group.after > group.before:
        return "rose"
    return "went"


def _group_item(group: GroupMove, cases: dict[str, Case], *, with_quotes: bool) -> Item:
    """The summary and its evidence, and under it a few of the requests that moved most."""
    evidence = p_value(group.p) if group.confirmed else "not confirmed"
    text = (
        f"{group_summary(group)}: {len(group.movers)} of {count(group.cases, 'case')} got {group.direction}; {evidence}"
    )
    if not with_quotes:
        return Item(text)
    quotes = [_quote(cells, cases[cells[0].case]) for cells in group.movers[:_MOST_QUOTED]]
    return Item(text, children=tuple(quotes))


def _quote(cells: list[PairedSamples], case: Case) -> Item:
    before = Counter(observation.pick for samples in cells for observation in samples.all_base)
    after = Counter(observation.pick for samples in cells for observation in samples.all_head)
    return Item(f"{span(case.ask, SpanKind.WORDS)}: from {_commonest(before - after)} to {_commonest(after - before)}")


def _commonest(picks: Counter[str]) -> str:
    return span(max(sorted(picks), key=picks.__getitem__)) if picks else "the same"


def moved_items(decision: Decision, cases: dict[str, Case]) -> list[Item]:
    """The plain cases that moved, and then the groups of sample cases."""
    return [move_item(move, cases) for move in decision.moved] + group_items(decision, cases)


def group_items(decision: Decision, cases: dict[str, Case]) -> list[Item]:
    of_tools = [group for group in decision.groups if group.tool]
    items = [_group_item(group, cases, with_quotes=True) for group in of_tools]
    # The whole suite would only quote the tools' requests again.
    items += [_group_item(group, cases, with_quotes=not of_tools) for group in decision.groups if not group.tool]
    return items
