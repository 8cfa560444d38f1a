"""Tests a gain once, on cases that had no part in finding it. A group of near copies is one piece of evidence."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from msgspec import Struct

from toolselect.stats.permutation import sign_flip_p
from toolselect.stats.verdict import LEVEL

_SHARE_FOR_THE_FIRST_USE = 0.8


class Gain(Struct, frozen=True, kw_only=True):
    """A mean change of credit, in points of 100."""

    points: float
    low: float
    """The ends of the 95% interval."""
    high: float
    p: float
    """One-sided, in the direction of the change."""
    cases: int


def level_of_use(use: int) -> float:
    """The significance level for the numbered use of the same sealed cases. All uses together stay under 5%."""
    if use == 1:
        return LEVEL * _SHARE_FOR_THE_FIRST_USE
    return LEVEL * (1 - _SHARE_FOR_THE_FIRST_USE) / (use * (use - 1))


def measure_gain(groups: Sequence[Sequence[float]]) -> Gain:
    """Each group holds the change of each of its cases, from -1 to 1."""
    groups = [group for group in groups if group]
    cases = sum(map(len, groups))
    if not cases:
        return Gain(points=0.0, low=0.0, high=0.0, p=1.0, cases=0)
    sums = [sum(group) for group in groups]
    mean = sum(sums) / cases
    # With half a case each way added, so that a few equal answers do not give an interval of no width.
    squares = 1 + sum((total - mean * len(group)) ** 2 for total, group in zip(sums, groups, strict=True))
    half_width = NormalDist().inv_cdf(1 - LEVEL / 2) * math.sqrt(squares) / cases
    return Gain(
        points=100 * mean,
        low=100 * max(-1.0, mean - half_width),
        high=100 * min(1.0, mean + half_width),
        p=sign_flip_p(sums),
        cases=cases,
    )
