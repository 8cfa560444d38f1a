"""Sends requests to all hosts side by side, and records each answer as it arrives."""

import heapq
import itertools
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import NamedTuple

import httpx
from pydantic_core import to_json

from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.errors import INTERRUPTED, ToolselectError
from toolselect.evaluation.plan import PlannedRequest
from toolselect.providers import wires
from toolselect.providers.endpoint import Endpoint, endpoint_for
from toolselect.providers.prices import cost_of
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import Fault, NoAnswer, Usage
from toolselect.providers.request import Request
from toolselect.recordings.writer import Writer
from toolselect.running.budget import Budget
from toolselect.running.failures import FailurePolicy
from toolselect.running.options import SendOptions
from toolselect.running.queues import ModelQueue, QueuedRequest
from toolselect.running.rate_limit import AdaptiveRateLimiter
from toolselect.running.responses import record_response
from toolselect.running.transport import Response, WorkerPool

HOSTED_CEILING, HOSTED_TIMEOUT = 64, 180.0
LOCAL_CEILING, LOCAL_TIMEOUT = 1, 1200.0
# Until a model has answered once, a bad key or name costs no more requests than this.
_PROBES = 3


@dataclass(eq=False)
class _HostState:
    workers: WorkerPool
    limiter: AdaptiveRateLimiter
    ceiling: int
    is_local: bool
    queues: list[ModelQueue] = field(default_factory=list)
    in_flight: int = 0
    told_to_wait: int = 0


class _Arrival(NamedTuple):
    job: QueuedRequest
    host: _HostState
    sent: bytes
    held: float
    outcome: Response | Exception


