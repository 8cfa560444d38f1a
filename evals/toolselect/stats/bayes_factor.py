"""How much a series looks like a real move. This steers the spending; it proves nothing and risks no false alarm."""

import math
from functools import lru_cache

from toolselect.stats.paired import Direction, Observation, PairedSamples

_RATES = [(index + 0.5) / 12 for index in range(12)]


def _spread(weight: float, points: list[tuple[float, float]]) -> list[tuple[float, float, float]]:
    return [(weight / len(points), better, worse) for better, worse in points]


# Pairs of pass rates, with their weights. Most cases of a suite are steady, and most real moves start from there.
_UNMOVED = _spread(0.7, [(1, 1), (0, 0)]) + _spread(0.3, [(rate, rate) for rate in _RATES])
_MOVED = (
    _spread(0.55, [(1, rate) for rate in (0, *_RATES) if rate < 0.7])
    + _spread(0.1, [(rate, 0) for rate in _RATES if rate > 0.3])
    + _spread(0.35, [(high, low) for high in _RATES for low in _RATES if high - low > 0.4])
)


def sides(series: PairedSamples, direction: Direction, *, fresh: bool = False) -> tuple[list[float], list[float]]:
    """The values of the side that is suspected to be higher, then those of the other."""
    base, head = (series.fresh_base, series.fresh_head) if fresh else (series.all_base, series.all_head)
    if direction is Direction.SIDEWAYS:
        before = {observation.choice for observation in series.base}
        return [float(observation.choice in before) for observation in base], [
            float(observation.choice in before) for observation in head
        ]
    return (_values(base), _values(head)) if direction is Direction.WORSE else (_values(head), _values(base))


def _values(observations: list[Observation]) -> list[float]:
    return [observation.value for observation in observations]


def log_bayes_factor(series: PairedSamples, direction: Direction) -> float:
    """The log of the Bayes factor for a move, over all draws so far."""
    higher, lower = sides(series, direction)
    # On the case's own range, so that a fall from half a point to none weighs as much as any other.
    least, most = min(higher + lower), max(higher + lower)
    if most == least:
        return -math.inf
    passes = [round(sum(value - least for value in side) / (most - least), 3) for side in (higher, lower)]
    return _log_factor(passes[0], len(higher), passes[1], len(lower))


@lru_cache(maxsize=1 << 14)
def _log_factor(high_passes: float, high_draws: int, low_passes: float, low_draws: int) -> float:
    def evidence(prior: list[tuple[float, float, float]]) -> float:
        logs = [
            math.log(weight) + _log_chance(high, high_passes, high_draws) + _log_chance(low, low_passes, low_draws)
            for weight, high, low in prior
        ]
        top = max(logs)
        return top + math.log(sum(math.exp(value - top) for value in logs))

    # Rounded, so that a last digit which differs between machines cannot change what is asked.
    return round(evidence(_MOVED) - evidence(_UNMOVED), 6)


def _log_chance(rate: float, passes: float, draws: int) -> float:
    rate = min(max(rate, 0.002), 0.998)
    return passes * math.log(rate) + (draws - passes) * math.log(1 - rate)
