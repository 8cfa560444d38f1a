"""Sums of amounts that may not be known."""

import math
from collections.abc import Iterable


def sum_if_known(amounts: Iterable[float | None], *, digits: int) -> float | None:
    """The rounded sum, or None if any amount is unknown. A sum of the rest would pass for the whole."""
    known = []
    for amount in amounts:
        if amount is None:
            return None
        known.append(amount)
    return round(math.fsum(known), digits)
