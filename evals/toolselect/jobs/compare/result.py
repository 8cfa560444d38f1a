"""What `compare` finds."""

from dataclasses import dataclass, field
from enum import StrEnum

from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.jobs.compare.base import Counterparts
from toolselect.jobs.compare.diff import Edit
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary
from toolselect.scoring.tallies import Scores
from toolselect.stats.verdict import Decision, Verdict

_EXITS = {Verdict.REGRESSED: Exit.GATE_FAILED, Verdict.UNDECIDED: Exit.UNMEASURED, Verdict.UNRECORDED: Exit.UNMEASURED}


class ComparisonKind(StrEnum):
    EDIT = "edit"
    SUCCESSOR = "successor"
    DRIFT = "drift"


@dataclass
class Comparison:
    suite: Suite
    base_name: str
    kind: ComparisonKind
    base: Scores
    head: Scores
    decision: Decision
    edits: list[Edit]
    cases: Counterparts
    nothing_shared: str | None = None
    """Why there is nothing to compare."""
    drifted_cases: list[str] = field(default_factory=list)
    """Cases outside the edit whose unchanged requests have other answers now."""
    files_without_history: list[str] = field(default_factory=list)
    to_record: list[Estimate] = field(default_factory=list)
    dry_run: bool = False
    sending: SendSummary = field(default_factory=SendSummary)

    @property
    def sides(self) -> dict[str, Scores]:
        return {"base": self.base, "head": self.head}

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def lacking_results(self) -> list[str]:
        attempts = (answer.attempt for side in (self.base, self.head) for answer in side.answers)
        return sorted({attempt.lacking for attempt in attempts if attempt and attempt.lacking})

    @property
    def exit_code(self) -> Exit:
        if self.dry_run:
            return Exit.OK
        # A live comparison that was cut short has not earned a pass.
        return _EXITS.get(self.verdict, Exit.UNMEASURED if self.sending.problems else Exit.OK)
