"""Judges what each set of distractors does to the score, with the plain condition as its base."""

from toolselect.core.case import PLAIN, Case
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.evaluation.pairing import Pairing, schedule_for
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import CellPair, ScoredCell
from toolselect.evaluation.versions import have_same_versions
from toolselect.stats.decide import decide
from toolselect.stats.draws import Procedure
from toolselect.stats.paired import Metric
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import LEVEL, ComparisonDesign, Decision, Verdict


def pairs_by_condition(suite: Suite, scored: list[ScoredCell]) -> dict[str, list[CellPair]]:
    if PLAIN not in suite.conditions or len(suite.conditions) == 1:
        return {}
    plain = _plain_cells(scored)
    pairs: dict[str, list[CellPair]] = {condition: [] for condition in suite.conditions}
    for head in scored:
        # A distractor does not distract from a request that is meant for it.
        if head.cell.condition != PLAIN and not head.cell.case.expects_distractor:
            pairs[head.cell.condition].append(CellPair(base=plain[head.cell.model, head.cell.case], head=head))
    return {condition: of_condition for condition, of_condition in pairs.items() if of_condition}


def _plain_cells(scored: list[ScoredCell]) -> dict[tuple[Model, Case], ScoredCell]:
    return {(item.cell.model, item.cell.case): item for item in scored if item.cell.condition == PLAIN}


def distractor_effects(
    pairs: dict[str, list[CellPair]], pairing: Pairing, recorder: Recorder | None
) -> dict[str, Decision]:
    """With a recorder, confirming draws are sent."""
    procedures = [_effect(of_condition, pairing, level=LEVEL / len(pairs)) for of_condition in pairs.values()]
    return dict(zip(pairs, pairing.run(procedures, recorder), strict=True))


def _effect(pairs: list[CellPair], pairing: Pairing, *, level: float) -> Procedure[Decision]:
    if any(pair.base.score.unanswered or pair.head.score.unanswered for pair in pairs):
        return Decision(Verdict.UNRECORDED)
    comparable = have_same_versions(pairs)
    samples = []
    for pair in pairs:
        if comparable or not pair.mixes_versions:
            samples += pairing.samples_of(pair, [Metric.FIRST_TOOL])
    plan = AnalysisPlan(
        design=ComparisonDesign.SIDE_BY_SIDE,
        level=level,
        schedule=schedule_for({pair.head.cell.model for pair in pairs}),
    )
    decision = yield from decide(samples, plan)
    if not comparable:
        decision.note_mixed_versions()
    return decision
