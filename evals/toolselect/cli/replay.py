from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit

if TYPE_CHECKING:
    from toolselect.suite.selection import Selection

_MOST_REASONS = 5


@click.command("replay", epilog=options.example("toolselect replay cases/triage.yaml --min-score 0.8"))
@options.suite
@options.selection
@options.min_score
@options.output_format
@options.save
def command(
    *, suite: str | None, selection: "Selection", min_score: float | None, output_format: str, save: bool
) -> Exit:
    """Score the recorded answers, with no key and no network."""
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.run.job import run

    with open_session() as session:
        result = run(suite, selection, session, min_score=min_score)
    advice = None
    if result.gaps:
        reasons = "; ".join(dict.fromkeys(gap.reason for gap in result.gaps[:_MOST_REASONS]))
        state = "stale" if any(gap.stale for gap in result.gaps) else "incomplete"
        remedy = output.command_line("run", result.suite, selection)
        advice = f"The recordings are {state}: {reasons}.\nTo record them: {remedy}"
    output.present(result, output_format, save=save, advice=advice)
    return result.exit_code
