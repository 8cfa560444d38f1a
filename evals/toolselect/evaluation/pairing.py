"""Lines up two cells as series for a verdict."""

from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core.json_values import Json
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Marker
from toolselect.recordings.keys import digest
from toolselect.scoring.credit import Answer
from toolselect.scoring.steps import End
from toolselect.stats.paired import Draw, Mark, Measure, Series

_AVOIDED = {Measure.LOOPS: End.LOOP, Measure.FORBIDDEN: End.FORBIDDEN}


class Side(NamedTuple):
    cell: Cell
    marker: Marker
    answers: list[Answer]

    @property
    def request(self) -> str:
        return self.cell.ask().key.id

    @property
    def results(self) -> Json:
        return dict(sorted(self.cell.case.steps.results.items())) if self.cell.case.steps else {}


def series_of(
    base: Side, head: Side, measures: list[Measure], *, names_comparable: bool = True, occasion: str = ""
) -> Iterator[Series]:
    """`occasion` tells apart comparisons of the same two requests, such as one drift from the next."""
    for measure in measures:
        # The first tool does not depend on canned results, so an edit to them keeps its evidence.
        results = [] if measure is Measure.FIRST_TOOL else [base.results, head.results]
        pair = digest([base.request, head.request, occasion, *results])
        base_marks, head_marks = ([m for a in side.answers if (m := _mark(a, measure))] for side in (base, head))
        if base_marks and head_marks:
            yield Series(
                *(head.cell.case.id, head.cell.model.name, head.cell.condition, measure, pair, base_marks, head_marks),
                draw_base=_drawer(base, pair, measure),
                draw_head=_drawer(head, pair, measure),
                deterministic=base.cell.model.deterministic or head.cell.model.deterministic,
                names_comparable=names_comparable and measure is Measure.FIRST_TOOL,
            )


def step_measures(base: Side, head: Side) -> list[Measure]:
    """Getting there, and each other measure where it would not merely count the same failures again."""
    if not head.cell.case.steps:
        return []

    def change(end: End) -> int:
        before, after = (sum(bool(a.attempt and a.attempt.end is end) for a in side.answers) for side in (base, head))
        return abs(after - before)

    always = all(answer.attempt and answer.attempt.reached for answer in (*base.answers, *head.answers))
    others = [measure for measure, end in _AVOIDED.items() if change(end) > change(End.REACHED)]
    return [Measure.REACHED, *([Measure.TURNS] if always else others)]


def _drawer(side: Side, pair: str, measure: Measure) -> Draw:
    def draw(number: int) -> Mark | None:
        answer = side.marker.answer(side.cell, number, pair, follow=measure is not Measure.FIRST_TOOL)
        return _mark(answer, measure) if answer else None

    return draw


def _mark(answer: Answer, measure: Measure) -> Mark | None:
    if measure is Measure.FIRST_TOOL:
        return Mark(answer.credit, answer.choice)
    attempt = answer.attempt
    if attempt is None or attempt.end is End.UNANSWERED:
        return None
    if measure in _AVOIDED:
        return Mark(float(attempt.end is not _AVOIDED[measure]), attempt.end)
    if measure is Measure.REACHED or not attempt.reached:
        return Mark(float(attempt.reached), attempt.end)
    turns = len(attempt.replies)
    return Mark(1 - (turns - 1) / attempt.steps.limit, f"reached in {turns}")
