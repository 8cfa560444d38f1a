"""The order in which one model's requests go out."""

from collections import Counter, deque
from collections.abc import Iterable

from msgspec import Struct, field

from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers.endpoint import Endpoint
from toolselect.providers.request import Request
from toolselect.recordings.writer import Writer
from toolselect.running.planned import PlannedRequest


class Prefix(Struct, eq=False):
    """Requests that share tools and a system prompt. Until one is answered and cached, the rest wait."""

    waiting: deque["QueuedRequest"] = field(default_factory=deque)
    is_cached: bool = False
    refusals: Counter[str] = field(default_factory=Counter)
    """How many of its requests were given up, by the provider's message."""


class QueuedRequest(Struct, eq=False, kw_only=True):
    """A request on its way out, with the failures that it has met."""

    planned: PlannedRequest
    writer: Writer
    queue: "ModelQueue"
    prefix: Prefix
    failures: int = 0
    weighted_failures: float = 0
    """Each kind of failure counts differently towards giving up."""
    answers_at_last_failure: int = 0
    """How many answers the model had given by then."""
    cut_at: int = 0
    """The highest output limit of ours that has cut its reply short."""
    highest_limit: int | None = None
    """Set when the provider has refused a higher one."""
    is_postponed: bool = False
    had_token_refused: bool = False


class ModelQueue(Struct, eq=False):
    """The requests for one model, and how that model has fared so far."""

    model: Model
    endpoint: Endpoint
    ready: deque[QueuedRequest] = field(default_factory=deque)
    prefixes: dict[tuple[str, Toolset], Prefix] = field(default_factory=dict)
    open: int = 0
    """Requests in flight or waiting to be tried again."""
    answers: int = 0
    outage: str = ""
    """Why a request was given up, if one was since the last answer."""
    last_answered: Prefix | None = None
    stopped: bool = False
    renewals: int = 0
    """How many times a token was replaced because the provider refused it."""
    context_size: int | None = None
    """A local server's, in tokens."""
    has_asked_context_size: bool = False
    read_whole: set[Request] = field(default_factory=set)
    """The requests of which a local server is known to drop no turn."""

    def add(self, requests: Iterable[PlannedRequest], writer: Writer) -> None:
        groups: dict[Prefix, list[QueuedRequest]] = {}
        for planned in requests:
            prefix = self.prefixes.setdefault((planned.request.system, planned.request.offered), Prefix())
            queued = QueuedRequest(planned=planned, writer=writer, queue=self, prefix=prefix)
            groups.setdefault(prefix, []).append(queued)
        # A local server still holds the last prefix, and takes a minute to read another. So that one goes first.
        for prefix in sorted(groups, key=lambda prefix: prefix is not self.last_answered):
            first, *rest = groups[prefix]
            self.ready.append(first)
            if prefix.is_cached:
                self.ready += rest
            else:
                prefix.waiting += rest

    def note_answer(self, prefix: Prefix) -> None:
        self.answers += 1
        self.outage = ""
        self.note_cached(prefix)

    def note_cached(self, prefix: Prefix) -> None:
        self.last_answered = prefix
        prefix.is_cached = True
        # To the front, so that they meet a warm cache.
        self.ready.extendleft(reversed(prefix.waiting))
        prefix.waiting.clear()

    def try_another(self, prefix: Prefix) -> None:
        """After a failure, a request from elsewhere in the list shows whether the fault was that request's own."""
        if prefix.waiting:
            prefix.waiting.rotate(len(prefix.waiting) // 3 + 1)
            self.ready.appendleft(prefix.waiting.popleft())
