"""Buys the answers that a job finds missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.evaluation.plan import Ask
from toolselect.recordings.store import Store
from toolselect.running import preflight
from toolselect.running.options import Live
from toolselect.wording import count, dollars

if TYPE_CHECKING:
    from toolselect.running.scheduler import Sender


@dataclass
class Purchase:
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False


class Buyer:
    """With no `live`, it buys nothing, so that a replay takes the very same path as a run."""

    def __init__(self, store: Store, models: Sequence[Model], live: Live | None, fresh: str | None = None) -> None:
        self.wanted: dict[tuple[str, str], Ask] = {}
        """Where markers note what they could not find."""
        self.purchase = Purchase()
        self._store = store
        self._models = models
        self._live = live
        self._fresh = fresh
        self._sender: Sender | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if (sender := self._sender) and self._live:
            sender.close()
            self.purchase = Purchase(sender.problems(), sender.interrupted)
            if sender.budget.requests:
                cost = f", for {dollars(sender.budget.spent)}" if sender.budget.spent else ""
                requests = count(sender.budget.requests, "request")
                self._live.tell(f"Recorded {count(sender.answered, 'answer')} in {requests}{cost}.")

    def fetch(self) -> bool:
        """Tries for what is wanted. True if it is worth looking in the store again."""
        asks = list(self.wanted.values())
        if not asks or self._live is None:
            return False
        if self._sender is None:
            _require_sendable(asks, self._live)
            if self._live.dry_run:
                return False
            # Replays never pay for importing httpx.
            from toolselect.recordings.writer import Writer
            from toolselect.running.scheduler import Sender

            self._sender = Sender(Writer(self._store, self._fresh), self._live, self._models)
            self._sender.budget.require_prices(dict.fromkeys(ask.request.model for ask in asks))
        if not (asks := self._sender.untried(asks)):
            return False
        self._sender.send(asks)
        self.wanted.clear()
        return True


def _require_sendable(asks: Sequence[Ask], live: Live) -> None:
    lines = {one: f"{one.place}: {one.text}" if one.place else one.text for one in preflight.obstacles(asks)}
    if blocking := [line for obstacle, line in lines.items() if obstacle.blocks]:
        raise InputError("\n".join(["Nothing was sent, because of:", *blocking]))
    for line in list(lines.values())[:5]:
        live.tell(line)
