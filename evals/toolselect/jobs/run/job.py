"""`replay` and `run`. A run fills the gaps in the recordings and then replays them."""

from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.evaluation.fresh import fresh_pass, within_pass
from toolselect.evaluation.missing import find_gaps
from toolselect.evaluation.pairing import Side, series_of
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.run.result import RunResult
from toolselect.recordings.store import Store
from toolselect.running.options import SendOptions
from toolselect.running.preflight import estimate
from toolselect.running.session import Session
from toolselect.scoring.tallies import CellScore
from toolselect.stats.decide import decide
from toolselect.stats.paired import Fetch, Metric
from toolselect.stats.verdict import LEVEL, ComparisonDesign, Decision, Verdict


def evaluate(
    suite: Suite,
    live: SendOptions | None = None,
    *,
    min_score: float | None = None,
    fresh: bool = False,
    confirm: bool = False,
) -> RunResult:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score is a share between 0 and 1, such as 0.8.")
    store, cells = Store.read(suite.recordings), list(cells_of(suite))
    pass_name = fresh_pass(cells, suite.repeats, store, live) if live and fresh else None
    with Session(store, suite.models, live, pass_name) as session:
        scorer = Scorer(within_pass(store, pass_name) if pass_name else store.find, session.missing)
        # Later turns depend on the answers before them, so this goes in rounds.
        while (marked := {cell: scorer.score_cell(cell, suite.repeats) for cell in cells}) and session.record():
            pass
        estimates = estimate(session.missing.values()) if live and live.dry_run else None
        effects = _distractor_effects(
            suite, marked, scorer, session.record if confirm and not session.missing else None
        )
    gaps = find_gaps(marked, store, suite.repeats)
    return RunResult(list(marked.values()), suite, gaps, effects, min_score, session.sending, estimates)


def _distractor_effects(
    suite: Suite, marked: dict[Cell, CellScore], scorer: Scorer, fetch: Fetch | None
) -> dict[str, Decision]:
    if PLAIN not in suite.conditions:
        return {}
    sides = {(c.model, c.case, c.condition): Side(c, scorer, marks.answers) for c, marks in marked.items()}
    sets = [condition for condition in suite.conditions if condition != PLAIN]
    effects = {}
    for name in sets:
        pairs = [(sides[model, case, PLAIN], side) for (model, case, own), side in sides.items() if own == name]
        if any(len(side.answers) < suite.repeats for pair in pairs for side in pair):
            effects[name] = Decision(Verdict.UNRECORDED)
        else:
            series = [one for plain, crowded in pairs for one in series_of(plain, crowded, [Metric.FIRST_TOOL])]
            effects[name] = decide(series, ComparisonDesign.SIDE_BY_SIDE, LEVEL / len(sets), fetch)
    return effects
