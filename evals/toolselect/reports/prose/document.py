"""Chooses the words for a result."""

from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import Result
from toolselect.reports.prose.blocks import Section
from toolselect.reports.prose.comparison import comparison_document
from toolselect.reports.prose.run import run_document

Report = Result | Comparison


def outline(report: Report) -> list[Section]:
    return run_document(report) if isinstance(report, Result) else comparison_document(report)
