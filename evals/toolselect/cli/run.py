from typing import Any

import click

from toolselect.cli import options


@click.command("run", epilog=options.example("toolselect run cases/triage.yaml --model ollama/qwen3 --max-cost 1"))
@options.suite
@options.selection
@options.min_score
@options.spending
@click.option("--fresh", is_flag=True, help="Ask again. The new answers supersede the old.")
@click.option("--confirm", is_flag=True, help="Buy confirming draws where distractors seem to move a case.")
@options.no_sync
@options.output
def command(**given: Any) -> None:
    """Ask the models for what is not yet recorded, then score."""
    from toolselect.cli import output
    from toolselect.jobs.run.job import evaluate
    from toolselect.suite.selection import select

    suite = select(output.open_suite(given, sync=True), options.selected(given))
    with output.live_options(given) as live:
        result = evaluate(suite, live, min_score=given["min_score"], fresh=given["fresh"], confirm=given["confirm"])
    output.finish(result, given, save=(given["save"] or result.is_whole) and not live.dry_run, advice=None)
