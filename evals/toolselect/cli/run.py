from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit

if TYPE_CHECKING:
    from toolselect.running.options import SendOptions
    from toolselect.suite.selection import Selection


@click.command("run", epilog=options.example("toolselect run cases/triage.yaml --model ollama/qwen3 --max-cost 1"))
@options.suites
@options.selection
@options.min_score
@options.send_options
@click.option("--fresh", is_flag=True, help="Ask everything again, and score the new answers.")
@click.option("--confirm", is_flag=True, help="Retest the cases that distractors seem to change.")
@options.no_sync
@options.output_format
@options.full
@options.save
def command(
    *,
    suites: Sequence[str],
    selection: "Selection",
    min_score: float | None,
    send_options: "SendOptions",
    fresh: bool,
    confirm: bool,
    no_sync: bool,
    output_format: str,
    full: bool,
    save: bool,
) -> Exit:
    """Ask the models for what is not yet recorded, then score."""
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.run.job import run_suites
    from toolselect.jobs.several import runs_of
    from toolselect.suite.finding import find_suites

    files = find_suites(suites)
    with open_session(send_options, output_format=output_format) as session:
        report = run_suites(
            files, selection, session, sync=not no_sync, min_score=min_score, fresh=fresh, confirm=confirm
        )
    to_save = [result for result in runs_of(report) if result.is_whole or (save and not result.dry_run)]
    output.present(report, output_format, full=full, to_save=to_save)
    return report.exit_code
