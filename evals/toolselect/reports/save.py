"""Writes reports under reports/NAME/."""

from pathlib import Path

from toolselect.files.atomic_write import save
from toolselect.jobs.run.result import RunResult
from toolselect.reports import FORMATS, render
from toolselect.reports.prose.document import Report


def save_reports(report: Report, also: str = "markdown") -> list[Path]:
    """Saves Markdown, JSON and the format `also`, unless that is the terminal's. Returns the files."""
    formats = ["markdown", "json"]
    if also != "terminal" and also not in formats:
        formats.append(also)

    stem = "report" if isinstance(report, RunResult) else "compare"
    paths = []
    for format in formats:
        path = report.suite.reports / f"{stem}.{FORMATS[format]}"
        save(path, render(report, format))
        paths.append(path)
    return paths
