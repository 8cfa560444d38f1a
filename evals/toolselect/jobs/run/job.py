"""`replay` and `run`. A run fills the gaps in the recordings and then replays them."""

from pathlib import Path

from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.evaluation.fresh import begin_fresh_pass
from toolselect.evaluation.missing import find_gaps
from toolselect.evaluation.pairing import Pairing, ScoredCell
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.open_suite import open_suite
from toolselect.jobs.run.result import RunResult
from toolselect.running.preflight import estimate
from toolselect.running.session import Session
from toolselect.stats.paired import Metric
from toolselect.stats.verdict import LEVEL, ComparisonDesign, Decision, Verdict
from toolselect.suite.selection import Selection, select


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
    # A later turn depends on the answer before it, so recording goes in rounds.
    while True:
        scores = {cell: scorer.score_cell(cell, suite.repeats) for cell in cells}
        if not recorder.record_missing():
            break
    missing = recorder.missing
    scored = [ScoredCell(cell=cell, scorer=scorer, answers=score.answers) for cell, score in scores.items()]
    effects = _distractor_effects(suite, scored, recorder if confirm and not missing else None)
    return RunResult(
        cells=list(scores.values()),
        suite=suite,
        gaps=find_gaps(scores, recorder.store, suite.repeats),
        distractor_effects=effects,
        min_score=min_score,
        sending=session.summary,
        estimates=estimate(missing) if session.is_dry_run else None,
    )


def _scorer_and_recorder(suite: Suite, cells: list[Cell], session: Session, *, fresh: bool) -> tuple[Scorer, Recorder]:
    store = session.store(suite.recordings)
    if not fresh:
        scorer = Scorer(store)
        return scorer, Recorder(session=session, store=store, scorers=[scorer])
    fresh_pass = begin_fresh_pass(cells, suite.repeats, store)
    if fresh_pass.is_resumed:
        session.log(f"Resuming the --fresh that began at {fresh_pass.began[:16]} UTC.")
    scorer = Scorer(fresh_pass)
    return scorer, Recorder(session=session, store=store, scorers=[scorer], fresh=fresh_pass.name)


def _distractor_effects(suite: Suite, scored: list[ScoredCell], recorder: Recorder | None) -> dict[str, Decision]:
    """A verdict on each set of distractors, with the plain condition as its base."""
    if PLAIN not in suite.conditions:
        return {}
    plain = {(item.cell.model, item.cell.case): item for item in scored if item.cell.condition == PLAIN}
    sets = [condition for condition in suite.conditions if condition != PLAIN]
    effects = {}
    for name in sets:
        pairs = [(plain[head.cell.model, head.cell.case], head) for head in scored if head.cell.condition == name]
        effects[name] = _effect(pairs, repeats=suite.repeats, level=LEVEL / len(sets), recorder=recorder)
    return effects


def _effect(
    pairs: list[tuple[ScoredCell, ScoredCell]], *, repeats: int, level: float, recorder: Recorder | None
) -> Decision:
    pairing = Pairing()
    for base, head in pairs:
        if len(base.answers) < repeats or len(head.answers) < repeats:
            return Decision(Verdict.UNRECORDED)
        pairing.add(base, head, [Metric.FIRST_TOOL])
    return pairing.decide(ComparisonDesign.SIDE_BY_SIDE, level=level, recorder=recorder)
