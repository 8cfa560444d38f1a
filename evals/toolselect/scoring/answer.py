"""One scored reply."""

from dataclasses import dataclass

from toolselect.core.case import Case, Label
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Reply
from toolselect.recordings.file_format import Record
from toolselect.scoring.credit import Outcome, best_label_met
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
    def all_met(self) -> Label | None:
        """The `all` that earned the credit, if one did."""
        if not self.case.all_labels or not self.credit:
            return None
        label = best_label_met(self.reply.calls, self.case, self.toolset)
        return label if label and label.parts else None

    @property
    def pick(self) -> Pick:
        # The calls of an `all` are one pick, whichever of them came first.
        if self.case.all_labels and (label := self.all_met):
            return Pick(name=label.tool)
        return pick_of(self.picked, self.outcome)

    @property
    def choice(self) -> str:
        """The pick as text."""
        return str(self.pick)
