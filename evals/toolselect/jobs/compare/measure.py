"""Scores both sides of some comparisons, records what they lack, and decides them."""

from pathlib import Path

from msgspec.structs import replace

from toolselect.evaluation.forecast import Outlook, outlook
from toolselect.evaluation.pairing import EDIT_SERIES, Pairing
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import CellPair, score_cells
from toolselect.evaluation.scorer import Scorer
from toolselect.evaluation.versions import Alignment, align_versions
from toolselect.files.git_command import git_line
from toolselect.jobs.compare.analysis import analyse
from toolselect.jobs.compare.base import Base
from toolselect.jobs.compare.result import Comparison, combine, without_repeats
from toolselect.recordings.draws import repeat_draws
from toolselect.recordings.store import ChainedStores
from toolselect.running.session import Session
from toolselect.scoring.tallies import Scores
from toolselect.stats.draws import Procedure
from toolselect.stats.verdict import LEVEL, Decision, Verdict, worst

_OUTSIDE_EDIT = (
    "a file outside the repository seems to have changed since the base was recorded, and git has no copy of it as it "
    "was. Move it into the repository, and record the base"
)
_NO_BASE_ANSWERS = (
    "both sides send the same requests, but git lacks the base's answers to them, so a change in the answers "
    "cannot be seen. Commit recordings/ there, and check that git does not ignore it"
)
# Today's rounds would stop at other points in the draws of version 0.1.0, and so could reverse their verdict.
_EARLIER_DRAWS = (
    "The recorded confirming draws were made by an earlier toolselect, under other stopping rules, so they are not "
    "used. Run compare --live to record new ones."
)


class Measuring:
    """The comparisons of one suite. Their requests go out together, and they share one 5%."""

    def __init__(self, comparisons: list[Comparison], base: Base, session: Session, *, confirm: bool) -> None:
        self._comparisons = comparisons
        self._confirm = confirm
        self._measurements = [_Measurement(comparison, base, session) for comparison in comparisons]
        self._recorder = _joint_recorder(self._measurements)

    @property
    def outlook(self) -> Outlook:
        return _outlook(self._measurements, self._recorder, confirm=self._confirm)

    def finish(self) -> Comparison:
        """Records what is missing, and fills in each comparison's scores and decision."""
        measurements = self._measurements
        # A later turn depends on the answer before it, so recording goes in rounds.
        while self._recorder.record_missing():
            for measurement in measurements:
                measurement.score()
        for measurement in measurements:
            measurement.pair_up()
        pairing = Pairing(series=EDIT_SERIES)
        procedures = [measurement.decide(pairing, level=LEVEL / len(measurements)) for measurement in measurements]
        decisions = pairing.run(procedures, self._recorder if self._confirm else None)
        for measurement, decision in zip(measurements, decisions, strict=True):
            measurement.finish(decision, pairing, confirm=self._confirm)
        return self._comparisons[0] if len(measurements) == 1 else combine(self._comparisons)


def _joint_recorder(measurements: "list[_Measurement]") -> Recorder:
    scorers = [scorer for measurement in measurements for scorer in measurement.recorder.scorers]
    return replace(measurements[0].recorder, scorers=scorers)


def _outlook(measurements: "list[_Measurement]", recorder: Recorder, *, confirm: bool) -> Outlook:
    cells = [scored for measurement in measurements for scored in (*measurement.base, *measurement.head)]
    pairs = [pair for measurement in measurements for pair in measurement.pairs]
    retested = [pair for pair in pairs if pair.is_edited or pair.was_asked_again]
    return outlook(recorder.missing, cells, retested if confirm else [])


