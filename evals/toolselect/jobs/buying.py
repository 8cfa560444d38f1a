"""Buys what a job finds missing, until it finds nothing more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from toolselect.errors import InputError
from toolselect.recordings.store import Store
from toolselect.running import preflight
from toolselect.running.options import Live
from toolselect.running.plan import Ask
from toolselect.suite.model import Model
from toolselect.wording import count, dollars


@dataclass
class Purchase:
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False


def require_sendable(asks: Sequence[Ask], live: Live) -> None:
    obstacles = preflight.obstacles(asks)
    lines = {
        obstacle: f"{obstacle.place}: {obstacle.text}" if obstacle.place else obstacle.text for obstacle in obstacles
    }
    if blocking := [line for obstacle, line in lines.items() if obstacle.blocks]:
        raise InputError("\n".join(["Nothing was sent, because of:", *blocking]))
    for line in list(lines.values())[:5]:
        live.tell(line)


def buy(
    find_missing: Callable[[], list[Ask]], store: Store, models: Sequence[Model], live: Live, fresh: str | None = None
) -> Purchase:
    """Later turns and confirming draws depend on the answers before them, so this goes in rounds."""
    missing = find_missing()
    if not missing:
        return Purchase()
    require_sendable(missing, live)
    # Replays never pay for importing httpx.
    from toolselect.recordings.writer import Writer
    from toolselect.running.sender import Sender

    sender = Sender(Writer(store, fresh), live, models)
    sender.budget.require_prices(dict.fromkeys(ask.request.model for ask in missing))
    try:
        while missing := sender.untried(missing):
            sender.send(missing)
            missing = find_missing()
    finally:
        sender.close()
    if sender.budget.requests:
        cost = f", for {dollars(sender.budget.spent)}" if sender.budget.spent else ""
        live.tell(f"Recorded {count(sender.answered, 'answer')} in {count(sender.budget.requests, 'request')}{cost}.")
    return Purchase(sender.problems(), sender.interrupted)
