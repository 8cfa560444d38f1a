"""The requests that a suite makes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.model import Model
from toolselect.core.suite import PLAIN, Suite
from toolselect.evaluation.tool_order import offer_for
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.keys import Part


class Ask(NamedTuple):
    """One answer that is wanted."""

    request: Request
    key: Part
    draw: str
    case: Case

    @property
    def slot(self) -> tuple[str, str]:
        return self.key.id, self.draw


@dataclass(eq=False, slots=True)
class Cell:
    """One case, for one model, in one condition."""

    model: Model
    condition: str
    case: Case
    shuffled: bool
    _requests: dict[int | None, tuple[Request, Part]] = field(default_factory=dict)

    def ask(self, number: int = 1, pair: str | None = None) -> Ask:
        """The numbered repeat, or the numbered confirming draw of a pair."""
        shuffle = number if self.shuffled else None
        if shuffle not in self._requests:
            offer = offer_for(self.case, self.condition, shuffle)
            request = Request(self.model, self.case.system, offer, self.case.messages, self.case.tool_choice)
            self._requests[shuffle] = request, keys.first_turn(request)
        draw = keys.confirming_draw(number, pair) if pair else keys.repeat_draw(number)
        return Ask(*self._requests[shuffle], draw, self.case)


def cells_of(suite: Suite) -> Iterator[Cell]:
    for model in suite.models:
        for condition in suite.conditions:
            for case in suite.cases:
                if condition == PLAIN or condition in case.distractors:
                    yield Cell(model, condition, case, suite.shuffled)
