from typing import Any

import click

from toolselect.cli import options


@click.command(
    "show",
    epilog=options.example(
        "toolselect show cases/triage.yaml read-file --model anthropic/claude-haiku-5.5",
        "toolselect show cases/triage.yaml read-file --template tokenizer_config.json",
    ),
)
@click.argument("names", nargs=-1, required=True, metavar="[SUITE] CASE")
@options.model
@options.conditions
@click.option("--repeat", type=click.IntRange(min=1), default=1, help="Whose order to show, in a shuffled suite.")
@click.option("--template", type=click.Path(dir_okay=False), help="Print the text that this chat template makes.")
@click.option("--request-only", is_flag=True, help="Print only the first model's request body, as JSON.")
def command(names: tuple[str, ...], **given: Any) -> None:
    """Show what a model is given for one case, and what came back."""
    from pathlib import Path

    from toolselect.cli import output
    from toolselect.jobs.show import exchanges_of
    from toolselect.reports.formats.transcript import describe, request_body
    from toolselect.suite.selection import select
    from toolselect.wording import printable

    if len(names) > 2:
        raise click.UsageError("Name one suite and one case.")
    whole = output.open_suite({"suite": names[0] if len(names) == 2 else None})
    exchanges = exchanges_of(select(whole, options.selected(given | {"cases": names[-1:]})), given["repeat"])
    if given["template"]:
        from toolselect.providers.chat_template import render_template

        text = render_template(Path(given["template"]).absolute(), exchanges[0].request)
    else:
        text = request_body(exchanges[0].request) + "\n" if given["request_only"] else describe(exchanges)
    output.show(printable(text))
