import sys

import click

from toolselect.cli import options
from toolselect.errors import Exit


@click.command("prune", epilog=options.example("toolselect prune cases/triage.yaml --yes"))
@options.suite
@click.option("--yes", is_flag=True, help="Delete without asking.")
@click.option("--force", is_flag=True, help="Also run off the main branch, and delete what git could not restore.")
def command(*, suite: str | None, yes: bool, force: bool) -> Exit:
    """Delete the recorded answers that are no longer used."""
    from toolselect.cli import output
    from toolselect.jobs.open_suite import open_suite
    from toolselect.jobs.prune.job import apply_pruning, plan_pruning
    from toolselect.jobs.prune.safety import require_restorable
    from toolselect.reports.prose.pruning import describe_pruning

    loaded = open_suite(suite, sync=False, log=output.log)
    pruning = plan_pruning(loaded)
    output.show(describe_pruning(pruning))
    if not pruning.files and not pruning.gathered:
        return Exit.OK
    if not yes and not sys.stdin.isatty():
        output.log("Nothing was removed. To go ahead, pass --yes.")
        return Exit.OK
    if not force:
        require_restorable(loaded.path, pruning.files)
    if yes or click.confirm("Go ahead?", err=True):
        apply_pruning(pruning)
        output.log("Pruned. Commit the change.")
    return Exit.OK
