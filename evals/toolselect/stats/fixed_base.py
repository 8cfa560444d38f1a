"""Follows up suspects where the old side cannot be asked again: a retiring model, or a provider as it once was."""

import math

from toolselect.stats.paired import Direction, Fetch, PairedSamples, by_case, direction_of, distinct
from toolselect.stats.permutation import total_test
from toolselect.stats.sequential_tests import is_large
from toolselect.stats.verdict import LEANS, Decision, Move

_MOST_EXTRA_DRAWS = 40


def top_up(series: list[PairedSamples], result: Decision, level: float, fetch: Fetch) -> None:
    """Asks the new side alone, often enough that a case which flipped stands out against the old repeats."""
    if not series:
        return
    groups, shown = by_case(series), result.shown
    unsteady = sum(any(len({*one.base, *one.head}) > 1 for one in group) for group in groups)
    for total in result.totals:
        # No further draw can speak to the total, so only a near miss stays open.
        total.settled = total.settled or total.test.p > 2 * level
    suspects = [
        (group, direction, large)
        for direction in (Direction.WORSE, Direction.BETTER)
        for group in groups
        if (group[0].case, group[0].metric, direction) not in shown
        and (large := [one for one in group if is_large(one, direction)])
    ]
    # The cases are chosen for their moves, so the correction counts every case that could have been.
    level /= len(groups)
    while not all([_draw(large, level) for _, _, large in suspects]) and fetch():  # noqa: C419
        pass
    for group, direction, large in suspects:
        p = total_test(one.values for one in distinct(group)).p
        if not all(one.fresh_head for one in large):
            result.finished = False
        elif p <= level and direction_of(sum(one.change for one in group)) is direction:
            result.moved.append(Move(large, direction, p=p * len(groups)))
        elif p * unsteady > LEANS and direction is Direction.WORSE:
            result.cleared.add((group[0].case, group[0].metric))


def _draw(series: list[PairedSamples], level: float) -> bool:
    """Takes all of a series' extra draws or none. Every one is looked up, so that all the missing are noted."""
    for one in series:
        observations = [one.draw_head(number + 1) for number in range(_extra_draws(one, level))]
        one.fresh_head = [observation for observation in observations if observation and all(observations)]
    return all(one.fresh_head for one in series)


def visible_drop(series: list[PairedSamples], level: float) -> float | None:
    """How far a steady case must fall on one model to be shown. None if even a fall to nothing would not be."""
    level /= len(by_case(series))
    old, new = len(series[0].base), len(series[0].head) + _extra_draws(series[0], level)
    passes = [n for n in range(new) if math.comb(old + n, old) <= level * math.comb(old + new, old)]
    # Half the passes that the test allows, since luck will often give more than the rate does.
    return 1 - max(passes) / 2 / new if passes else None


def _extra_draws(series: PairedSamples, level: float) -> int:
    old, new = len(series.base), len(series.head)
    enough = (extra for extra in range(new, _MOST_EXTRA_DRAWS) if math.comb(old + new + extra, old) * level >= 4)
    return next(enough, _MOST_EXTRA_DRAWS)
