"""The limits within which a command sends, and how it reports on the way."""

from collections.abc import Callable

from msgspec import Struct

from toolselect.errors import InputError

_DEFAULT_CAP = 10.0


class SendOptions(Struct, frozen=True, kw_only=True):
    """The limits of a live command. None means the default."""

    concurrency: int | None = None
    max_requests: int | None = None
    max_cost: float | None = None
    timeout: float | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        _require_between("--concurrency", self.concurrency, 1, 1024)
        _require_between("--max-requests", self.max_requests, 0, 10**9)
        _require_between("--max-cost", self.max_cost, 0, 10**9)
        _require_between("--timeout", self.timeout, 0.01, 86_400)

    @property
    def cap(self) -> float:
        """The most that the command may spend, in US dollars."""
        return _DEFAULT_CAP if self.max_cost is None else self.max_cost


def _require_between(option: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not lowest <= value <= highest:
        raise InputError(f"{option} must be between {lowest} and {highest:,}.")


def _ignore(*_: object) -> None:
    pass


class Callbacks(Struct, frozen=True, kw_only=True):
    """How a session reports to whoever runs it."""

    log: Callable[[str], None] = _ignore
    show_progress: Callable[[int, int], None] = _ignore
    """Gets the number of answers so far, and the number asked for."""
    on_first_request: Callable[[], object] = _ignore
    """Called once, while the first request is in flight. Slow imports cost nothing then."""
