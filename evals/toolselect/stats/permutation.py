"""Permutation tests, computed exactly and so without a seed: the same answers always give the same figures."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

Counts = tuple[int, ...]
_NEGLIGIBLE = 1e-14
_MOST_STATES = 1500
_SCALE = 1000
# Past this many steps of spread, the normal curve is as good as counting and far cheaper.
_EXACT_UP_TO_SPREAD = 8


@lru_cache(maxsize=1 << 14)
def _draws(pool: Counts, size: int) -> dict[Counts, float]:
    """The chance of each mix in a random draw of `size` from a pool with these counts."""
    ways: dict[Counts, int] = {(): 1}
    for index, available in enumerate(pool):
        later = sum(pool[index + 1 :])
        ways = {
            (*mix, taken): number * math.comb(available, taken)
            for mix, number in ways.items()
            for taken in range(max(0, size - sum(mix) - later), min(available, size - sum(mix)) + 1)
        }
    total = math.comb(sum(pool), size)
    return {mix: chance for mix, number in ways.items() if (chance := number / total) > _NEGLIGIBLE}


def _sum_of(distributions: Iterable[dict[int, float]]) -> dict[int, float]:
    total = {0: 1.0}
    for distribution in distributions:
        following: defaultdict[int, float] = defaultdict(float)
        for value, chance in distribution.items():
            for so_far, earlier in total.items():
                following[so_far + value] += earlier * chance
        total = {value: chance for value, chance in following.items() if chance > _NEGLIGIBLE}
    return total


class PickTest(NamedTuple):
    p: float
    attainable: tuple[float, ...]
    """Every p that a shuffle can give, from the lowest up."""


def pick_test(strata: Iterable[tuple[Sequence[Hashable], Sequence[Hashable]]]) -> PickTest:
    """Did one case's picks change? The sides are shuffled within each stratum, and the counts pooled across them."""
    varied = [(Counter([*base, *head]), Counter(head)) for base, head in strata if len({*base, *head}) > 1]
    if not varied:
        return PickTest(1.0, (1.0,))
    overall = sum((pool for pool, _ in varied), Counter())
    kinds = sorted(overall, key=lambda kind: (-overall[kind], str(kind)))
    # The rarest picks share the last column, so that the count stays quick. That depends on the pool alone.
    while len(kinds) > 2 and math.prod(overall[kind] + 1 for kind in kinds[1:]) > _MOST_STATES:
        overall[kinds[-2]] += overall[kinds.pop()]

    def columns(counts: Counter[Hashable]) -> Counts:
        own = [counts[kind] for kind in kinds[:-1]]
        return (*own, counts.total() - sum(own))

    pools = tuple(sorted((columns(pool), head.total()) for pool, head in varied))
    expected, tails = _pick_null(pools)
    seen = [sum(column) for column in zip(*(columns(head) for _, head in varied), strict=True)]
    return PickTest(tails.get(_distance(seen, expected), _NEGLIGIBLE), tuple(tails.values()))


def _distance(counts: Sequence[int], expected: Sequence[float]) -> float:
    return round(sum(abs(count - mean) for count, mean in zip(counts, expected, strict=True)), 6)


@lru_cache(maxsize=1 << 12)
def _pick_null(pools: tuple[tuple[Counts, int], ...]) -> tuple[list[float], dict[float, float]]:
    width, radix = len(pools[0][0]), sum(size for _, size in pools) + 1
    expected = [sum(pool[column] * size / sum(pool) for pool, size in pools) for column in range(width)]
    # A mix is packed into one integer, a digit a column, so that mixes add like numbers.
    packed = (
        {sum(n * radix**column for column, n in enumerate(mix)): chance for mix, chance in _draws(pool, size).items()}
        for pool, size in pools
    )
    chances: defaultdict[float, float] = defaultdict(float)
    for value, chance in _sum_of(packed).items():
        chances[_distance([value // radix**column % radix for column in range(width)], expected)] += chance
    distances = sorted(chances, reverse=True)
    tails = accumulate(chances[distance] for distance in distances)
    return expected, {distance: min(1.0, tail) for distance, tail in zip(distances, tails, strict=True)}


def westfall_young(tests: Sequence[PickTest]) -> list[float]:
    """For each case, the chance that a shuffle gives any case so low a p.

    Cases are shuffled independently, so that chance is a product. Cases that never vary add nothing to it,
    which is why this is so much sharper than Holm's correction on few repeats.
    """
    nulls = Counter(test.attainable for test in tests)

    @cache
    def adjusted(p: float) -> float:
        none_so_low = 1.0
        for attainable, number in nulls.items():
            if reached := bisect_right(attainable, p * (1 + 1e-9)):
                none_so_low *= (1 - attainable[reached - 1]) ** number
        return max(p, 1 - none_so_low)

    return [adjusted(test.p) for test in tests]


class TotalTest(NamedTuple):
    change: float
    """The second side's total, less what equal sides would give it."""
    p: float
    """Two-sided."""
    variance: float


def total_test(strata: Iterable[tuple[Sequence[float], Sequence[float]]]) -> TotalTest:
    """Did the total change? The sides are shuffled within each stratum."""
    pools: Counter[tuple[tuple[tuple[int, int], ...], int]] = Counter()
    seen = 0
    for base, head in strata:
        if base and head and len({*base, *head}) > 1:
            pool = Counter(round(value * _SCALE) for value in (*base, *head))
            lowest = min(pool)
            pools[tuple(sorted((value - lowest, number) for value, number in pool.items())), len(head)] += 1
            seen += sum(round(value * _SCALE) - lowest for value in head)
    step = math.gcd(*(value for pool, _ in pools for value, _ in pool))
    if not step:
        return TotalTest(0.0, 1.0, 0.0)
    mean = variance = 0.0
    for (values, size), number in pools.items():
        length = sum(count for _, count in values)
        centre = sum(value * count for value, count in values) / length
        squares = sum(count * (value - centre) ** 2 for value, count in values)
        mean += number * size * centre
        variance += number * squares * size * (length - size) / (length * (length - 1))
    gap, spread = abs(seen - mean), math.sqrt(variance)
    is_small = sum(pools.values()) <= 12 and all(size <= 6 for _, size in pools)
    if is_small or (spread / step <= _EXACT_UP_TO_SPREAD and all(size ** (len(v) - 1) < 1e4 for v, size in pools)):
        null = _sum_of(_total_null(values, size) for values, size in pools.elements())
        p = sum(chance for total, chance in null.items() if abs(total - mean) >= gap - 1e-6)
    else:
        p = 2 * NormalDist().cdf(-max(0, gap - step / 2) / spread)
    return TotalTest((seen - mean) / _SCALE, min(1.0, p), variance / _SCALE**2)


@lru_cache(maxsize=1 << 12)
def _total_null(values: tuple[tuple[int, int], ...], size: int) -> dict[int, float]:
    totals: defaultdict[int, float] = defaultdict(float)
    for mix, chance in _draws(tuple(count for _, count in values), size).items():
        totals[sum(taken * value for taken, (value, _) in zip(mix, values, strict=True))] += chance
    return totals
