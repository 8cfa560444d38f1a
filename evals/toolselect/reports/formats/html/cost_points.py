"""Which models the HTML page plots by score and cost."""

from enum import StrEnum

from msgspec import Struct

from toolselect.jobs.compare.candidates import Candidate, candidates_of
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.document import Report
from toolselect.scoring.spending import spending_of
from toolselect.scoring.tallies import answers_of, points
from toolselect.stats.verdict import Verdict
from toolselect.wording import count


class Marker(StrEnum):
    """What a point stands for. Each has its own shape and colour."""

    MODEL = "model"
    OLD = "old"
    PASSED = "passed"
    REGRESSED = "regressed"
    UNDECIDED = "undecided"


class CostPoint(Struct, frozen=True, kw_only=True):
    """One model, over all its conditions."""

    model: str
    share: float
    cost_per_1000: float | None
    marker: Marker
    note: str


def cost_points(report: Report) -> list[CostPoint]:
    """Empty where a plot would say nothing. A model with no answers has no point."""
    if isinstance(report, RunResult):
        return _points_of_a_run(report)
    plotted = []
    for candidate in candidates_of(report):
        if candidate.share is not None:
            point = CostPoint(
                model=candidate.model,
                share=candidate.share,
                cost_per_1000=candidate.cost_per_1000,
                marker=_marker(candidate),
                note=_standing(candidate),
            )
            plotted.append(point)
    return plotted


def _marker(candidate: Candidate) -> Marker:
    if candidate.replaces is None:
        return Marker.OLD
    if candidate.passed:
        return Marker.PASSED
    if candidate.verdict is Verdict.REGRESSED:
        return Marker.REGRESSED
    return Marker.UNDECIDED


def _standing(candidate: Candidate) -> str:
    if candidate.verdict is None:
        return "old model"
    return f"{candidate.verdict.replace('_', ' ')} against {candidate.replaces}"


def _points_of_a_run(result: RunResult) -> list[CostPoint]:
    # Models that are all free have no cost to weigh.
    if len(result.suite.models) < 2 or not any(tally.spending.cost for tally in result.tallies):
        return []
    plotted = []
    for model in result.suite.models:
        point = _point_of(model.name, result)
        if point:
            plotted.append(point)
    priced = [point for point in plotted if point.cost_per_1000 is not None]
    return plotted if len(priced) > 1 else []


def _point_of(model: str, result: RunResult) -> CostPoint | None:
    cells = [cell for cell in result.cells if cell.model == model]
    answers = answers_of(cells)
    if not answers:
        return None
    unanswered = sum(cell.unanswered for cell in cells)
    return CostPoint(
        model=model,
        share=points(answers) / len(answers),
        cost_per_1000=spending_of(answers).cost_per_1000,
        marker=Marker.MODEL,
        note=f"{count(unanswered, 'answer')} missing" if unanswered else "",
    )
