"""A verdict, with the moves and totals behind it."""

import math
from collections import Counter
from collections.abc import Iterable
from enum import Enum, StrEnum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.stats.paired import EPSILON, Direction, Metric, Observation, PairedSamples, mean
from toolselect.stats.permutation import TotalTest

LEVEL = 0.05
# Two-sided, and so 5% in the direction that is seen.
SUGGESTIVE_P = 0.1
# The z of a two-sided test at 5%, plus the z of 80% power.
_Z_FOR_POWER = 2.8


class Verdict(StrEnum):
    """What a comparison concludes. Where several apply, the one listed first is reported."""

    UNRECORDED = "unrecorded"
    REGRESSED = "regressed"
    UNDECIDED = "undecided"
    IMPROVED = "improved"
    WITHIN_CHANCE = "within_chance"
    UNCHANGED = "unchanged"


class ComparisonDesign(Enum):
    """How the two sides were recorded, which decides the tests that are valid."""

    SIDE_BY_SIDE = "both sides were recorded together, so the first pass can decide"
    OLD_BASE = "the base may be months old, so only fresh pairs decide"
    FIXED_BASE = "the base cannot be asked again"


class Finding(NamedTuple):
    """That one case moved one way, on one metric."""

    case: str
    metric: Metric
    direction: Direction


class Move(Struct, eq=False, kw_only=True):
    """A case that changed, with the answers that show it."""

    samples: list[PairedSamples]
    direction: Direction
    confirmed: bool = True
    p: float | None = None
    """Corrected for the number of cases. None where a sequential test decided, or no error rate is claimed."""
    tells_jobs_apart: bool = False

    @property
    def case(self) -> str:
        return self.samples[0].case

    @property
    def metric(self) -> Metric:
        return self.samples[0].metric

    @property
    def finding(self) -> Finding:
        return Finding(self.case, self.metric, self.direction)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(samples.model for samples in self.samples))

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(samples.condition for samples in self.samples))

    @property
    def before(self) -> Counter[str]:
        """How often the base made each pick."""
        return self._picks(self._base)

    @property
    def after(self) -> Counter[str]:
        return self._picks(self._head)

    @property
    def by_job(self) -> "Move":
        """The same move, with each job of a tool as a pick of its own."""
        return replace(self, tells_jobs_apart=True)

    @property
    def shares(self) -> tuple[float, float]:
        """The share of the points that the base earned, and that the head did."""
        return mean(self._base), mean(self._head)

    @property
    def worse_wordings(self) -> list[int]:
        """Those of a case with several that lost half their points or more, from 0."""
        changes = (samples.change_by_wording() for samples in self.samples if samples.wordings > 1)
        return sorted(
            {wording for of_cell in changes for wording, change in of_cell.items() if change <= EPSILON - 0.5}
        )

    @property
    def gainer(self) -> str:
        """The pick whose share grew most."""
        before, after = self.before, self.after
        return max(sorted(after), key=lambda pick: after[pick] / after.total() - before[pick] / before.total())

    def _picks(self, observations: list[Observation]) -> Counter[str]:
        return Counter(item.pick if self.tells_jobs_apart else item.choice for item in observations)

    @property
    def _base(self) -> list[Observation]:
        return [observation for samples in self.samples for observation in samples.all_base]

    @property
    def _head(self) -> list[Observation]:
        return [observation for samples in self.samples for observation in samples.all_head]


class Total(Struct, kw_only=True):
    """One metric summed over all cases, on each side."""

    metric: Metric
    before: float
    after: float
    possible: int
    test: TotalTest
    """The permutation test of the first pass."""
    significant_direction: Direction | None = None
    """The direction in which it moved significantly, if it did."""
    settled: bool = False
    """Whether more draws would add nothing."""

    @property
    def smallest_visible(self) -> float:
        """The minimum detectable effect: the loss in points that would be seen four times in five."""
        return min(self.possible, _smallest_visible(self.test.variance))


class GroupKind(StrEnum):
    """Which sample cases a group holds."""

    ALL = "all"
    WANTED = "wanted"
    """Those that expect one tool."""
    TAKEN = "taken"
    """Those on which either side picked an edited tool that they do not expect."""


class GroupMove(Struct, frozen=True, kw_only=True):
    """How a group of sample cases changed."""

    kind: GroupKind
    tool: str | None
    metric: Metric
    direction: Direction
    cases: int
    before: float
    """The share of the points that the base earned."""
    after: float
    p: float
    """One-sided, and not corrected for the number of groups."""
    movers: list[list[PairedSamples]]
    """The cells of each case that moved this way, the largest move first."""
    differing: int
    """How many cases differ between the sides, either way."""
    confirmed: bool = True
    job: str | None = None
    """Set where the group holds only the cases for one of its tool's jobs."""

    @property
    def smallest_visible(self) -> float:
        """The loss, as a share, that would be seen four times in five."""
        return min(1.0, _smallest_visible(self.differing / 4) / self.cases)

    def as_unconfirmed(self) -> "GroupMove":
        return replace(self, confirmed=False)


