"""What a report says of single cases, which the page shows beside them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core.case import UNREVIEWED, Case
from toolselect.jobs.compare.changed_tests import ChangeKind
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.decision import METRIC_SUFFIXES
from toolselect.reports.prose.document import Report
from toolselect.stats.paired import Direction, Metric, Observation, PairedSamples
from toolselect.stats.verdict import Decision, GroupMove, Move
from toolselect.wording import count, listing, number

_TONES = {Direction.WORSE: "bad", Direction.BETTER: "good", Direction.SIDEWAYS: ""}
_TAG_MEANINGS = {
    UNREVIEWED: "Its label only says what production did, which may itself be wrong.",
    "disputed": "A second opinion differed from its label.",
}


class Finding(NamedTuple):
    """A flag on a case, with what it means. data.js reads it by position."""

    flag: str
    text: str
    tone: str = ""
    rank: int = 0
    """In a comparison, the cases with the highest come first."""
    model: str = ""
    """With `condition`, the cell that shows it best."""
    condition: str = ""


def findings_by_case(report: Report) -> dict[str, list[Finding]]:
    found: list[tuple[str, Finding]] = []
    if isinstance(report, Comparison):
        found += _of_decision(report.decision, suffix="")
        found += _waived(report)
        found += _changed_tests(report)
    else:
        for decision in report.distractor_effects.values():
            found += _of_decision(decision, suffix=" with distractors")
    for case in report.suite.cases:
        found += [(case.id, finding) for finding in _of_case(case)]

    by_case: defaultdict[str, list[Finding]] = defaultdict(list)
    for case_id, finding in dict.fromkeys(found):
        by_case[case_id].append(finding)
    return by_case


def _of_case(case: Case) -> Iterator[Finding]:
    if case.sample:
        yield Finding(flag="sample", text="It stands for requests like it, and counts only in its groups.")
    for tag, meaning in _TAG_MEANINGS.items():
        if tag in case.tags:
            yield Finding(flag=tag, text=meaning, tone="warning")


def _of_decision(decision: Decision, *, suffix: str) -> Iterator[tuple[str, Finding]]:
    for move in decision.moved:
        yield move.case, _of_move(move, suffix=suffix)
    # The groups of one tool say more than that of all the cases.
    for group in [group for group in decision.groups if group.tool] or decision.groups:
        for cells in group.movers:
            yield cells[0].case, _of_group(group, cells[0], suffix=suffix)
    for move in decision.wording_moves:
        yield move.case, Finding(flag="a wording did worse", text="That alone decides nothing.", tone="warning", rank=1)


def _of_move(move: Move, *, suffix: str) -> Finding:
    flag = f"{move.direction}{METRIC_SUFFIXES[move.metric]}{suffix}"
    tone = _TONES[move.direction]
    rank = 6 if move.direction is Direction.WORSE else 3
    if not move.confirmed:
        flag = f"looks {flag}"
        tone = "warning"
        rank -= 1
    worst = min(move.samples, key=lambda samples: samples.first_change)
    return Finding(flag=flag, text=_evidence(move), tone=tone, rank=rank, model=worst.model, condition=worst.condition)


def _evidence(move: Move) -> str:
    """How the shares in a verdict come about."""
    text = f"On {listing(move.models)}; {listing(move.conditions)}."
    # A number of turns is no share.
    if move.metric is Metric.TURNS:
        return text
    before, after = move.shares
    cells = move.samples
    base = _sources([cell.base for cell in cells], [cell.confirming_base for cell in cells])
    head = _sources([cell.head for cell in cells], [cell.confirming_head for cell in cells])
    return f"{text} From {before:.0%} ({base}) to {after:.0%} ({head})."


def _sources(repeats: list[list[Observation]], draws: list[list[Observation]]) -> str:
    text = f"{_points(repeats)} in the repeats"
    if any(draws):
        text += f" and {_points(draws)} in confirming draws"
    return text


def _points(cells: list[list[Observation]]) -> str:
    values = [observation.value for cell in cells for observation in cell]
    return f"{number(sum(values))} of {len(values)}"


def _of_group(group: GroupMove, cell: PairedSamples, *, suffix: str) -> Finding:
    members = count(group.cases, "sample case")
    if group.tool:
        members += f" in the group of {group.job or group.tool}"
    text = f"The {members} went from {group.before:.0%} to {group.after:.0%}{METRIC_SUFFIXES[group.metric]}."
    return Finding(
        flag=f"group {'is' if group.confirmed else 'looks'} {group.direction}{suffix}",
        text=text,
        tone=_TONES[group.direction] if group.confirmed else "warning",
        rank=4 if group.direction is Direction.WORSE else 2,
        model=cell.model,
        condition=cell.condition,
    )


def _waived(comparison: Comparison) -> Iterator[tuple[str, Finding]]:
    for waiver, loss in comparison.decision.waived:
        reason = f"The reason: {comparison.waivers[waiver]}"
        if isinstance(loss, Move):
            yield loss.case, _of_move(loss, suffix="")._replace(tone="warning", rank=1)
            cases = [loss.case]
        else:
            cases = [cells[0].case for cells in loss.movers]
        for case in cases:
            yield case, Finding(flag="waived", text=reason, tone="warning", rank=1)


def _changed_tests(comparison: Comparison) -> Iterator[tuple[str, Finding]]:
    for change in comparison.changed_tests:
        if change.case:
            yield change.case, Finding(flag="weakened", text=f"It lost the condition {change.name}.", tone="warning")
        elif change.kind in (ChangeKind.RELABELLED, ChangeKind.WEAKENED):
            yield change.name, Finding(flag=change.kind, text=change.detail, tone="warning")
    for case in comparison.cases.added:
        yield case, Finding(flag="new", text="The base does not have this case.")
    for case in comparison.cases.reworded:
        yield case, Finding(flag="reworded", text="The old wording is no longer tested.", tone="warning")
    for case in comparison.drifted_cases:
        yield case, Finding(flag="drifted", text="Outside the edit, the same request got other answers.")
