"""Lines up two cells as series for a verdict."""

from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core.json_values import Json
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Scorer
from toolselect.recordings.keys import digest
from toolselect.scoring.answer import Answer
from toolselect.scoring.steps import StepsOutcome
from toolselect.stats.paired import Draw, Metric, Observation, PairedSamples

_AVOIDED = {Metric.LOOPS: StepsOutcome.LOOP, Metric.FORBIDDEN: StepsOutcome.FORBIDDEN}


class Side(NamedTuple):
    cell: Cell
    scorer: Scorer
    answers: list[Answer]

    @property
    def request(self) -> str:
        return self.cell.request().key.id

    @property
    def results(self) -> Json:
        return dict(sorted(self.cell.case.steps.results.items())) if self.cell.case.steps else {}


def series_of(
    base: Side, head: Side, metrics: list[Metric], *, names_comparable: bool = True, occasion: str = ""
) -> Iterator[PairedSamples]:
    """`occasion` tells apart comparisons of the same two requests, such as one drift from the next."""
    for metric in metrics:
        # The first tool does not depend on canned results, so an edit to them keeps its evidence.
        results = [] if metric is Metric.FIRST_TOOL else [base.results, head.results]
        pair = digest([base.request, head.request, occasion, *results])
        base_observations, head_observations = (
            [m for a in side.answers if (m := _observe(a, metric))] for side in (base, head)
        )
        if base_observations and head_observations:
            yield PairedSamples(
                *(
                    head.cell.case.id,
                    head.cell.model.name,
                    head.cell.condition,
                    metric,
                    pair,
                    base_observations,
                    head_observations,
                ),
                draw_base=_drawer(base, pair, metric),
                draw_head=_drawer(head, pair, metric),
                deterministic=base.cell.model.deterministic or head.cell.model.deterministic,
                names_comparable=names_comparable and metric is Metric.FIRST_TOOL,
            )


def step_metrics(base: Side, head: Side) -> list[Metric]:
    """Getting there, and each other measure where it would not merely count the same failures again."""
    if not head.cell.case.steps:
        return []

    def change(end: StepsOutcome) -> int:
        before, after = (sum(bool(a.attempt and a.attempt.end is end) for a in side.answers) for side in (base, head))
        return abs(after - before)

    always = all(answer.attempt and answer.attempt.reached for answer in (*base.answers, *head.answers))
    others = [metric for metric, end in _AVOIDED.items() if change(end) > change(StepsOutcome.REACHED)]
    return [Metric.REACHED, *([Metric.TURNS] if always else others)]


def _drawer(side: Side, pair: str, metric: Metric) -> Draw:
    def draw(number: int) -> Observation | None:
        answer = side.scorer.answer(side.cell, number, pair, follow=metric is not Metric.FIRST_TOOL)
        return _observe(answer, metric) if answer else None

    return draw


def _observe(answer: Answer, metric: Metric) -> Observation | None:
    if metric is Metric.FIRST_TOOL:
        return Observation(answer.credit, answer.choice)
    attempt = answer.attempt
    if attempt is None or attempt.end is StepsOutcome.UNANSWERED:
        return None
    if metric in _AVOIDED:
        return Observation(float(attempt.end is not _AVOIDED[metric]), attempt.end)
    if metric is Metric.REACHED or not attempt.reached:
        return Observation(float(attempt.reached), attempt.end)
    turns = len(attempt.replies)
    return Observation(1 - (turns - 1) / attempt.steps.limit, f"reached in {turns}")
