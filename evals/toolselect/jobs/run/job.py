"""`replay` and `run`. A run fills the gaps in the recordings and then replays them."""

from itertools import chain
from pathlib import Path

from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.evaluation.forecast import Outlook, outlook
from toolselect.evaluation.fresh import begin_fresh_pass
from toolselect.evaluation.missing import find_gaps
from toolselect.evaluation.pairing import Pairing
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import ScoredCell, score_cells
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.open_suite import open_suite
from toolselect.jobs.run.distractors import distractor_effects, pairs_by_condition
from toolselect.jobs.run.result import RunResult
from toolselect.recordings.servers import server_id
from toolselect.running.session import Session
from toolselect.suite.selection import Selection, select
from toolselect.wording import count


def run(
    named: str | Path | None,
    selection: Selection,
    session: Session,
    *,
    sync: bool = False,
    min_score: float | None = None,
    fresh: bool = False,
    confirm: bool = False,
) -> RunResult:
    """Loads a suite, narrows it and evaluates it. With a session that is not live, that is a replay."""
    suite = select(open_suite(named, sync=sync, log=session.log), selection)
    return evaluate(suite, session, min_score=min_score, fresh=fresh, confirm=confirm)


def evaluate(
    suite: Suite, session: Session, *, min_score: float | None = None, fresh: bool = False, confirm: bool = False
) -> RunResult:
    """Scores a suite. One session can evaluate many suites, or one with many tool lists, on one budget."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score is a share between 0 and 1, such as 0.8.")
    session.protect_keys(suite.models)
    cells = list(cells_of(suite))
    scorer, recorder = _scorer_and_recorder(suite, cells, session, fresh=fresh)
    scored = score_cells(cells, scorer)
    estimates = None
    if session.is_live:
        expected = _outlook(suite, scored, recorder, confirm=confirm)
        expected.announce(session)
        if session.is_dry_run:
            estimates = expected.estimates()
    # A later turn depends on the answer before it, so recording goes in rounds.
    while recorder.record_missing():
        scored = score_cells(cells, scorer)
    may_confirm = confirm and not recorder.missing
    pairing = Pairing()
    result = RunResult(
        cells=[item.score for item in scored],
        suite=suite,
        gaps=find_gaps({item.cell: item.score for item in scored}, recorder.store),
        distractor_effects=distractor_effects(
            pairs_by_condition(suite, scored), pairing, recorder if may_confirm else None
        ),
        confirming_draws=pairing.confirming_draws(scorer),
        min_score=min_score,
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
