"""How a live command may spend and whom it tells."""

from collections.abc import Callable
from dataclasses import dataclass

from toolselect.errors import InputError


@dataclass(frozen=True)
class SendOptions:
    concurrency: int | None = None
    max_requests: int | None = None
    max_cost: float | None = None
    timeout: float | None = None
    dry_run: bool = False
    log: Callable[[str], None] = lambda _: None
    show_progress: Callable[[int, int], None] = lambda _done, _total: None
    on_first_request: Callable[[], object] = lambda: None
    """Called once, while the first request is out."""

    def __post_init__(self) -> None:
        for name, value, lowest, highest in (
            ("concurrency", self.concurrency, 1, 1024),
            ("max-requests", self.max_requests, 0, 10**9),
            ("max-cost", self.max_cost, 0, 10**9),
            ("timeout", self.timeout, 0.01, 86_400),
        ):
            if value is not None and not lowest <= value <= highest:
                raise InputError(f"--{name} must be between {lowest} and {highest:,}.")
