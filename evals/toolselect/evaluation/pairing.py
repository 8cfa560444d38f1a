"""Lines up the cells of two sides for the statistics, and gets them the confirming draws that they ask for."""

from typing import NamedTuple

from toolselect.core.json_values import Json
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scorer import Scorer
from toolselect.recordings.draws import Draw
from toolselect.recordings.keys import digest
from toolselect.scoring.answer import Answer
from toolselect.scoring.steps import StepsOutcome
from toolselect.stats.decide import decide
from toolselect.stats.draws import NeededDraw, Observed, Side, run_procedure
from toolselect.stats.paired import Metric, Observation, PairedSamples
from toolselect.stats.verdict import LEVEL, ComparisonDesign, Decision

_OUTCOME_TO_AVOID = {Metric.LOOPS: StepsOutcome.LOOP, Metric.FORBIDDEN: StepsOutcome.FORBIDDEN}


class ScoredCell(NamedTuple):
    """A cell on one side of a comparison, with its repeats and the scorer that can find its other draws."""

    cell: Cell
    scorer: Scorer
    answers: list[Answer]

    @property
    def request_id(self) -> str:
        return self.cell.request().key.id

    @property
    def canned_results(self) -> Json:
        steps = self.cell.case.steps
        return dict(sorted(steps.results.items())) if steps else {}

    def observations(self, metric: Metric) -> list[Observation]:
        observed = (_observe(answer, metric) for answer in self.answers)
        return [observation for observation in observed if observation]

    def times_ended(self, outcome: StepsOutcome) -> int:
        return sum(1 for answer in self.answers if answer.attempt and answer.attempt.end is outcome)


class Pairing:
    """The paired samples of one comparison, each with the two cells that it came from."""

    def __init__(self) -> None:
        self._cells: dict[PairedSamples, tuple[ScoredCell, ScoredCell]] = {}

    @property
    def samples(self) -> list[PairedSamples]:
        return list(self._cells)

    def add(
        self,
        base: ScoredCell,
        head: ScoredCell,
        metrics: list[Metric],
        *,
        names_comparable: bool = True,
        occasion: str = "",
    ) -> None:
        """`occasion` tells apart comparisons of the same two requests, such as one drift from the next."""
        for metric in metrics:
            # Confirming draws are recorded under this id, so its ingredients must never change.
            identity: list[object] = [base.request_id, head.request_id, occasion]
            # The first tool does not depend on canned results, so an edit to them keeps its evidence.
            if metric is not Metric.FIRST_TOOL:
                identity += [base.canned_results, head.canned_results]
            samples = PairedSamples(
                case=head.cell.case.id,
                model=head.cell.model.name,
                condition=head.cell.condition,
                metric=metric,
                pair_id=digest(identity),
                base=base.observations(metric),
                head=head.observations(metric),
                deterministic=base.cell.model.deterministic or head.cell.model.deterministic,
                names_comparable=names_comparable and metric is Metric.FIRST_TOOL,
            )
            if samples.base and samples.head:
                self._cells[samples] = (base, head)

    def decide(self, design: ComparisonDesign, *, level: float = LEVEL, recorder: Recorder | None) -> Decision:
        """With no recorder, it uses only the confirming draws that are recorded already."""

        def observe(needed: list[NeededDraw]) -> Observed:
            # A draw with steps takes a round for each turn.
            while True:
                observed = [self._look_up(draw) for draw in needed]
                if all(observed) or recorder is None or not recorder.record_missing():
                    return observed

        return run_procedure(decide(self.samples, design, level), observe)

    def _look_up(self, needed: NeededDraw) -> Observation | None:
        base, head = self._cells[needed.samples]
        side = base if needed.side is Side.BASE else head
        metric = needed.samples.metric
        draw = Draw(number=needed.number, pair=needed.samples.pair_id)
        answer = side.scorer.answer(side.cell, draw, follow_steps=metric is not Metric.FIRST_TOOL)
        return _observe(answer, metric) if answer else None


def step_metrics(base: ScoredCell, head: ScoredCell) -> list[Metric]:
    """Getting there, and each other metric where it would not merely count the same failures again."""
    if not head.cell.case.steps:
        return []
    if all(side.times_ended(StepsOutcome.REACHED) == len(side.answers) for side in (base, head)):
        return [Metric.REACHED, Metric.TURNS]

    def change_in(outcome: StepsOutcome) -> int:
        return abs(head.times_ended(outcome) - base.times_ended(outcome))

    metrics = [Metric.REACHED]
    for metric, outcome in _OUTCOME_TO_AVOID.items():
        if change_in(outcome) > change_in(StepsOutcome.REACHED):
            metrics.append(metric)
    return metrics


def _observe(answer: Answer, metric: Metric) -> Observation | None:
    """None where the metric needs later turns that are not recorded."""
    if metric is Metric.FIRST_TOOL:
        return Observation(value=answer.credit, choice=answer.choice)
    attempt = answer.attempt
    if attempt is None or attempt.end is StepsOutcome.UNANSWERED:
        return None
    if metric in _OUTCOME_TO_AVOID:
        return Observation(value=float(attempt.end is not _OUTCOME_TO_AVOID[metric]), choice=attempt.end)
    if metric is Metric.REACHED or not attempt.reached:
        return Observation(value=float(attempt.reached), choice=attempt.end)
    turns = len(attempt.replies)
    return Observation(value=1 - (turns - 1) / attempt.steps.limit, choice=f"reached in {turns}")
