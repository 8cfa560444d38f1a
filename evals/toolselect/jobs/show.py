"""`show`: one case's requests, with their recorded replies."""

from msgspec import Struct

from toolselect.core.suite import Suite
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.scorer import Scorer
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.recordings.moved import open_store
from toolselect.scoring.answer import Answer


class Exchange(Struct, frozen=True, kw_only=True):
    """What one model is sent in one condition, and what came back."""

    condition: str
    request: Request
    answers: list[Answer]
    wording: int | None = None
    """Which wording it asks, from 0, if the case has several."""


def exchanges_of(suite: Suite, repeat: int) -> list[Exchange]:
    """The first is the request of `repeat`, with its wording and, in a shuffled suite, its order of the tools."""
    store = open_store(suite.recordings)
    scorer = Scorer(store)
    exchanges = []
    for cell in cells_of(suite):
        answers = scorer.score_cell(cell).answers
        if cell.case.wordings:
            exchanges += _one_for_each_request(cell, answers, first=repeat)
        else:
            request = cell.request(Draw(number=repeat)).request
            exchanges.append(Exchange(condition=cell.condition, request=request, answers=answers))
    return exchanges


def _one_for_each_request(cell: Cell, answers: list[Answer], *, first: int) -> list[Exchange]:
    by_request: dict[str, Exchange] = {}
    for number in [first, *range(1, cell.repeats + 1)]:
        planned = cell.request(Draw(number=number))
        by_request[planned.key.id] = Exchange(
            condition=cell.condition, request=planned.request, answers=[], wording=cell.case.wording_of(number)
        )
    for answer in answers:
        planned = cell.request(Draw(number=answer.repeat))
        by_request[planned.key.id].answers.append(answer)
    return list(by_request.values())
