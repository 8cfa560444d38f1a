"""What `compare` finds."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.evaluation.pairing import ConfirmingDraws
from toolselect.evaluation.versions import VersionChange
from toolselect.jobs.compare.base_cases import Counterparts
from toolselect.jobs.compare.changed_tests import ChangedTest, ChangeKind
from toolselect.jobs.compare.diff import Edit
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary
from toolselect.scoring.tallies import Scores, Tally
from toolselect.stats.verdict import Decision, Verdict, merge_decisions
from toolselect.suite.selection import Selection

DEFAULT_MARGIN = 10.0
T = TypeVar("T")


class ComparisonKind(StrEnum):
    """What differs between the sides: the suite, the model, or only the time at which they were asked."""

    EDIT = "edit"
    SUCCESSOR = "successor"
    DRIFT = "drift"


class Comparison(Struct, kw_only=True, dict=True):
    """Two sides, what differs between them, and the verdict."""

    suite: Suite
    """The head's."""
    base_name: str
    former_path: str | None
    """Where the suite was at the base, if it has moved since."""
    kind: ComparisonKind
    base_models: dict[Model, Model]
    """For each model of the head, the one that it is compared with."""
    edits: list[Edit]
    cases: Counterparts
    changed_tests: list[ChangedTest]
    nothing_shared: str | None
    """Why there is nothing to compare, if so."""
    files_without_history: list[str]
    unsent_changes: list[str]
    """Sentences on differences that no request carries, and that so cannot be measured."""
    upgrade_notes: list[str]
    waivers: dict[str, str]
    """Those that this change adds or rewords."""
    margin: float = DEFAULT_MARGIN
    """The loss that a successor must be shown not to exceed, in points of 100."""
    base_is_the_head: bool
    """Whether both sides use the working tree's suite, as for a successor with no --base."""
    base_cases: Mapping[str, Case]
    """By their ids."""
    selection: Selection
    named_base: str | None = None
    """As the command gave it."""
    never_answered: list[str] = field(default_factory=list)
    """Cases that are left out because an old model has no answer to them."""
    searched_by_tune: set[str] = field(default_factory=set)
    """Cases that do not count towards a gain, because `tune` chose the edit by them."""
    old_model_failures: list[str] = field(default_factory=list)
    dry_run: bool = False
    base: Scores = field(default_factory=lambda: Scores([]))
    head: Scores = field(default_factory=lambda: Scores([]))
    decision: Decision = field(default_factory=lambda: Decision(Verdict.UNRECORDED))
    confirming_draws: list[ConfirmingDraws] = field(default_factory=list)
    drifted_cases: list[str] = field(default_factory=list)
    """Cases outside the edit whose unchanged requests have other answers now."""
    to_record: list[Estimate] = field(default_factory=list)
    sending: SendSummary = field(default_factory=SendSummary)
    version_changes: list[VersionChange] = field(default_factory=list)
    candidates: "list[Comparison]" = field(default_factory=list)
    """With several --model OLD=NEW, one whole comparison each. This one then sums them up."""

    @property
    def parts(self) -> "list[Comparison]":
        return self.candidates or [self]

    @cached_property
    def cases_by_id(self) -> dict[str, Case]:
        """Those of both sides."""
        return {**self.base_cases, **self.suite.cases_by_id}

    @property
    def base_tallies(self) -> list[Tally]:
        """The counterpart of each of the head's tallies. Several of those can share one."""
        tallies = {(tally.model, tally.condition): tally for tally in self.base.tallies}
        names = {new.name: old.name for new, old in self.base_models.items()}
        return [tallies[names[tally.model], tally.condition] for tally in self.head.tallies]

    @property
    def edited_tools(self) -> frozenset[str]:
        """Those that the head offers in a new form."""
        offered = {
            tool.name for tools in {id(case.tools): case.tools for case in self.suite.cases}.values() for tool in tools
        }
        return frozenset(edit.subject for edit in self.edits if edit.subject in offered)

    @property
    def relabelled(self) -> set[str]:
        return {change.name for change in self.changed_tests if change.kind is ChangeKind.RELABELLED}

    @property
    def sides(self) -> dict[str, Scores]:
        return {"base": self.base, "head": self.head}

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def lacking_results(self) -> list[str]:
        """The tools whose missing canned result ended an attempt."""
        attempts = [answer.attempt for answer in (*self.base.answers, *self.head.answers) if answer.attempt]
        return sorted({attempt.lacking for attempt in attempts if attempt.lacking})

    @property
    def lacks_answers(self) -> bool:
        """Whether a live comparison would have something to ask."""
        return bool(self.to_record) or not self.decision.finished

    @property
    def exit_code(self) -> Exit:
        if self.dry_run:
            return Exit.OK
        if self.verdict is Verdict.REGRESSED:
            return Exit.GATE_FAILED
        # A live comparison that was cut short has not earned a pass.
        if self.verdict in (Verdict.UNDECIDED, Verdict.UNRECORDED) or self.sending.problems:
            return Exit.UNMEASURED
        return Exit.OK


def combine(candidates: list[Comparison]) -> Comparison:
    """One comparison that holds several, with the worst of their verdicts."""
    decisions = [candidate.decision for candidate in candidates]
    return replace(
        candidates[0],
        suite=replace(candidates[0].suite, models=_models_of(candidates)),
        edits=_union(candidate.edits for candidate in candidates),
        base=without_repeats(candidate.base for candidate in candidates),
        head=without_repeats(candidate.head for candidate in candidates),
        decision=merge_decisions(decisions),
        to_record=_union(candidate.to_record for candidate in candidates),
        version_changes=list(chain.from_iterable(candidate.version_changes for candidate in candidates)),
        never_answered=_union(candidate.never_answered for candidate in candidates),
        old_model_failures=_union(candidate.old_model_failures for candidate in candidates),
        candidates=candidates,
    )


def _models_of(candidates: list[Comparison]) -> tuple[Model, ...]:
    by_name = {model.name: model for candidate in candidates for model in candidate.suite.models}
    return tuple(by_name.values())


def _union(lists: Iterable[list[T]]) -> list[T]:
    return list(dict.fromkeys(chain.from_iterable(lists)))


def without_repeats(sides: Iterable[Scores]) -> Scores:
    """A model that takes part in several pairs is still one model."""
    cells = chain.from_iterable(side.cells for side in sides)
    return Scores(list({(cell.model, cell.condition, cell.case.id): cell for cell in cells}.values()))
