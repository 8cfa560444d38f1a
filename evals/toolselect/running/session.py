"""The one way to send a request."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import Reply
from toolselect.recordings.moved import SuiteStore, open_store
from toolselect.recordings.replies import find_reply
from toolselect.recordings.store import Store
from toolselect.running import preflight
from toolselect.running.budget import Budget
from toolselect.running.forecast import Forecast
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.planned import PlannedRequest, Slot
from toolselect.running.preflight import ExtraDraws
from toolselect.wording import count, dollars

if TYPE_CHECKING:
    from toolselect.recordings.writer import Writer
    from toolselect.running.scheduler import Scheduler

_MOST_WARNINGS = 5


class SendSummary(Struct, frozen=True, kw_only=True):
    """What kept a session from getting every answer."""

    problems: list[str] = field(default_factory=list)
    interrupted: bool = False
    budget_refusal: str | None = None
    """The one among the problems that says that the budget is spent."""


class Session:
    """Serves one whole command. It owns the budget, the rate limits and the stores, however many suites use them.

    With no `options` it sends nothing, so that a replay takes the very same path as a live run.
    """

    def __init__(self, options: SendOptions | None = None, callbacks: Callbacks | None = None) -> None:
        self._options = options
        self._callbacks = callbacks or Callbacks()
        self._budget = Budget(options or SendOptions())
        self._stores: dict[Path, SuiteStore] = {}
        self._writers: dict[tuple[Store, str | None], Writer] = {}
        self._tried: set[tuple[Store, str | None, Slot]] = set()
        self._redactor = Redactor()
        self._may_be_gone: set[Model] = set()
        self._warned: set[str] = set()
        self._logged: set[str] = set()
        self._scheduler: Scheduler | None = None
        self._forecast: Forecast | None = None
        self._asked_models: set[Model] = set()
        self._earlier_models: set[Model] = set()
        """Those that were asked before the current suite began."""
        self._earlier_problems: list[str] = []
        self._unanswered = 0
        """How many of the current suite's requests got no answer."""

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
            line = f"Recorded {answers} in {count(self._budget.requests, 'request')}{cost}."
            if self._budget.perhaps_spent:
                line += f" Requests of unknown cost may add up to {dollars(self._budget.perhaps_spent)}."
            self.log(line)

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
        problems = self._scheduler.problems(excused=self._may_be_gone | self._earlier_models)
        if not self._unanswered:
            # A budget that was spent on an earlier suite is no problem for one that needed none of it.
            problems = [problem for problem in problems if problem not in self._earlier_problems]
        refusal = self._budget.refusal if self._budget.refusal in problems else None
        return SendSummary(problems=problems, interrupted=self._scheduler.interrupted, budget_refusal=refusal)

    def begin_suite(self) -> None:
        """From here on, `summary` leaves out what went wrong only for earlier suites."""
        self._earlier_models |= self._asked_models
        self._earlier_problems = self._scheduler.problems(excused=self._earlier_models) if self._scheduler else []
        self._unanswered = 0

    def check_all(self, requests: Sequence[PlannedRequest]) -> None:
        """Refuses now what would be refused only after other suites have been paid for."""
        self._require_sendable(requests)

    def log(self, message: str) -> None:
        self._callbacks.log(message)

    def _log_once(self, message: str) -> None:
        if message not in self._logged:
            self._logged.add(message)
            self.log(message)

    def store(self, folder: Path) -> SuiteStore:
        """The recordings in this folder, read once. What the session records is added to them as it arrives."""
        if folder not in self._stores:
            self._stores[folder] = open_store(folder, log=self._log_once)
        return self._stores[folder]

    def protect_keys(self, models: Iterable[Model]) -> None:
        """Keeps these models' keys out of recordings and messages, even if the models themselves are never asked."""
        for model in models:
            self._redactor.add(model)

    def excuse(self, models: Iterable[Model]) -> None:
        """These models may have been retired. That they fail is then no problem of the command's."""
        self._may_be_gone.update(models)

    def failures_of(self, model: Model) -> list[str]:
        return self._scheduler.failures_of(model) if self._scheduler else []

    def announce(
        self,
        requests: Sequence[PlannedRequest],
        *,
        confirming: ExtraDraws | None = None,
        later_turns: ExtraDraws | None = None,
    ) -> None:
        """Notes what a job expects to send, in place of any earlier note.

        Before any of it is sent, the session checks the price of each model. The estimate is printed just before
        the session's first request, and never if there is none.
        """
        self._forecast = Forecast(requests=requests, confirming=confirming, later_turns=later_turns)
        if self.is_dry_run:
            self._budget.require_prices(self._forecast.models)

    def record(self, requests: Sequence[PlannedRequest], store: Store, *, fresh: str | None = None) -> bool:
        """Sends those requests that it has not tried yet, and records their answers in the store.

        Returns whether it tried any, and so whether the store is worth another look. `fresh` marks the answers as
        those of one `run --fresh`.
        """
        if self._options is None:
            return False
        untried = self._untried(requests, store, fresh)
        if self._has_stopped_for(untried):
            self._unanswered += len(untried)
            return False
        self._require_sendable(untried)
        if not untried:
            return False
        batch = Forecast(requests=untried)
        forecast = self._forecast or batch
        if not forecast.requests:
            # The job had all its repeats, and only they could show that it needs these.
            forecast = replace(forecast, requests=untried)
        self._budget.require_prices(forecast.models + batch.models)
        if self._options.dry_run:
            return False
        self._tried.update((store, fresh, planned.slot) for planned in untried)
        self._send(untried, self._options, store, fresh, forecast)
        return True

    def replies_to(self, requests: Sequence[PlannedRequest], store: Store) -> list[Reply | None]:
        """One reply to each of some requests that belong to no case, such as a writer's.

        A recorded reply is reused. None stands for one that could not be had, and `summary` says why.
        """

        def reply_to(planned: PlannedRequest) -> Reply | None:
            found = find_reply(store, planned.request, *planned.slot)
            return found.reply if found else None

        self.record([planned for planned in requests if reply_to(planned) is None], store)
        return [reply_to(planned) for planned in requests]

    def _send(
        self, requests: list[PlannedRequest], options: SendOptions, store: Store, fresh: str | None, forecast: Forecast
    ) -> None:
        # Replays never pay for importing these, or urllib3.
        from toolselect.recordings.writer import Writer
        from toolselect.running.scheduler import Scheduler

        if self._scheduler is None:
            self._scheduler = Scheduler(options, self._budget, self._redactor, self._callbacks)
        if (store, fresh) not in self._writers:
            self._writers[store, fresh] = Writer(store, fresh)
        self._asked_models.update(planned.request.model for planned in requests)
        answered_before = self._scheduler.answered
        self._scheduler.send(requests, self._writers[store, fresh], forecast)
        self._unanswered += len(requests) - (self._scheduler.answered - answered_before)

    def _has_stopped_for(self, requests: Sequence[PlannedRequest]) -> bool:
        if self._scheduler is None or not self._scheduler.has_stopped:
            return False
        # When the cap is spent, a later suite's model may still cost nothing. The budget decides.
        return self._scheduler.interrupted or all(planned.request.model in self._asked_models for planned in requests)

    def _untried(self, requests: Sequence[PlannedRequest], store: Store, fresh: str | None) -> list[PlannedRequest]:
        by_slot = {planned.slot: planned for planned in requests}
        return [planned for slot, planned in by_slot.items() if (store, fresh, slot) not in self._tried]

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
