"""Turns scored answers into what the statistics compare."""

from msgspec.structs import replace

from toolselect.evaluation.scored_cell import CellPair
from toolselect.scoring.answer import Answer
from toolselect.scoring.steps import Attempt, StepsOutcome
from toolselect.stats.paired import Metric, Observation

_OUTCOME_TO_AVOID = {
    Metric.LOOPS: StepsOutcome.LOOP,
    Metric.FORBIDDEN: StepsOutcome.FORBIDDEN,
    Metric.MISREPORTED: StepsOutcome.MISREPORTED,
}


def step_metrics(pair: CellPair) -> list[Metric]:
    """Getting there, and each other metric where it would not merely count the same failures again."""
    if not pair.head.cell.case.steps:
        return []
    if all(side.times_ended(StepsOutcome.REACHED) == len(side.answers) for side in pair):
        return [Metric.REACHED, Metric.TURNS]

    def change_in(outcome: StepsOutcome) -> int:
        return abs(pair.head.times_ended(outcome) - pair.base.times_ended(outcome))

    metrics = [Metric.REACHED]
    for metric, outcome in _OUTCOME_TO_AVOID.items():
        if change_in(outcome) > change_in(StepsOutcome.REACHED):
            metrics.append(metric)
    return metrics


def observations_of(answers: list[Answer], metric: Metric) -> list[Observation]:
    observed = [observe(answer, metric) for answer in answers]
    return [observation for observation in observed if observation]


def observe(answer: Answer, metric: Metric) -> Observation | None:
    """None where the metric needs later turns that are not recorded."""
    wording = answer.case.wording_of(answer.repeat)
    if metric is Metric.FIRST_TOOL:
        job = str(answer.job) if answer.case.selectors else ""
        return Observation(value=answer.credit, choice=answer.choice, wording=wording, job=job)
    if answer.attempt is None or answer.attempt.end is StepsOutcome.UNANSWERED:
        return None
    return replace(_observe_attempt(answer.attempt, metric), wording=wording)


def _observe_attempt(attempt: Attempt, metric: Metric) -> Observation:
    if metric in _OUTCOME_TO_AVOID:
        return Observation(value=float(attempt.end is not _OUTCOME_TO_AVOID[metric]), choice=attempt.end)
    if metric is Metric.REACHED or not attempt.reached:
        return Observation(value=float(attempt.reached), choice=attempt.end)
    turns = len(attempt.replies)
    return Observation(value=1 - (turns - 1) / attempt.steps.limit, choice=f"reached in {turns}")
