"""Reports go to standard output. Progress and notes go to standard error."""

import os
import shlex
import sys
from typing import TYPE_CHECKING, TextIO

import click

from toolselect.core.location import display_path
from toolselect.errors import ToolselectError
from toolselect.reports import render
from toolselect.wording import printable

if TYPE_CHECKING:
    from toolselect.core.suite import Suite
    from toolselect.reports.prose.document import Report
    from toolselect.suite.selection import Selection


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


def present(report: "Report", output_format: str, *, save: bool, advice: str | None = None) -> None:
    """Shows a report, then what went wrong in sending or else the advice, and saves it if asked to."""
    from toolselect.reports.save import save_reports

    try:
        show(render(report, output_format))
        for problem in report.sending.problems:
            log(problem)
        if advice and not report.sending.problems:
            log(advice)
    finally:
        if save:
            log(f"Saved {', '.join(map(display_path, save_reports(report, output_format)))}")


def command_line(name: str, suite: "Suite", selection: "Selection", *extra: str) -> str:
    """Another command on the same suite and selection, ready to paste."""
    words = ["toolselect", name, display_path(suite.path), *extra]
    repeated_options = {
        "--model": selection.models,
        "--condition": selection.conditions,
        "--case": selection.cases,
        "--tag": selection.tags,
    }
    for option, values in repeated_options.items():
        for value in values:
            words += [option, value]
    if selection.distractors is not None:
        words.append("--distractors" if selection.distractors else "--no-distractors")
    if selection.repeats:
        words += ["--repeats", str(selection.repeats)]
    return shlex.join(words)
