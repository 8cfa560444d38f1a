"""What a draft wrote, set aside and dropped."""

from collections import Counter
from pathlib import Path

from msgspec import Struct, field

from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.jobs.draft.screening import Flaw
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary


class DraftedCase(Struct, frozen=True, kw_only=True):
    """A request with the writer's label, and the second opinion on it."""

    ask: str
    label: str
    opinion: str | None
    """None where the reply was no usable pick."""

    @property
    def is_disputed(self) -> bool:
        return self.opinion != self.label


class DraftResult(Struct, kw_only=True):
    """The outcome of one `draft`."""

    suite: Suite
    path: Path
    writer: str
    checker: str
    """The model that gave the second opinions."""
    kept: list[DraftedCase] = field(default_factory=list)
    set_aside: list[DraftedCase] = field(default_factory=list)
    dropped: Counter[Flaw] = field(default_factory=Counter)
    bad_batches: int = 0
    lacking: dict[str, int] = field(default_factory=dict)
    """For each label, how many cases it is still short of."""
    is_cut_short: bool = False
    estimates: list[Estimate] | None = None
    """Only for a dry run."""
    sending: SendSummary = field(default_factory=SendSummary)

    @property
    def disputed_path(self) -> Path:
        return self.path.with_name("disputed.yaml")

    @property
    def exit_code(self) -> Exit:
        has_nothing = self.lacking and self.estimates is None and not self.path.is_file()
        return Exit.UNMEASURED if self.is_cut_short or has_nothing else Exit.OK
