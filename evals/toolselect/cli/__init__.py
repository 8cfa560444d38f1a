"""The command line. Each command imports its job only when it runs, which keeps --help quick.

A command returns its exit code, and only this module exits.
"""

import gc
import io
import sys
from typing import NoReturn

import click

from toolselect.cli import check, compare, init, models, prune, replay, run, schema, show
from toolselect.errors import INTERRUPTED, Exit, ToolselectError

_COMMAND_MODULES = (replay, run, compare, check, init, show, prune, models, schema)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> NoReturn:
        from toolselect.cli.output import log

        try:
            code = super().invoke(ctx)
        except ToolselectError as error:
            log(f"Error: {error}")
            code = error.exit_code
        except KeyboardInterrupt:
            log(INTERRUPTED)
            code = Exit.UNMEASURED
        ctx.exit(code or Exit.OK)


@click.group(
    cls=_Commands,
    commands=[module.command for module in _COMMAND_MODULES],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExample:\n  toolselect init --example demo\n  toolselect replay demo/cases/triage.yaml",
)
@click.version_option(package_name="toolselect")
def commands() -> None:
    """Given your tools, does the model pick the right one?

    \b
    Exit codes: 0 measured, 1 a gate failed, 2 bad input, 3 could not measure.
    """


def main() -> None:
    # A large store is millions of objects and no cycles, which the default threshold would scan over and over.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        commands(prog_name="toolselect")
    finally:
        # Spares the exit one last scan of everything.
        gc.freeze()
