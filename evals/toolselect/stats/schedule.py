"""How many confirming pairs each round may draw. Rounds wait on each other, so there are few, and they grow."""

from typing import NamedTuple


class Round(NamedTuple):
    """The most pairs that one round gives a test."""

    pairs_for_a_case: int
    pairs_for_a_new_case: int
    """For a case that has had no confirming draw yet."""
    pairs_for_a_total: int
    surplus_for_a_total: float = 0.7
    """The share of the pairs that a total should still need, if that is fewer."""


Schedule = tuple[Round, ...]

HOSTED: Schedule = (
    Round(pairs_for_a_case=2, pairs_for_a_new_case=2, pairs_for_a_total=30),
    Round(pairs_for_a_case=3, pairs_for_a_new_case=2, pairs_for_a_total=26),
    Round(pairs_for_a_case=6, pairs_for_a_new_case=4, pairs_for_a_total=28),
    Round(pairs_for_a_case=8, pairs_for_a_new_case=6, pairs_for_a_total=30),
    Round(pairs_for_a_case=12, pairs_for_a_new_case=10, pairs_for_a_total=30),
)
# A local server reads a tool list anew in every round, which takes as long as many answers.
LOCAL: Schedule = (
    Round(pairs_for_a_case=2, pairs_for_a_new_case=2, pairs_for_a_total=40),
    Round(pairs_for_a_case=5, pairs_for_a_new_case=4, pairs_for_a_total=40),
    Round(pairs_for_a_case=24, pairs_for_a_new_case=16, pairs_for_a_total=90, surplus_for_a_total=1.5),
)
# Past the schedule, rounds go on only for a loss that would otherwise leave the verdict undecided.
MOST_ROUNDS = 9
