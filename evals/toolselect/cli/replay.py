from typing import Any

import click

from toolselect.cli import options


@click.command("replay", epilog=options.example("toolselect replay cases/triage.yaml --min-score 0.8"))
@options.suite
@options.selection
@options.min_score
@options.output
def command(**given: Any) -> None:
    """Score the recorded answers, with no key and no network."""
    from toolselect.cli import output
    from toolselect.jobs.run.job import evaluate
    from toolselect.suite.selection import select

    suite = select(output.open_suite(given), options.selected(given))
    result = evaluate(suite, min_score=given["min_score"])
    advice = None
    if result.gaps:
        reasons = "; ".join(dict.fromkeys(gap.reason for gap in result.gaps[:5]))
        state = "stale" if any(gap.stale for gap in result.gaps) else "incomplete"
        advice = f"The recordings are {state}: {reasons}.\nTo record them: {output.command_line('run', suite, given)}"
    output.finish(result, given, save=given["save"], advice=advice)
