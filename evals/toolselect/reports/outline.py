"""Chooses the words for a result."""

from toolselect.jobs.comparison import Comparison
from toolselect.jobs.result import Result
from toolselect.reports.comparison_document import comparison_document
from toolselect.reports.document import Section
from toolselect.reports.run_document import run_document

Report = Result | Comparison


def outline(report: Report) -> list[Section]:
    return run_document(report) if isinstance(report, Result) else comparison_document(report)
