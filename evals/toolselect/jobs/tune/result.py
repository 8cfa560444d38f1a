"""What `tune` finds."""

import math

from msgspec import Struct, field

from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.jobs.tune.apply import Applied
from toolselect.jobs.tune.proof import Evidence, TuneVerdict
from toolselect.jobs.tune.search import Found
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary


class TuneResult(Struct, kw_only=True):
    """The rewrites, and the evidence on them."""

    suite: Suite
    searched: int
    held_out: int
    found: Found = field(default_factory=Found)
    evidence: Evidence | None = None
    """None if the search kept no rewrite, or was cut short."""
    added_tokens: int = 0
    costs: list[float | None] = field(default_factory=list)
    """In US dollars, for each answer that was used, whenever it was bought. None where no price is known."""
    applied: Applied | None = None
    is_cut_short: bool = False
    estimates: list[Estimate] | None = None
    """Only for a dry run."""
    sending: SendSummary = field(default_factory=SendSummary)

    @property
    def verdict(self) -> TuneVerdict | None:
        """None where nothing was measured."""
        if self.is_cut_short:
            return None
        return self.evidence.verdict if self.evidence else TuneVerdict.NOT_SHOWN

    @property
    def cost(self) -> float | None:
        """None unless every price is known."""
        if None in self.costs:
            return None
        return round(math.fsum(filter(None, self.costs)), 6)

    @property
    def exit_code(self) -> Exit:
        return Exit.UNMEASURED if self.is_cut_short and self.estimates is None else Exit.OK
