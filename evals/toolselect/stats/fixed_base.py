"""Retests large moves where the base cannot be asked again: a retiring model, or a provider as it once was."""

import math
from typing import NamedTuple

from toolselect.stats.draws import NeededDraw, Procedure, Side
from toolselect.stats.paired import Direction, PairedSamples, by_case, direction_of, distinct
from toolselect.stats.permutation import total_test
from toolselect.stats.verdict import SUGGESTIVE_P, Decision, Finding, Move

_MOST_EXTRA_DRAWS = 40


class _Flagged(NamedTuple):
    """A case that moved by half on some of its models or conditions."""

    group: list[PairedSamples]
    direction: Direction
    large: list[PairedSamples]


def retest_head(all_samples: list[PairedSamples], decision: Decision, level: float) -> Procedure[None]:
    """Asks the head alone, often enough that a case which flipped stands out against the base's repeats."""
    if not all_samples:
        return
    for total in decision.totals:
        # No further draw can speak to the total, so only a near miss stays open.
        if total.test.p > 2 * level:
            total.settled = True
    groups = by_case(all_samples)
    unsteady_cases = sum(map(_is_unsteady, groups))
    flagged = _flag(groups, decision.findings)
    # The cases are chosen for their moves, so Bonferroni's correction counts every case that could have been.
    level /= len(groups)
    yield from _draw_heads([samples for case in flagged for samples in case.large], level)
    for case in flagged:
        if all(samples.confirming_head for samples in case.large):
            _test(case, decision, level=level, cases=len(groups), unsteady_cases=unsteady_cases)
        else:
            decision.finished = False


def _is_unsteady(group: list[PairedSamples]) -> bool:
    return any(len({observation.choice for observation in (*samples.base, *samples.head)}) > 1 for samples in group)


def _flag(groups: list[list[PairedSamples]], established: set[Finding]) -> list[_Flagged]:
    flagged = []
    for direction in (Direction.WORSE, Direction.BETTER):
        for group in groups:
            large = [samples for samples in group if samples.moved_by_half(direction)]
            if large and Finding(group[0].case, group[0].metric, direction) not in established:
                flagged.append(_Flagged(group=group, direction=direction, large=large))
    return flagged


def _draw_heads(all_samples: list[PairedSamples], level: float) -> Procedure[None]:
    """Each of the samples takes all of its extra draws, or none."""
    needed = []
    for samples in all_samples:
        needed += [NeededDraw(samples, Side.HEAD, index + 1) for index in range(_extra_draws(samples, level))]
    if not needed:
        return
    observed = yield needed
    incomplete = set()
    for draw, observation in zip(needed, observed, strict=True):
        if observation:
            draw.add(observation)
        else:
            incomplete.add(draw.samples)
    for samples in incomplete:
        samples.confirming_head.clear()


def _test(case: _Flagged, decision: Decision, *, level: float, cases: int, unsteady_cases: int) -> None:
    p = total_test(samples.values for samples in distinct(case.group)).p
    change = sum(samples.change for samples in case.group)
    if p <= level and direction_of(change) is case.direction:
        decision.moved.append(Move(samples=case.large, direction=case.direction, p=p * cases))
    elif p * unsteady_cases > SUGGESTIVE_P and case.direction is Direction.WORSE:
        decision.cleared.add((case.group[0].case, case.group[0].metric))


def smallest_visible_drop(all_samples: list[PairedSamples], level: float) -> float | None:
    """How far a steady case must fall on one model to be significant. None if even a fall to nothing is not."""
    level /= len(by_case(all_samples))
    base_draws = len(all_samples[0].base)
    head_draws = len(all_samples[0].head) + _extra_draws(all_samples[0], level)
    # Fisher's exact test, for a base that always passes.
    arrangements = math.comb(base_draws + head_draws, base_draws)
    significant = [n for n in range(head_draws) if math.comb(base_draws + n, base_draws) <= level * arrangements]
    if not significant:
        return None
    # Half the passes that the test allows, since luck will often give more than the rate does.
    return 1 - max(significant) / 2 / head_draws


def _extra_draws(samples: PairedSamples, level: float) -> int:
    """Enough that a fall from always to never would have a p of a quarter of the level."""
    base_draws, head_draws = len(samples.base), len(samples.head)
    for extra in range(head_draws, _MOST_EXTRA_DRAWS):
        if math.comb(base_draws + head_draws + extra, base_draws) * level >= 4:
            return extra
    return _MOST_EXTRA_DRAWS
