"""Scores recorded answers, and notes which ones are missing."""

from toolselect.evaluation.conversation import Conversation
from toolselect.evaluation.plan import Cell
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
        if not cell.case.steps and not cell.case.preamble and planned.request.toolset.is_flat:
            return self._scored.setdefault((cell, draw), _score(cell, planned, found))
        answer = self._follow(cell, planned, found, follow_steps=follow_steps)
        # An unfinished one is not remembered, so that it is followed further once the next turn is recorded.
        if answer and not (answer.attempt and answer.attempt.end is StepsOutcome.UNANSWERED):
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

    def _look_up(self, planned: PlannedRequest) -> RecordedReply | None:
        return find_reply(self._answers, planned.request, planned.key.id, planned.draw)

    def _find(self, planned: PlannedRequest) -> RecordedReply | None:
        found = self._look_up(planned)
        if found is None:
            self._note_missing(planned)
        return found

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
        answer = _score(cell, planned, conversation.current, lead_in)
        if case.steps and follow_steps:
            answer.attempt = Attempt(case, case.steps, answer.toolset)
            conversation.follow(answer.attempt)
        return answer


def _score(cell: Cell, planned: PlannedRequest, found: RecordedReply, lead_in: LeadIn | None = None) -> Answer:
    toolset = planned.request.toolset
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
        repeat=planned.draw.number,
        toolset=toolset,
        reply=reply,
        picked=picked or None,
        outcome=outcome,
        credit=credit,
        argument_problems=check_arguments(reply.calls[0], tool) if tool else (),
        record=found.record,
        lead_in=lead_in,
    )