class Scheduler:
    def __init__(self, writer: Writer, live: SendOptions, models: Sequence[Model]) -> None:
        self.budget = Budget(live)
        self.answered = 0
        self.interrupted = False
        self._writer = writer
        self._live = live
        self._redactor = Redactor(models)
        self._hosts: dict[str, _HostState] = {}
        self._queues: dict[Model, ModelQueue | None] = {}
        self._arrivals: SimpleQueue[_Arrival | None] = SimpleQueue()
        self._delayed: list[tuple[float, int, QueuedRequest, _HostState, bool]] = []
        self._order = itertools.count()
        self._tried: set[tuple[str, str]] = set()
        self._last: tuple[Request, Json, httpx.Request] | None = None
        self._failures = FailurePolicy()
        self._out_of_budget = self._is_warm = False

    def untried(self, asks: Sequence[PlannedRequest]) -> list[PlannedRequest]:
        return [] if self.interrupted or self._out_of_budget else [ask for ask in asks if ask.slot not in self._tried]

    def send(self, asks: Sequence[PlannedRequest]) -> None:
        by_model: defaultdict[Model, list[PlannedRequest]] = defaultdict(list)
        for ask in asks:
            self._tried.add(ask.slot)
            by_model[ask.request.model].append(ask)
        for model, group in by_model.items():
            if queue := self._queue(model):
                self._writer.open()
                queue.add(group)
        with self._catching_interrupts():
            while not self.interrupted and (timeout := self._dispatch()) is not None:
                self._live.show_progress(self.answered, len(self._tried))
                if not self._is_warm:
                    self._warm_up()
                    continue
                self._receive(timeout)
            while not self._arrivals.empty():
                self._receive(0)
        self._live.show_progress(self.answered, len(self._tried))

    def _warm_up(self) -> None:
        """Uses the wait for the first answer to do what would otherwise hold up all the others."""
        self._is_warm = True
        for host in self._hosts.values():
            host.workers.grow_to(min(host.ceiling, len(self._tried)))
            for queue in host.queues:
                cost_of(queue.model, Usage(input=1))
        self._live.on_first_request()

    def close(self) -> None:
        for host in self._hosts.values():
            host.workers.close()
        self._writer.close()

    def problems(self) -> list[str]:
        found = self._failures.problems()
        if self._out_of_budget:
            found.append(f"{self.budget.refusal} Run the command again to go on from here.")
        if self.interrupted:
            found.append(INTERRUPTED)
        return found

    def _queue(self, model: Model) -> ModelQueue | None:
        if model not in self._queues:
            self._queues[model] = None
            try:
                endpoint = endpoint_for(model)
            except ToolselectError as error:
                self._failures.stop(model.name, str(error))
            else:
                self._queues[model] = queue = ModelQueue(model, endpoint)
                self._host(endpoint).queues.append(queue)
        return self._queues[model]

    def _host(self, endpoint: Endpoint) -> _HostState:
        if endpoint.origin not in self._hosts:
            ceiling, timeout = (LOCAL_CEILING, LOCAL_TIMEOUT) if endpoint.is_local else (HOSTED_CEILING, HOSTED_TIMEOUT)
            ceiling = self._live.concurrency or ceiling
            workers = WorkerPool(endpoint.origin, self._live.timeout or timeout)
            self._hosts[endpoint.origin] = _HostState(workers, AdaptiveRateLimiter(ceiling), ceiling, endpoint.is_local)
        return self._hosts[endpoint.origin]

    @contextmanager
    def _catching_interrupts(self) -> Iterator[None]:
        """Ctrl-C becomes a message to the loop, so it cannot strike between an arrival and its recording."""

        def interrupt(*_: object) -> None:
            self.interrupted = True
            self._arrivals.put(None)

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _dispatch(self) -> float | None:
        """Sends what may go now. Returns how long to wait for an arrival, or None when all is done."""
        now = time.monotonic()
        while self._delayed and (self._delayed[0][0] <= now or self._delayed[0][2].queue.stopped):
            _, _, job, host, keeps_place = heapq.heappop(self._delayed)
            host.told_to_wait -= keeps_place
            job.queue.open -= 1
            job.queue.ready.appendleft(job)
        wakeups = [self._delayed[0][0]] if self._delayed else []
        unaffordable: set[ModelQueue] = set()
        for host in self._hosts.values():
            while host.in_flight + host.told_to_wait < host.ceiling and (queue := self._next(host, unaffordable)):
                if host.limiter.opens_at > now:
                    wakeups.append(host.limiter.opens_at)
                    break
                if not self._start(queue, host, now):
                    unaffordable.add(queue)
        if wakeups or any(host.in_flight for host in self._hosts.values()):
            return max(0, min([*wakeups, now + 1]) - now)
        self._out_of_budget = bool(unaffordable)
        return None

    def _next(self, host: _HostState, unaffordable: set[ModelQueue]) -> ModelQueue | None:
        candidates = []
        for queue in host.queues:
            while queue.ready and queue.ready[0].ask.key.id in self._failures.refused_requests:
                queue.try_another(queue.ready.popleft().prefix)
            most_open = 2 * host.ceiling + 2 if queue.answers else 1 if self.budget.limits_cost else _PROBES
            if queue.ready and not queue.stopped and queue.open < most_open and queue not in unaffordable:
                candidates.append(queue)
            # A local server keeps one model loaded, so it finishes one before it starts the next.
            if host.is_local and host.ceiling == 1 and (candidates or (queue.open and not queue.stopped)):
                break
        return min(candidates, key=lambda queue: queue.open, default=None)

    def _start(self, queue: ModelQueue, host: _HostState, now: float) -> bool:
        request = queue.ready[0].ask.request
        # Repeats follow each other, so remembering one request saves building most of them.
        if self._last is None or self._last[0] is not request:
            path, body = wires.build(request)
            url, headers = queue.endpoint.url(path), queue.endpoint.headers
            self._last = request, body, host.workers.prepare("POST", url, headers, to_json(body))
        _, body, prepared = self._last
        if (held := self.budget.hold(request, body)) is None:
            return False
        job = queue.ready.popleft()
        queue.open += 1
        host.in_flight += 1
        host.limiter.sent(now)
        host.workers.grow_to(host.in_flight)
        host.workers.send(prepared, lambda got: self._arrivals.put(_Arrival(job, host, prepared.content, held, got)))
        return True

    def _receive(self, timeout: float) -> None:
        try:
            arrival = self._arrivals.get(timeout=timeout)
        except Empty:
            return
        if arrival is None:
            return
        job, host, sent, held, outcome = arrival
        host.in_flight -= 1
        job.queue.open -= 1
        try:
            if isinstance(outcome, Exception):
                raise outcome
            cost = record_response(job, sent, outcome, host.workers, self._redactor, self._writer)
        except NoAnswer as failure:
            self.budget.settle(job.queue.model, held, held if failure.charge is None else failure.charge)
            if (wait := self._failures.retry_after(job, failure, self._redactor.message(str(failure)))) is not None:
                self._delay(job, host, failure, wait)
        else:
            self.budget.settle(job.queue.model, held, cost or 0)
            self.answered += 1
            job.queue.landed(job)

    def _delay(self, job: QueuedRequest, host: _HostState, failure: NoAnswer, wait: float) -> None:
        due = time.monotonic() + wait
        keeps_place = failure.fault is Fault.RATE_LIMIT or failure.wait is not None
        # Once a pace is set, a short wait is sat out by the refused request alone. Stopping the whole host for
        # every one would idle it.
        if failure.wait and (failure.wait > 1 or host.limiter.is_free):
            host.limiter.pause(due)
        if failure.fault is Fault.RATE_LIMIT:
            host.limiter.refused()
        if job.retries == (4 if keeps_place else 2):
            job.queue.try_another(job.prefix)
        host.told_to_wait += keeps_place
        job.queue.open += 1
        heapq.heappush(self._delayed, (due, next(self._order), job, host, keeps_place))
