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
@options.suite
@click.option("--base", metavar="REF", help="A git ref or a second suite file. The default is HEAD.")
@click.option("--live", is_flag=True, help="Ask for the missing answers and the confirming draws.")
@click.option("--confirm/--no-confirm", default=True, help="With --live: ask for confirming draws too (default).")
@click.option(
    "--margin", type=float, metavar="POINTS", help="The loss, in 100, that a successor must not exceed. Default: 10."
)
@options.selection
@options.send_options
@options.no_sync
@options.output_format
@options.save
def command(
    *,
    suite: str | None,
    base: str | None,
    live: bool,
    confirm: bool,
    margin: float | None,
    selection: "Selection",
    send_options: "SendOptions",
    no_sync: bool,
    output_format: str,
    save: bool,
) -> Exit:
    """Judge an edit: did it help, break a case, or is it noise?

    With --model OLD=NEW, judge a successor. Repeat it to choose among several.
    """
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.compare.job import compare
    from toolselect.jobs.open_suite import open_suite

    head = open_suite(suite, sync=not no_sync, log=output.log)
    with open_session(send_options if live or send_options.dry_run else None, output_format=output_format) as session:
        comparison = compare(head, selection, session, base_name=base, confirm=confirm, margin=margin)
    advice = None
    if not live and (comparison.to_record or not comparison.decision.finished):
        same = ["--base", base] if base else []
        if margin:
            same += ["--margin", f"{margin:g}"]
        advice = f"To record what is missing: {output.command_line('compare', head, selection, *same, '--live')}"
    output.present(comparison, output_format, save=save and not comparison.dry_run, advice=advice)
    return comparison.exit_code
