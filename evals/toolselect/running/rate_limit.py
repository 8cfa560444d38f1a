"""Finds the rate that a host accepts."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

_SLOWEST_RATE = 1.0
_FASTEST_RATE = 1e5
_SECONDS_REMEMBERED = 4
_SHARE_AT_THE_END = 0.9


class AdaptiveRateLimiter:
    """Sends freely until the first 429. From then on, each second's rate follows what the host has accepted.

    The rate stays just above the best of the last few seconds, and every few seconds it probes higher. That finds
    a limit which has risen, and stops 429s that have nothing to do with our rate from dragging it to nothing.
    """

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._rate: float | None = None
        """Requests a second."""
        self._next_slot = 0.0
        self._paused_until = 0.0
        self._seconds_limited = 0
        self._accepted_rates: deque[float] = deque(maxlen=_SECONDS_REMEMBERED)
        self._seconds_since_a_refusal = 0
        # The current window, of about a second.
        self._window_start = 0.0
        self._sent = 0
        self._refused = 0

    @property
    def is_limiting(self) -> bool:
        return self._rate is not None

    @property
    def opens_at(self) -> float:
        """When the next request may go, on the monotonic clock."""
        return max(self._next_slot, self._paused_until)

    def pause(self, until: float) -> None:
        self._paused_until = max(self._paused_until, until)

    def note_sent(self, now: float, *, waiting: int) -> None:
        """`waiting` is the number of requests that are yet to go."""
        if now - self._window_start >= 1:
            self._close_window(now)
        self._sent += 1
        if self._rate is not None:
            # A late start is made up for, but only briefly, so that idling saves up no burst.
            self._next_slot = max(self._next_slot, now - 0.05) + 1 / self._pace(self._rate, waiting)

    def _pace(self, rate: float, waiting: int) -> float:
        """The last second goes a little slower than the host accepts, since a refusal then would hold up the end."""
        accepted = max(self._accepted_rates, default=0)
        if waiting >= accepted or self._seconds_since_a_refusal >= _SECONDS_REMEMBERED:
            return rate
        return max(_SLOWEST_RATE, _SHARE_AT_THE_END * accepted)

    def note_refused(self) -> None:
        self._refused += 1
        self._seconds_since_a_refusal = 0
        if self._rate is None:
            self._rate = max(self._concurrency, self._sent - self._refused, *self._accepted_rates)

    def _close_window(self, now: float) -> None:
        self._accepted_rates.append(max(0, self._sent - self._refused) / (now - self._window_start))
        if self._rate is not None:
            self._seconds_limited += 1
            if self._seconds_limited == 1:
                # The second of the first 429 began with a burst, and says little about the steady rate.
                self._accepted_rates.clear()
            else:
                self._rate = max(_SLOWEST_RATE, self._next_rate(self._rate))
        self._seconds_since_a_refusal += 1
        self._window_start = now
        self._sent = 0
        self._refused = 0

    def _next_rate(self, rate: float) -> float:
        if not self._refused:
            return min(rate * 1.4, _FASTEST_RATE)
        is_probing = self._seconds_limited % _SECONDS_REMEMBERED == 0
        return max(self._accepted_rates) * (1.6 if is_probing else 1.05)


def wait_hint(headers: Mapping[str, str]) -> float | None:
    """In seconds. Azure sends a zero in one header beside a real wait in the other."""
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else float(value) * seconds_per_unit
            if seconds > 0:
                return seconds
    return None
