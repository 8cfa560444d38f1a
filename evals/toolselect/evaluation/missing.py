"""Explains which answers are missing, and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from toolselect.core.suite import PLAIN
from toolselect.evaluation.plan import Cell
from toolselect.recordings.staleness import Changes
from toolselect.recordings.store import Store
from toolselect.scoring.tallies import CellScore


@dataclass(frozen=True)
class Gap:
    reason: str
    stale: bool
    answers: int
    models: list[str]
    cases: list[str]


def find_gaps(marked: dict[Cell, CellScore], store: Store, repeats: int) -> list[Gap]:
    short = {cell: marks for cell, marks in marked.items() if marks.unanswered or marks.unfinished}
    if not short:
        return []
    changes = Changes(store)
    groups: defaultdict[tuple[bool, str], Counter[Cell]] = defaultdict(Counter)
    for cell, marks in short.items():
        if marks.unfinished:
            groups[False, "later turns are not recorded, or a canned result changed"][cell] += marks.unfinished
        if marks.unanswered:
            number = min(set(range(1, repeats + 1)) - {answer.repeat for answer in marks.answers})
            ask = cell.request(number)
            # The requests of other conditions and repeats differ too, and are not what this one used to be.
            in_use = {
                Cell(cell.model, condition, cell.case, cell.shuffled).request(other).key.id
                for condition in (PLAIN, *cell.case.distractors)
                for other in (range(1, min(repeats, 20) + 1) if cell.shuffled else [1])
            }
            groups[changes.explain(ask.request, ask.key, in_use)][cell] += marks.unanswered
    return [
        Gap(
            *(reason, stale, cells.total()),
            models=list(dict.fromkeys(cell.model.name for cell in cells)),
            cases=list(dict.fromkeys(cell.case.id for cell in cells)),
        )
        for (stale, reason), cells in groups.items()
    ]
