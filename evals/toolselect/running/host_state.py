"""What the models of one host share: its connections, its rate limit and its concurrency."""

from collections.abc import Container

from toolselect.core.model import Model
from toolselect.providers.endpoint import Endpoint
from toolselect.providers.prices import FLEX
from toolselect.providers.wires import wire_for
from toolselect.running.options import SendOptions
from toolselect.running.queues import ModelQueue
from toolselect.running.rate_limit import AdaptiveRateLimiter
from toolselect.running.transport import WorkerPool

_HOSTED_CONCURRENCY = 64
_HOSTED_TIMEOUT = 180.0
_LOCAL_CONCURRENCY = 1
_LOCAL_TIMEOUT = 1200.0
# A flex request may wait in line for 15 minutes.
_FLEX_TIMEOUT = 1200.0
# Until a model has answered once, a bad key or name costs no more requests than this.
_MOST_OPEN_BEFORE_AN_ANSWER = 3


class HostState:
    """One host during a session."""

    def __init__(self, endpoint: Endpoint, options: SendOptions) -> None:
        if endpoint.is_local:
            concurrency, timeout = _LOCAL_CONCURRENCY, _LOCAL_TIMEOUT
        else:
            concurrency, timeout = _HOSTED_CONCURRENCY, _HOSTED_TIMEOUT
        self.concurrency = options.concurrency or concurrency
        self.one_model_at_a_time = endpoint.is_local and self.concurrency == 1
        """A local server keeps one model loaded, so it finishes one before it starts the next."""
        self.workers = WorkerPool(endpoint.origin, options.timeout or timeout)
        self.limiter = AdaptiveRateLimiter(self.concurrency)
        self.queues: list[ModelQueue] = []
        self.in_flight = 0
        self.told_to_wait = 0
        """Requests that the host asked to wait. They keep their share of the concurrency."""
        self._has_users_timeout = options.timeout is not None

    def timeout_for(self, model: Model) -> float | None:
        """In seconds, where the model needs another than the host's."""
        if not self._has_users_timeout and wire_for(model).requested_tier(model) == FLEX:
            return _FLEX_TIMEOUT
        return None

    @property
    def has_room(self) -> bool:
        return self.in_flight + self.told_to_wait < self.concurrency

    @property
    def waiting(self) -> int:
        """The requests that could go now."""
        return sum(len(queue.ready) for queue in self.queues)

    def next_queue(self, unaffordable: set[ModelQueue], refused: Container[str]) -> ModelQueue | None:
        """Of its models with a request ready, the one with the fewest open. Drops requests whose ids are `refused`."""
        candidates = []
        for queue in self.queues:
            if queue.stopped:
                continue
            _skip_refused(queue, refused)
            if queue.ready and queue.open < self._most_open(queue) and queue not in unaffordable:
                candidates.append(queue)
            if self.one_model_at_a_time and (candidates or queue.open):
                break
        return min(candidates, key=lambda queue: queue.open, default=None)

    def _most_open(self, queue: ModelQueue) -> int:
        if queue.answers:
            # Requests that wait for a retry count as open, so this bounds what an outage can pile up.
            return 2 * self.concurrency + 2
        return _MOST_OPEN_BEFORE_AN_ANSWER


def _skip_refused(queue: ModelQueue, refused: Container[str]) -> None:
    while queue.ready and queue.ready[0].planned.key.id in refused:
        queue.try_another(queue.ready.popleft().prefix)
