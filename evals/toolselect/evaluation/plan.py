"""The requests that a suite makes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from toolselect.core.case import PLAIN, Case
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.evaluation.tool_order import toolset_for
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.recordings.keys import Blob
from toolselect.running.planned import PlannedRequest

_FIRST_REPEAT = Draw(number=1)


@dataclass(eq=False, slots=True, kw_only=True)
class Cell:
    """One case, for one model, in one condition."""

    model: Model
    condition: str
    case: Case
    shuffled: bool
    repeats: int = 1
    _first: tuple[Request, Blob] | None = field(default=None, init=False)
    _others: dict[tuple[int | None, int], tuple[Request, Blob]] | None = field(default=None, init=False)

    def counterpart(self, *, model: Model, case: Case) -> "Cell":
        """The same condition and repeats, on the other side of a comparison."""
        return Cell(model=model, condition=self.condition, case=case, shuffled=self.shuffled, repeats=self.repeats)

    def request(self, draw: Draw = _FIRST_REPEAT) -> PlannedRequest:
        """The first turn of a repeat or of a confirming draw."""
        request, key = self.request_and_key(draw.number)
        case = self.case
        return PlannedRequest(
            request=request,
            key=key,
            draw=draw,
            subject=case.subject,
            location=case.location,
            may_take_turns=case.may_take_turns,
        )

    def request_and_key(self, number: int) -> tuple[Request, Blob]:
        """Draws take the wordings in turn. In a shuffled suite, each number has its own order."""
        if not self.shuffled and not self.case.wordings:
            self._first = self._first or self._build(shuffle=None, wording=0)
            return self._first
        shuffle = number if self.shuffled else None
        wording = self.case.wording_of(number)
        self._others = self._others or {}
        if (shuffle, wording) not in self._others:
            self._others[shuffle, wording] = self._build(shuffle=shuffle, wording=wording)
        return self._others[shuffle, wording]

    def _build(self, *, shuffle: int | None, wording: int) -> tuple[Request, Blob]:
        case = self.case
        request = Request(
            model=self.model,
            system=case.system,
            toolset=toolset_for(case, self.condition, shuffle),
            messages=case.conversations[wording],
            tool_choice=case.tool_choice or case.context.tool_choice,
            context=case.context,
        )
        return request, keys.first_turn(request)


def cells_of(suite: Suite) -> Iterator[Cell]:
    for model in suite.models:
        for condition in suite.conditions:
            for case in suite.cases:
                if case.is_asked_in(condition):
                    yield Cell(
                        model=model,
                        condition=condition,
                        case=case,
                        shuffled=suite.shuffled,
                        repeats=suite.repeats_of(case),
                    )


def cells_of_case(case: Case, model: Model, *, shuffled: bool) -> list[Cell]:
    """The case in every condition that it has, whatever a command selected."""
    conditions = (PLAIN, *case.distractors)
    return [Cell(model=model, condition=condition, case=case, shuffled=shuffled) for condition in conditions]
