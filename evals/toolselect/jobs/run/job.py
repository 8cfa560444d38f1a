"""`replay` and `run`. A run fills the gaps in the recordings and then replays them."""

from functools import cached_property
from itertools import chain
from pathlib import Path

from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.evaluation.forecast import Outlook, announce_together, outlook
from toolselect.evaluation.fresh import begin_fresh_pass
from toolselect.evaluation.missing import find_gaps
from toolselect.evaluation.pairing import Pairing
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import ScoredCell, score_cells
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.open_suite import for_each_suite, note_dead_recordings, open_suite, share_selection
from toolselect.jobs.run.distractors import distractor_effects, pairs_by_condition
from toolselect.jobs.run.result import RunResult
from toolselect.jobs.several import SuiteResults
from toolselect.recordings.servers import server_id
from toolselect.running.session import Session
from toolselect.suite.finding import SuiteFiles
from toolselect.suite.selection import Selection, select
from toolselect.wording import count


def run(named: str | Path | None, selection: Selection, session: Session) -> RunResult:
    """Loads a suite, narrows it and evaluates it. With a session that is not live, that is a replay."""
    return evaluate(select(open_suite(named, sync=False, log=session.log), selection), session)


def run_suites(
    files: SuiteFiles,
    selection: Selection,
    session: Session,
    *,
    sync: bool = False,
    min_score: float | None = None,
    fresh: bool = False,
    confirm: bool = False,
) -> RunResult | SuiteResults:
    """The same for the suites of a command. All are loaded and checked before anything is sent."""
    loaded = for_each_suite(files.paths, lambda path: open_suite(path, sync=sync, log=session.log))
    suites = {suite.path: suite for suite in loaded}
    shares = share_selection(loaded, selection, session.log)
    selected = for_each_suite(shares, lambda path: select(suites[path], shares[path]))
    results = []
    for evaluation in _prepare(selected, session, min_score=min_score, fresh=fresh, confirm=confirm):
        session.begin_suite()
        result = evaluation.finish()
        result.selection = shares[result.suite.path]
        results.append(result)
    note_dead_recordings([result.suite for result in results if not result.gaps], session)
    if files.is_several:
        return SuiteResults(results=results, files=files, selection=selection)
    return results[0]


def evaluate(
    suite: Suite, session: Session, *, min_score: float | None = None, fresh: bool = False, confirm: bool = False
) -> RunResult:
    """Scores a suite. One session can evaluate many suites, or one with many tool lists, on one budget."""
    [evaluation] = _prepare([suite], session, min_score=min_score, fresh=fresh, confirm=confirm)
    return evaluation.finish()


def _prepare(
    suites: list[Suite], session: Session, *, min_score: float | None, fresh: bool, confirm: bool
) -> "list[_Evaluation]":
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score is a share between 0 and 1, such as 0.8.")
    evaluations = [_Evaluation(suite, session, min_score=min_score, fresh=fresh, confirm=confirm) for suite in suites]
    if session.is_live:
        announce_together([evaluation.outlook for evaluation in evaluations], session)
    return evaluations


class _Evaluation:
    """One suite. What is recorded is scored at once, and `finish` gets the rest."""

    def __init__(self, suite: Suite, session: Session, *, min_score: float | None, fresh: bool, confirm: bool) -> None:
        self._suite = suite
        self._session = session
        self._min_score = min_score
        self._confirm = confirm
        session.protect_keys(suite.models)
        self._cells = list(cells_of(suite))
        self._scorer, self._recorder = _scorer_and_recorder(suite, self._cells, session, fresh=fresh)
        self._scored = score_cells(self._cells, self._scorer)

    @cached_property
    def outlook(self) -> Outlook:
        return _outlook(self._suite, self._scored, self._recorder, confirm=self._confirm)

    def finish(self) -> RunResult:
        suite = self._suite
        session = self._session
        recorder = self._recorder
        scored = self._scored
        estimates = self.outlook.estimates() if session.is_dry_run else None
        # A later turn depends on the answer before it, so recording goes in rounds.
        while recorder.record_missing():
            scored = score_cells(self._cells, self._scorer)
        may_confirm = self._confirm and not recorder.missing
        pairing = Pairing()
        result = RunResult(
            cells=[item.score for item in scored],
            suite=suite,
            gaps=find_gaps({item.cell: item.score for item in scored}, recorder.store),
            distractor_effects=distractor_effects(
                pairs_by_condition(suite, scored), pairing, recorder if may_confirm else None
            ),
            confirming_draws=pairing.confirming_draws(self._scorer),
            min_score=self._min_score,
            sending=session.summary,
            estimates=estimates,
        )
        if session.is_live:
            _log_other_servers(suite, result, session)
        return result


def _outlook(suite: Suite, scored: list[ScoredCell], recorder: Recorder, *, confirm: bool) -> Outlook:
    retested = list(chain.from_iterable(pairs_by_condition(suite, scored).values())) if confirm else []
    return outlook(recorder.missing, scored, retested)


def _scorer_and_recorder(suite: Suite, cells: list[Cell], session: Session, *, fresh: bool) -> tuple[Scorer, Recorder]:
    store = session.store(suite.recordings)
    if not fresh:
        scorer = Scorer(store)
        return scorer, Recorder(session=session, store=store, scorers=[scorer])
    fresh_pass = begin_fresh_pass(cells, store)
    if fresh_pass.is_resumed:
        session.log(f"Resuming the --fresh that began at {fresh_pass.began[:16]} UTC.")
    scorer = Scorer(fresh_pass)
    return scorer, Recorder(session=session, store=store, scorers=[scorer], fresh=fresh_pass.name)


def _log_other_servers(suite: Suite, result: RunResult, session: Session) -> None:
    """An address from the environment is no part of a request's key, so answers from another server are reused."""
    for model in suite.models:
        current = server_id(model)
        answers = [answer for answer in result.answers if answer.model == model.name]
        if others := sum(1 for answer in answers if answer.record.server not in (None, current)):
            session.log(
                f"{model.name}: {count(others, 'answer was', 'answers were')} recorded while {model.host.url_env} "
                "named another server. To score this one alone, use run --fresh."
            )
