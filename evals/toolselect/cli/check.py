from collections.abc import Sequence

import click

from toolselect.cli import options
from toolselect.errors import Exit


@click.command("check", epilog=options.example("toolselect check cases/triage.yaml"))
@options.suite
@options.model
@click.option("--strict", is_flag=True, help="Exit 1 if there is any finding.")
@options.no_sync
@options.env_file
def command(*, suite: str | None, models: Sequence[str], strict: bool, no_sync: bool) -> Exit:
    """Find mistakes and weak descriptions, with no key and no model."""
    from toolselect.cli import output
    from toolselect.jobs.check.job import check
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.check import check_document
    from toolselect.suite.load import find_suite

    findings = check(find_suite(suite), models, sync=not no_sync)
    for note in findings.suite.notes:
        output.log(note)
    output.show(draw(check_document(findings)))
    if findings.problems:
        raise findings.problems
    if findings.blocked:
        return Exit.BAD_INPUT
    if strict and findings.found:
        return Exit.GATE_FAILED
    return Exit.OK