class _Measurement:
    """One comparison, while its answers are gathered."""

    def __init__(self, comparison: Comparison, base: Base, session: Session) -> None:
        self._comparison = comparison
        self._base = base
        self._session = session
        store = session.store(comparison.suite.recordings)
        # Each side prefers its own answers. The base's missing ones are recorded in the working tree too.
        self._base_scorer = Scorer(ChainedStores(base.store, store))
        self._head_scorer = Scorer(ChainedStores(store, base.store))
        self.recorder = Recorder(session=session, store=store, scorers=[self._base_scorer, self._head_scorer])
        self._base_cells, self._head_cells = _cells(comparison)
        self._old_models = [old for new, old in comparison.base_models.items() if not old.is_same_as(new)]
        session.excuse(self._old_models)
        self._alignment: Alignment | None = None
        """None while there is nothing to compare."""
        self.score()

    @property
    def pairs(self) -> list[CellPair]:
        return list(map(CellPair, self.base, self.head))

    def score(self) -> None:
        self.base = score_cells(self._base_cells, self._base_scorer)
        self.head = score_cells(self._head_cells, self._head_scorer)
        self._comparison.base = Scores([scored.score for scored in self.base])
        self._comparison.head = Scores([scored.score for scored in self.head])

    def pair_up(self) -> None:
        """Lines up the two sides, and asks again where they come from different versions of a model."""
        comparison = self._comparison
        pairs = self._complete_pairs()
        if not pairs or comparison.nothing_shared:
            return
        self._alignment = align_versions(pairs, self.recorder)
        comparison.version_changes = self._alignment.changes
        comparison.base = Scores([pair.base.score for pair in self._alignment.pairs])
        comparison.head = Scores([pair.head.score for pair in self._alignment.pairs])

    def decide(self, pairing: Pairing, *, level: float) -> Procedure[Decision]:
        if self._alignment is None:
            return Decision(Verdict.UNRECORDED)
        decision = yield from analyse(
            self._comparison,
            self._alignment.comparable,
            pairing,
            level=level,
            base_is_gone=lambda: self._is_old_model_gone(pairing),
        )
        if self._alignment.unsettled:
            decision.note_mixed_versions()
        edited = [pair.head.cell for pair in self._alignment.comparable if pair.is_same_model and pair.is_edited]
        if not decision.finished and pairing.has_draws_outside_the_series(edited):
            # They may have shown a regression.
            decision.cut_short = True
            decision.verdict = worst([decision.verdict, Verdict.UNDECIDED])
            self._comparison.upgrade_notes = [*self._comparison.upgrade_notes, _EARLIER_DRAWS]
        if reason := self._reason_to_distrust(decision.verdict):
            self._comparison.nothing_shared = reason
            decision.verdict = Verdict.UNRECORDED
        return decision

    def finish(self, decision: Decision, pairing: Pairing, *, confirm: bool) -> None:
        comparison = self._comparison
        comparison.decision = decision
        comparison.confirming_draws = pairing.confirming_draws(self._head_scorer)
        comparison.base = without_repeats([comparison.base])
        comparison.old_model_failures = self._old_model_failures()
        comparison.sending = self._session.summary
        comparison.dry_run = self._session.is_dry_run
        is_waiting = decision.verdict is Verdict.UNRECORDED or decision.mixed_versions
        is_unfinished = confirm and (comparison.dry_run or not decision.finished)
        if self.recorder.missing and (is_waiting or is_unfinished):
            comparison.to_record = _outlook([self], self.recorder, confirm=confirm).estimates()

    def _is_old_model_gone(self, pairing: Pairing) -> bool:
        """A replay sees no failure, but a successor is asked alone only after one."""
        successors = [pair.head.cell for pair in self.pairs if not pair.is_same_model]
        return bool(self._old_model_failures()) or pairing.has_draws_outside_the_series(successors)

    def _old_model_failures(self) -> list[str]:
        return [failure for model in self._old_models for failure in self._session.failures_of(model)]

    def _complete_pairs(self) -> list[CellPair]:
        """The pairs to compare, or none while answers are missing. Those of an old model may be, as it may be gone."""
        pairs = self.pairs
        if any(map(_lacks_needed_answers, pairs)):
            return []
        never_answered = [pair.head.cell.case.id for pair in pairs if not pair.base.answers]
        answered = [pair for pair in pairs if pair.base.answers]
        # A model with no answer at all cannot be left out in silence.
        if {pair.head.cell.model for pair in answered} != {pair.head.cell.model for pair in pairs}:
            return []
        self._comparison.never_answered = list(dict.fromkeys(never_answered))
        return answered

    def _reason_to_distrust(self, verdict: Verdict) -> str | None:
        if verdict is Verdict.UNCHANGED and self._lacks_base_answers():
            return _NO_BASE_ANSWERS
        if verdict is not Verdict.REGRESSED and self._may_hide_an_outside_edit():
            return _OUTSIDE_EDIT
        return None

    def _lacks_base_answers(self) -> bool:
        """Whether the base's answers are only the working tree's over again, where those could hide a change."""
        if not self._base.is_commit:
            return False
        if self._base.store.is_empty and _is_ignored_by_git(self.recorder.store.folder):
            return True
        new_cases = {*self._comparison.cases.added, *self._comparison.cases.reworded}
        for cell in self._base_cells:
            for planned in map(cell.request, repeat_draws(len(cell.case.conversations))):
                was_asked_again = planned.key.id in self.recorder.store.asked_again
                if was_asked_again and cell.case.id not in new_cases and not self._base.store.find(*planned.slot):
                    return True
        return False

    def _may_hide_an_outside_edit(self) -> bool:
        """Whether the base reads today's copy of a file, and none of its recorded answers fits that copy."""
        if not self._base.files_without_history or self._base.store.is_empty:
            return False
        return not any(self._base.store.find(*cell.request().slot) for cell in self._base_cells)


def _lacks_needed_answers(pair: CellPair) -> bool:
    return not pair.head.is_complete or (pair.is_same_model and not pair.base.is_complete)


def _is_ignored_by_git(folder: Path) -> bool:
    return bool(git_line(folder, "ls-files", "--others", "--ignored", "--exclude-standard"))


def _cells(comparison: Comparison) -> tuple[list[Cell], list[Cell]]:
    """The cells of the base and of the head, in matching order. With nothing shared, the head is scored alone."""
    if comparison.nothing_shared:
        return [], list(cells_of(comparison.suite))
    base_cases, base_models = comparison.cases.old, comparison.base_models
    head_cells = [cell for cell in cells_of(comparison.suite) if cell.case in base_cases]
    # Where the base does not offer the expected tool, its loss would pass for a gain of the head's.
    head_cells = [cell for cell in head_cells if base_cases[cell.case].is_asked_in(cell.condition)]
    base_cells = [cell.counterpart(model=base_models[cell.model], case=base_cases[cell.case]) for cell in head_cells]
    return base_cells, head_cells
