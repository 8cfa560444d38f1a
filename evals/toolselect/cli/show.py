from collections.abc import Sequence

import click

from toolselect.cli import options
from toolselect.errors import Exit


@click.command(
    "show",
    epilog=options.example(
        "toolselect show cases/triage.yaml read-file --model anthropic/claude-haiku-5-5",
        "toolselect show cases/triage.yaml read-file --template tokenizer_config.json",
    ),
)
@click.argument("names", nargs=-1, required=True, metavar="[SUITE] CASE")
@options.model
@options.distractors
@options.condition
@click.option(
    "--repeat",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Use the wording and order of tools of this repeat. Default: 1.",
)
@click.option("--template", type=click.Path(dir_okay=False), help="Print the text that this chat template makes.")
@click.option("--request-only", is_flag=True, help="Print only the first model's request body, as JSON.")
def command(
    *,
    names: Sequence[str],
    models: Sequence[str],
    distractors: bool | None,
    conditions: Sequence[str],
    repeat: int,
    template: str | None,
    request_only: bool,
) -> Exit:
    """Show what a model is given for one case, and what came back."""
    from pathlib import Path

    from toolselect.cli import output
    from toolselect.jobs.open_suite import open_suite
    from toolselect.jobs.show import exchanges_of
    from toolselect.reports.formats.transcript import describe, request_body
    from toolselect.suite.selection import Selection, select
    from toolselect.wording import printable

    if len(names) > 2:
        raise click.UsageError("Name one suite and one case.")
    suite = open_suite(names[0] if len(names) == 2 else None, sync=False, log=output.log)
    selection = Selection(models=models, cases=[names[-1]], conditions=conditions, distractors=distractors)
    exchanges = exchanges_of(select(suite, selection), repeat)
    if template:
        from toolselect.providers.chat_template import render_template

        text = render_template(Path(template).absolute(), exchanges[0].request)
    elif request_only:
        text = request_body(exchanges[0].request) + "\n"
    else:
        text = describe(exchanges)
    output.show(printable(text))
    return Exit.OK
