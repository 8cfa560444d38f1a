"""A Bayes factor for "this case moved" against "it did not".

It only chooses which cases get confirming draws. It proves nothing, so a poor prior cannot cause a false alarm.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from toolselect.stats.paired import Direction, PairedSamples

_RATES = [(index + 0.5) / 12 for index in range(12)]


class _PriorPoint(NamedTuple):
    """A pair of pass rates, with its prior probability."""

    weight: float
    higher_rate: float
    lower_rate: float


def _evenly(weight: float, rates: list[tuple[float, float]]) -> list[_PriorPoint]:
    return [_PriorPoint(weight / len(rates), higher, lower) for higher, lower in rates]


# Most cases of a suite are steady, and most real moves start from there.
_UNMOVED = _evenly(0.7, [(1, 1), (0, 0)]) + _evenly(0.3, [(rate, rate) for rate in _RATES])
_MOVED = (
    _evenly(0.55, [(1, rate) for rate in (0, *_RATES) if rate < 0.7])
    + _evenly(0.1, [(rate, 0) for rate in _RATES if rate > 0.3])
    + _evenly(0.35, [(higher, lower) for higher in _RATES for lower in _RATES if higher - lower > 0.4])
)


class _Binomial(NamedTuple):
    passes: float
    draws: int

    def log_likelihood(self, rate: float) -> float:
        # Even a steady case slips now and then, so one draw never rules a rate out.
        rate = min(max(rate, 0.002), 0.998)
        return self.passes * math.log(rate) + (self.draws - self.passes) * math.log(1 - rate)


def log_bayes_factor(samples: PairedSamples, direction: Direction) -> float:
    """The evidence for a move in this direction, over all draws so far. Above 0, a move is the likelier."""
    higher, lower = samples.ordered_values(direction)
    return _log_factor_of_values(tuple(higher), tuple(lower))


# Many cases have the same values.
@lru_cache(maxsize=1 << 12)
def _log_factor_of_values(higher: tuple[float, ...], lower: tuple[float, ...]) -> float:
    least, most = min(higher + lower), max(higher + lower)
    if most == least:
        return -math.inf

    def as_binomial(values: tuple[float, ...]) -> _Binomial:
        # On the case's own range, so that a fall from half a point to none weighs as much as any other.
        passes = sum(value - least for value in values) / (most - least)
        return _Binomial(passes=round(passes, 3), draws=len(values))

    return _log_factor(as_binomial(higher), as_binomial(lower))


@lru_cache(maxsize=1 << 14)
def _log_factor(higher: _Binomial, lower: _Binomial) -> float:
    # Rounded, so that a last digit which differs between machines cannot change what is asked.
    return round(_log_marginal(_MOVED, higher, lower) - _log_marginal(_UNMOVED, higher, lower), 6)


def _log_marginal(prior: list[_PriorPoint], higher: _Binomial, lower: _Binomial) -> float:
    """The log of the marginal likelihood."""
    terms = [
        math.log(point.weight) + higher.log_likelihood(point.higher_rate) + lower.log_likelihood(point.lower_rate)
        for point in prior
    ]
    return log_sum_exp(terms)


def log_sum_exp(terms: list[float]) -> float:
    """The log of a sum, from the logs of its terms, with no overflow."""
    largest = max(terms)
    return largest + math.log(sum(math.exp(term - largest) for term in terms))
