"""Stratified permutation tests. They are exact where counting is cheap, and otherwise use the normal
approximation. Neither needs a seed.

A stratum is one case on one model: its answers on the base, and its answers on the head. Under the null hypothesis
the two sides are exchangeable within each stratum.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

Counts = tuple[int, ...]
Distribution = dict[int, float]
"""The probability of each value."""

_NEGLIGIBLE = 1e-14
_MOST_STATES = 1500
# Credits become whole thousandths, so that sums are exact.
_SCALE = 1000
# Halves, thirds, quarters and fifths of a point are whole numbers of these.
_STEPS_PER_POINT = 60
_MOST_SIGNS_COUNTED = 30
# Past this many steps of standard deviation, the normal approximation is as good as counting and far cheaper.
_EXACT_UP_TO_STEPS = 8


@lru_cache(maxsize=1 << 14)
def _hypergeometric(pool: Counts, size: int) -> dict[Counts, float]:
    """The probability of each mix, in a random draw of `size` from a pool with these counts."""
    ways: dict[Counts, int] = {(): 1}
    for index, available in enumerate(pool):
        available_later = sum(pool[index + 1 :])
        longer_ways = {}
        for mix, number in ways.items():
            to_take = size - sum(mix)
            for taken in range(max(0, to_take - available_later), min(available, to_take) + 1):
                longer_ways[*mix, taken] = number * math.comb(available, taken)
        ways = longer_ways
    all_ways = math.comb(sum(pool), size)
    return {mix: number / all_ways for mix, number in ways.items() if number / all_ways > _NEGLIGIBLE}


def _convolve(distributions: Iterable[Distribution]) -> Distribution:
    """The distribution of the sum of independent values."""
    total = {0: 1.0}
    for distribution in distributions:
        following: defaultdict[int, float] = defaultdict(float)
        for value, chance in distribution.items():
            for so_far, chance_so_far in total.items():
                following[so_far + value] += chance_so_far * chance
        total = {value: chance for value, chance in following.items() if chance > _NEGLIGIBLE}
    return total


class PickTest(NamedTuple):
    """The result of testing whether one case's picks changed."""

    p: float
    attainable: tuple[float, ...]
    """Every p that a shuffle can give, from the lowest up."""


def pick_test(strata: Iterable[tuple[Sequence[Hashable], Sequence[Hashable]]]) -> PickTest:
    """Did one case's picks change? The statistic is the L1 distance of the head's counts from their expectation."""
    pools, heads = [], []
    for base, head in strata:
        if len({*base, *head}) > 1:
            pools.append(Counter([*base, *head]))
            heads.append(Counter(head))
    if not pools:
        return PickTest(p=1.0, attainable=(1.0,))
    picks = _common_picks(sum(pools, Counter()))

    def columns(counts: Counter[Hashable]) -> Counts:
        common = [counts[pick] for pick in picks]
        return (*common, counts.total() - sum(common))

    shapes = sorted((columns(pool), head.total()) for pool, head in zip(pools, heads, strict=True))
    expected, p_values = _pick_null(tuple(shapes))
    observed = _l1_distance(columns(sum(heads, Counter())), expected)
    return PickTest(p=p_values.get(observed, _NEGLIGIBLE), attainable=tuple(p_values.values()))


def _common_picks(counts: Counter[Hashable]) -> list[Hashable]:
    """The picks that get a column each. The rest share one, so that counting stays quick."""
    picks = sorted(counts, key=lambda pick: (-counts[pick], str(pick)))
    while len(picks) > 2 and math.prod(counts[pick] + 1 for pick in picks[1:]) > _MOST_STATES:
        rarest = picks.pop()
        counts[picks[-1]] += counts[rarest]
    return picks[:-1]


def _l1_distance(counts: Sequence[int], expected: Sequence[float]) -> float:
    return round(sum(abs(count - mean) for count, mean in zip(counts, expected, strict=True)), 6)


