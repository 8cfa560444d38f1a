"""The losses that a change accepts, and how to accept one."""

import json
import re
from collections import Counter

from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.reports.prose.blocks import Item, SpanKind, span
from toolselect.reports.prose.case_names import Cases, case_name
from toolselect.reports.prose.decision import move_summary
from toolselect.reports.prose.groups import group_summary
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import GroupMove, Verdict
from toolselect.wording import listing

_MOST_LINES = 10
_MOST_TOOLS_FOR_A_TOTAL = 3


def waived_sentences(comparison: Comparison) -> list[str]:
    """Each new waiver, with its reason and the losses that it covers."""
    cases = comparison.suite.cases_by_id
    lines = []
    for name, reason in list(comparison.waivers.items())[:_MOST_LINES]:
        losses = [
            group_summary(waived.loss) if isinstance(waived.loss, GroupMove) else move_summary(waived.loss, cases)
            for waived in comparison.decision.waived
            if waived.waiver == name
        ]
        covered = listing(losses, most=3) or "no loss of its own was shown"
        text = f"Waived: {case_name(name, cases)}, because {span(reason, SpanKind.WORDS, limit=400)}: {covered}."
        lines.append(text)
    if len(comparison.waivers) > _MOST_LINES:
        lines.append(f"Waived: {len(comparison.waivers) - _MOST_LINES} more, in the JSON report.")
    return lines


def how_to_waive(comparison: Comparison) -> tuple[str, list[Item]]:
    """A sentence, and the lines to paste. Both are empty where there is nothing to waive."""
    if comparison.verdict is not Verdict.REGRESSED or comparison.kind is ComparisonKind.DRIFT:
        return "", []
    names = _names_of_losses(comparison) or _tools_that_lost_most(comparison)
    text = f"To accept a loss, put its line under {span('waive:')} in the suite, with your reason."
    if any(name in comparison.suite.waivers for name in names):
        text += " A waiver that the base has already counts only if you reword it."
    if comparison.base_is_the_head:
        text += f" A waiver counts against a base that lacks it, so also pass {span('--base HEAD')}."
    items = [_waiver_item(name, comparison.suite.cases_by_id) for name in names]
    return (text, items) if names else ("", [])


def _waiver_item(name: str, cases: Cases) -> Item:
    line = span(f"{_as_yaml_key(name)}: Why this loss is acceptable.", limit=1000)
    comments: tuple[Item, ...] = ()
    if name in cases and cases[name].has_derived_id:
        comments = (Item(span(f"# {cases[name].subject}"), is_for_pasting=True),)
    return Item(line, children=comments, is_for_pasting=True)


def _names_of_losses(comparison: Comparison) -> list[str]:
    decision = comparison.decision
    names = [move.case for move in decision.moved if move.confirmed and move.direction is Direction.WORSE]
    for group in decision.groups:
        if group.tool and group.confirmed and group.direction is Direction.WORSE:
            names.append(group.tool)
    return list(dict.fromkeys(names))


def _tools_that_lost_most(comparison: Comparison) -> list[str]:
    lost: Counter[str] = Counter()
    expected = {case.id: case.expected for case in comparison.suite.cases}
    for part in comparison.parts:
        for answer in part.base.answers:
            lost[expected[answer.case.id][0]] += round(1000 * answer.credit)
        for answer in part.head.answers:
            lost[answer.case.expected[0]] -= round(1000 * answer.credit)
    return [tool for tool, points in lost.most_common(_MOST_TOOLS_FOR_A_TOTAL) if points > 0]


def _as_yaml_key(name: str) -> str:
    if re.fullmatch(r"\w[\w.-]*", name):
        return name
    # A report joins runs of white space into one space, so any other is written as an escape.
    quoted = json.dumps(name, ensure_ascii=False)
    return re.sub(r"(?<= ) |[^\S ]", lambda match: f"\\u{ord(match[0]):04x}", quoted)
