"""`compare`: judges an edit, a successor or a provider's drift."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from toolselect.core.location import display_path
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.evaluation.forecast import announce_together
from toolselect.files.git import Commit
from toolselect.jobs.compare.base import Base, load_base, names_a_file
from toolselect.jobs.compare.base_cases import Counterparts, find_counterparts
from toolselect.jobs.compare.base_models import Succession, base_model, predecessor, successions_of
from toolselect.jobs.compare.changed_tests import find_changed_tests
from toolselect.jobs.compare.diff import find_edits
from toolselect.jobs.compare.measure import Measuring
from toolselect.jobs.compare.result import DEFAULT_MARGIN, Comparison, ComparisonKind
from toolselect.jobs.compare.waivers import new_waivers
from toolselect.jobs.open_suite import for_each_suite, note_dead_recordings, share_selection
from toolselect.jobs.several import SuiteResults
from toolselect.running.session import Session
from toolselect.suite.finding import SuiteFiles, suites_in
from toolselect.suite.selection import Selection, select


def compare(
    files: SuiteFiles,
    selection: Selection,
    session: Session,
    *,
    load: Callable[[Path], Suite],
    base_name: str | None,
    confirm: bool = True,
    margin: float | None = None,
) -> Comparison | SuiteResults:
    """`base_name` is a git ref or a suite file. `confirm` lets a live session send confirming draws.

    Both sides of every suite are loaded and checked before anything is sent.
    """
    if margin is None:
        margin = DEFAULT_MARGIN
    _check_options(files, base_name, margin)
    suites = {suite.path: suite for suite in for_each_suite(files.paths, load)}
    shares = share_selection(list(suites.values()), selection, session.log)

    def prepare(path: Path) -> Measuring:
        return _prepare(suites[path], shares[path], session, base_name=base_name, confirm=confirm, margin=margin)

    prepared = for_each_suite(shares, prepare)
    removed = _removed_suites(files, selection, base_name)
    if session.is_live:
        announce_together([measuring.outlook for measuring in prepared], session)
    results = []
    for measuring in prepared:
        session.begin_suite()
        results.append(measuring.finish())
    note_dead_recordings([result.suite for result in results if not result.lacks_answers], session)
    if files.is_several:
        return SuiteResults(results=results, files=files, selection=selection, removed=removed)
    return results[0]


def _check_options(files: SuiteFiles, base_name: str | None, margin: float) -> None:
    if not 0 < margin <= 100:
        raise InputError("--margin is a number of points in 100, above 0, such as 10.")
    if files.is_several and base_name and names_a_file(base_name):
        raise InputError(f"--base {base_name} is the base of one suite. For several, name a git ref.")


def _prepare(
    suite: Suite, selection: Selection, session: Session, *, base_name: str | None, confirm: bool, margin: float
) -> Measuring:
    successions = successions_of(suite, selection)
    if successions and base_name is None:
        base = Base(name="the working tree", suite=suite, store=session.store(suite.recordings))
    else:
        base = load_base(suite, base_name or "HEAD", session)
    comparisons = _plan_all(suite, selection, base, successions)
    for comparison in comparisons:
        comparison.margin = margin
        comparison.named_base = base_name
        session.protect_keys([*comparison.base_models, *comparison.base_models.values()])
    return Measuring(comparisons, base, session, confirm=confirm)


def _removed_suites(files: SuiteFiles, selection: Selection, base_name: str | None) -> list[str]:
    """A suite that has left a folder would otherwise leave the comparison in silence."""
    if base_name is None and any("=" in name for name in selection.models):
        # A successor with no base is judged in the working tree, which needs no git.
        return []
    removed = []
    for folder in files.folders:
        commit = Commit(folder, base_name or "HEAD")
        kept = {commit.former_path(path) for path in files.paths}
        removed += [path for path in suites_in(folder, commit, searched=files.folders) if path not in kept]
    return list(dict.fromkeys(map(display_path, removed)))


def _plan_all(suite: Suite, selection: Selection, base: Base, successions: list[Succession]) -> list[Comparison]:
    if successions:
        return [_plan_succession(suite, selection, base, succession) for succession in successions]
    return [_plan_edit(suite, selection, base)]


def _plan_edit(suite: Suite, selection: Selection, base: Base) -> Comparison:
    head = select(suite, selection)
    base_models = {model: base_model(model, base.suite or suite, suite) for model in head.models}
    return _plan(suite, selection, base, head=head, base_models=base_models, kind=ComparisonKind.EDIT)


def _plan_succession(suite: Suite, selection: Selection, base: Base, succession: Succession) -> Comparison:
    head = select(suite, replace(selection, models=[succession.new]))
    base_models = dict.fromkeys(head.models, predecessor(succession.old, base.suite or suite, suite))
    return _plan(suite, selection, base, head=head, base_models=base_models, kind=ComparisonKind.SUCCESSOR)


def _plan(
    suite: Suite,
    selection: Selection,
    base: Base,
    *,
    head: Suite,
    base_models: dict[Model, Model],
    kind: ComparisonKind,
) -> Comparison:
    """All that can be said of two sides without any answer. `head` is the selected part of `suite`."""
    cases = find_counterparts(base.suite, suite, head.cases) if base.suite else Counterparts()
    return Comparison(
        suite=head,
        base_name=base.name,
        former_path=base.former_path,
        kind=kind,
        base_models=base_models,
        edits=find_edits(cases.old, base_models, head.conditions),
        cases=cases,
        changed_tests=find_changed_tests(base.suite, suite, cases, selection) if base.suite else [],
        nothing_shared=_nothing_shared(base, head, cases, models_named=bool(selection.models)),
        files_without_history=base.files_without_history,
        unsent_changes=base.unsent_changes,
        upgrade_notes=base.notes,
        waivers=new_waivers(base.suite, suite),
        base_is_the_head=base.suite is suite,
        base_cases=base.suite.cases_by_id if base.suite else {},
        selection=selection,
    )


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
