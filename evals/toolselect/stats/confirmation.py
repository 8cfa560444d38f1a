"""Decides which confirming draws to ask for. It depends on the answers alone, so a replay retraces it exactly."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from toolselect.stats.bayes_factor import log_bayes_factor
from toolselect.stats.paired import (
    EPSILON,
    Direction,
    Fetch,
    Metric,
    Observation,
    PairedSamples,
    by_case,
    direction_of,
    distinct,
    mean,
)
from toolselect.stats.permutation import TotalTest
from toolselect.stats.sequential_tests import FADES_AT, SequentialCaseTest, SequentialTotalTest, is_large

_SHARE_FOR_CASES, _SHARE_FOR_LATE_CASES = 0.3, 0.02
_PLAIN_TOTAL = 0.12
_CASES_AT_ONCE = 8
_SERIES_A_CASE = 8
_LEAST_BUDGET_IN_PAIRS = 200
_NOMINATES_A_TOTAL = {Direction.WORSE: 0.3, Direction.BETTER: 0.1}


@dataclass
class Confirmation:
    cases: list[SequentialCaseTest] = field(default_factory=list)
    totals: dict[Metric, SequentialTotalTest] = field(default_factory=dict)
    finished: bool = True
    cut_short: bool = False
    """The draws began, and stopped while a loss was still being weighed."""


Shown = set[tuple[str, Metric, Direction]]


def confirm(
    series: list[PairedSamples], totals: dict[Metric, TotalTest], level: float, shown: Shown, fetch: Fetch
) -> Confirmation:
    """`level` bounds the chance of a false finding, in each direction. `shown` needs no more evidence."""
    result = Confirmation()
    budget, drawn = max(_LEAST_BUDGET_IN_PAIRS, sum(len(one.head) for one in series)), 0
    for direction, case_bets, total_bets in _stages(series, totals, level, shown, result):
        while wanted := _next_round(case_bets, total_bets, result, drawn >= budget):
            while not _draw(wanted):
                if not fetch():
                    result.finished = False
                    result.cut_short = direction is Direction.WORSE and (drawn > 0 or _has_begun(wanted))
                    return result
            drawn += sum(wanted.values())
            bets: list[SequentialCaseTest | SequentialTotalTest] = [*case_bets, *total_bets]
            for bet in (bet for bet in bets if not wanted.keys().isdisjoint(bet.series)):
                bet.update()
    return result


def _stages(
    series: list[PairedSamples], totals: dict[Metric, TotalTest], level: float, shown: Shown, result: Confirmation
) -> Iterator[tuple[Direction, list[SequentialCaseTest], list[SequentialTotalTest]]]:
    """Losses, gains and sideways moves as the first pass nominates them, then any large loss that came up since."""
    groups, stages = by_case(series), []
    for direction in Direction:
        settled = {key[:2] for key in shown if direction in (key[2], Direction.SIDEWAYS)}
        open_groups = [group for group in groups if (group[0].case, group[0].metric) not in settled]
        own_level = level * (1 - _SHARE_FOR_LATE_CASES)
        total_bets = _total_bets(series, totals, direction, own_level * (1 - _SHARE_FOR_CASES))
        case_bets = _case_bets(open_groups, direction, own_level * (_SHARE_FOR_CASES if total_bets else 1))
        result.totals |= total_bets
        result.cases += case_bets
        stages.append((direction, case_bets, list(total_bets.values())))
    yield from stages
    # These were picked with fresh draws in view, so the level is shared by every set that could have been.
    if not any(bet.significant for bet in stages[0][1]) and not any(key[2] is Direction.WORSE for key in shown):
        losers = ([one for one in distinct(group) if is_large(one, Direction.WORSE)] for group in groups)
        share = level * _SHARE_FOR_LATE_CASES / max(1, sum(2 ** min(len(group), 60) - 1 for group in groups))
        late = [SequentialCaseTest(own[:_SERIES_A_CASE], Direction.WORSE, share) for own in losers if own]
        result.cases += late
        yield Direction.WORSE, late, []


def _has_begun(series: Iterable[PairedSamples]) -> bool:
    return any(one.draw_base(1) or one.draw_head(1) for one in series)


def _case_bets(groups: list[list[PairedSamples]], direction: Direction, level: float) -> list[SequentialCaseTest]:
    weights: dict[SequentialCaseTest, float] = {}
    for group in groups:
        scores = {one: log_bayes_factor(one, direction) for one in distinct(group) if _leans(one, direction)}
        suspects = [one for one in scores if scores[one] >= FADES_AT[direction] + 0.7 or is_large(one, direction)]
        if suspects:
            suspects = sorted(suspects, key=lambda one: (-scores[one], one.pair))[:_SERIES_A_CASE]
            weights[SequentialCaseTest(suspects, direction)] = sum(math.exp(min(scores[one], 3)) for one in suspects)
    # The first pass shares out the error rate. The bets use fresh draws only, so that is fair.
    total = sum(weights.values())
    for bet, weight in weights.items():
        bet.level = level * weight / total
    return sorted(weights, key=lambda bet: (not bet.is_large, -round(weights[bet], 6), bet.series[0].pair))


def _leans(series: PairedSamples, direction: Direction) -> bool:
    if direction_of(series.first_change) is not direction:
        return False
    is_pick = series.metric is Metric.FIRST_TOOL and series.names_comparable
    return direction is not Direction.SIDEWAYS or (is_pick and series.share_moved > 1 - EPSILON)


def _total_bets(
    series: list[PairedSamples], totals: dict[Metric, TotalTest], direction: Direction, level: float
) -> dict[Metric, SequentialTotalTest]:
    bets = {}
    for metric, test in totals.items():
        if direction_of(test.change) is direction and test.p <= _NOMINATES_A_TOTAL.get(direction, 0):
            own = distinct(one for one in series if one.metric is metric)
            higher = {one: one.base if direction is Direction.WORSE else one.head for one in own}
            roomy = [one for one in own if mean(higher[one]) > 0]
            # Steady cases show a small shift best, since their pairs seldom differ by chance.
            steady = [one for one in roomy if len({observation.value for observation in higher[one]}) == 1]
            size = abs(sum(one.first_change for one in own)) / len(own)
            noise = sum(_noise(higher[one]) for one in own) / len(own)
            chosen, noise = (steady, noise / 2) if 2 * len(steady) >= len(roomy) else (roomy, noise)
            bets[metric] = SequentialTotalTest(chosen, direction, max(size, 0.02), noise, test.p)
    for bet in bets.values():
        bet.level = level / len(bets)
    return bets


def _noise(observations: list[Observation]) -> float:
    """How often, of two repeats on one side, the first scores higher."""
    counts = Counter(observation.value for observation in observations)
    pairs = len(observations) * (len(observations) - 1)
    return (1 - sum(number * (number - 1) for number in counts.values()) / pairs) / 2 if pairs else 0.05


def _next_round(
    cases: Sequence[SequentialCaseTest], totals: Sequence[SequentialTotalTest], so_far: Confirmation, over_budget: bool
) -> dict[PairedSamples, int]:
    """How many more pairs each series should get."""
    bets: list[SequentialCaseTest | SequentialTotalTest] = [*so_far.cases, *so_far.totals.values()]
    regressed = any(bet.significant and bet.direction is Direction.WORSE for bet in bets)
    total_first = any(bet.first_p <= _PLAIN_TOTAL and bet.wanted() for bet in totals)
    open_cases = [
        bet
        for bet in cases
        if bet.wanted()
        # Once the verdict is certain, small moves are not worth their cost. Until then, no large loss is left open.
        and (bet.is_large or not (regressed or over_budget or total_first))
        and (not over_budget or (bet.direction is Direction.WORSE and not regressed))
    ]
    at_once = max(_CASES_AT_ONCE, 0 if regressed else len(open_cases) // 4)
    wanted = dict(item for bet in open_cases[:at_once] for item in bet.wanted())
    if not wanted and not regressed:
        wanted = dict(item for bet in totals for item in bet.wanted())
    return wanted


def _draw(wanted: dict[PairedSamples, int]) -> bool:
    """Takes a whole round or none of it. Every draw is looked up, so that all the missing ones are noted."""
    pairs = [
        (one, one.draw_base(number), one.draw_head(number))
        for one, more in wanted.items()
        for number in range(len(one.fresh_head) + 1, len(one.fresh_head) + more + 1)
    ]
    complete = [(one, base, head) for one, base, head in pairs if base and head]
    if len(complete) < len(pairs):
        return False
    for one, base, head in complete:
        one.fresh_base.append(base)
        one.fresh_head.append(head)
    return True
