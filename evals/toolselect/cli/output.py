"""Reports go to standard output. Progress and notes go to standard error."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from toolselect.cli.options import Options
from toolselect.errors import ToolselectError
from toolselect.reports import load
from toolselect.wording import printable

if TYPE_CHECKING:
    from toolselect.core.suite import Suite
    from toolselect.reports.prose.document import Report
    from toolselect.running.options import SendOptions

_SECONDS_BETWEEN_PIPED_NOTES = 20
_NARROWING = {"models": "--model", "conditions": "--condition", "cases": "--case", "tags": "--tag"}


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    try:
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    except OSError as error:
        # Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise ToolselectError(f"Cannot write the report: {error.strerror}. Send it elsewhere.") from error


def open_suite(options: Options, *, sync: bool = False) -> "Suite":
    from toolselect.suite.load import find_suite, load_suite

    suite = load_suite(find_suite(options["suite"]), sync=sync and not options["no_sync"])
    for note in suite.notes:
        tell(note)
    return suite


@contextmanager
def live_options(options: Options) -> Iterator["SendOptions"]:
    from toolselect.running.options import SendOptions

    with _bar() if sys.stderr.isatty() else _occasional_lines() as show_progress:
        limits = {name: options[name] for name in ("concurrency", "max_requests", "max_cost", "timeout", "dry_run")}
        yield SendOptions(
            **limits,
            log=tell,
            show_progress=show_progress,
            on_first_request=lambda: load(options["format"], "markdown", "json"),
        )


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = ("Asking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=300) as progress:
        task = progress.add_task("", visible=False)
        yield lambda done, total: progress.update(task, completed=done, total=total, visible=True)


@contextmanager
def _occasional_lines() -> Iterator[Callable[[int, int], None]]:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_PIPED_NOTES:
            last = time.monotonic()
            tell(f"{done} of {total} answers")

    yield report


def command_line(name: str, suite: "Suite", options: Options, *extra: str) -> str:
    """The command that would record what this one found missing."""
    from toolselect.core.location import display_path

    words = ["toolselect", name, display_path(suite.path), *extra]
    words += [word for key, flag in _NARROWING.items() for value in options[key] for word in (flag, value)]
    if options["distractors"] is not None:
        words.append("--distractors" if options["distractors"] else "--no-distractors")
    return shlex.join([*words, "--repeats", str(options["repeats"])] if options["repeats"] else words)


def finish(report: "Report", options: Options, *, save: bool, advice: str | None) -> None:
    from toolselect.core.location import display_path
    from toolselect.reports import render
    from toolselect.reports.save import save_reports

    show(render(report, options["format"]))
    for problem in report.sending.problems:
        tell(problem)
    if advice and not report.sending.problems:
        tell(advice)
    if save:
        tell(f"Saved {', '.join(map(display_path, save_reports(report, options['format'])))}")
    click.get_current_context().exit(report.exit_code)
