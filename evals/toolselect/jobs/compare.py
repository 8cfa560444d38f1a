"""`compare`: judges an edit, a successor or a provider's drift."""

from collections import Counter
from dataclasses import replace

from toolselect.errors import InputError
from toolselect.jobs.base_side import Base, Counterparts, counterparts, load_base
from toolselect.jobs.buying import buy, require_sendable
from toolselect.jobs.comparison import Comparison, Kind
from toolselect.jobs.edits import find_edits
from toolselect.jobs.marking import Find, Marker
from toolselect.jobs.pairing import Side, series_of, step_measures
from toolselect.recordings.store import Store
from toolselect.running.options import Live
from toolselect.running.plan import Ask, Cell, cells_of
from toolselect.running.preflight import estimate
from toolselect.scoring.series import Measure, Series
from toolselect.scoring.tallies import Scores
from toolselect.scoring.verdict import Design, Judgement, Verdict, judge
from toolselect.suite.model import Model, Suite
from toolselect.suite.selection import Selection, find_models, select


def compare(
    whole: Suite, selection: Selection, base_name: str | None, live: Live | None = None, *, confirm: bool = True
) -> Comparison:
    successions = _successions(whole, selection)
    head = select(whole, replace(selection, models=list(successions)) if successions else selection)
    store = Store.read(head.recordings)
    if successions and base_name is None:
        base = Base("the working tree", whole, store)
    else:
        base = load_base(whole, base_name or "HEAD")
    old_suite = base.suite or whole
    old_models = {model: _old_model(model, old_suite, whole, successions) for model in head.models}
    cases = counterparts(base.suite, whole, head.cases) if base.suite else Counterparts()
    nothing_shared = _nothing_shared(base, head, cases, models_named=bool(selection.models))
    comparison = Comparison(
        *(head, base.name, Kind.SUCCESSOR if successions else Kind.EDIT, Scores([]), Scores([])),
        judgement=Judgement(Verdict.UNRECORDED),
        edits=find_edits(cases.old, ((old, new) for new, old in old_models.items()), head.conditions),
        cases=cases,
        nothing_shared=nothing_shared,
        files_without_history=base.files_without_history,
    )
    judging = _Judging(comparison, old_models, base.store or store, store)
    if live and not live.dry_run:
        models = [*old_models, *old_models.values()]
        comparison.purchase = buy(lambda: judging.update(confirm=confirm), store, models, live)
        return comparison if not judging.missing else replace(comparison, to_record=estimate(judging.missing))
    missing = judging.update(confirm=confirm and live is not None)
    if live:
        require_sendable(missing, live)
    return replace(comparison, to_record=estimate(missing), dry_run=live is not None)


def _successions(suite: Suite, selection: Selection) -> dict[str, str]:
    """The old model for each new one, from --model OLD=NEW."""
    names = {model.name for model in suite.models}
    pairs = [name.partition("=") for name in selection.models if "=" in name and name not in names]
    if pairs and (len(pairs) < len(selection.models) or not all(old and new for old, _, new in pairs)):
        raise InputError("Write every --model as OLD=NEW, or none of them.")
    return {new: old for old, _, new in pairs}


def _old_model(model: Model, base: Suite, head: Suite, successions: dict[str, str]) -> Model:
    if name := successions.get(model.name) or successions.get(model.string):
        in_base = any(name in (old.name, old.string) for old in base.models)
        return find_models(base if in_base else head, name)[0]
    names = {new.name for new in head.models}
    namesakes = [old for old in base.models if old.name == model.name]
    namesakes += [old for old in base.models if old.string == model.string and old.name not in names]
    if not namesakes or _sends_the_same(namesakes[0], model):
        return model
    # The key is the new side's to name, since the old entry's variable may be long gone.
    same_place = (namesakes[0].provider, namesakes[0].base_url) == (model.provider, model.base_url)
    return replace(namesakes[0], name=model.name, api_key_env=(model if same_place else namesakes[0]).api_key_env)


def _sends_the_same(old: Model, new: Model) -> bool:
    return (old.string, old.params, old.base_url) == (new.string, new.params, new.base_url)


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


class _Judging:
    """Keeps a comparison up to date with the store."""

    def __init__(self, comparison: Comparison, old_models: dict[Model, Model], old: Store, new: Store) -> None:
        self.missing: list[Ask] = []
        self._comparison = comparison
        self._head = Marker(_either(new, old))
        self._base = Marker(_either(old, new), self._head.wanted)
        old_cases, alone = comparison.cases.old, comparison.nothing_shared
        self._cells = [cell for cell in cells_of(comparison.suite) if alone or cell.case in old_cases]
        self._old_cells = [
            Cell(old_models[cell.model], cell.condition, old_cases[cell.case], cell.shuffled)
            for cell in ([] if alone else self._cells)
        ]

    def update(self, *, confirm: bool) -> list[Ask]:
        """Returns what should be bought next."""
        result, repeats, wanted = self._comparison, self._comparison.suite.repeats, self._head.wanted
        wanted.clear()
        result.base = Scores([self._base.marks(cell, repeats) for cell in self._old_cells])
        result.head = Scores([self._head.marks(cell, repeats) for cell in self._cells])
        self.missing = list(wanted.values())
        if self.missing or result.nothing_shared:
            return self.missing
        old = [Side(c, self._base, m.answers) for c, m in zip(self._old_cells, result.base.marks, strict=True)]
        new = [Side(c, self._head, m.answers) for c, m in zip(self._cells, result.head.marks, strict=True)]
        edited, drifted = self._series(list(zip(old, new, strict=True)))
        if edited:
            result.drifted_cases = list(dict.fromkeys(one.case for one in drifted if _differs(one)))
            result.judgement = judge(edited, Design.OLD_BASE if result.kind is Kind.EDIT else Design.FIXED_BASE)
        elif any(map(_differs, drifted)):
            result.kind, result.judgement = Kind.DRIFT, judge(drifted, Design.FIXED_BASE)
        else:
            result.judgement = Judgement(Verdict.UNCHANGED)
        return list(wanted.values()) if confirm else []

    def _series(self, pairs: list[tuple[Side, Side]]) -> tuple[list[Series], list[Series]]:
        """Those whose requests differ, and those whose same requests were asked again."""
        edited: list[Series] = []
        drifted: list[Series] = []
        own_labels = set(self._comparison.cases.own_labels)
        for old, new in pairs:
            steps = step_measures(old, new)
            old_ids, new_ids = ([answer.record_id for answer in side.answers] for side in (old, new))
            if old.request != new.request:
                comparable = new.cell.case.id not in own_labels
                edited += series_of(old, new, [Measure.FIRST_TOOL, *steps], names_comparable=comparable)
            elif old.results != new.results:
                edited += series_of(old, new, steps)
            elif old_ids != new_ids:
                drifted += series_of(old, new, [Measure.FIRST_TOOL, *steps], occasion=" ".join(new_ids))
        return edited, drifted


def _differs(series: Series) -> bool:
    return Counter(series.base) != Counter(series.head)
