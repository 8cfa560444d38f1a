"""Sums of amounts that may not be known."""

import math
from collections.abc import Iterable


def sum_if_known(amounts: Iterable[float | None], *, digits: int) -> float | None:
    """The rounded sum, or None if any amount is unknown. A sum of the rest would pass for the whole."""
    amounts = list(amounts)
    if None in amounts:
        return None
    return round(math.fsum(filter(None, amounts)), digits)
