"""One row an answer, for spreadsheets."""

import csv
import io
import re
from collections.abc import Mapping
from functools import lru_cache

from toolselect.core.json_values import Json
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.data import FLAT_COLUMNS, flat_rows
from toolselect.reports.prose.document import Report
from toolselect.wording import printable

# Where a formula could begin, for a spreadsheet that splits cells at semicolons or tabs too.
_BEFORE_FORMULA = re.compile(r"(\A|[;\t\n])(?=[\s\"]*[=+@\uff1d-])|\A(?=\t)")


def render(report: Report) -> str:
    return _render({report.suite.name: report}, first_columns=[])


def render_suites(reports: Mapping[str, Report]) -> str:
    return _render(reports, first_columns=["suite"])


def _render(reports: Mapping[str, Report], *, first_columns: list[str]) -> str:
    columns = [*first_columns, *FLAT_COLUMNS]
    if any(isinstance(report, Comparison) for report in reports.values()):
        columns.insert(len(first_columns), "side")

    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for name, report in reports.items():
        for side, scores in report.sides.items():
            for row in flat_rows(scores):
                row["suite"] = name
                row["side"] = side
                writer.writerow(_cells(row, columns))
    return output.getvalue()


def _cells(row: Json, columns: list[str]) -> list[object]:
    cells = []
    for column in columns:
        value = row.get(column)
        if isinstance(value, str):
            value = _escape_formulas(value)
        cells.append(value)
    return cells


@lru_cache(maxsize=1 << 14)
def _escape_formulas(text: str) -> str:
    """A leading apostrophe makes a spreadsheet show a formula as text."""
    return _BEFORE_FORMULA.sub(lambda match: f"{match[0]}'", printable(text))
