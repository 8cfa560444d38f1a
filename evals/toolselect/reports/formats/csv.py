"""One row an answer, for spreadsheets."""

import csv
import io
import re
from functools import lru_cache

from toolselect.core.json_values import Json
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.data import FLAT_COLUMNS, flat_rows
from toolselect.reports.prose.document import Report
from toolselect.wording import printable

# Where a formula could begin, for a spreadsheet that splits cells at semicolons or tabs too.
_BEFORE_FORMULA = re.compile(r"(\A|[;\t\n])(?=[\s\"]*[=+@\uff1d-])|\A(?=\t)")


def render(report: Report) -> str:
    columns = list(FLAT_COLUMNS)
    if isinstance(report, Comparison):
        columns.insert(0, "side")

    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for side, scores in report.sides.items():
        for row in flat_rows(scores):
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
