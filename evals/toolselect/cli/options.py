"""The arguments and options that commands share. A group of options reaches its command as one typed value."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from toolselect.errors import Exit
from toolselect.reports import FORMATS

Command = Callable[..., Exit]


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


suite = click.argument("suite", required=False, type=click.Path(dir_okay=False))
suites = click.argument("suites", nargs=-1, metavar="[SUITE|FOLDER]...", type=click.Path())
full = click.option("--full", is_flag=True, help="Print the whole report, and not just one screen.")
model = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help="Only this model: one of the suite's, or any provider/model.",
)
distractors = click.option(
    "--distractors/--no-distractors", default=None, help="Only with distractors, or only without. Default: both."
)
condition = click.option(
    "--condition", "conditions", multiple=True, metavar="NAME", help="Only this set of distractors, or plain for none."
)
min_score = click.option(
    "--min-score", type=float, metavar="SHARE", help="Exit 1 if any score is below this share, from 0 to 1."
)
no_sync = click.option("--no-sync", is_flag=True, help="Start no agent, server or module: use their saved snapshots.")
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(list(FORMATS)),
    default="terminal",
    help="The report's format. Default: terminal.",
)
writer = click.option(
    "--writer", required=True, metavar="MODEL", help="The model that writes: one of the suite's, or any provider/model."
)
save = click.option("--save", is_flag=True, help="Write the reports under reports/NAME/.")


def _load_env_file(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is not None:
        from toolselect.providers import environment

        context.with_resource(environment.env_file(path))


env_file = click.option(
    "--env-file",
    metavar="FILE",
    expose_value=False,
    callback=_load_env_file,
    help="Read keys from this file of NAME=value lines.",
)


def selection(command: Command) -> Command:
    """Gives the command `selection`, a Selection."""

    @model
    @distractors
    @condition
    @click.option("--case", "cases", multiple=True, metavar="ID", help="Only this case.")
    @click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only the cases with this tag.")
    @click.option("--repeats", type=int, metavar="N", help="Ask each case this often, whatever the suite says.")
    @wraps(command)
    def with_selection(
        *,
        models: Sequence[str],
        distractors: bool | None,
        conditions: Sequence[str],
        cases: Sequence[str],
        tags: Sequence[str],
        repeats: int | None,
        **other_options: Any,
    ) -> Exit:
        from toolselect.suite.selection import Selection

        chosen = Selection(
            models=models, cases=cases, tags=tags, conditions=conditions, distractors=distractors, repeats=repeats
        )
        return command(selection=chosen, **other_options)

    return with_selection


def send_options(command: Command) -> Command:
    """Gives the command `send_options`, a SendOptions."""

    @click.option(
        "--concurrency",
        type=int,
        metavar="N",
        help="The most requests at a time to one host. Default: 64, or 1 if local.",
    )
    @click.option("--max-requests", type=int, metavar="N", help="Send no more requests than this, retries included.")
    @click.option(
        "--max-cost",
        type=float,
        metavar="USD",
        help="Stop at this cost. Each hosted model then needs a price. Default: 10, for the models that have one.",
    )
    @click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="The time for each try. Default: 180, or 1200 for a local server or the flex tier.",
    )
    @click.option("--dry-run", is_flag=True, help="Show what would be sent and its cost, and send nothing.")
    @env_file
    @wraps(command)
    def with_send_options(
        *,
        concurrency: int | None,
        max_requests: int | None,
        max_cost: float | None,
        timeout: float | None,
        dry_run: bool,
        **other_options: Any,
    ) -> Exit:
        from toolselect.running.options import SendOptions

        limits = SendOptions(
            concurrency=concurrency, max_requests=max_requests, max_cost=max_cost, timeout=timeout, dry_run=dry_run
        )
        return command(send_options=limits, **other_options)

    return with_send_options
