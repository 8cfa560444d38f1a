"""A result as plain data: the JSON report, and the rows of CSV and DataFrames.

Users' programs read these keys. Each is written out here, so that no change to a class inside can change a report.
"""

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.jobs.run.result import RunResult
from toolselect.jobs.unsent import unsent_sentences
from toolselect.reports.data.comparison import comparison_data
from toolselect.reports.data.rows import FLAT_COLUMNS, TALLY_COLUMNS, flat_rows, tally_row
from toolselect.reports.data.run import run_data
from toolselect.reports.prose.document import Report

__all__ = ["FLAT_COLUMNS", "TALLY_COLUMNS", "flat_rows", "report_data", "tally_row"]

FORMAT = 1


def report_data(report: Report) -> Json:
    header: Json = {"format": FORMAT, "suite": report.suite.name}
    sources = {
        "snapshots": [Location(path).under(report.suite.root) for path in report.suite.snapshots],
        "unsent": unsent_sentences(report.suite),
    }
    if isinstance(report, RunResult):
        return header | run_data(report) | sources
    data = header | comparison_data(report) | sources
    if report.candidates:
        data["comparisons"] = [report_data(candidate) for candidate in report.candidates]
    return data
