"""Reports go to standard output. Progress and notes go to standard error."""

import os
import sys
from typing import TYPE_CHECKING, TextIO

import click

from toolselect.core.location import display_path
from toolselect.errors import ToolselectError
from toolselect.reports import render
from toolselect.wording import listing, printable

if TYPE_CHECKING:
    from collections.abc import Sequence

    from toolselect.jobs.several import SuiteResults
    from toolselect.reports.prose.document import Report

_MOST_PROBLEMS_ABOVE_A_SCREEN = 2


def log(text: str) -> None:
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        # Nobody reads the notes any more, which is no reason to stop recording.
        discard(sys.stderr)


def show(text: str) -> None:
    try:
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise ToolselectError(f"Cannot write the report: {error.strerror}. Send it elsewhere.") from error


def discard(stream: TextIO) -> None:
    """Points a broken stream at nothing. Python would otherwise fail again as it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def present(
    report: "Report | SuiteResults",
    output_format: str,
    *,
    full: bool,
    to_save: "Sequence[Report]",
    advice: str | None = None,
) -> None:
    """Logs what went wrong in sending, shows a report and any advice, and saves the reports in `to_save`."""
    from toolselect.jobs.several import problems_of
    from toolselect.reports.save import save_pages

    leave_to_the_exit(report)
    try:
        save_pages(report, output_format)
        text = render(report, output_format, full=full)
        # In one terminal or log, nothing is said twice.
        shares_a_screen = output_format == "terminal" and _streams_are_one()
        problems = problems_of(report)
        unsaid = _not_in_report(problems, text, full=full) if shares_a_screen else problems
        for problem in unsaid:
            log(problem)
        show(text)
        if advice and not problems and (full or not shares_a_screen):
            log(advice)
    finally:
        _save(to_save, output_format)


def leave_to_the_exit(large: object) -> None:
    """Freeing 100,000 answers one by one takes a tenth of a second. A cycle keeps them, and `main` collects none."""
    cycle = [large]
    cycle.append(cycle)


def _save(reports: "Sequence[Report]", output_format: str) -> None:
    from toolselect.reports.save import save_reports

    saved = [save_reports(report, output_format) for report in reports]
    if len(saved) == 1:
        log(f"Saved {', '.join(map(display_path, saved[0]))}")
    elif saved:
        folders = dict.fromkeys(display_path(report.suite.reports.parent) for report in reports)
        log(f"Saved the reports of {len(saved)} suites under {listing(folders, most=3)}")


def _streams_are_one() -> bool:
    """Whether standard output and standard error go to the same terminal or log."""
    try:
        return os.path.sameopenfile(1, 2)
    except OSError:
        return False


def _not_in_report(problems: list[str], text: str, *, full: bool) -> list[str]:
    """A screen has room for a few above it, and counts the others among what it leaves out."""
    missing = [problem for problem in problems if not _is_in(text, problem)]
    return missing if full else missing[:_MOST_PROBLEMS_ABOVE_A_SCREEN]


def _is_in(wrapped_text: str, message: str) -> bool:
    return "".join(message.split()) in "".join(wrapped_text.split())
