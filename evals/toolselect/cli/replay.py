from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit

if TYPE_CHECKING:
    from toolselect.suite.selection import Selection

_MOST_REASONS = 5


@click.command("replay", epilog=options.example("toolselect replay cases/triage.yaml --min-score 0.8"))
@options.suites
@options.selection
@options.min_score
@options.output_format
@options.full
@options.save
def command(
    *,
    suites: Sequence[str],
    selection: "Selection",
    min_score: float | None,
    output_format: str,
    full: bool,
    save: bool,
) -> Exit:
    """Score the recorded answers, with no key and no network."""
    import shlex

    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.run.job import run_suites
    from toolselect.jobs.several import recording_command, runs_of
    from toolselect.suite.finding import find_suites

    with open_session() as session:
        report = run_suites(find_suites(suites), selection, session, min_score=min_score)
    results = runs_of(report)
    advice = None
    if gaps := [gap for result in results for gap in result.gaps]:
        reasons = "; ".join(dict.fromkeys(gap.reason for gap in gaps[:_MOST_REASONS]))
        state = "stale" if any(gap.stale for gap in gaps) else "incomplete"
        advice = f"The recordings are {state}: {reasons}.\nTo record them: {shlex.join(recording_command(report))}"
    output.present(report, output_format, full=full, to_save=results if save else [], advice=advice)
    return report.exit_code
