"""Chooses, from the first pass, what gets a sequential test, and shares the error rate among those tests.

The tests use confirming draws only, so choosing them by the repeats does not bias them.
"""

import math
from collections import Counter

from toolselect.stats.bayes_factor import log_bayes_factor
from toolselect.stats.paired import (
    Direction,
    Metric,
    Observation,
    PairedSamples,
    direction_of,
    distinct,
    mean,
    values_of,
)
from toolselect.stats.permutation import TotalTest
from toolselect.stats.sequential_case import SequentialCaseTest
from toolselect.stats.sequential_total import LargeTotalTest, SequentialTotalTest
from toolselect.stats.verdict import SUGGESTIVE_P

_MOST_SAMPLES_PER_CASE = 8
# As a log Bayes factor. A missed loss costs more than a missed gain.
_EVIDENCE_THAT_FLAGS_A_CASE = {Direction.WORSE: 0.7, Direction.BETTER: 1.7, Direction.SIDEWAYS: 1.7}
# Keeps one very plain move from taking all of the error rate.
_LARGEST_LOG_WEIGHT = 3
_P_THAT_FLAGS_A_TOTAL = {Direction.WORSE: 0.3, Direction.BETTER: 0.1, Direction.SIDEWAYS: 0.0}
_SMALLEST_EFFECT = 0.02
_NOISE_WITH_ONE_REPEAT = 0.05
_MOST_ANSWERS_OF_A_SMALL_SUITE = 200
_P_THAT_EARNS_A_LARGE_TEST = {Direction.WORSE: SUGGESTIVE_P, Direction.BETTER: 0.02}


def case_tests(groups: list[list[PairedSamples]], direction: Direction, level: float) -> list[SequentialCaseTest]:
    """A test for each case that seems to have moved this way, the largest moves first."""
    weights: dict[SequentialCaseTest, float] = {}
    for group in groups:
        if flagged := _flagged(group, direction):
            test = SequentialCaseTest(samples=list(flagged), direction=direction)
            weights[test] = sum(math.exp(min(evidence, _LARGEST_LOG_WEIGHT)) for evidence in flagged.values())
    # A weighted Bonferroni correction.
    all_weights = sum(weights.values())
    for test, weight in weights.items():
        test.level = level * weight / all_weights
    return sorted(weights, key=lambda test: (not test.is_large, -round(weights[test], 6), test.samples[0].pair_id))


def _flagged(group: list[PairedSamples], direction: Direction) -> dict[PairedSamples, float]:
    """The samples of one case that are worth retesting, with their log Bayes factors, the strongest first."""
    evidence = {}
    for samples in distinct(group):
        if _points_this_way(samples, direction):
            factor = log_bayes_factor(samples, direction)
            if factor >= _EVIDENCE_THAT_FLAGS_A_CASE[direction] or samples.moved_by_half(direction):
                evidence[samples] = factor
    strongest = sorted(evidence, key=lambda samples: (-evidence[samples], samples.pair_id))
    return {samples: evidence[samples] for samples in strongest[:_MOST_SAMPLES_PER_CASE]}


def _points_this_way(samples: PairedSamples, direction: Direction) -> bool:
    if direction_of(samples.first_change) is not direction:
        return False
    if direction is not Direction.SIDEWAYS:
        return True
    base_picks, head_picks = samples.picks
    return samples.metric is Metric.FIRST_TOOL and samples.names_comparable and set(base_picks).isdisjoint(head_picks)


def late_loss_tests(groups: list[list[PairedSamples]], level: float) -> list[SequentialCaseTest]:
    """A test for each case that is down by half only now that it has confirming draws."""
    # These are chosen with fresh draws in view, so the level is shared by every set that could have been chosen.
    possible_sets = sum(2 ** min(len(group), 60) - 1 for group in groups)
    tests = []
    for group in groups:
        losses = [
            samples for samples in distinct(group) if samples.confirming_head and samples.moved_by_half(Direction.WORSE)
        ]
        if losses:
            tests.append(
                SequentialCaseTest(
                    samples=losses[:_MOST_SAMPLES_PER_CASE], direction=Direction.WORSE, level=level / possible_sets
                )
            )
    return tests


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
    def higher_side(samples: PairedSamples) -> list[Observation]:
        return samples.base if direction is Direction.WORSE else samples.head

    effect_size = abs(sum(samples.first_change for samples in all_samples)) / len(all_samples)
    noise = sum(_noise(higher_side(samples)) for samples in all_samples) / len(all_samples)
    chosen = [samples for samples in all_samples if mean(higher_side(samples)) > 0]
    # Steady cases show a small shift best, since their pairs seldom differ by chance.
    steady = [samples for samples in chosen if len(set(values_of(higher_side(samples)))) == 1]
    if 2 * len(steady) >= len(chosen):
        chosen = steady
        noise /= 2
    answers = sum(len(samples.head) for samples in all_samples)
    if answers > _MOST_ANSWERS_OF_A_SMALL_SUITE and first_p <= _P_THAT_EARNS_A_LARGE_TEST[direction]:
        return LargeTotalTest(
            samples=chosen,
            direction=direction,
            effect_size=max(effect_size, 1 / answers),
            noise=noise,
            first_p=first_p,
            answers=answers,
        )
    return SequentialTotalTest(
        samples=chosen,
        direction=direction,
        effect_size=max(effect_size, _SMALLEST_EFFECT),
        noise=noise,
        first_p=first_p,
    )


def _noise(repeats: list[Observation]) -> float:
    """How often, of two repeats on one side, the first scores higher."""
    pairs = len(repeats) * (len(repeats) - 1)
    if not pairs:
        return _NOISE_WITH_ONE_REPEAT
    equal_pairs = sum(count * (count - 1) for count in Counter(values_of(repeats)).values())
    return (1 - equal_pairs / pairs) / 2
