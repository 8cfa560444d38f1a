"""The columns of the page's grid, which are also the rows of its chart."""

from typing import NamedTuple

from msgspec import Struct, field

from toolselect.core.case import PLAIN
from toolselect.core.model import Model
from toolselect.evaluation.pairing import ConfirmingDraws
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.document import Report
from toolselect.reports.prose.tables import score_cell
from toolselect.scoring.tallies import CellScore, Scores, Tally


class Column(Struct, eq=False, kw_only=True):
    """One model in one condition, on one side."""

    model: Model
    tally: Tally
    side: str
    """`before` or `after`. The one side of a run has no name."""
    cells: dict[str, CellScore] = field(default_factory=dict)
    """By the id of the case."""
    base: "Column | None" = None
    """What it is compared with: a column of the base or, in a run, the plain condition."""
    draws: list[ConfirmingDraws] = field(default_factory=list)


def columns_of(report: Report) -> list[Column]:
    """Each follows its base. An old model stands once, however many candidates it has."""
    if isinstance(report, Comparison):
        return _comparison_columns(report)
    columns = _side_columns(report, list(report.suite.models), side="")
    for (model, condition), column in columns.items():
        if condition != PLAIN:
            column.base = columns.get((model, PLAIN))
    for draws in report.confirming_draws:
        columns[draws.model, draws.condition].draws.append(draws)
    return list(columns.values())


def _comparison_columns(comparison: Comparison) -> list[Column]:
    old_models = [model for part in comparison.parts for model in part.base_models.values()]
    before = _side_columns(comparison.base, old_models, side="before")
    ordered = []
    for part in comparison.parts:
        after = _side_columns(part.head, list(part.suite.models), side="after")
        for draws in part.confirming_draws:
            after[draws.model, draws.condition].draws.append(draws)
        for column in after.values():
            column.base = before.get((part.base_models[column.model].name, column.tally.condition))
            if column.base:
                ordered.append(column.base)
            ordered.append(column)
    return list(dict.fromkeys(ordered))


def _side_columns(scores: Scores, models: list[Model], *, side: str) -> dict[tuple[str, str], Column]:
    by_name = {model.name: model for model in models}
    columns = {}
    for tally in scores.tallies:
        columns[tally.model, tally.condition] = Column(model=by_name[tally.model], tally=tally, side=side)
    for cell in scores.cells:
        columns[cell.model, cell.condition].cells[cell.case.id] = cell
    return columns


class ChartRow(NamedTuple):
    """One line of the chart of scores."""

    label: str
    score: str
    tally: Tally
    is_reference: bool
    """Drawn hollow: the plain condition of a run, or the base of a comparison."""


def chart_row(column: Column) -> ChartRow:
    tally = column.tally
    if column.side:
        label = f"{tally.condition}, {column.side}"
        is_reference = column.side == "before"
    else:
        label = tally.condition
        is_reference = tally.condition == PLAIN
    return ChartRow(label=label, score=score_cell(tally), tally=tally, is_reference=is_reference)