@lru_cache(maxsize=1 << 12)
def _pick_null(shapes: tuple[tuple[Counts, int], ...]) -> tuple[list[float], dict[float, float]]:
    """The expected counts, and the p of each distance. A shape is a pool's counts and the size of its head."""
    columns = range(len(shapes[0][0]))
    expected = [sum(pool[column] * size / sum(pool) for pool, size in shapes) for column in columns]
    # A mix is packed into one integer, with a digit for each column, so that mixes add like numbers.
    radix = sum(size for _, size in shapes) + 1
    sums = _convolve(_packed_mixes(pool, size, radix) for pool, size in shapes)
    chances: defaultdict[float, float] = defaultdict(float)
    for packed, chance in sums.items():
        counts = [packed // radix**column % radix for column in columns]
        chances[_l1_distance(counts, expected)] += chance
    distances = sorted(chances, reverse=True)
    tails = accumulate(chances[distance] for distance in distances)
    return expected, {distance: min(1.0, tail) for distance, tail in zip(distances, tails, strict=True)}


def _packed_mixes(pool: Counts, size: int, radix: int) -> Distribution:
    packed = {}
    for mix, chance in _hypergeometric(pool, size).items():
        packed[sum(count * radix**column for column, count in enumerate(mix))] = chance
    return packed


def westfall_young(tests: Sequence[PickTest]) -> list[float]:
    """The Westfall-Young (min-p) correction: for each case, the chance that a shuffle gives any case so low a p.

    Cases are shuffled independently, so that chance is a product. Cases that never vary add nothing to it,
    which is why this is so much sharper than Holm's correction on few repeats.
    """
    nulls = Counter(test.attainable for test in tests)

    @cache
    def adjusted(p: float) -> float:
        none_so_low = 1.0
        for attainable, cases in nulls.items():
            reached = bisect_right(attainable, p * (1 + 1e-9))
            if reached:
                none_so_low *= (1 - attainable[reached - 1]) ** cases
        return max(p, 1 - none_so_low)

    return [adjusted(test.p) for test in tests]


class TotalTest(NamedTuple):
    """The result of testing whether a total changed."""

    change: float
    """The head's total, less what equal sides would give it."""
    p: float
    """Two-sided."""
    variance: float


class _Pool(NamedTuple):
    """The values of both sides of a stratum, counted from the lowest of them."""

    counts: tuple[tuple[int, int], ...]
    """Each value, with how often it occurs."""
    head_size: int


def total_test(strata: Iterable[tuple[Sequence[float], Sequence[float]]]) -> TotalTest:
    """Did the total change? The statistic is the sum of the head's values."""
    pools, observed = _pools(strata)
    step = math.gcd(*(value for pool in pools for value, _ in pool.counts))
    if not step:
        return TotalTest(change=0.0, p=1.0, variance=0.0)
    mean, variance = _moments(pools)
    gap = abs(observed - mean)
    deviation = math.sqrt(variance)
    if _is_countable(pools, steps=deviation / step):
        null = _convolve(map(_total_null, pools.elements()))
        p = sum(chance for total, chance in null.items() if abs(total - mean) >= gap - 1e-6)
    else:
        # With a continuity correction of half a step.
        p = 2 * NormalDist().cdf(-max(0, gap - step / 2) / deviation)
    return TotalTest(change=(observed - mean) / _SCALE, p=min(1.0, p), variance=variance / _SCALE**2)


def _pools(strata: Iterable[tuple[Sequence[float], Sequence[float]]]) -> tuple[Counter[_Pool], int]:
    """The strata in which a shuffle could change anything, and the sum of their heads."""
    pools: Counter[_Pool] = Counter()
    observed = 0
    for base, head in strata:
        if not base or not head or len({*base, *head}) == 1:
            continue
        values = Counter(round(value * _SCALE) for value in (*base, *head))
        lowest = min(values)
        counts = sorted((value - lowest, count) for value, count in values.items())
        pools[_Pool(counts=tuple(counts), head_size=len(head))] += 1
        observed += sum(round(value * _SCALE) - lowest for value in head)
    return pools, observed


def _moments(pools: Counter[_Pool]) -> tuple[float, float]:
    """The mean and the variance of the heads' sum, when each is drawn from its pool without replacement."""
    mean = variance = 0.0
    for pool, strata in pools.items():
        size = sum(count for _, count in pool.counts)
        centre = sum(value * count for value, count in pool.counts) / size
        squares = sum(count * (value - centre) ** 2 for value, count in pool.counts)
        mean += strata * pool.head_size * centre
        variance += strata * squares * pool.head_size * (size - pool.head_size) / (size * (size - 1))
    return mean, variance


def _is_countable(pools: Counter[_Pool], *, steps: float) -> bool:
    if pools.total() <= 12 and all(pool.head_size <= 6 for pool in pools):
        return True
    return steps <= _EXACT_UP_TO_STEPS and all(pool.head_size ** (len(pool.counts) - 1) < 1e4 for pool in pools)


@lru_cache(maxsize=1 << 12)
def _total_null(pool: _Pool) -> Distribution:
    values, counts = zip(*pool.counts, strict=True)
    totals: defaultdict[int, float] = defaultdict(float)
    for mix, chance in _hypergeometric(counts, pool.head_size).items():
        totals[sum(taken * value for taken, value in zip(mix, values, strict=True))] += chance
    return totals


def sign_flip_p(changes: Sequence[float]) -> float:
    """The one-sided p of a sum of changes, in the direction that it points, if each sign were a coin toss."""
    steps = [round(change * _STEPS_PER_POINT) for change in changes]
    observed = abs(sum(steps))
    if not observed:
        return 1.0
    sizes = [abs(step) for step in steps if step]
    if len(sizes) > _MOST_SIGNS_COUNTED:
        # With a continuity correction of half the distance between two sums.
        return NormalDist().cdf(-(observed - math.gcd(*sizes)) / math.hypot(*sizes))
    null = _convolve({-size: 0.5, size: 0.5} for size in sizes)
    return sum(chance for total, chance in null.items() if total >= observed)
