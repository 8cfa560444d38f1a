"""Finds the rate that a host accepts."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

_SLOWEST = 1.0
_MEMORY = 4


class AdaptiveRateLimiter:
    """Sends freely until the first 429. From then on, each second's rate follows what the host has accepted.

    The rate stays just above the best of the last few seconds, and every few seconds it probes higher. That finds
    a limit which has risen, and stops 429s that have nothing to do with our rate from dragging it to nothing.
    """

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._rate: float | None = None
        self._next = self._paused_until = self._since = 0.0
        self._sent = self._refused = self._seconds = 0
        self._accepted: deque[float] = deque(maxlen=_MEMORY)

    @property
    def is_free(self) -> bool:
        return self._rate is None

    @property
    def opens_at(self) -> float:
        return max(self._next, self._paused_until)

    def pause(self, until: float) -> None:
        self._paused_until = max(self._paused_until, until)

    def sent(self, now: float) -> None:
        if now - self._since >= 1:
            self._adjust(now)
        self._sent += 1
        if self._rate is not None:
            # A late start is made up for, but only briefly, so that idling saves up no burst.
            self._next = max(self._next, now - 0.05) + 1 / self._rate

    def refused(self) -> None:
        self._refused += 1
        if self._rate is None:
            self._rate = max(self._ceiling, self._sent - self._refused, *self._accepted)

    def _adjust(self, now: float) -> None:
        if self._rate is not None and self._seconds == 0:
            # The second of the first 429 began with a burst, and says little about the steady rate.
            self._accepted.clear()
            self._seconds = 1
        else:
            self._accepted.append(max(0, self._sent - self._refused) / (now - self._since))
            if self._rate is not None:
                self._seconds += 1
                probe = 1.6 if self._seconds % _MEMORY == 0 else 1.05
                rate = max(self._accepted) * probe if self._refused else min(self._rate * 1.4, 1e5)
                self._rate = max(_SLOWEST, rate)
        self._since, self._sent, self._refused = now, 0, 0


def wait_hint(headers: Mapping[str, str]) -> float | None:
    """In seconds. Azure sends a zero in one header beside a real wait in the other."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            if (seconds := mktime_tz(date) - time.time() if date else float(value) * scale) > 0:
                return seconds
    return None
