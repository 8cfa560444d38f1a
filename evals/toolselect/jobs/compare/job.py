"""`compare`: judges an edit, a successor or a provider's drift."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.evaluation.pairing import Side, series_of, step_metrics
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.scorer import Find, Scorer
from toolselect.jobs.compare.base import Base, Counterparts, counterparts, load_base
from toolselect.jobs.compare.base_models import old_model, successions_of
from toolselect.jobs.compare.diff import find_edits
from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.recordings.store import Store
from toolselect.running.options import SendOptions
from toolselect.running.preflight import estimate
from toolselect.running.session import Session
from toolselect.scoring.tallies import Scores
from toolselect.stats.decide import decide
from toolselect.stats.paired import Metric, PairedSamples
from toolselect.stats.verdict import ComparisonDesign, Decision, Verdict
from toolselect.suite.selection import Selection, select


def compare(
    whole: Suite, selection: Selection, base_name: str | None, live: SendOptions | None = None, *, confirm: bool = True
) -> Comparison:
    successions = successions_of(whole, selection)
    head = select(whole, replace(selection, models=list(successions)) if successions else selection)
    store = Store.read(head.recordings)
    if successions and base_name is None:
        base = Base("the working tree", whole, store)
    else:
        base = load_base(whole, base_name or "HEAD")
    old_suite = base.suite or whole
    old_models = {model: old_model(model, old_suite, whole, successions) for model in head.models}
    cases = counterparts(base.suite, whole, head.cases) if base.suite else Counterparts()
    nothing_shared = _nothing_shared(base, head, cases, models_named=bool(selection.models))
    comparison = Comparison(
        *(head, base.name, ComparisonKind.SUCCESSOR if successions else ComparisonKind.EDIT, Scores([]), Scores([])),
        decision=Decision(Verdict.UNRECORDED),
        edits=find_edits(cases.old, ((old, new) for new, old in old_models.items()), head.conditions),
        cases=cases,
        nothing_shared=nothing_shared,
        dry_run=bool(live and live.dry_run),
        files_without_history=base.files_without_history,
    )
    with Session(store, [*old_models, *old_models.values()], live) as session:
        scorers = (Scorer(_either(*stores), session.missing) for stores in ((base.store, store), (store, base.store)))
        _decide(comparison, old_models, *scorers, session=session, confirm=confirm)
    comparison.sending = session.sending
    if comparison.verdict is Verdict.UNRECORDED or (comparison.dry_run and confirm):
        comparison.to_record = estimate(session.missing.values())
    return comparison


def _nothing_shared(base: Base, head: Suite, cases: Counterparts, *, models_named: bool) -> str | None:
    if base.suite is None:
        return "the suite is new, so there is no base to compare it with"
    if not cases.old:
        return "no case can be asked of both the old tools and the new"
    old_names = {name for model in base.suite.models for name in (model.name, model.string)}
    if old_names and not models_named and not any({model.name, model.string} & old_names for model in head.models):
        return "the two sides share no model. To judge a successor, pass --model OLD=NEW"
    return None


def _either(first: Store, second: Store) -> Find:
    return lambda request, draw: first.find(request, draw) or second.find(request, draw)


def _decide(
    result: Comparison, old_models: dict[Model, Model], *scorers: Scorer, session: Session, confirm: bool
) -> None:
    """Fills in the scores and the decision. `markers` are those of the base and of the head."""
    old_cases, alone = result.cases.old, result.nothing_shared
    cells = [cell for cell in cells_of(result.suite) if alone or cell.case in old_cases]
    old_cells = [Cell(old_models[c.model], c.condition, old_cases[c.case], c.shuffled) for c in cells if not alone]
    both = list(zip((old_cells, cells), scorers, strict=True))
    while True:
        result.base, result.head = (
            Scores([scorer.score_cell(c, result.suite.repeats) for c in own]) for own, scorer in both
        )
        if not session.record():
            break
    if session.missing or alone:
        return
    old, new = (
        [Side(cell, scorer, marks.answers) for cell, marks in zip(own, scores.cells, strict=True)]
        for (own, scorer), scores in zip(both, (result.base, result.head), strict=True)
    )
    edited, drifted = _series(zip(old, new, strict=True), set(result.cases.own_labels))
    fetch = session.record if confirm else None
    if edited:
        result.drifted_cases = list(dict.fromkeys(one.case for one in drifted if _differs(one)))
        result.decision = decide(
            edited,
            ComparisonDesign.OLD_BASE if result.kind is ComparisonKind.EDIT else ComparisonDesign.FIXED_BASE,
            fetch=fetch,
        )
    elif any(map(_differs, drifted)):
        result.kind, result.decision = ComparisonKind.DRIFT, decide(drifted, ComparisonDesign.FIXED_BASE, fetch=fetch)
    else:
        result.decision = Decision(Verdict.UNCHANGED)


def _series(
    pairs: Iterable[tuple[Side, Side]], own_labels: set[str]
) -> tuple[list[PairedSamples], list[PairedSamples]]:
    """Those whose requests differ, and those whose same requests were asked again."""
    edited: list[PairedSamples] = []
    drifted: list[PairedSamples] = []
    for old, new in pairs:
        steps = step_metrics(old, new)
        if old.request != new.request:
            comparable = new.cell.case.id not in own_labels
            edited += series_of(old, new, [Metric.FIRST_TOOL, *steps], names_comparable=comparable)
        elif old.results != new.results:
            edited += series_of(old, new, steps)
        elif (ids := [answer.record_id for answer in new.answers]) != [answer.record_id for answer in old.answers]:
            drifted += series_of(old, new, [Metric.FIRST_TOOL, *steps], occasion=" ".join(ids))
    return edited, drifted


def _differs(series: PairedSamples) -> bool:
    return Counter(series.base) != Counter(series.head)
