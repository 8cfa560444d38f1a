"""Reaches one verdict on two sides. docs/verdicts.md explains the method."""

from toolselect.stats.confirmation import confirm
from toolselect.stats.fixed_base import top_up, visible_drop
from toolselect.stats.paired import EPSILON, Direction, Fetch, Metric, PairedSamples, by_case, direction_of, distinct
from toolselect.stats.permutation import PickTest, pick_test, total_test, westfall_young
from toolselect.stats.sequential_tests import is_large
from toolselect.stats.verdict import LEANS, LEVEL, ComparisonDesign, Decision, Move, Total, Verdict


def decide(
    series: list[PairedSamples], design: ComparisonDesign, level: float = LEVEL, fetch: Fetch | None = None
) -> Decision:
    if not series:
        return Decision(Verdict.UNCHANGED)
    fetch = fetch or (lambda: False)
    sampled = [one for one in series if not one.deterministic]
    fixed = [one for one in series if one.deterministic]
    result = Decision(Verdict.WITHIN_CHANCE, totals=_totals(sampled))
    result.deterministic_models = list(dict.fromkeys(one.model for one in fixed))
    if design is not ComparisonDesign.OLD_BASE:
        # Two two-sided tests at half the level risk half of it in each direction. Further draws get the rest.
        level /= 2
        _first_pass(sampled, result, level)
    if design is ComparisonDesign.FIXED_BASE:
        top_up(sampled, result, level, fetch)
    else:
        _confirm(sampled, result, level, fetch)
    shown = result.shown
    for direction in (Direction.WORSE, Direction.BETTER):
        for group in by_case(one for one in sampled if one.metric is not Metric.TURNS and is_large(one, direction)):
            if (group[0].case, group[0].metric, direction) not in shown:
                result.suspects.append(Move(group, direction, confirmed=False))
    result.moved += _changed_picks(fixed)
    result.moved.sort(key=lambda move: list(Direction).index(move.direction))
    result.confirming_draws = sum(len(one.fresh_base) + len(one.fresh_head) for one in _most_drawn(sampled))
    if sampled and design is ComparisonDesign.FIXED_BASE:
        result.smallest_case_drop = visible_drop(sampled, level)
    elif sampled:
        # A steady case is noticed when at least one of its repeats fails.
        result.smallest_case_drop = max(0.4, 1 - 0.125 ** (1 / min(len(one.head) for one in sampled)))
    result.verdict = _verdict(result)
    if result.verdict is Verdict.UNDECIDED:
        result.moved[:0] = losses = _open_losses(result)
        result.suspects = [move for move in result.suspects if move not in losses]
    return result


def _open_losses(result: Decision) -> list[Move]:
    losses = (move for move in result.suspects if move.direction is Direction.WORSE)
    return [move for move in losses if (move.case, move.metric) not in result.cleared]


def _most_drawn(series: list[PairedSamples]) -> list[PairedSamples]:
    return distinct(sorted(series, key=lambda one: -len(one.fresh_head)))


def _verdict(result: Decision) -> Verdict:
    shown = {*(move.direction for move in result.moved), *(total.shown for total in result.totals)}
    if Direction.WORSE in shown:
        return Verdict.REGRESSED
    looks_worse = any(t.test.change < 0 and t.test.p <= LEANS and not t.settled for t in result.totals)
    if looks_worse or result.cut_short or _open_losses(result):
        return Verdict.UNDECIDED
    return Verdict.IMPROVED if Direction.BETTER in shown else Verdict.WITHIN_CHANCE


def _totals(series: list[PairedSamples]) -> list[Total]:
    totals = []
    for metric in (one for one in Metric if one is not Metric.TURNS):
        if own := distinct(one for one in series if one.metric is metric):
            strata = [one.values for one in own]
            before, after = (sum(sum(stratum[side]) for stratum in strata) for side in (0, 1))
            totals.append(Total(metric, before, after, sum(len(one.head) for one in own), total_test(strata)))
    return totals


def _picks(group: list[PairedSamples]) -> PickTest:
    return pick_test((one.kinds(one.all_base), one.kinds(one.all_head)) for one in distinct(group))


def _move(group: list[PairedSamples], p: float | None) -> Move:
    most = max(one.share_moved for one in group)
    movers = [one for one in group if one.share_moved >= most / 2]
    # That the picks moved does not show that the credit did: one stray answer must not make it a loss.
    credit = total_test(one.values for one in distinct(movers))
    return Move(movers, direction_of(credit.change) if credit.p <= LEANS + EPSILON else Direction.SIDEWAYS, p=p)


def _first_pass(series: list[PairedSamples], result: Decision, level: float) -> None:
    groups = by_case(series)
    for group, p in zip(groups, westfall_young([_picks(group) for group in groups]), strict=True):
        if p <= level:
            result.moved.append(_move(group, p))
    for total in result.totals:
        if total.test.p <= level / len(result.totals):
            total.shown, total.settled = direction_of(total.test.change), True


def _confirm(series: list[PairedSamples], result: Decision, level: float, fetch: Fetch) -> None:
    open_totals = {total.metric: total for total in result.totals if not total.settled}
    tests = {metric: total.test for metric, total in open_totals.items()}
    confirmation = confirm(series, tests, level, result.shown, fetch)
    result.finished, result.cut_short = confirmation.finished, confirmation.cut_short
    for bet in confirmation.cases:
        if bet.significant:
            moved = [one for one in bet.series if one not in bet.dropped]
            result.moved.append(Move(sorted(moved, key=series.index), bet.direction))
    for metric, total_bet in confirmation.totals.items():
        open_totals[metric].shown = total_bet.direction if total_bet.significant else None
        open_totals[metric].settled = total_bet.significant or total_bet.faded


def _changed_picks(series: list[PairedSamples]) -> list[Move]:
    """With a fixed seed or temperature 0 there is no chance to weigh: the usual pick changed, or it did not."""
    changed = [one for one in series if one.share_moved > 0.5]
    return [
        Move(group, direction)
        for direction in Direction
        for group in by_case(one for one in changed if direction_of(one.change) is direction)
    ]
