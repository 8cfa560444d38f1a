"""One scored reply."""

from dataclasses import dataclass

from toolselect.core.case import Case
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Reply
from toolselect.recordings.file_format import Record
from toolselect.scoring.credit import Outcome
from toolselect.scoring.pick import Pick, pick_of
from toolselect.scoring.steps import Attempt
from toolselect.scoring.violations import SchemaViolation


@dataclass(slots=True, eq=False)
class Answer:
    """A model's first reply to a case, with the credit that it earned."""

    model: str
    condition: str
    case: Case
    repeat: int
    toolset: Toolset
    reply: Reply
    picked: str | None
    """The name in the reply's first call, if it has one."""
    outcome: Outcome
    credit: float
    argument_problems: tuple[SchemaViolation, ...]
    record: Record
    attempt: Attempt | None = None
    """What followed the first reply, where the case has `steps`."""

    @property
    def pick(self) -> Pick:
        return pick_of(self.picked, self.outcome)

    @property
    def choice(self) -> str:
        """The pick as text."""
        return str(pick_of(self.picked, self.outcome))
