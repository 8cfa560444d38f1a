"""Chooses the words for a result."""

from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Section
from toolselect.reports.prose.comparison import comparison_document
from toolselect.reports.prose.run import run_document

Report = RunResult | Comparison


def build_document(report: Report) -> list[Section]:
    if isinstance(report, RunResult):
        return run_document(report)
    return comparison_document(report)
