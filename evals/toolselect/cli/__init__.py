"""The command line. Each command imports its job only when it runs, which keeps --help quick.

A command returns its exit code, and only this module exits.
"""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from toolselect.cli import check, compare, draft, import_cases, init, models, prune, replay, run, schema, show, tune
from toolselect.errors import INTERRUPTED, Exit, ToolselectError

_COMMAND_MODULES = (replay, run, compare, check, init, draft, import_cases, tune, show, prune, models, schema)


class _Commands(click.Group):
    """Keeps exit code 1 for a failed gate. Click and Python would also use it for a broken pipe, Ctrl-C or a crash."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_codes(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> NoReturn:
        with _exit_codes(ctx):
            code = super().invoke(ctx)
        ctx.exit(code or Exit.OK)


@contextmanager
def _exit_codes(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (Exception, KeyboardInterrupt) as error:
        ctx.exit(_report_failure(error))


def _report_failure(error: BaseException) -> Exit:
    import traceback

    from toolselect.cli.output import discard, log

    if isinstance(error, ToolselectError):
        log(f"Error: {error}")
        return error.exit_code
    if isinstance(error, KeyboardInterrupt | click.Abort):
        log(INTERRUPTED)
    elif isinstance(error, BrokenPipeError):
        discard(sys.stdout)
    else:
        log("".join(traceback.format_exception(error)))
        log("Error: this is a fault in toolselect, and no verdict on your tools. Every answer that arrived is kept.")
    return Exit.UNMEASURED


@click.group(
    cls=_Commands,
    commands=[module.command for module in _COMMAND_MODULES],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExample:\n  toolselect init --example demo\n  toolselect replay demo/cases/triage.yaml",
)
@click.version_option(package_name="toolselect")
def commands() -> None:
    """Given your tools, does the model pick the right one?

    Start a suite with init, score it with run, and judge an edit with compare. You can leave out the suite's path if
    only one file matches cases/*.yaml.

    \b
    Exit codes: 0 measured, 1 a gate failed, 2 bad input, 3 could not measure.
    """


def main() -> None:
    # A large suite is millions of objects and no cycles, which the default threshold would scan over and over.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        commands(prog_name="toolselect")
    finally:
        # Spares the exit one last scan of everything.
        gc.freeze()
