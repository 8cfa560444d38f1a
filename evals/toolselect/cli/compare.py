from contextlib import nullcontext
from typing import Any

import click

from toolselect.cli import options


@click.command(
    "compare",
    epilog=options.example(
        "toolselect compare cases/triage.yaml --base main --live",
        "toolselect compare --model small=ollama/qwen3 --live",
    ),
)
@options.suite
@click.option("--base", metavar="REF", help="A git ref or a second suite file. The default is HEAD.")
@click.option("--live", is_flag=True, help="Buy the missing answers and the confirming draws.")
@click.option("--confirm/--no-confirm", default=True, help="With --live: buy confirming draws. The default is to.")
@options.selection
@options.spending
@options.no_sync
@options.output
def command(**given: Any) -> None:
    """Judge an edit: did it help, break a case, or is it noise?

    With --model OLD=NEW, judge a successor against the old model's recordings.
    """
    from toolselect.cli import output
    from toolselect.jobs.compare.job import compare

    suite = output.open_suite(given, sync=True)
    with output.live_options(given) if given["live"] or given["dry_run"] else nullcontext() as live:
        comparison = compare(suite, options.selected(given), given["base"], live, confirm=given["confirm"])
    advice = None
    if not given["live"] and (comparison.to_record or not comparison.decision.finished):
        base = ["--base", given["base"]] if given["base"] else []
        advice = f"To record what is missing: {output.command_line('compare', suite, given, *base, '--live')}"
    output.finish(comparison, given, save=given["save"] and not given["dry_run"], advice=advice)
