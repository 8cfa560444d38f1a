"""Sends requests to all hosts side by side, and records each answer as it arrives.

Worker threads only post and wait. Every decision is made on the calling thread, so nothing here needs a lock.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from queue import Empty, SimpleQueue
from typing import NamedTuple

from toolselect.core.model import Model
from toolselect.errors import INTERRUPTED, ToolselectError
from toolselect.providers import sign_in
from toolselect.providers.endpoint import endpoint_for
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import NoAnswer
from toolselect.recordings.writer import Writer
from toolselect.running import output_limits
from toolselect.running.allowance import Refusal
from toolselect.running.budget import Budget, Demand, Reservation
from toolselect.running.builder import RequestBuilder
from toolselect.running.connection import Response
from toolselect.running.failures import FailurePolicy
from toolselect.running.forecast import Forecast
from toolselect.running.host_state import HostState
from toolselect.running.interrupts import on_interrupt
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.output_limits import Objection
from toolselect.running.planned import PlannedRequest
from toolselect.running.queues import ModelQueue, QueuedRequest
from toolselect.running.responses import Receipt, record_response
from toolselect.running.retries import Retries


class _InFlight(NamedTuple):
    queued: QueuedRequest
    host: HostState
    content: bytes
    reservation: Reservation
    limit_name: str
    renewals: int
    """The queue's count when this was signed."""


