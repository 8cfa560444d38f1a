"""How many confirming draws a verdict usually takes, and the most that it can."""

from typing import NamedTuple

from toolselect.stats.confirmation import most_pairs
from toolselect.stats.groups import usual_draws_allowed

# From simulation: a harmless edit takes this many draws for each plain cell whose repeats differ, and for each sample
# cell that misses.
_DRAWS_PER_UNSTEADY_CELL = 9
_DRAWS_PER_MISSED_SAMPLE = 2
# Their shares in a typical suite, for when no answer is recorded yet.
USUAL_UNSTEADY_SHARE = 0.135
USUAL_MISSED_SHARE = 0.2


class DrawCounts(NamedTuple):
    """A number of confirming draws."""

    usual: int
    most: int


def plain_draws(*, cells: int, answers: int, unsteady_share: float) -> DrawCounts:
    """`answers` are those of one side."""
    if not cells:
        return DrawCounts(usual=0, most=0)
    return DrawCounts(usual=round(_DRAWS_PER_UNSTEADY_CELL * unsteady_share * cells), most=2 * most_pairs(answers))


def sample_draws(*, cells: int, answers: int, missed_share: float) -> DrawCounts:
    """`answers` are those of one side."""
    if not cells:
        return DrawCounts(usual=0, most=0)
    usual = min(round(_DRAWS_PER_MISSED_SAMPLE * missed_share * cells), usual_draws_allowed(answers))
    # Each cell gets at least one pair for each of its wordings.
    return DrawCounts(usual=usual, most=usual_draws_allowed(answers) + 2 * answers)
