import sys
from typing import Any

import click

from toolselect.cli import options


@click.command("prune", epilog=options.example("toolselect prune cases/triage.yaml --yes"))
@options.suite
@click.option("--yes", is_flag=True, help="Delete without asking.")
@click.option("--force", is_flag=True, help="Also off the main branch, and what git could not restore.")
def command(**given: Any) -> None:
    """Delete superseded answers, and those that no case asks for."""
    from toolselect.cli import output
    from toolselect.core.location import display_path
    from toolselect.jobs import prune
    from toolselect.wording import count, printable

    pruning = prune.plan_pruning(output.open_suite(given))
    if not pruning.files:
        output.show(f"Nothing to prune: {count(pruning.kept, 'answer is', 'answers are')} in use.\n")
        return
    lines = [f"{count(n, 'superseded answer')} of {model}" for model, n in pruning.superseded.items()]
    lines += [f"{count(n, 'answer')} of {model} that no case asks for" for model, n in pruning.unused.items()]
    lines = lines or ["copies, and tool lists that no answer uses"]
    files = [display_path(path) for path in pruning.files]
    kept = f"{count(pruning.kept, 'answer')} in use will stay."
    output.show(printable("\n".join(["To remove:", *_indented(lines), "From:", *_indented(files), kept, ""])))
    if not given["yes"] and not sys.stdin.isatty():
        output.tell("Nothing was removed. To go ahead, pass --yes.")
        return
    if not given["force"]:
        prune.require_restorable(pruning)
    if given["yes"] or click.confirm("Remove them?", err=True):
        prune.apply_pruning(pruning)
        output.tell("Pruned. Commit the change.")


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
