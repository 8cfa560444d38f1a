"""Explains which answers are missing, and why."""

from collections import Counter, defaultdict

from msgspec import Struct

from toolselect.evaluation.plan import Cell, cells_of_case
from toolselect.recordings.draws import Draw, repeat_draws
from toolselect.recordings.staleness import Explanation, StalenessIndex
from toolselect.recordings.store import Store
from toolselect.scoring.tallies import CellScore

_LATER_TURNS = Explanation("later turns are not recorded, or a canned result changed")
_MOST_ORDERS_CONSIDERED = 20


class Gap(Struct, frozen=True, kw_only=True):
    """The answers that are missing for one reason."""

    reason: str
    stale: bool
    answers: int
    models: list[str]
    cases: list[str]


def find_gaps(scores: dict[Cell, CellScore], store: Store) -> list[Gap]:
    incomplete = {cell: score for cell, score in scores.items() if score.unanswered or score.unfinished}
    if not incomplete:
        return []
    index = StalenessIndex(store)
    missing: defaultdict[Explanation, Counter[Cell]] = defaultdict(Counter)
    for cell, score in incomplete.items():
        if score.unfinished:
            missing[_LATER_TURNS][cell] += score.unfinished
        if score.unanswered:
            missing[_explain(cell, score, index, store)][cell] += score.unanswered
    return [_gap(explanation, cells) for explanation, cells in missing.items()]


def _explain(cell: Cell, score: CellScore, index: StalenessIndex, store: Store) -> Explanation:
    first_missing = min(set(range(1, cell.repeats + 1)) - {answer.repeat for answer in score.answers})
    planned = cell.request(Draw(number=first_missing))
    if store.find(*planned.slot):
        return _LATER_TURNS
    # The requests of other conditions and orders differ too, and are not what this one used to be.
    orders = min(cell.repeats, _MOST_ORDERS_CONSIDERED) if cell.shuffled else len(cell.case.conversations)
    in_use: set[str] = set()
    for sibling in cells_of_case(cell.case, cell.model, shuffled=cell.shuffled):
        in_use.update(sibling.request(draw).key.id for draw in repeat_draws(orders))
    return index.explain(planned.key, planned.request.toolset, in_use)


def _gap(explanation: Explanation, cells: Counter[Cell]) -> Gap:
    return Gap(
        reason=explanation.reason,
        stale=explanation.stale,
        answers=cells.total(),
        models=list(dict.fromkeys(cell.model.name for cell in cells)),
        cases=list(dict.fromkeys(cell.case.id for cell in cells)),
    )
