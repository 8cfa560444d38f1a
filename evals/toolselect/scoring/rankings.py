"""Two side questions with a test each: can the models be told apart, and does a tool's position matter?"""

from collections import defaultdict
from functools import lru_cache
from itertools import combinations
from statistics import fmean

from msgspec import Struct

from toolselect.core.tools import Toolset
from toolselect.scoring.tallies import CellScore
from toolselect.stats.permutation import total_test
from toolselect.stats.verdict import LEVEL

# The share of the points that one model scored, by case and then by condition.
_Shares = dict[str, dict[str, float]]
# Two groups of values, between which a permutation test may shuffle.
_Stratum = tuple[list[float], list[float]]


class Lead(Struct, frozen=True):
    """One model scores more than another, by more than chance."""

    ahead: str
    behind: str
    p: float
    """With the Bonferroni correction for the number of pairs of models."""


class OrderEffect(Struct, frozen=True):
    """How the score depends on where the expected tool stands in the list."""

    early: float
    """The share scored when the expected tool stood in the first half of the list."""
    late: float
    p: float
    mattered: bool


def leads(cells: list[CellScore]) -> list[Lead]:
    """The pairs of models that differ by more than the choice of cases explains.

    Each pair gets a paired permutation test over the cases, with the Bonferroni correction.
    """
    if len({cell.model for cell in cells}) < 2:
        return []
    shares = _shares_by_model(cells)
    pairs = list(combinations(shares, 2))
    significant = []
    for first, second in pairs:
        test = total_test(_pair_by_case(shares[first], shares[second]))
        corrected_p = test.p * len(pairs)
        if corrected_p > LEVEL:
            continue
        if test.change > 0:
            significant.append(Lead(ahead=second, behind=first, p=corrected_p))
        else:
            significant.append(Lead(ahead=first, behind=second, p=corrected_p))
    return significant


def _shares_by_model(cells: list[CellScore]) -> dict[str, _Shares]:
    shares: defaultdict[str, _Shares] = defaultdict(dict)
    for cell in cells:
        if cell.answers:
            by_condition = shares[cell.model].setdefault(cell.case.id, {})
            by_condition[cell.condition] = cell.score / len(cell.answers)
    return shares


def _pair_by_case(first: _Shares, second: _Shares) -> list[_Stratum]:
    """One pair of values a case: each model's mean over the conditions that both answered."""
    strata = []
    for case, first_shares in first.items():
        second_shares = second.get(case, {})
        conditions = first_shares.keys() & second_shares.keys()
        if conditions:
            first_mean = fmean(first_shares[condition] for condition in conditions)
            second_mean = fmean(second_shares[condition] for condition in conditions)
            strata.append(([first_mean], [second_mean]))
    return strata


def order_effect(cells: list[CellScore]) -> OrderEffect | None:
    """A stratified permutation test: within each cell, the repeats with the expected tool late against early.

    None if no cell has both.
    """
    strata = []
    for cell in cells:
        for late, early in _credits_by_position(cell):
            if late and early:
                strata.append((late, early))
    if not strata:
        return None

    p = total_test(strata).p
    early_share = fmean(fmean(early) for _, early in strata)
    late_share = fmean(fmean(late) for late, _ in strata)
    return OrderEffect(early=round(early_share, 4), late=round(late_share, 4), p=p, mattered=p <= LEVEL)


def _credits_by_position(cell: CellScore) -> list[_Stratum]:
    """One stratum a wording. A repeat's number sets both its order and its wording, which must not be confused."""
    strata: list[_Stratum] = [([], []) for _ in cell.case.conversations]
    for answer in cell.answers:
        late, early = strata[cell.case.wording_of(answer.repeat)]
        first_half, second_half = _halves(answer.toolset)
        if not first_half.isdisjoint(cell.case.expected):
            early.append(answer.credit)
        elif not second_half.isdisjoint(cell.case.expected):
            late.append(answer.credit)
    return strata


@lru_cache(maxsize=1 << 12)
def _halves(toolset: Toolset) -> tuple[set[str], set[str]]:
    """Skills have a list of their own. A hidden tool has no position, and an agent's skill never changes its own."""
    functions = []
    skills = []
    for tool in toolset.tools:
        if tool.skill and not tool.skill.is_the_agents:
            skills.append(tool.name)
        elif not tool.skill and not (tool.deferred and toolset.search):
            functions.append(tool.name)
    first_half = {*functions[: len(functions) // 2], *skills[: len(skills) // 2]}
    return first_half, {*functions, *skills} - first_half
