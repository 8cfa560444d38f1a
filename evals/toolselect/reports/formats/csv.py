"""One row an answer, for spreadsheets."""

import csv
import io
import re
from functools import lru_cache

from toolselect.jobs.run.result import RunResult
from toolselect.reports.data import FLAT_COLUMNS, flat_rows
from toolselect.reports.prose.document import Report
from toolselect.wording import printable

# Where a cell could begin, for a spreadsheet that splits at semicolons or tabs too.
_FORMULA = re.compile(r"(\A|[;\t\n])(?=[\s\"]*[=+@\uff1d-])|\A(?=\t)")


def render(report: Report) -> str:
    sides = {"": report} if isinstance(report, RunResult) else {"base": report.base, "head": report.head}
    columns = FLAT_COLUMNS if isinstance(report, RunResult) else ("side", *FLAT_COLUMNS)
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for side, scores in sides.items():
        for row in flat_rows(scores):
            row["side"] = side
            writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns)])
    return output.getvalue()


@lru_cache(maxsize=1 << 14)
def _inert(text: str) -> str:
    return _FORMULA.sub(lambda found: f"{found[0]}'", printable(text))
