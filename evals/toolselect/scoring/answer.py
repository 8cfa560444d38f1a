"""One scored reply."""

from dataclasses import dataclass

from toolselect.core.case import NO_TOOL, Case
from toolselect.core.tools import Toolset
from toolselect.providers.reply import CallStats, Reply
from toolselect.scoring.arguments import SchemaViolation
from toolselect.scoring.credit import Outcome, is_finished_text
from toolselect.scoring.steps import Attempt


@dataclass(slots=True, eq=False)
class Answer:
    model: str
    condition: str
    case: Case
    repeat: int
    toolset: Toolset
    reply: Reply
    picked: str | None
    outcome: Outcome
    credit: float
    argument_problems: tuple[SchemaViolation, ...]
    record_id: str
    stats: CallStats
    attempt: Attempt | None = None

    @property
    def choice(self) -> str:
        """What the model did, in a word or two: a tool, `none`, or the way in which it failed to choose."""
        if self.outcome is Outcome.WRONG_ARGUMENTS:
            return f"{self.picked} (wrong arguments)"
        if self.picked:
            return self.picked
        return NO_TOOL if is_finished_text(self.reply) else f"({self.outcome})"
