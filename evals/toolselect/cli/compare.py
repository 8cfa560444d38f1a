import shlex
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit

if TYPE_CHECKING:
    from toolselect.running.options import SendOptions
    from toolselect.suite.selection import Selection


@click.command(
    "compare",
    epilog=options.example(
        "toolselect compare cases/triage.yaml --base main --live",
        "toolselect compare --model small=ollama/qwen3 --live",
    ),
)
@options.suites
@click.option("--base", metavar="REF", help="What to compare with: a git ref or a second suite file. Default: HEAD.")
@click.option("--live", is_flag=True, help="Ask the models for the missing answers, and record them.")
@click.option("--confirm/--no-confirm", default=True, help="With --live, retest what seems to differ. Default: on.")
@click.option(
    "--margin", type=float, metavar="POINTS", help="The most points in 100 that a new model may lose. Default: 10."
)
@options.selection
@options.send_options
@options.no_sync
@options.output_format
@options.full
@options.save
def command(
    *,
    suites: Sequence[str],
    base: str | None,
    live: bool,
    confirm: bool,
    margin: float | None,
    selection: "Selection",
    send_options: "SendOptions",
    no_sync: bool,
    output_format: str,
    full: bool,
    save: bool,
) -> Exit:
    """Judge an edit: did it help, break a case, or is it noise?

    With --model OLD=NEW, compare a new model with the one that it replaces. Repeat it to choose among several.
    """
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.compare.job import compare
    from toolselect.jobs.open_suite import open_suite
    from toolselect.jobs.several import recording_command, results_of
    from toolselect.suite.finding import find_suites

    files = find_suites(suites)
    load = partial(open_suite, sync=not no_sync, log=output.log)
    with open_session(send_options if live or send_options.dry_run else None, output_format=output_format) as session:
        report = compare(files, selection, session, load=load, base_name=base, confirm=confirm, margin=margin)
    advice = None
    if not live and (remedy := recording_command(report)):
        advice = f"To record what is missing: {shlex.join(remedy)}"
    to_save = results_of(report) if save and not report.dry_run else []
    output.present(report, output_format, full=full, to_save=to_save, advice=advice)
    return report.exit_code
