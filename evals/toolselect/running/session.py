"""Buys the answers that a job finds missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.evaluation.plan import PlannedRequest
from toolselect.recordings.store import Store
from toolselect.running import preflight
from toolselect.running.options import SendOptions
from toolselect.wording import count, dollars

if TYPE_CHECKING:
    from toolselect.running.scheduler import Scheduler


@dataclass
class SendSummary:
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False


class Session:
    """With no `live`, it buys nothing, so that a replay takes the very same path as a run."""

    def __init__(
        self, store: Store, models: Sequence[Model], live: SendOptions | None, fresh: str | None = None
    ) -> None:
        self.missing: dict[tuple[str, str], PlannedRequest] = {}
        """Where markers note what they could not find."""
        self.sending = SendSummary()
        self._store = store
        self._models = models
        self._live = live
        self._fresh = fresh
        self._scheduler: Scheduler | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if (scheduler := self._scheduler) and self._live:
            scheduler.close()
            self.sending = SendSummary(scheduler.problems(), scheduler.interrupted)
            if scheduler.budget.requests:
                cost = f", for {dollars(scheduler.budget.spent)}" if scheduler.budget.spent else ""
                requests = count(scheduler.budget.requests, "request")
                self._live.log(f"Recorded {count(scheduler.answered, 'answer')} in {requests}{cost}.")

    def record(self) -> bool:
        """Tries for what is wanted. True if it is worth looking in the store again."""
        asks = list(self.missing.values())
        if not asks or self._live is None:
            return False
        if self._scheduler is None:
            _require_sendable(asks, self._live)
            if self._live.dry_run:
                return False
            # Replays never pay for importing httpx.
            from toolselect.recordings.writer import Writer
            from toolselect.running.scheduler import Scheduler

            self._scheduler = Scheduler(Writer(self._store, self._fresh), self._live, self._models)
            self._scheduler.budget.require_prices(dict.fromkeys(ask.request.model for ask in asks))
        if not (asks := self._scheduler.untried(asks)):
            return False
        self._scheduler.send(asks)
        self.missing.clear()
        return True


def _require_sendable(asks: Sequence[PlannedRequest], live: SendOptions) -> None:
    lines = {
        one: f"{one.location}: {one.text}" if one.location else one.text for one in preflight.limit_violations(asks)
    }
    if blocking := [line for violation, line in lines.items() if violation.blocks]:
        raise InputError("\n".join(["Nothing was sent, because of:", *blocking]))
    for line in list(lines.values())[:5]:
        live.log(line)
