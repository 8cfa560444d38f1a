from typing import Any

import click

from toolselect.cli import options


@click.command("check", epilog=options.example("toolselect check cases/triage.yaml"))
@options.suite
@options.model
@click.option("--strict", is_flag=True, help="Exit 1 if there is any finding.")
@options.no_sync
def command(**given: Any) -> None:
    """Find mistakes and weak descriptions, with no key and no model."""
    from toolselect.cli import output
    from toolselect.errors import Exit
    from toolselect.jobs.check.job import check
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.check import check_document
    from toolselect.suite.load import find_suite

    findings = check(find_suite(given["suite"]), given["models"], sync=not given["no_sync"])
    for note in findings.suite.notes:
        output.tell(note)
    output.show(draw(check_document(findings)))
    if findings.problems:
        raise findings.problems
    if findings.blocked:
        click.get_current_context().exit(Exit.BAD_INPUT)
    if given["strict"] and findings.found:
        click.get_current_context().exit(Exit.GATE_FAILED)
