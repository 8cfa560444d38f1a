"""`compare`: judges an edit, a successor or a provider's drift."""

from collections import Counter
from dataclasses import replace

from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.evaluation.pairing import Pairing, ScoredCell, step_metrics
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.compare.base import Base, load_base
from toolselect.jobs.compare.base_cases import Counterparts, find_counterparts
from toolselect.jobs.compare.base_models import base_model, successions_of
from toolselect.jobs.compare.diff import find_edits
from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.recordings.store import ChainedStores
from toolselect.running.preflight import estimate
from toolselect.running.session import Session
from toolselect.scoring.tallies import Scores
from toolselect.stats.paired import Metric
from toolselect.stats.verdict import ComparisonDesign, Decision, Verdict
from toolselect.suite.selection import Selection, select


def compare(
    suite: Suite, selection: Selection, session: Session, *, base_name: str | None, confirm: bool = True
) -> Comparison:
    """`base_name` is a git ref or a suite file. `confirm` lets a live session send confirming draws."""
    successions = successions_of(suite, selection)
    head = select(suite, replace(selection, models=list(successions)) if successions else selection)
    if successions and base_name is None:
        base = Base(name="the working tree", suite=suite, store=session.store(suite.recordings))
    else:
        base = load_base(suite, base_name or "HEAD", session)
    base_models = {model: base_model(model, base.suite or suite, suite, successions) for model in head.models}
    session.protect_keys([*base_models, *base_models.values()])
    cases = find_counterparts(base.suite, suite, head.cases) if base.suite else Counterparts()
    comparison = Comparison(
        suite=head,
        base_name=base.name,
        kind=ComparisonKind.SUCCESSOR if successions else ComparisonKind.EDIT,
        edits=find_edits(cases.old, base_models, head.conditions),
        cases=cases,
        nothing_shared=_nothing_shared(base, head, cases, models_named=bool(selection.models)),
        dry_run=session.is_dry_run,
        files_without_history=base.files_without_history,
    )
    _measure(comparison, base, base_models, session, confirm=confirm)
    comparison.sending = session.summary
    return comparison


def _nothing_shared(base: Base, head: Suite, cases: Counterparts, *, models_named: bool) -> str | None:
    if base.suite is None:
        return "the suite is new, so there is no base to compare it with"
    if not cases.old:
        return "no case can be asked of both the old tools and the new"
    if base.suite.models and not models_named and _model_names(base.suite).isdisjoint(_model_names(head)):
        return "the two sides share no model. To judge a successor, pass --model OLD=NEW"
    return None


def _model_names(suite: Suite) -> set[str]:
    return {model.name for model in suite.models} | {model.string for model in suite.models}


def _measure(
    comparison: Comparison, base: Base, base_models: dict[Model, Model], session: Session, *, confirm: bool
) -> None:
    """Fills in the scores of both sides, the decision, and what is left to record."""
    store = session.store(comparison.suite.recordings)
    # Each side prefers its own answers. The base's missing ones are recorded in the working tree too.
    base_scorer = Scorer(ChainedStores(base.store, store))
    head_scorer = Scorer(ChainedStores(store, base.store))
    recorder = Recorder(session=session, store=store, scorers=[base_scorer, head_scorer])
    base_cells, head_cells = _cells(comparison, base_models)
    repeats = comparison.suite.repeats
    while True:
        comparison.base = Scores([base_scorer.score_cell(cell, repeats) for cell in base_cells])
        comparison.head = Scores([head_scorer.score_cell(cell, repeats) for cell in head_cells])
        if not recorder.record_missing():
            break
    if not recorder.missing and not comparison.nothing_shared:
        base_side = _scored(base_cells, base_scorer, comparison.base)
        head_side = _scored(head_cells, head_scorer, comparison.head)
        _decide(comparison, list(zip(base_side, head_side, strict=True)), recorder if confirm else None)
    if comparison.verdict is Verdict.UNRECORDED or (comparison.dry_run and confirm):
        comparison.to_record = estimate(recorder.missing)


def _cells(comparison: Comparison, base_models: dict[Model, Model]) -> tuple[list[Cell], list[Cell]]:
    """The cells of the base and of the head, in matching order. With nothing shared, the head is scored alone."""
    if comparison.nothing_shared:
        return [], list(cells_of(comparison.suite))
    base_cases = comparison.cases.old
    head_cells = [cell for cell in cells_of(comparison.suite) if cell.case in base_cases]
    base_cells = [replace(cell, model=base_models[cell.model], case=base_cases[cell.case]) for cell in head_cells]
    return base_cells, head_cells


def _scored(cells: list[Cell], scorer: Scorer, scores: Scores) -> list[ScoredCell]:
    return [
        ScoredCell(cell=cell, scorer=scorer, answers=score.answers)
        for cell, score in zip(cells, scores.cells, strict=True)
    ]


def _decide(comparison: Comparison, pairs: list[tuple[ScoredCell, ScoredCell]], recorder: Recorder | None) -> None:
    edited, asked_again = _pair_up(pairs, own_labels=set(comparison.cases.own_labels))
    drifted = [samples.case for samples in asked_again.samples if Counter(samples.base) != Counter(samples.head)]
    if edited.samples:
        is_edit = comparison.kind is ComparisonKind.EDIT
        design = ComparisonDesign.OLD_BASE if is_edit else ComparisonDesign.FIXED_BASE
        comparison.drifted_cases = list(dict.fromkeys(drifted))
        comparison.decision = edited.decide(design, recorder=recorder)
    elif drifted:
        comparison.kind = ComparisonKind.DRIFT
        comparison.decision = asked_again.decide(ComparisonDesign.FIXED_BASE, recorder=recorder)
    else:
        comparison.decision = Decision(Verdict.UNCHANGED)


def _pair_up(pairs: list[tuple[ScoredCell, ScoredCell]], *, own_labels: set[str]) -> tuple[Pairing, Pairing]:
    """The cells whose requests differ, and those whose same requests were asked again."""
    edited, asked_again = Pairing(), Pairing()
    for base, head in pairs:
        steps = step_metrics(base, head)
        if base.request_id != head.request_id:
            edited.add(base, head, [Metric.FIRST_TOOL, *steps], names_comparable=head.cell.case.id not in own_labels)
        elif base.canned_results != head.canned_results:
            edited.add(base, head, steps)
        elif _record_ids(base) != _record_ids(head):
            asked_again.add(base, head, [Metric.FIRST_TOOL, *steps], occasion=_record_ids(head))
    return edited, asked_again


def _record_ids(side: ScoredCell) -> str:
    return " ".join(answer.record_id for answer in side.answers)
