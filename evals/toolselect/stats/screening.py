"""Chooses, from the first pass, which cases get a sequential test, and shares the error rate among those tests.

The tests use confirming draws only, so choosing them by the repeats does not bias them.
"""

import math

from toolselect.stats.bayes_factor import log_bayes_factor
from toolselect.stats.paired import Direction, Metric, PairedSamples, direction_of, distinct
from toolselect.stats.sequential_case import SequentialCaseTest

_MOST_SAMPLES_PER_CASE = 8
# As a log Bayes factor. A missed loss costs more than a missed gain.
_EVIDENCE_THAT_FLAGS_A_CASE = {Direction.WORSE: 0.7, Direction.BETTER: 1.7, Direction.SIDEWAYS: 1.7}
# Keeps one very plain move from taking all of the error rate.
_LARGEST_LOG_WEIGHT = 3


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
