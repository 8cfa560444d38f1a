"""Writes reports under reports/NAME/."""

from pathlib import Path

from toolselect.files.atomic_write import save
from toolselect.jobs.run.result import RunResult
from toolselect.jobs.several import SuiteResults
from toolselect.reports import FORMATS, render
from toolselect.reports.prose.document import Report


def save_reports(report: Report, also: str = "markdown") -> list[Path]:
    """Saves Markdown, JSON and the format `also`, unless that is the terminal's. Returns the files."""
    formats = ["markdown", "json"]
    if also != "terminal" and also not in formats:
        formats.append(also)
    return [save_report(report, format) for format in formats]


def save_report(report: Report, format: str) -> Path:
    path = report_path(report, format)
    save(path, render(report, format))
    return path


def report_path(report: Report, format: str) -> Path:
    stem = "report" if isinstance(report, RunResult) else "compare"
    return report.suite.reports / f"{stem}.{FORMATS[format]}"


def save_pages(report: Report | SuiteResults, format: str) -> None:
    """The HTML of several suites only links to each suite's page, so those must be written."""
    if format == "html" and isinstance(report, SuiteResults):
        for result in report.results:
            save_report(result, format)
