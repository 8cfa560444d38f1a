"""`show`: one case's requests, with their recorded replies."""

from dataclasses import dataclass
from typing import Any

from toolselect.core.suite import Suite
from toolselect.evaluation.plan import cells_of
from toolselect.evaluation.scorer import Scorer
from toolselect.providers.request import Request
from toolselect.recordings.file_format import Record
from toolselect.recordings.store import Store
from toolselect.scoring.answer import Answer


@dataclass(frozen=True)
class Exchange:
    condition: str
    request: Request
    answers: list[Answer]
    bodies: dict[str, Any]
    """The provider's own reply to each answer's first turn, by the answer's id."""


def exchanges_of(suite: Suite, repeat: int) -> list[Exchange]:
    store = Store.read(suite.recordings)
    scorer, exchanges = Scorer(store.find), []
    for cell in cells_of(suite):
        found = (store.find(*cell.request(number).slot) for number in range(1, suite.repeats + 1))
        records: list[Record] = [record for record in found if record]
        bodies = {record.id: record.body() for record in records}
        exchanges.append(
            Exchange(
                cell.condition, cell.request(repeat).request, scorer.score_cell(cell, suite.repeats).answers, bodies
            )
        )
    return exchanges
