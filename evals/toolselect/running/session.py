"""The one way to send a request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from toolselect.errors import InputError
from toolselect.providers.reply import Reply
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.recordings.replies import read_reply
from toolselect.recordings.store import Store
from toolselect.recordings.writer import Writer
from toolselect.running import preflight
from toolselect.running.budget import Budget
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.planned import PlannedRequest, Slot
from toolselect.wording import count, dollars

if TYPE_CHECKING:
    from toolselect.running.scheduler import Scheduler

_MOST_WARNINGS = 5


@dataclass(frozen=True, kw_only=True)
class SendSummary:
    """What kept a session from getting every answer."""

    problems: list[str] = field(default_factory=list)
    interrupted: bool = False


class Session:
    """Serves one whole command. It owns the budget, the rate limits and the stores, however many suites use them.

    With no `options` it sends nothing, so that a replay takes the very same path as a live run.
    """

    def __init__(self, options: SendOptions | None = None, callbacks: Callbacks | None = None) -> None:
        self._options = options
        self._callbacks = callbacks or Callbacks()
        self._budget = Budget(options or SendOptions())
        self._stores: dict[Path, Store] = {}
        self._writers: dict[tuple[Store, str | None], Writer] = {}
        self._tried: set[tuple[Store, Slot]] = set()
        self._warned: set[str] = set()
        self._scheduler: Scheduler | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._scheduler is None:
            return
        self._scheduler.close()
        for writer in self._writers.values():
            writer.close()
        if self._budget.requests:
            answers = count(self._scheduler.answered, "answer")
            cost = f", for {dollars(self._budget.spent)}" if self._budget.spent else ""
            self.log(f"Recorded {answers} in {count(self._budget.requests, 'request')}{cost}.")

    @property
    def is_live(self) -> bool:
        """Whether it may send. That includes a dry run, which stops just short of it."""
        return self._options is not None

    @property
    def is_dry_run(self) -> bool:
        return self._options is not None and self._options.dry_run

    @property
    def summary(self) -> SendSummary:
        if self._scheduler is None:
            return SendSummary()
        return SendSummary(problems=self._scheduler.problems(), interrupted=self._scheduler.interrupted)

    def log(self, message: str) -> None:
        self._callbacks.log(message)

    def store(self, folder: Path) -> Store:
        """The recordings in this folder, read once. What the session records is added to them as it arrives."""
        if folder not in self._stores:
            self._stores[folder] = Store.read(folder)
        return self._stores[folder]

    def record(self, requests: Sequence[PlannedRequest], store: Store, *, fresh: str | None = None) -> bool:
        """Sends those requests that it has not tried yet, and records their answers in the store.

        Returns whether it tried any, and so whether the store is worth another look. `fresh` marks the answers as
        those of one `run --fresh`.
        """
        if self._options is None:
            return False
        untried = self._untried(requests, store)
        self._require_sendable(untried)
        if not untried or self._options.dry_run:
            return False
        self._budget.require_prices(dict.fromkeys(planned.request.model for planned in untried))
        if self._scheduler is None:
            # Replays never pay for importing httpx.
            from toolselect.running.scheduler import Scheduler

            self._scheduler = Scheduler(self._options, self._budget, self._callbacks)
        if (store, fresh) not in self._writers:
            self._writers[store, fresh] = Writer(store, fresh)
        self._tried.update((store, planned.slot) for planned in untried)
        self._scheduler.send(untried, self._writers[store, fresh])
        return True

    def complete(self, requests: Sequence[Request], store: Store, *, subject: str) -> list[Reply | None]:
        """One reply to each request that belongs to no case, such as a request for JSON.

        A recorded reply is reused. None stands for one that could not be had, and `summary` says why.
        """
        planned = [
            PlannedRequest(request=request, key=keys.first_turn(request), draw=Draw(number=1), subject=subject)
            for request in requests
        ]
        self.record([item for item in planned if store.find(*item.slot) is None], store)
        replies: list[Reply | None] = []
        for item in planned:
            record = store.find(*item.slot)
            replies.append(read_reply(item.request, record)[0] if record else None)
        return replies

    def _untried(self, requests: Sequence[PlannedRequest], store: Store) -> list[PlannedRequest]:
        if self._scheduler and self._scheduler.has_stopped:
            return []
        by_slot = {planned.slot: planned for planned in requests}
        return [planned for slot, planned in by_slot.items() if (store, slot) not in self._tried]

    def _require_sendable(self, requests: Sequence[PlannedRequest]) -> None:
        errors, warnings = [], []
        for violation in preflight.limit_violations(requests):
            line = f"{violation.location}: {violation.text}" if violation.location else violation.text
            if violation.blocks:
                errors.append(line)
            else:
                warnings.append(line)
        if errors:
            heading = "Nothing more was sent" if self._budget.requests else "Nothing was sent"
            raise InputError("\n".join([f"{heading}, because of:", *errors]))
        for line in warnings:
            if line not in self._warned and len(self._warned) < _MOST_WARNINGS:
                self._warned.add(line)
                self.log(line)
