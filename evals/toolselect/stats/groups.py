"""Judges sample cases in groups, with the case as the unit.

Any edit moves a few borderline requests for real, some up and some down, so a sample case proves nothing alone. The
question is whether a group of them moved one way by more than that, which a sign-flip permutation test answers.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean

from msgspec import Struct

from toolselect.stats.draws import Procedure, draw_pairs
from toolselect.stats.paired import (
    EPSILON,
    Direction,
    Metric,
    Observation,
    PairedSamples,
    by_case,
    direction_of,
    distinct,
    mean,
)
from toolselect.stats.permutation import sign_flip_p
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import ComparisonDesign, Decision, GroupKind, GroupMove

# How the error rate is shared. An edited tool takes few requests from others, so they need most of it to show at all.
_WEIGHT_OF_TAKEN = 0.66
_WEIGHT_OF_EDITED_TOOLS = 0.17
_WEIGHT_OF_ALL = 0.12
_WEIGHT_OF_OTHER_TOOLS = 0.05
# A group is retested if its first pass has a p within this factor of its level, and no higher than the second figure.
_RETEST_FACTOR = 20
_HIGHEST_P_RETESTED = 0.35
# Until it is retested, a loss with a p within this factor of its level leaves the verdict undecided.
_DOUBT_FACTOR = 2
_MOST_PAIRS_PER_CELL = 4
_DRAWS_PER_ANSWER = 7 / 6
_DRAWS_ALWAYS_ALLOWED = 200

_Case = list[PairedSamples]
"""One case and metric, across its models and conditions."""


def usual_draws_allowed(answers: int) -> int:
    """For this many answers on one side. It is passed only where one pair for each differing cell takes more."""
    return max(_DRAWS_ALWAYS_ALLOWED, int(_DRAWS_PER_ANSWER * answers))


class _Group(Struct, eq=False, kw_only=True, dict=True):
    kind: GroupKind
    tool: str | None
    cases: list[_Case]
    weight: float
    job: str | None = None
    level: float = 0.0

    @cached_property
    def differing(self) -> list[_Case]:
        """Of each case, the cells whose sides differ in the first pass. The others are taken not to have moved."""
        cases = [[samples for samples in case if abs(self._change(samples)) > EPSILON] for case in self.cases]
        return [case for case in cases if case]

    @property
    def differing_cells(self) -> list[PairedSamples]:
        return [samples for case in self.differing for samples in case]

    def changes(self, *, retested: bool = False) -> list[float]:
        """For each differing case, how much better the head did."""
        return [sum(self._change(samples, retested=retested) for samples in case) for case in self.differing]

    def _change(self, samples: PairedSamples, *, retested: bool = False) -> float:
        base, head = samples.evidence(retested=retested)
        return fmean(map(self._value, head)) - fmean(map(self._value, base))

    def _value(self, observation: Observation) -> float:
        # Here only the picks of this tool count, so that other misses add no noise.
        if self.kind is GroupKind.TAKEN and observation.choice != self.tool:
            return 1.0
        return observation.value


def judge_groups(all_samples: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> Procedure[None]:
    """Adds the groups that moved to the decision."""
    groups = list(_groups(all_samples, plan))
    _share_level(groups, plan.level)
    decision.sample_totals = [_move(group, retested=False) for group in groups if group.kind is GroupKind.ALL]
    first_pass = {group: _move(group, retested=False) for group in groups if group.level and group.differing}
    if plan.design is ComparisonDesign.OLD_BASE:
        yield from _retest(first_pass, groups, all_samples, decision)
    else:
        decision.groups += [move for group, move in first_pass.items() if _is_significant(group, move, retested=False)]


def _retest(
    first_pass: dict[_Group, GroupMove], groups: list[_Group], all_samples: list[PairedSamples], decision: Decision
) -> Procedure[None]:
    """The base's answers may be old, so they only choose what to retest."""
    flagged = [group for group, move in first_pass.items() if move.p <= _highest_p_retested(group)]
    if not (yield from draw_pairs(_pairs(flagged, groups, all_samples), decision)):
        decision.groups += [
            first_pass[group].as_unconfirmed() for group in flagged if _is_doubt(group, first_pass[group])
        ]
        return
    for group in flagged:
        move = _move(group, retested=True)
        if move.direction is first_pass[group].direction and _is_significant(group, move, retested=True):
            decision.groups.append(move)


def _highest_p_retested(group: _Group) -> float:
    return min(_HIGHEST_P_RETESTED, _RETEST_FACTOR * group.level)


def _is_doubt(group: _Group, move: GroupMove) -> bool:
    return move.direction is Direction.WORSE and move.p <= _DOUBT_FACTOR * group.level


def _is_significant(group: _Group, move: GroupMove, *, retested: bool) -> bool:
    # A tool that takes only requests which failed anyway has cost nothing.
    credit = 0.0
    for samples in group.differing_cells:
        base, head = samples.evidence(retested=retested)
        credit += mean(head) - mean(base)
    return move.p <= group.level and direction_of(credit) is move.direction


