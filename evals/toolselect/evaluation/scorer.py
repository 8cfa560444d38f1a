"""Scores recorded answers, and notes which ones are missing."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from toolselect.evaluation.plan import Ask, Cell
from toolselect.providers import wires
from toolselect.providers.reply import NoAnswer, Reply
from toolselect.providers.request import OwnTurn
from toolselect.recordings import keys
from toolselect.recordings.file_format import Record, damaged
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import Answer, judge
from toolselect.scoring.steps import Attempt, End
from toolselect.scoring.tallies import Marks

Find = Callable[[str, str], Record | None]


def read_record(ask: Ask, record: Record) -> tuple[Reply, Any]:
    body = record.body()
    try:
        return wires.read(ask.request.model, ask.request.offer, record.status, body), body
    except NoAnswer as failure:
        raise damaged(record.place, "it holds no answer of the model's") from failure


class Marker:
    def __init__(self, find: Find, wanted: dict[tuple[str, str], Ask] | None = None) -> None:
        self.wanted = {} if wanted is None else wanted
        self._find = find
        self._finished: dict[tuple[Cell, str], Answer] = {}

    def marks(self, cell: Cell, repeats: int) -> Marks:
        answers = [answer for number in range(1, repeats + 1) if (answer := self.answer(cell, number))]
        return Marks(cell.model.name, cell.condition, cell.case, answers, repeats - len(answers))

    def answer(self, cell: Cell, number: int, pair: str | None = None, *, follow: bool = True) -> Answer | None:
        ask = cell.ask(number, pair)
        if known := self._finished.get((cell, ask.draw)):
            return known
        if (record := self._record(ask)) is None:
            return None
        reply, body = read_record(ask, record)
        case, offer = cell.case, ask.request.offer
        picked = (reply.calls[0].name or None) if reply.calls else None
        tool = offer.by_name.get(picked or "")
        answer = Answer(
            *(cell.model.name, cell.condition, case, number, offer, reply, picked, *judge(reply, case, offer)),
            argument_problems=check_arguments(reply.calls[0], tool) if tool else (),
            record_id=record.id,
            bill=record.bill,
        )
        if case.steps and follow:
            answer.attempt = Attempt(case, case.steps, offer)
            self._follow(answer.attempt, ask, record, reply, body)
        if not answer.attempt or answer.attempt.end is not End.UNANSWERED:
            self._finished[cell, ask.draw] = answer
        return answer

    def _record(self, ask: Ask) -> Record | None:
        record = self._find(ask.key.id, ask.draw)
        if record is None:
            self.wanted.setdefault(ask.slot, ask)
        return record

    def _follow(self, attempt: Attempt, ask: Ask, record: Record, reply: Reply, body: Any) -> None:
        while (results := attempt.take(reply)) is not None:
            turn = OwnTurn(reply, body if record.status == 200 and not body.get("error") else None, results)
            request = replace(ask.request, own_turns=(*ask.request.own_turns, turn))
            ask = Ask(request, keys.later_turn(ask.key.id, results), keys.following_draw(record.id), ask.case)
            if (following := self._record(ask)) is None:
                return
            record = following
            reply, body = read_record(ask, record)
            attempt.bought_later[record.id] = (reply.usage, record.bill)
