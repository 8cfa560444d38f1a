from typing import TYPE_CHECKING

import click

from toolselect.cli import options
from toolselect.errors import Exit

if TYPE_CHECKING:
    from toolselect.running.options import SendOptions


@click.command("draft", epilog=options.example("toolselect draft cases/git.yaml --writer anthropic/claude-sonnet-4-6"))
@options.suite
@options.writer
@click.option(
    "--count", type=int, metavar="N", help="The number of cases. Default: 20 for each tool, and at least 300."
)
@click.option("--second-opinion", metavar="MODEL", help="The model that checks each label. Default: the writer.")
@options.send_options
@options.no_sync
def command(
    *,
    suite: str | None,
    writer: str,
    count: int | None,
    second_opinion: str | None,
    send_options: "SendOptions",
    no_sync: bool,
) -> Exit:
    """Have a model write cases for your tools.

    Running it again adds what is missing, and keeps your edits and deletions.
    """
    from toolselect.cli import output
    from toolselect.cli.progress import open_session
    from toolselect.jobs.draft.job import draft
    from toolselect.jobs.open_suite import open_suite
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.draft import draft_document

    loaded = open_suite(suite, sync=not no_sync, log=output.log, needs_cases=False)
    with open_session(send_options) as session:
        result = draft(loaded, session, writer=writer, checker=second_opinion, count=count)
    output.show(draw(draft_document(result)))
    for problem in result.sending.problems:
        output.log(problem)
    return result.exit_code
