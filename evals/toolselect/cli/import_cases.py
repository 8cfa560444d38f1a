import click

from toolselect.cli import options
from toolselect.errors import Exit


@click.command("import", epilog=options.example("toolselect import cases/triage.yaml traces.jsonl --count 200"))
@click.argument("suite", type=click.Path(dir_okay=False))
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path())
@click.option("--count", type=int, metavar="N", help="The most cases to take, spread across the tools. Default: 300.")
@click.option(
    "--mask/--no-mask", default=True, help="Replace e-mail addresses, phone and card numbers and secrets. Default: on."
)
@options.no_sync
def command(*, suite: str, files: tuple[str, ...], count: int | None, mask: bool, no_sync: bool) -> Exit:
    """Make cases from the model calls in your logs and traces."""
    from pathlib import Path

    from toolselect.cli import output
    from toolselect.jobs.importing.job import DEFAULT_COUNT, import_cases
    from toolselect.jobs.open_suite import open_suite
    from toolselect.wording import printable

    loaded = open_suite(suite, sync=not no_sync, log=output.log, needs_cases=False)
    paths = [Path(file) for file in files]
    result = import_cases(loaded, paths, count=DEFAULT_COUNT if count is None else count, mask=mask)
    output.show(printable(f"{result}\n"))
    return Exit.OK
