"""One scored reply."""

from msgspec import Struct

from toolselect.core.case import Case
from toolselect.core.labels import Label
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Call, Reply
from toolselect.recordings.file_format import Record
from toolselect.scoring.credit import Outcome, best_label_met
from toolselect.scoring.lead_in import LeadIn, SearchFailure
from toolselect.scoring.pick import Pick, pick_of
from toolselect.scoring.steps import Attempt
from toolselect.scoring.violations import SchemaViolation


class Answer(Struct, eq=False, gc=False):
    """The reply in which a model made its pick, with the credit that it earned."""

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
    lead_in: LeadIn | None = None
    """What came before it, where the case has a search or a preamble."""

    @property
    def search_failure(self) -> SearchFailure | None:
        if self.lead_in is None or self.credit == 1:
            return None
        return self.lead_in.failure(self.case)

    @property
    def turns(self) -> list[tuple[Reply, Record]]:
        """Each reply up to the pick."""
        earlier = [(turn.reply, turn.record) for turn in self.lead_in.turns] if self.lead_in else []
        return [*earlier, (self.reply, self.record)]

    @property
    def all_met(self) -> Label | None:
        """The `all` that earned the credit, if one did."""
        if not self.case.labels.alls or not self.credit:
            return None
        label = best_label_met(self.reply.calls, self.case, self.toolset)
        return label if label and label.parts else None

    @property
    def pick(self) -> Pick:
        # The calls of an `all` are one pick, whichever of them came first.
        if self.case.labels.alls and (label := self.all_met):
            return Pick(name=label.tool)
        return pick_of(self.picked, self.outcome)

    @property
    def job(self) -> Pick:
        """The pick, with the argument that selects the tool's job, if it has one."""
        pick = self.pick
        if pick.name not in self.case.selectors or not pick.chosen:
            return pick
        job = self.job_of(self.reply.calls[0])
        is_another_job = self.outcome is Outcome.WRONG_ARGUMENTS and job not in (pick.name, *self.case.expected_jobs)
        return Pick(name=job, fault="" if is_another_job else pick.fault)

    def job_of(self, call: Call) -> str:
        """A case that wants the tool, whatever for, does not tell its jobs apart."""
        if call.name in self.case.expected_jobs:
            return call.name
        return self.case.job_of(call.name, call.arguments)

    @property
    def choice(self) -> str:
        """The pick as text."""
        return str(self.pick)