def _move(group: _Group, *, retested: bool) -> GroupMove:
    changes = group.changes(retested=retested)
    direction = direction_of(sum(changes))
    largest_first = sorted(zip(changes, group.differing, strict=True), key=lambda item: -abs(item[0]))
    cells = [samples for case in group.cases for samples in case]
    # The few cases of a taken group were chosen by their first answers, so all their draws give a fairer share.
    use_all_draws = group.kind is GroupKind.TAKEN
    return GroupMove(
        kind=group.kind,
        tool=group.tool,
        job=group.job,
        metric=cells[0].metric if cells else Metric.FIRST_TOOL,
        direction=direction,
        cases=len(group.cases),
        before=fmean(mean(samples.all_base if use_all_draws else samples.base) for samples in cells),
        after=fmean(mean(samples.all_head if use_all_draws else samples.head) for samples in cells),
        p=sign_flip_p(changes),
        movers=[case for change, case in largest_first if direction_of(change) is direction],
        differing=len(changes),
    )


def _pairs(flagged: list[_Group], groups: list[_Group], all_samples: list[PairedSamples]) -> dict[PairedSamples, int]:
    # The number of pairs depends on which cells differ, and never on which way, so it biases no test.
    differing = {samples for group in groups for samples in group.differing_cells}
    allowed = usual_draws_allowed(sum(len(samples.head) for samples in all_samples))
    each = max(1, min(_MOST_PAIRS_PER_CELL, allowed // (2 * max(1, len(differing)))))
    cells = (samples for group in flagged for samples in group.differing_cells)
    return {samples: samples.in_whole_wordings(each) for samples in cells if not samples.deterministic}


def _groups(all_samples: list[PairedSamples], plan: AnalysisPlan) -> Iterator[_Group]:
    for metric in Metric:
        cases = by_case(distinct(samples for samples in all_samples if samples.metric is metric))
        if metric is Metric.TURNS or not cases:
            continue
        counted = [case for case in cases if not _is_waived(case, plan)]
        if counted:
            yield _Group(kind=GroupKind.ALL, tool=None, cases=counted, weight=_WEIGHT_OF_ALL)
        yield from _tool_groups(cases, plan)
        if metric is Metric.FIRST_TOOL:
            yield from _taken_groups(cases, plan)


def _tool_groups(cases: list[_Case], plan: AnalysisPlan) -> Iterator[_Group]:
    by_tool: defaultdict[str, list[_Case]] = defaultdict(list)
    for case in cases:
        is_waived = _is_waived(case, plan)
        for tool in case[0].wanted:
            # A waived tool is still tested, so that its loss can be reported.
            if tool in plan.waived or not is_waived:
                by_tool[tool].append(case)
    edited = by_tool.keys() & plan.edited_tools
    for tool, of_tool in by_tool.items():
        if tool in edited:
            weight = _WEIGHT_OF_EDITED_TOOLS / len(edited)
        else:
            weight = _WEIGHT_OF_OTHER_TOOLS / (len(by_tool) - len(edited))
        by_job = _cases_by_job(tool, of_tool)
        # The tool and its jobs share one weight, half each.
        yield _Group(kind=GroupKind.WANTED, tool=tool, cases=of_tool, weight=weight / 2 if by_job else weight)
        for job, of_job in by_job.items():
            yield _Group(kind=GroupKind.WANTED, tool=tool, job=job, cases=of_job, weight=weight / 2 / len(by_job))


def _cases_by_job(tool: str, cases: list[_Case]) -> dict[str, list[_Case]]:
    by_job: defaultdict[str, list[_Case]] = defaultdict(list)
    for case in cases:
        for job in case[0].wanted_jobs:
            if job.startswith(f"{tool}("):
                by_job[job].append(case)
    return {job: of_job for job, of_job in by_job.items() if len(of_job) < len(cases)}


def _taken_groups(cases: list[_Case], plan: AnalysisPlan) -> Iterator[_Group]:
    by_tool: defaultdict[str, list[_Case]] = defaultdict(list)
    for case in cases:
        for tool in sorted(_wrong_picks(case) & plan.edited_tools):
            if tool in plan.waived or not _is_waived(case, plan):
                by_tool[tool].append(case)
    for tool, taken in by_tool.items():
        yield _Group(kind=GroupKind.TAKEN, tool=tool, cases=taken, weight=_WEIGHT_OF_TAKEN / len(plan.edited_tools))


def _wrong_picks(case: _Case) -> set[str]:
    """What either side picked in the first pass in place of the expected tools."""
    picks = {observation.choice for samples in case for observation in (*samples.base, *samples.head)}
    return picks.difference(case[0].wanted)


def _is_waived(case: _Case, plan: AnalysisPlan) -> bool:
    if not plan.waived:
        return False
    return bool(case[0].waiver(plan.waived) or _wrong_picks(case) & plan.waived & plan.edited_tools)


def _share_level(groups: list[_Group], level: float) -> None:
    """A weighted Bonferroni correction with Tarone's step: a group with too few differing cases needs no share."""

    def lowest_p_per_weight(group: _Group) -> float:
        return 0.5 ** len(group.differing) / group.weight

    able = sorted(groups, key=lowest_p_per_weight)
    weights = sum(group.weight for group in able)
    while able and lowest_p_per_weight(able[-1]) > level / weights:
        weights -= able.pop().weight
    for group in able:
        group.level = level * group.weight / weights
