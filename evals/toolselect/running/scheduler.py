"""Sends requests to all hosts side by side, and records each answer as it arrives.

Worker threads only post and wait. Every decision is made on the calling thread, so nothing here needs a lock.
"""

import heapq
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import NamedTuple

import httpx
from pydantic_core import to_json

from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.errors import INTERRUPTED, ToolselectError
from toolselect.providers import wires
from toolselect.providers.endpoint import endpoint_for
from toolselect.providers.prices import cost_of
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import Fault, NoAnswer, Usage
from toolselect.providers.request import Request
from toolselect.recordings.writer import Writer
from toolselect.running.budget import Budget
from toolselect.running.failures import FailurePolicy
from toolselect.running.host_state import HostState
from toolselect.running.interrupts import on_interrupt
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.planned import PlannedRequest
from toolselect.running.queues import ModelQueue, QueuedRequest
from toolselect.running.responses import record_response
from toolselect.running.transport import Response

# Until a model has answered once, a bad key or name costs no more requests than this.
_MOST_OPEN_BEFORE_AN_ANSWER = 3


class _Built(NamedTuple):
    request: Request
    body: Json
    http: httpx.Request


class _InFlight(NamedTuple):
    queued: QueuedRequest
    host: HostState
    content: bytes
    reserved: float