class Scheduler:
    """Decides which request goes next, within each host's limits and the session's budget."""

    def __init__(self, options: SendOptions, budget: Budget, redactor: Redactor, callbacks: Callbacks) -> None:
        self.answered = 0
        self.interrupted = False
        self._options = options
        self._budget = budget
        self._callbacks = callbacks
        self._redactor = redactor
        self._failures = FailurePolicy()
        self._hosts: dict[str, HostState] = {}
        self._queues: dict[Model, ModelQueue | None] = {}
        """None for a model that cannot be reached at all."""
        self._arrivals: SimpleQueue[tuple[_InFlight, Response | Exception] | None] = SimpleQueue()
        self._retries = Retries()
        self._in_flight: dict[QueuedRequest, Reservation] = {}
        self._builders: dict[ModelQueue, RequestBuilder] = {}
        self._asked_for = 0
        self._out_of_budget = False
        self._has_warmed_up = False

    @property
    def has_stopped(self) -> bool:
        if self.interrupted:
            return True
        # A model that costs nothing goes on when the cap is spent.
        return self._out_of_budget and all(queue is None or queue.stopped for queue in self._queues.values())

    def send(self, requests: Sequence[PlannedRequest], writer: Writer, forecast: Forecast) -> None:
        """Returns when every request is answered or given up, the budget is spent, or Ctrl-C is pressed.

        The forecast is printed if one of these is the session's first request.
        """
        self._enqueue(requests, writer)
        # A job that sends many small rounds has announced them all.
        total = max(self._asked_for, len(forecast.requests))
        with on_interrupt(self._interrupt):
            while not self.interrupted:
                wait = self._dispatch(forecast)
                if wait is None:
                    break
                self._callbacks.show_progress(self.answered, total)
                if self._has_warmed_up:
                    self._receive(timeout=wait)
                else:
                    self._warm_up()
            while not self._arrivals.empty():
                self._receive(timeout=0)
        self._callbacks.show_progress(self.answered, total)

    def failures_of(self, model: Model) -> list[str]:
        return [message for failed, message in self._failures.problems() if failed is model]

    def problems(self, *, excused: Collection[Model]) -> list[str]:
        """What went wrong, apart from the failures of models whose answers are not needed."""
        problems = list(dict.fromkeys(message for model, message in self._failures.problems() if model not in excused))
        if self._out_of_budget:
            problems += self._failures.unresolved()
            problems.append(self._budget.refusal)
        if self.interrupted:
            problems.append(INTERRUPTED)
        return problems

    def close(self) -> None:
        # A provider may bill for replies that nobody waits for.
        for reservation in self._in_flight.values():
            self._budget.settle(reservation, None)
        for host in self._hosts.values():
            host.workers.close()

    def _interrupt(self) -> None:
        self.interrupted = True
        self._arrivals.put(None)

    def _enqueue(self, requests: Sequence[PlannedRequest], writer: Writer) -> None:
        self._asked_for += len(requests)
        by_model: defaultdict[Model, list[PlannedRequest]] = defaultdict(list)
        for planned in requests:
            by_model[planned.request.model].append(planned)
        for model, of_model in by_model.items():
            if model not in self._queues:
                self._queues[model] = self._new_queue(model)
            if queue := self._queues[model]:
                writer.open()
                queue.add(of_model, writer)

    def _new_queue(self, model: Model) -> ModelQueue | None:
        self._redactor.add(model)
        try:
            endpoint = endpoint_for(model)
        except ToolselectError as error:
            self._failures.stop_model(model, self._redactor.message(str(error)))
            return None
        if endpoint.origin not in self._hosts:
            self._hosts[endpoint.origin] = HostState(endpoint, self._options)
        queue = ModelQueue(model=model, endpoint=endpoint)
        self._hosts[endpoint.origin].queues.append(queue)
        self._builders[queue] = RequestBuilder(endpoint, self._hosts[endpoint.origin])
        return queue

    def _warm_up(self) -> None:
        """Uses the wait for the first answer to do what would otherwise hold up all the others."""
        self._has_warmed_up = True
        for host in self._hosts.values():
            host.workers.grow_to(min(host.concurrency, self._asked_for))
        self._callbacks.on_first_request()

    def _dispatch(self, forecast: Forecast) -> float | None:
        """Sends what may go now. Returns how long to wait for an arrival, or None when all is done."""
        now = time.monotonic()
        self._retries.release(now)
        next_due = self._retries.next_due
        wakeups = [] if next_due is None else [next_due]
        unaffordable: set[ModelQueue] = set()
        for host in self._hosts.values():
            while host.has_room and (queue := host.next_queue(unaffordable, self._failures.refused_requests)):
                if host.limiter.opens_at > now:
                    wakeups.append(host.limiter.opens_at)
                    break
                if not self._start(queue, host, now, forecast):
                    unaffordable.add(queue)
        if wakeups or self._in_flight:
            return max(0, min([*wakeups, now + 1]) - now)
        for queue in unaffordable:
            queue.stopped = True
            self._out_of_budget = True
        return None

    def _start(self, queue: ModelQueue, host: HostState, now: float, forecast: Forecast) -> bool:
        """Sends the queue's first request, or puts it aside. False if the whole queue must wait for the budget."""
        if not self._refresh_credentials(queue):
            return True
        queued = queue.ready[0]
        request = queued.planned.request
        builder = self._builders[queue]
        reservation = self._budget.reserve(queued, size=builder.size(request), demand=self._demand())
        if isinstance(reservation, Refusal):
            return self._put_aside(queue, reservation)
        if self._budget.requests == 1:
            self._callbacks.log(forecast.line(self._options))
        http = builder.signed(builder.build(request, limit=reservation.limit))
        flight = _InFlight(
            queued=queue.ready.popleft(),
            host=host,
            content=http.content,
            reservation=reservation,
            limit_name=builder.limit_name,
            renewals=queue.renewals,
        )
        self._in_flight[queued] = reservation
        queue.open += 1
        host.in_flight += 1
        host.limiter.note_sent(now, waiting=host.waiting)
        host.workers.grow_to(host.in_flight)
        host.workers.send(http, lambda outcome: self._arrivals.put((flight, outcome)))
        return True

    def _refresh_credentials(self, queue: ModelQueue, *, force: bool = False) -> bool:
        """Returns whether the model may still be asked. One whose sign-in has failed is stopped."""
        if queue.endpoint.credentials is None:
            return True
        try:
            self._redactor.learn(sign_in.refresh(queue.model, queue.endpoint.credentials, force=force))
        except ToolselectError as error:
            self._failures.stop_queue(queue, self._redactor.message(str(error)))
            return False
        return True

    def _demand(self) -> Demand:
        unfinished = 0
        at_once = 0
        for host in self._hosts.values():
            of_host = sum(queue.open + len(queue.ready) for queue in host.queues if not queue.stopped)
            unfinished += of_host
            at_once += min(of_host, host.concurrency)
        return Demand(unfinished=unfinished, at_once=at_once)

    def _put_aside(self, queue: ModelQueue, refusal: Refusal) -> bool:
        """Moves the first request out of the way of the others, unless they would be refused too."""
        if refusal in (Refusal.WAIT, Refusal.STOP):
            return False
        queued = queue.ready.popleft()
        if refusal is Refusal.POSTPONE:
            queued.is_postponed = True
            queue.ready.append(queued)
        else:
            # A reply that was cut short has a message of its own.
            self._out_of_budget = self._out_of_budget or not queued.cut_at
            queue.try_another(queued.prefix)
        return True

    def _receive(self, *, timeout: float) -> None:
        try:
            arrival = self._arrivals.get(timeout=timeout)
        except Empty:
            return
        if arrival is None:
            return
        flight, outcome = arrival
        queued, queue = flight.queued, flight.queued.queue
        flight.host.in_flight -= 1
        queue.open -= 1
        try:
            if isinstance(outcome, Exception):
                raise outcome
            receipt = record_response(
                queued,
                outcome,
                sent=flight.content,
                limit=flight.reservation.limit,
                workers=flight.host.workers,
                redactor=self._redactor,
                budget=self._budget,
            )
        except NoAnswer as failure:
            self._handle_failure(flight, failure, outcome)
        else:
            self._handle_reply(flight, receipt)

    def _settle(self, queued: QueuedRequest, cost: float | None) -> None:
        self._budget.settle(self._in_flight.pop(queued), cost)

    def _handle_reply(self, flight: _InFlight, receipt: Receipt) -> None:
        queued = flight.queued
        worst = self._budget.worst_case(queued.planned.request)
        worst.note_usage(queued.planned.request, receipt.reply.usage)
        self._settle(queued, receipt.cost)
        if receipt.was_cut:
            if receipt.reply.usage.output > (flight.reservation.limit or 0):
                # The limit did not hold, so the next reply may cost as much.
                worst.note_cost(receipt.cost)
            self._ask_again_after_a_cut(flight)
            return
        worst.note_answer(queued, receipt.reply, receipt.cost)
        self.answered += 1
        self._failures.note_answer(queued)
        queued.queue.note_answer(queued.prefix)

    def _ask_again_after_a_cut(self, flight: _InFlight) -> None:
        queued = flight.queued
        queued.cut_at = flight.reservation.limit or 0
        self._budget.worst_case(queued.planned.request).note_cut(queued)
        self._failures.cut_short[queued] = None
        queued.queue.note_cached(queued.prefix)
        queued.queue.ready.appendleft(queued)

    def _handle_failure(self, flight: _InFlight, failure: NoAnswer, outcome: Response | Exception) -> None:
        queued = flight.queued
        objection = None
        if flight.reservation.limit and isinstance(outcome, Response):
            objection = output_limits.objection(outcome.status, str(failure))
        if objection is Objection.REACHED:
            self._settle(queued, None)
            self._ask_again_after_a_cut(flight)
            return
        self._settle(queued, failure.charge)
        self._budget.worst_case(queued.planned.request).note_cost(failure.charge)
        if objection and self._adapt_limit(flight, objection):
            queued.queue.ready.appendleft(queued)
            return
        if self._renew_refused_token(flight, failure, outcome):
            queued.queue.ready.appendleft(queued)
            return
        wait = self._failures.retry_after(queued, failure, self._redactor.message(str(failure)))
        if wait is not None:
            self._retries.add(queued, flight.host, failure, due=time.monotonic() + wait)

    def _renew_refused_token(self, flight: _InFlight, failure: NoAnswer, outcome: Response | Exception) -> bool:
        """Returns whether the request is worth another try. Each gets one, since a token can be revoked early."""
        queued = flight.queued
        queue = queued.queue
        if queue.endpoint.credentials is None or queue.stopped or queued.had_token_refused:
            return False
        if not isinstance(outcome, Response) or not sign_in.is_token_refusal(outcome.status, str(failure)):
            return False
        queued.had_token_refused = True
        if flight.renewals < queue.renewals:
            # Another request's refusal has already replaced this token.
            return True
        queue.renewals += 1
        return self._refresh_credentials(queue, force=True)

    def _adapt_limit(self, flight: _InFlight, objection: Objection) -> bool:
        """Returns whether the request is worth another try, now that the provider has refused our limit."""
        queued = flight.queued
        if objection is Objection.MISNAMED and flight.limit_name == output_limits.USUAL_NAME:
            self._builders[queued.queue].use_newer_limit_name()
            return True
        worst = self._budget.worst_case(queued.planned.request)
        return worst.note_objection(objection, queued, flight.reservation.limit or 0)
