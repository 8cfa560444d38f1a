"""How many confirming draws a verdict usually takes, and the most that it can."""

from typing import NamedTuple

# From simulation: a harmless edit takes this many draws for each cell whose repeats differ.
_DRAWS_PER_UNSTEADY_CELL = 10
# The share of such cells in a typical suite, for when none is recorded yet.
USUAL_UNSTEADY_SHARE = 0.135
_MOST_DRAWS_PER_CELL = 2 * 41
_MOST_DRAWS_FOR_A_TOTAL = 2 * 664


class DrawCounts(NamedTuple):
    """A number of confirming draws."""

    usual: int
    most: int


def draw_counts(*, cells: int, unsteady_share: float) -> DrawCounts:
    """For one metric of this many cells."""
    if not cells:
        return DrawCounts(usual=0, most=0)
    return DrawCounts(
        usual=round(_DRAWS_PER_UNSTEADY_CELL * unsteady_share * cells),
        most=_MOST_DRAWS_PER_CELL * cells + _MOST_DRAWS_FOR_A_TOTAL,
    )
