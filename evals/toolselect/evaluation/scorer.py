"""Scores recorded answers, and notes which ones are missing."""

from toolselect.core.tools import Toolset
from toolselect.evaluation.conversation import Conversation
from toolselect.evaluation.plan import Cell
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw, repeat_draws
from toolselect.recordings.replies import RecordedReply, find_reply
from toolselect.recordings.store import Answers
from toolselect.running.planned import PlannedRequest, Slot
from toolselect.scoring.answer import Answer
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import score_reply
from toolselect.scoring.lead_in import LeadIn
from toolselect.scoring.steps import Attempt, StepsOutcome
from toolselect.scoring.tallies import CellScore


class Scorer:
    """Looks answers up and scores them. It sends nothing: what it cannot find is listed in `missing`."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._not_found: dict[Slot, PlannedRequest] = {}
        self._complete: dict[Cell, CellScore] = {}
        self._scored: dict[tuple[Cell, Draw], Answer] = {}

    @property
    def missing(self) -> list[PlannedRequest]:
        """The requests that it has looked for, and that still have no answer."""
        self._not_found = {slot: planned for slot, planned in self._not_found.items() if not self._answers.find(*slot)}
        return list(self._not_found.values())

    def score_cell(self, cell: Cell, *, occasion: str | None = None) -> CellScore:
        """With an `occasion`, the draws recorded under that id stand in for the repeats."""
        if occasion is None and cell in self._complete:
            return self._complete[cell]
        answers = []
        for draw in repeat_draws(cell.repeats, occasion):
            if answer := self._answer(cell, draw, follow_steps=True):
                answers.append(answer)
        score = CellScore(
            model=cell.model.name,
            condition=cell.condition,
            case=cell.case,
            answers=answers,
            unanswered=cell.repeats - len(answers),
        )
        if occasion is None and not score.unanswered and not score.unfinished:
            self._complete[cell] = score
        return score

    def answer(self, cell: Cell, draw: Draw, *, follow_steps: bool = True) -> Answer | None:
        if known := self._scored.get((cell, draw)):
            return known
        answer = self._answer(cell, draw, follow_steps=follow_steps)
        # An unfinished one is not remembered, so that it is followed further once the next turn is recorded.
        if answer and not (answer.attempt and answer.attempt.end is StepsOutcome.UNANSWERED):
            self._scored[cell, draw] = answer
        return answer

    def _answer(self, cell: Cell, draw: Draw, *, follow_steps: bool) -> Answer | None:
        request, key = cell.request_and_key(draw.number)
        found = self._look_up(request, key.id, draw)
        if found is None:
            self._note_missing(cell.request(draw))
            return None
        if cell.case.steps or cell.case.preamble or not request.toolset.is_flat:
            return self._follow(cell, cell.request(draw), found, follow_steps=follow_steps)
        return _score(cell, draw, request.toolset, found)

    def version_of(self, cell: Cell, draw: Draw) -> str | None:
        """The version that a draw's reply names. None if it is not recorded, which does not make it missing."""
        planned = cell.request(draw)
        found = find_reply(self._answers, planned.request, *planned.slot)
        return found.reply.served_by if found else None

    def is_recorded(self, cell: Cell, draw: Draw) -> bool:
        """Asking this does not make the draw missing."""
        return self._answers.find(*cell.request(draw).slot) is not None

    def _look_up(self, request: Request, request_id: str, draw: Draw) -> RecordedReply | None:
        return find_reply(self._answers, request, request_id, draw)

    def _note_missing(self, planned: PlannedRequest) -> None:
        self._not_found.setdefault(planned.slot, planned)

    def _follow(
        self, cell: Cell, planned: PlannedRequest, first: RecordedReply, *, follow_steps: bool
    ) -> Answer | None:
        case = cell.case
        conversation = Conversation(planned, first, look_up=self._look_up, note_missing=self._note_missing)
        lead_in = None
        if case.preamble or planned.request.hides_tools:
            lead_in = conversation.pass_over(case)
            if lead_in is None:
                return None
        answer = _score(cell, planned.draw, planned.request.toolset, conversation.current, lead_in)
        if case.steps and follow_steps:
            answer.attempt = Attempt(case, case.steps, answer.toolset)
            conversation.follow(answer.attempt)
        return answer


def _score(cell: Cell, draw: Draw, toolset: Toolset, found: RecordedReply, lead_in: LeadIn | None = None) -> Answer:
    if lead_in:
        reply = lead_in.only_the_pick(found.reply)
        outcome, credit = lead_in.score(reply, cell.case)
    else:
        reply = found.reply
        outcome, credit = score_reply(reply, cell.case, toolset)
    picked = reply.calls[0].name if reply.calls else ""
    tool = toolset.by_name.get(picked)
    return Answer(
        model=cell.model.name,
        condition=cell.condition,
        case=cell.case,
        repeat=draw.number,
        toolset=toolset,
        reply=reply,
        picked=picked or None,
        outcome=outcome,
        credit=credit,
        argument_problems=check_arguments(reply.calls[0], tool) if tool else (),
        record=found.record,
        lead_in=lead_in,
    )
