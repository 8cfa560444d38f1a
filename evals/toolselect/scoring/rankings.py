"""Two side questions with a test each: can the models be told apart, and does a tool's position matter?"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import fmean

from toolselect.core.tools import Toolset
from toolselect.scoring.tallies import CellScore
from toolselect.stats.permutation import total_test
from toolselect.stats.verdict import LEVEL


@dataclass(frozen=True)
class Lead:
    ahead: str
    behind: str
    p: float


@dataclass(frozen=True)
class OrderEffect:
    early: float
    """The share scored when the expected tool stood in the first half of the list."""
    late: float
    p: float
    mattered: bool


def leads(marks: list[CellScore]) -> list[Lead]:
    """The pairs of models that differ by more than the choice of cases explains. Each case is one vote."""
    shares: dict[str, dict[str, dict[str, float]]] = {}
    for one in marks:
        if one.answers:
            shares.setdefault(one.model, {}).setdefault(one.case.id, {})[one.condition] = one.score / len(one.answers)
    pairs, found = list(combinations(shares, 2)), []
    for first, second in pairs:
        strata = []
        for case, ours in shares[first].items():
            theirs = shares[second].get(case, {})
            if both := [condition for condition in ours if condition in theirs]:
                strata.append(([fmean(ours[c] for c in both)], [fmean(theirs[c] for c in both)]))
        test = total_test(strata)
        if (p := test.p * len(pairs)) <= LEVEL:
            found.append(Lead(*((second, first) if test.change > 0 else (first, second)), p))
    return found


@lru_cache(maxsize=1 << 12)
def _early_tools(toolset: Toolset) -> frozenset[str]:
    return frozenset(tool.name for tool in toolset.tools[: len(toolset.tools) // 2])


def order_effect(marks: list[CellScore]) -> OrderEffect | None:
    """Within each case, the repeats with the expected tool early against those with it late."""
    strata = []
    for one in marks:
        late: list[float] = []
        early: list[float] = []
        for answer in one.answers:
            (late if _early_tools(answer.toolset).isdisjoint(one.case.expected) else early).append(answer.credit)
        if early and late:
            strata.append((late, early))
    if not strata:
        return None
    p = total_test(strata).p
    late_share, early_share = (round(fmean(fmean(stratum[side]) for stratum in strata), 4) for side in (0, 1))
    return OrderEffect(early_share, late_share, p, p <= LEVEL)