class WaivedLoss(NamedTuple):
    """A loss that was shown, and that a waiver accepts."""

    waiver: str
    loss: Move | GroupMove


class MarginTest(Struct, frozen=True, kw_only=True):
    """Whether a successor's loss is within the margin. All losses are shares of the possible points."""

    model: str
    margin: float
    loss: float
    bound: float
    """The upper confidence bound of the loss."""
    answers: int
    times_the_answers: int | None
    """How many times as many answers would settle it. None if no number would."""

    @property
    def is_ruled_out(self) -> bool:
        return self.bound <= self.margin + EPSILON

    @property
    def answers_needed(self) -> int | None:
        if self.is_ruled_out or self.times_the_answers is None:
            return None
        return self.answers * self.times_the_answers


def _smallest_visible(variance: float) -> float:
    # The loss adds a variance of its own, which makes this the root of a quadratic.
    square = _Z_FOR_POWER**2
    return square / 2 + math.sqrt(square**2 / 4 + 4 * square * variance)


class Decision(Struct):
    """A verdict and its evidence."""

    verdict: Verdict
    moved: list[Move] = field(default_factory=list)
    unconfirmed_moves: list[Move] = field(default_factory=list)
    """Cases that moved by half or more and that no test has settled."""
    totals: list[Total] = field(default_factory=list)
    confirming_draws: int = 0
    finished: bool = True
    """False while more confirming draws are called for."""
    cut_short: bool = False
    """Whether the confirming draws began, and stopped before the tests did."""
    asked_base: bool = False
    """Whether there is any confirming draw of the base."""
    base_from_recordings: bool = False
    """Whether an old model was not asked again, so that only its recorded repeats stand for it."""
    base_drifted: bool = False
    """Whether the total moved because the base now answers otherwise than it did when it was recorded."""
    groups: list[GroupMove] = field(default_factory=list)
    """The groups of sample cases that moved."""
    sample_totals: list[GroupMove] = field(default_factory=list)
    """All sample cases together, for each metric, whether or not they moved."""
    waived: list[WaivedLoss] = field(default_factory=list)
    wording_moves: list[Move] = field(default_factory=list)
    """Cases that lost half their points or more on some wordings, though too few to count."""
    margins: list[MarginTest] = field(default_factory=list)
    cleared: set[tuple[str, Metric]] = field(default_factory=set)
    """Large losses that chance explains, although the base cannot be asked again to show it."""
    deterministic_models: list[str] = field(default_factory=list)
    smallest_case_drop: float | None = None
    """How far one steady case would have had to fall to be noticed."""
    mixed_versions: bool = False
    """Whether some cells could not be compared, because their sides come from different versions of the model."""

    @property
    def findings(self) -> set[Finding]:
        return {move.finding for move in self.moved}

    @property
    def open_margins(self) -> list[MarginTest]:
        return [test for test in self.margins if not test.is_ruled_out]

    def note_mixed_versions(self) -> None:
        """Only a regression stands while some cells could not be compared."""
        self.mixed_versions = True
        if self.verdict is not Verdict.REGRESSED:
            self.verdict = Verdict.UNDECIDED


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """For the parts of one comparison, which has no result while any of them lacks answers."""
    return min(verdicts, key=list(Verdict).index)


def rank_among_comparisons(verdict: Verdict) -> int:
    """Lowest for the worst. A regression comes first, since another's missing answers take nothing from it."""
    return -1 if verdict is Verdict.REGRESSED else list(Verdict).index(verdict)


def merge_decisions(decisions: list[Decision]) -> Decision:
    """All their evidence, under the worst of their verdicts."""
    merged = Decision(worst(decision.verdict for decision in decisions))
    for decision in decisions:
        merged.moved += decision.moved
        merged.unconfirmed_moves += decision.unconfirmed_moves
        merged.totals += decision.totals
        merged.confirming_draws += decision.confirming_draws
        merged.groups += decision.groups
        merged.sample_totals += decision.sample_totals
        merged.waived += decision.waived
        merged.wording_moves += decision.wording_moves
        merged.margins += decision.margins
        merged.deterministic_models += decision.deterministic_models
        merged.smallest_case_drop = decision.smallest_case_drop or merged.smallest_case_drop
        merged.finished &= decision.finished
        merged.cut_short |= decision.cut_short
        merged.base_from_recordings |= decision.base_from_recordings
        merged.base_drifted |= decision.base_drifted
        merged.mixed_versions |= decision.mixed_versions
    return merged
