"""A result as plain data: the JSON report, and the rows of CSV and DataFrames.

Users' programs read these keys. Each is written out here, so that no change to a class inside can change a report.
"""

from toolselect.core.json_values import Json
from toolselect.jobs.run.result import RunResult
from toolselect.reports.data.comparison import comparison_data
from toolselect.reports.data.rows import FLAT_COLUMNS, TALLY_COLUMNS, flat_rows, tally_row
from toolselect.reports.data.run import run_data
from toolselect.reports.prose.document import Report

__all__ = ["FLAT_COLUMNS", "TALLY_COLUMNS", "flat_rows", "report_data", "tally_row"]

FORMAT = 1


def report_data(report: Report) -> Json:
    header: Json = {"format": FORMAT, "suite": report.suite.name}
    if isinstance(report, RunResult):
        return header | run_data(report)
    data = header | comparison_data(report)
    if report.candidates:
        data["comparisons"] = [report_data(candidate) for candidate in report.candidates]
    return data
