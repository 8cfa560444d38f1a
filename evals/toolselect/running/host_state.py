"""What the models of one host share: its connections, its rate limit and its concurrency."""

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
