"""`show`: one case's requests, with their recorded replies."""

from dataclasses import dataclass

from toolselect.core.suite import Suite
from toolselect.evaluation.plan import cells_of
from toolselect.evaluation.scorer import Scorer
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.recordings.moved import open_store
from toolselect.scoring.answer import Answer


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """What one model is sent in one condition, and what came back."""

    condition: str
    request: Request
    answers: list[Answer]


def exchanges_of(suite: Suite, repeat: int) -> list[Exchange]:
    """`repeat` chooses the order of the tools in a shuffled suite."""
    store = open_store(suite.recordings)
    scorer = Scorer(store)
    exchanges = []
    for cell in cells_of(suite):
        exchanges.append(
            Exchange(
                condition=cell.condition,
                request=cell.request(Draw(number=repeat)).request,
                answers=scorer.score_cell(cell).answers,
            )
        )
    return exchanges
