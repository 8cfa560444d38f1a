"""Opens a command's session, with its progress shown on standard error."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toolselect import reports
from toolselect.cli.output import leave_to_the_exit, log
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.session import Session

_SECONDS_BETWEEN_LINES = 20

ShowProgress = Callable[[int, int], None]


@contextmanager
def open_session(options: SendOptions | None = None, *, output_format: str = "terminal") -> Iterator[Session]:
    """With no options, the session only replays."""
    # A large store is millions of objects and no cycles. Only sending makes garbage that must be collected.
    gc.disable()

    def while_the_first_request_waits() -> None:
        reports.load(output_format, "screen", "markdown", "json")
        gc.freeze()
        gc.enable()

    progress = _progress_bar if options and sys.stderr.isatty() else _occasional_lines
    with progress() as show_progress:
        callbacks = Callbacks(
            log=log,
            show_progress=show_progress,
            on_first_request=while_the_first_request_waits,
        )
        with Session(options, callbacks) as session:
            leave_to_the_exit(session)
            yield session


@contextmanager
def _progress_bar() -> Iterator[ShowProgress]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = ("Asking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=300) as progress:
        task = progress.add_task("", visible=False)
        yield lambda done, total: progress.update(task, completed=done, total=total, visible=True)


@contextmanager
def _occasional_lines() -> Iterator[ShowProgress]:
    last_line = time.monotonic()
    last_done = 0

    def show_progress(done: int, total: int) -> None:
        nonlocal last_line, last_done
        if done > last_done and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            last_done = done
            log(f"{done} of {total} answers")

    yield show_progress