@dataclass(order=True)
class _Retry:
    due: float
    queued: QueuedRequest = field(compare=False)
    host: HostState = field(compare=False)
    was_told_to_wait: bool = field(compare=False)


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
        self._retries: list[_Retry] = []
        """A heap, with the soonest first."""
        self._last_built: _Built | None = None
        self._asked_for = 0
        self._out_of_budget = False
        self._has_warmed_up = False

    @property
    def has_stopped(self) -> bool:
        return self.interrupted or self._out_of_budget

    def send(self, requests: Sequence[PlannedRequest], writer: Writer) -> None:
        """Returns when every request is answered or given up, the budget is spent, or Ctrl-C is pressed."""
        self._enqueue(requests, writer)
        with on_interrupt(self._interrupt):
            while not self.interrupted:
                wait = self._dispatch()
                if wait is None:
                    break
                self._callbacks.show_progress(self.answered, self._asked_for)
                if self._has_warmed_up:
                    self._receive(timeout=wait)
                else:
                    self._warm_up()
            while not self._arrivals.empty():
                self._receive(timeout=0)
        self._callbacks.show_progress(self.answered, self._asked_for)

    def problems(self) -> list[str]:
        problems = self._failures.problems()
        if self._out_of_budget:
            problems.append(f"{self._budget.refusal} Run the command again to go on from here.")
        if self.interrupted:
            problems.append(INTERRUPTED)
        return problems

    def close(self) -> None:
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
        try:
            endpoint = endpoint_for(model)
        except ToolselectError as error:
            self._failures.stop_model(model, str(error))
            return None
        self._redactor.add(model)
        if endpoint.origin not in self._hosts:
            self._hosts[endpoint.origin] = HostState(endpoint, self._options)
        queue = ModelQueue(model=model, endpoint=endpoint)
        self._hosts[endpoint.origin].queues.append(queue)
        return queue

    def _warm_up(self) -> None:
        """Uses the wait for the first answer to do what would otherwise hold up all the others."""
        self._has_warmed_up = True
        for host in self._hosts.values():
            host.workers.grow_to(min(host.concurrency, self._asked_for))
            for queue in host.queues:
                # Loads the list prices.
                cost_of(queue.model, Usage(input=1))
        self._callbacks.on_first_request()

    def _dispatch(self) -> float | None:
        """Sends what may go now. Returns how long to wait for an arrival, or None when all is done."""
        now = time.monotonic()
        self._release_retries(now)
        wakeups = [self._retries[0].due] if self._retries else []
        unaffordable: set[ModelQueue] = set()
        for host in self._hosts.values():
            while host.has_room and (queue := self._next_queue(host, unaffordable)):
                if host.limiter.opens_at > now:
                    wakeups.append(host.limiter.opens_at)
                    break
                if not self._start(queue, host, now):
                    unaffordable.add(queue)
        if wakeups or any(host.in_flight for host in self._hosts.values()):
            return max(0, min([*wakeups, now + 1]) - now)
        self._out_of_budget = bool(unaffordable)
        return None

    def _release_retries(self, now: float) -> None:
        while self._retries and (self._retries[0].due <= now or self._retries[0].queued.queue.stopped):
            retry = heapq.heappop(self._retries)
            if retry.was_told_to_wait:
                retry.host.told_to_wait -= 1
            retry.queued.queue.open -= 1
            retry.queued.queue.ready.appendleft(retry.queued)

    def _next_queue(self, host: HostState, unaffordable: set[ModelQueue]) -> ModelQueue | None:
        """Of the host's models with a request ready, the one with the fewest open."""
        candidates = []
        for queue in host.queues:
            if queue.stopped:
                continue
            self._skip_refused(queue)
            if queue.ready and queue.open < self._most_open(queue, host) and queue not in unaffordable:
                candidates.append(queue)
            if host.one_model_at_a_time and (candidates or queue.open):
                break
        return min(candidates, key=lambda queue: queue.open, default=None)

    def _skip_refused(self, queue: ModelQueue) -> None:
        while queue.ready and queue.ready[0].planned.key.id in self._failures.refused_requests:
            queue.try_another(queue.ready.popleft().prefix)

    def _most_open(self, queue: ModelQueue, host: HostState) -> int:
        if queue.answers:
            # Requests that wait for a retry count as open, so this bounds what an outage can pile up.
            return 2 * host.concurrency + 2
        return 1 if self._budget.limits_cost else _MOST_OPEN_BEFORE_AN_ANSWER

    def _start(self, queue: ModelQueue, host: HostState, now: float) -> bool:
        """Sends the queue's first request, if the budget allows."""
        built = self._build(queue.ready[0].planned.request, queue, host)
        reserved = self._budget.reserve(built.request, built.body)
        if reserved is None:
            return False
        flight = _InFlight(queued=queue.ready.popleft(), host=host, content=built.http.content, reserved=reserved)
        queue.open += 1
        host.in_flight += 1
        host.limiter.note_sent(now)
        host.workers.grow_to(host.in_flight)
        host.workers.send(built.http, lambda outcome: self._arrivals.put((flight, outcome)))
        return True

    def _build(self, request: Request, queue: ModelQueue, host: HostState) -> _Built:
        # Repeats follow each other, so remembering one request saves building most of them.
        if self._last_built is None or self._last_built.request is not request:
            path, body = wires.build(request)
            http = host.workers.prepare("POST", queue.endpoint.url(path), queue.endpoint.headers, to_json(body))
            self._last_built = _Built(request=request, body=body, http=http)
        return self._last_built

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
            cost = record_response(
                queued, outcome, sent=flight.content, workers=flight.host.workers, redactor=self._redactor
            )
        except NoAnswer as failure:
            self._handle_failure(flight, failure)
        else:
            self._budget.settle(queue.model, reserved=flight.reserved, cost=cost or 0)
            self.answered += 1
            queue.note_answer(queued.prefix)

    def _handle_failure(self, flight: _InFlight, failure: NoAnswer) -> None:
        cost = flight.reserved if failure.charge is None else failure.charge
        self._budget.settle(flight.queued.queue.model, reserved=flight.reserved, cost=cost)
        wait = self._failures.retry_after(flight.queued, failure, self._redactor.message(str(failure)))
        if wait is not None:
            self._retry_later(flight.queued, flight.host, failure, due=time.monotonic() + wait)

    def _retry_later(self, queued: QueuedRequest, host: HostState, failure: NoAnswer, *, due: float) -> None:
        # Once a rate is set, a short wait is sat out by the refused request alone. Stopping the whole host for
        # every one would idle it.
        if failure.wait and (failure.wait > 1 or not host.limiter.is_limiting):
            host.limiter.pause(due)
        if failure.fault is Fault.RATE_LIMIT:
            host.limiter.note_refused()
        was_told_to_wait = failure.fault is Fault.RATE_LIMIT or failure.wait is not None
        if was_told_to_wait:
            host.told_to_wait += 1
        # The other requests of its prefix wait for this one, and should not wait for ever. Being told to wait says
        # less against a request than failing does.
        if queued.failures == (4 if was_told_to_wait else 2):
            queued.queue.try_another(queued.prefix)
        queued.queue.open += 1
        heapq.heappush(self._retries, _Retry(due=due, queued=queued, host=host, was_told_to_wait=was_told_to_wait))
