"""The arguments and options that commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from toolselect.reports import FORMATS

if TYPE_CHECKING:
    from toolselect.suite.selection import Selection

Command = TypeVar("Command", bound=Callable[..., Any])
Options = dict[str, Any]


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


suite = click.argument("suite", required=False, type=click.Path(dir_okay=False))
model = click.option("--model", "models", multiple=True, metavar="NAME", help="A suite's model, or provider/model.")
conditions = _together(
    click.option("--distractors/--no-distractors", default=None, help="That condition alone. The default is all."),
    click.option("--condition", "conditions", multiple=True, metavar="NAME", help="plain, or one set of distractors."),
)
selection = _together(
    model,
    conditions,
    click.option("--case", "cases", multiple=True, metavar="ID", help="Only this case."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only the cases with this tag."),
    click.option("--repeats", type=int, metavar="N", help="In place of the suite's repeats."),
)
output = _together(
    click.option("--format", type=click.Choice(list(FORMATS)), default="terminal", help="What standard output gets."),
    click.option("--save", is_flag=True, help="Write the reports under reports/NAME/."),
)
min_score = click.option("--min-score", type=float, metavar="SHARE", help="Exit 1 if any tally is below this share.")
no_sync = click.option("--no-sync", is_flag=True, help="Use the snapshots of servers and modules as they are.")
spending = _together(
    click.option("--concurrency", type=int, metavar="N", help="The ceiling for each host. Default: 64, or 1 if local."),
    click.option("--max-requests", type=int, metavar="N", help="Send no more requests than this, retries included."),
    click.option("--max-cost", type=float, metavar="USD", help="Stop before spending more than this."),
    click.option("--timeout", type=float, metavar="SECONDS", help="For one reply. Default: 180, or 1200 if local."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent and its cost, and send nothing."),
)


def selected(options: Options) -> "Selection":
    from toolselect.suite.selection import Selection

    return Selection(**{name: options[name] for name in Selection.__dataclass_fields__ if name in options})
