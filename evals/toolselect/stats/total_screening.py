"""Chooses, from the first pass, which totals get a sequential test, and on which cases.

The tests use confirming draws only, so choosing them by the repeats does not bias them.
"""

from statistics import fmean
from typing import NamedTuple

from toolselect.stats.paired import (
    Direction,
    Metric,
    Observation,
    PairedSamples,
    direction_of,
    distinct,
    is_steady,
    mean,
    variance_of,
)
from toolselect.stats.permutation import TotalTest
from toolselect.stats.sequential_total import LargeTotalTest, SequentialTotalTest
from toolselect.stats.verdict import SUGGESTIVE_P

_P_THAT_FLAGS_A_TOTAL = {Direction.WORSE: 0.3, Direction.BETTER: 0.1, Direction.SIDEWAYS: 0.0}
_SMALLEST_EFFECT = 0.02
_MOST_ANSWERS_OF_A_SMALL_SUITE = 200
_P_THAT_EARNS_A_LARGE_TEST = {Direction.WORSE: SUGGESTIVE_P, Direction.BETTER: 0.02}


class _Pool(NamedTuple):
    """The cases on which a total is retested, with what their pairs should show, in points."""

    samples: list[PairedSamples]
    effect_size: float
    noise: float
    prefers_steady: bool = True


def total_tests(
    all_samples: list[PairedSamples], first_pass: dict[Metric, TotalTest], direction: Direction, level: float
) -> dict[Metric, SequentialTotalTest]:
    """A test for each metric whose total seems to have moved this way."""
    tests = {}
    for metric, first in first_pass.items():
        if direction_of(first.change) is direction and first.p <= _P_THAT_FLAGS_A_TOTAL[direction]:
            of_metric = distinct(samples for samples in all_samples if samples.metric is metric)
            if direction is Direction.BETTER:
                of_metric = [samples for samples in of_metric if not samples.relabelled]
            tests[metric] = _total_test(of_metric, direction, first.p)
    for test in tests.values():
        test.level = level / len(tests)
    return tests


def _total_test(all_samples: list[PairedSamples], direction: Direction, first_p: float) -> SequentialTotalTest:
    pool = _pool_to_retest(all_samples, direction)
    values = {answer.value for samples in all_samples for answer in (*samples.base, *samples.head)}
    scale = max(values) - min(values)
    answers = sum(len(samples.head) for samples in all_samples)
    if answers > _MOST_ANSWERS_OF_A_SMALL_SUITE and first_p <= _P_THAT_EARNS_A_LARGE_TEST[direction]:
        kind: type[SequentialTotalTest] = LargeTotalTest
        smallest_effect = 1 / answers
    else:
        kind = SequentialTotalTest
        smallest_effect = _SMALLEST_EFFECT
    return kind(
        samples=pool.samples,
        direction=direction,
        scale=scale,
        effect_size=max(pool.effect_size / scale, smallest_effect),
        noise=pool.noise / scale**2,
        first_p=first_p,
        answers=answers,
        prefers_steady=pool.prefers_steady,
    )


def _pool_to_retest(all_samples: list[PairedSamples], direction: Direction) -> _Pool:
    """Steady cases show a small shift best, since their pairs seldom differ by chance, but only if they share in it."""
    change = sum(samples.first_change for samples in all_samples)
    if _lies_in_unsteady_cases(all_samples, change):
        varying = [samples for samples in all_samples if not is_steady(samples.base + samples.head)]
        return _Pool(
            varying, effect_size=abs(change) / len(varying), noise=_noise(varying, direction), prefers_steady=False
        )
    effect_size = abs(change) / len(all_samples)
    noise = _noise(all_samples, direction)
    with_credit = [samples for samples in all_samples if mean(_higher_side(samples, direction)) > 0]
    steady = [samples for samples in with_credit if is_steady(_higher_side(samples, direction))]
    if 2 * len(steady) >= len(with_credit):
        return _Pool(steady, effect_size=effect_size, noise=noise / 2)
    return _Pool(with_credit, effect_size=effect_size, noise=noise)


def _higher_side(samples: PairedSamples, direction: Direction) -> list[Observation]:
    return samples.base if direction is Direction.WORSE else samples.head


def _lies_in_unsteady_cases(all_samples: list[PairedSamples], change: float) -> bool:
    """Whether most of the change is in cases that pass steadily on neither side."""
    theirs = 0.0
    for samples in all_samples:
        # Cases chosen by one side alone would seem to move, as they regress to the mean.
        if not any(is_steady(side) and mean(side) > 0 for side in (samples.base, samples.head)):
            theirs += samples.first_change
    return change != 0 and theirs / change > 0.5


def _noise(all_samples: list[PairedSamples], direction: Direction) -> float:
    """The variance of an answer. With no half credits, that is how often a pair differs one way by chance."""
    variances = []
    for samples in all_samples:
        repeats = _higher_side(samples, direction)
        if len(repeats) > 1:
            variances.append(variance_of(repeats))
        elif direction_of(samples.first_change) is not direction:
            # One answer has no variance, but a move against the total's is chance.
            variances.append(samples.first_change**2)
        else:
            variances.append(0.0)
    return round(fmean(variances), 9)
