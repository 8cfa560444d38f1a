"""Scores recorded answers, and notes which ones are missing."""

from dataclasses import replace

from toolselect.evaluation.plan import Cell
from toolselect.providers.reply import Reply
from toolselect.providers.request import RecordedTurn
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw, repeat_draws
from toolselect.recordings.file_format import Record
from toolselect.recordings.replies import RecordedReply, find_reply
from toolselect.recordings.store import Answers
from toolselect.running.planned import PlannedRequest, Slot
from toolselect.scoring.answer import Answer
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import score_reply
from toolselect.scoring.steps import Attempt, StepsOutcome
from toolselect.scoring.tallies import CellScore


class Scorer:
    """Looks answers up and scores them. It sends nothing: what it cannot find is listed in `missing`."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._not_found: dict[Slot, PlannedRequest] = {}
        self._scored: dict[tuple[Cell, Draw], Answer] = {}

    @property
    def missing(self) -> list[PlannedRequest]:
        """The requests that it has looked for, and that still have no answer."""
        self._not_found = {slot: planned for slot, planned in self._not_found.items() if not self._answers.find(*slot)}
        return list(self._not_found.values())

    def score_cell(self, cell: Cell, *, occasion: str | None = None) -> CellScore:
        """With an `occasion`, the draws recorded under that id stand in for the repeats."""
        answers = []
        for draw in repeat_draws(cell.repeats, occasion):
            if answer := self.answer(cell, draw):
                answers.append(answer)
        return CellScore(
            model=cell.model.name,
            condition=cell.condition,
            case=cell.case,
            answers=answers,
            unanswered=cell.repeats - len(answers),
        )

    def answer(self, cell: Cell, draw: Draw, *, follow_steps: bool = True) -> Answer | None:
        if known := self._scored.get((cell, draw)):
            return known
        planned = cell.request(draw)
        found = self._find(planned)
        if found is None:
            return None
        answer = _score(cell, planned, found.record, found.reply)
        if cell.case.steps and follow_steps:
            answer.attempt = Attempt(cell.case, cell.case.steps, answer.toolset)
            self._follow(answer.attempt, planned, found)
            if answer.attempt.end is StepsOutcome.UNANSWERED:
                # Not remembered, so that it is followed further once the next turn is recorded.
                return answer
        self._scored[cell, draw] = answer
        return answer

    def version_of(self, cell: Cell, draw: Draw) -> str | None:
        """The version that a draw's reply names. None if it is not recorded, which does not make it missing."""
        planned = cell.request(draw)
        found = find_reply(self._answers, planned.request, *planned.slot)
        return found.reply.served_by if found else None

    def is_recorded(self, cell: Cell, draw: Draw) -> bool:
        """Asking this does not make the draw missing."""
        return self._answers.find(*cell.request(draw).slot) is not None

    def _find(self, planned: PlannedRequest) -> RecordedReply | None:
        found = find_reply(self._answers, planned.request, planned.key.id, planned.draw)
        if found is None:
            self._not_found.setdefault(planned.slot, planned)
        return found

    def _follow(self, attempt: Attempt, planned: PlannedRequest, first: RecordedReply) -> None:
        """Takes the attempt through its recorded turns, until it ends or the next turn is missing."""
        record, reply, body = first
        results = attempt.take(reply)
        while results is not None:
            was_rejected = record.status != 200 or body.get("error")
            turn = RecordedTurn(reply=reply, body=None if was_rejected else body, results=results)
            planned = planned._replace(
                request=replace(planned.request, recorded_turns=(*planned.request.recorded_turns, turn)),
                key=keys.later_turn(planned.key.id, results),
                draw=Draw(after=record.id),
            )
            following = self._find(planned)
            if following is None:
                return
            record, reply, body = following
            attempt.later_turns[record.id] = (reply.usage, record.stats)
            results = attempt.take(reply)


def _score(cell: Cell, planned: PlannedRequest, record: Record, reply: Reply) -> Answer:
    toolset = planned.request.toolset
    picked = reply.calls[0].name if reply.calls else ""
    tool = toolset.by_name.get(picked)
    outcome, credit = score_reply(reply, cell.case, toolset)
    return Answer(
        model=cell.model.name,
        condition=cell.condition,
        case=cell.case,
        repeat=planned.draw.number,
        toolset=toolset,
        reply=reply,
        picked=picked or None,
        outcome=outcome,
        credit=credit,
        argument_problems=check_arguments(reply.calls[0], tool) if tool else (),
        record=record,
    )
