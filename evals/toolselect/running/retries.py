"""Holds failed requests until their next try. `failures.py` decides whether they get one, and when."""

import heapq
from dataclasses import dataclass, field

from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running.host_state import HostState
from toolselect.running.queues import QueuedRequest


@dataclass(order=True)
class _Retry:
    due: float
    queued: QueuedRequest = field(compare=False)
    host: HostState = field(compare=False)
    was_told_to_wait: bool = field(compare=False)


class Retries:
    """The requests that wait for another try. Each counts as open in its model's queue."""

    def __init__(self) -> None:
        self._heap: list[_Retry] = []

    @property
    def next_due(self) -> float | None:
        return self._heap[0].due if self._heap else None

    def add(self, queued: QueuedRequest, host: HostState, failure: NoAnswer, *, due: float) -> None:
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
        heapq.heappush(self._heap, _Retry(due=due, queued=queued, host=host, was_told_to_wait=was_told_to_wait))

    def release(self, now: float) -> None:
        """Puts those that are due back at the front of their queues."""
        while self._heap and (self._heap[0].due <= now or self._heap[0].queued.queue.stopped):
            retry = heapq.heappop(self._heap)
            if retry.was_told_to_wait:
                retry.host.told_to_wait -= 1
            retry.queued.queue.open -= 1
            retry.queued.queue.ready.appendleft(retry.queued)
