"""What the default terminal report offers for its one screen. `formats/screen.py` draws as much as fits."""

from toolselect.jobs.run.result import RunResult
from toolselect.jobs.several import SuiteResults
from toolselect.reports.prose.document import Report
from toolselect.reports.prose.screens.comparison import comparison_screen
from toolselect.reports.prose.screens.parts import Screen
from toolselect.reports.prose.screens.run import run_screen
from toolselect.reports.prose.screens.several import several_screen


def build_screen(report: Report | SuiteResults) -> Screen:
    if isinstance(report, SuiteResults):
        return several_screen(report)
    if isinstance(report, RunResult):
        return run_screen(report)
    return comparison_screen(report)
