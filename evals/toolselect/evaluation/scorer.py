"""Scores recorded answers, and notes which ones are missing."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from toolselect.evaluation.plan import Cell, PlannedRequest
from toolselect.providers import wires
from toolselect.providers.reply import NoAnswer, Reply
from toolselect.providers.request import RecordedTurn
from toolselect.recordings import keys
from toolselect.recordings.file_format import Record, damaged
from toolselect.scoring.answer import Answer
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import score_reply
from toolselect.scoring.steps import Attempt, StepsOutcome
from toolselect.scoring.tallies import CellScore

Find = Callable[[str, str], Record | None]


def read_record(ask: PlannedRequest, record: Record) -> tuple[Reply, Any]:
    body = record.body()
    try:
        return wires.read(ask.request.model, ask.request.toolset, record.status, body), body
    except NoAnswer as failure:
        raise damaged(record.location, "it holds no answer of the model's") from failure


class Scorer:
    def __init__(self, find: Find, missing: dict[tuple[str, str], PlannedRequest] | None = None) -> None:
        self.missing = {} if missing is None else missing
        self._find = find
        self._finished: dict[tuple[Cell, str], Answer] = {}

    def score_cell(self, cell: Cell, repeats: int) -> CellScore:
        answers = [answer for number in range(1, repeats + 1) if (answer := self.answer(cell, number))]
        return CellScore(cell.model.name, cell.condition, cell.case, answers, repeats - len(answers))

    def answer(self, cell: Cell, number: int, pair: str | None = None, *, follow: bool = True) -> Answer | None:
        ask = cell.request(number, pair)
        if known := self._finished.get((cell, ask.draw)):
            return known
        if (record := self._record(ask)) is None:
            return None
        reply, body = read_record(ask, record)
        case, toolset = cell.case, ask.request.toolset
        picked = (reply.calls[0].name or None) if reply.calls else None
        tool = toolset.by_name.get(picked or "")
        answer = Answer(
            *(
                cell.model.name,
                cell.condition,
                case,
                number,
                toolset,
                reply,
                picked,
                *score_reply(reply, case, toolset),
            ),
            argument_problems=check_arguments(reply.calls[0], tool) if tool else (),
            record_id=record.id,
            stats=record.stats,
        )
        if case.steps and follow:
            answer.attempt = Attempt(case, case.steps, toolset)
            self._follow(answer.attempt, ask, record, reply, body)
        if not answer.attempt or answer.attempt.end is not StepsOutcome.UNANSWERED:
            self._finished[cell, ask.draw] = answer
        return answer

    def _record(self, ask: PlannedRequest) -> Record | None:
        record = self._find(ask.key.id, ask.draw)
        if record is None:
            self.missing.setdefault(ask.slot, ask)
        return record

    def _follow(self, attempt: Attempt, ask: PlannedRequest, record: Record, reply: Reply, body: Any) -> None:
        while (results := attempt.take(reply)) is not None:
            turn = RecordedTurn(reply, body if record.status == 200 and not body.get("error") else None, results)
            request = replace(ask.request, recorded_turns=(*ask.request.recorded_turns, turn))
            ask = PlannedRequest(
                request, keys.later_turn(ask.key.id, results), keys.following_draw(record.id), ask.case
            )
            if (following := self._record(ask)) is None:
                return
            record = following
            reply, body = read_record(ask, record)
            attempt.later_turns[record.id] = (reply.usage, record.stats)
