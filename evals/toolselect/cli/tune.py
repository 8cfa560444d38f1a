from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit
from toolselect.reports import TUNE_FORMATS

if TYPE_CHECKING:
    from toolselect.running.options import SendOptions


@click.command("tune", epilog=options.example("toolselect tune cases/git.yaml --writer anthropic/claude-sonnet-4-6"))
@options.suite
@options.writer
@options.model
@click.option("--tool", "tools", multiple=True, metavar="GLOB", help="Rewrite only these tools. Default: all your own.")
@click.option("--apply", is_flag=True, help="If the verdict is improved, write the edits to your files.")
@options.distractors
@options.condition
@options.send_options
@options.no_sync
@click.option(
    "--format",
    "output_format",
    type=click.Choice(TUNE_FORMATS),
    default="terminal",
    help="The report's format. Default: terminal.",
)
def command(
    *,
    suite: str | None,
    writer: str,
    models: Sequence[str],
    tools: Sequence[str],
    apply: bool,
    distractors: bool | None,
    conditions: Sequence[str],
    send_options: "SendOptions",
    no_sync: bool,
    output_format: str,
) -> Exit:
    """Have a model rewrite descriptions, and test the result.

    The test uses sealed cases, which the search for better descriptions never sees.
    """
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.open_suite import open_suite
    from toolselect.jobs.tune.job import tune
    from toolselect.reports.formats.tune import render
    from toolselect.suite.selection import Selection

    loaded = open_suite(suite, sync=not no_sync, log=output.log)
    selection = Selection(models=models, conditions=conditions, distractors=distractors)
    with open_session(send_options) as session:
        result = tune(loaded, selection, session, writer=writer, tools=tools, apply=apply)
    output.show(render(result, output_format))
    for problem in result.sending.problems:
        output.log(problem)
    return result.exit_code
