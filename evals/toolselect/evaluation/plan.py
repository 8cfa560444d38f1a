"""The requests that a suite makes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.model import Model
from toolselect.core.suite import PLAIN, Suite
from toolselect.evaluation.tool_order import toolset_for
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.keys import Blob


class PlannedRequest(NamedTuple):
    """One answer that is wanted."""

    request: Request
    key: Blob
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
    _requests: dict[int | None, tuple[Request, Blob]] = field(default_factory=dict)

    def request(self, number: int = 1, pair: str | None = None) -> PlannedRequest:
        """The numbered repeat, or the numbered confirming draw of a pair."""
        shuffle = number if self.shuffled else None
        if shuffle not in self._requests:
            toolset = toolset_for(self.case, self.condition, shuffle)
            request = Request(self.model, self.case.system, toolset, self.case.messages, self.case.tool_choice)
            self._requests[shuffle] = request, keys.first_turn(request)
        draw = keys.confirming_draw(number, pair) if pair else keys.repeat_draw(number)
        return PlannedRequest(*self._requests[shuffle], draw, self.case)


def cells_of(suite: Suite) -> Iterator[Cell]:
    for model in suite.models:
        for condition in suite.conditions:
            for case in suite.cases:
                if condition == PLAIN or condition in case.distractors:
                    yield Cell(model, condition, case, suite.shuffled)
