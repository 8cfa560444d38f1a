"""Writes reports under reports/NAME/."""

from pathlib import Path

from toolselect.files.atomic_write import save
from toolselect.jobs.run.result import RunResult
from toolselect.reports import FORMATS, render
from toolselect.reports.prose.document import Report


def save_reports(report: Report, also: str = "markdown") -> list[Path]:
    stem = "report" if isinstance(report, RunResult) else "compare"
    formats = dict.fromkeys(("markdown", "json", "markdown" if also == "terminal" else also))
    paths = {name: report.suite.reports / f"{stem}.{FORMATS[name]}" for name in formats}
    for name, path in paths.items():
        save(path, render(report, name))
    return list(paths.values())
