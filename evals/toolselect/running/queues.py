"""The order in which one model's requests go out."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.evaluation.plan import PlannedRequest
from toolselect.providers.endpoint import Endpoint


@dataclass(eq=False, slots=True)
class Prefix:
    """Requests that share tools and a system prompt. Until one has landed in the cache, the rest wait."""

    waiting: deque["QueuedRequest"] = field(default_factory=deque)
    landed: bool = False
    refusals: Counter[str] = field(default_factory=Counter)


@dataclass(eq=False, slots=True)
class QueuedRequest:
    ask: PlannedRequest
    queue: "ModelQueue"
    prefix: Prefix
    strikes: float = 0
    retries: int = 0
    answers_seen: int = 0
    """How many answers the model had given when this job last failed."""


@dataclass(eq=False)
class ModelQueue:
    model: Model
    endpoint: Endpoint
    ready: deque[QueuedRequest] = field(default_factory=deque)
    prefixes: dict[tuple[str, Toolset], Prefix] = field(default_factory=dict)
    open: int = 0
    """Jobs in flight or waiting to be tried again."""
    answers: int = 0
    outage: str = ""
    """Why a request was given up, if one was since the last answer."""
    last_landed: Prefix | None = None
    stopped: bool = False
    context: int | None = None
    asked_context: bool = False

    def add(self, asks: Iterable[PlannedRequest]) -> None:
        groups: dict[Prefix, list[QueuedRequest]] = {}
        for ask in asks:
            prefix = self.prefixes.setdefault((ask.request.system, ask.request.toolset), Prefix())
            groups.setdefault(prefix, []).append(QueuedRequest(ask, self, prefix))
        # A local server still holds the last prefix, and takes a minute to read another.
        for prefix, jobs in sorted(groups.items(), key=lambda group: group[0] is not self.last_landed):
            self.ready += jobs if prefix.landed else jobs[:1]
            prefix.waiting += () if prefix.landed else jobs[1:]

    def landed(self, job: QueuedRequest) -> None:
        self.answers += 1
        self.outage = ""
        job.prefix.landed, self.last_landed = True, job.prefix
        # To the front, so that they meet a warm cache.
        self.ready.extendleft(reversed(job.prefix.waiting))
        job.prefix.waiting.clear()

    def try_another(self, prefix: Prefix) -> None:
        """After a failure, a case from elsewhere in the list shows whether the fault was that case's own."""
        if prefix.waiting:
            prefix.waiting.rotate(len(prefix.waiting) // 3 + 1)
            self.ready.appendleft(prefix.waiting.popleft())
