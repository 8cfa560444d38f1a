from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit, InputError

if TYPE_CHECKING:
    from pathlib import Path


@click.command("check", epilog=options.example("toolselect check cases/triage.yaml"))
@options.suites
@options.model
@click.option("--strict", is_flag=True, help="Exit 1 if there is any finding.")
@options.no_sync
@options.env_file
def command(*, suites: Sequence[str], models: Sequence[str], strict: bool, no_sync: bool) -> Exit:
    """Find mistakes and weak descriptions, with no key and no model."""
    from toolselect.cli import output
    from toolselect.jobs.open_suite import naming_suite
    from toolselect.suite.finding import find_suites
    from toolselect.wording import count

    files = find_suites(suites)
    if not files.is_several:
        return _check_one(files.paths[0], models, strict=strict, sync=not no_sync)
    codes = []
    for path in files.paths:
        try:
            codes.append(_check_one(path, models, strict=strict, sync=not no_sync))
        except InputError as error:
            output.log(f"Error: {naming_suite(error, path)}")
            codes.append(error.exit_code)
        output.show("\n")
    failed = len(codes) - codes.count(Exit.OK)
    output.show(f"Checked {count(len(codes), 'suite')}: {failed or 'none'} failed.\n")
    return max(codes)


def _check_one(path: "Path", models: Sequence[str], *, strict: bool, sync: bool) -> Exit:
    from toolselect.cli import output
    from toolselect.jobs.check.job import check
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.check import check_document

    findings = check(path, models, sync=sync)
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
