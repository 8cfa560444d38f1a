"""Holds a whole exchange to its timeout.

httpx's own timeout is for each read, so headers that drip, or an endless `102 Processing`, would never meet it.
A watchdog thread therefore shuts the socket of any exchange that is overdue, which wakes the thread that waits on it.
"""

import math
import socket
import threading
import time
from contextlib import suppress
from typing import Any

_TICK_SECONDS = 0.1
# The events of httpx's `trace` extension that hand over a new socket.
_CONNECTED = (".connect_tcp.complete", ".start_tls.complete")


class Deadline:
    """When one thread's current exchange must end."""

    def __init__(self) -> None:
        self.has_passed = False
        self.socket: socket.socket | None = None
        self._due = math.inf
        # Without it, a shutdown that was meant for one exchange could hit the next.
        self._lock = threading.Lock()

    def start(self, seconds: float) -> None:
        self.has_passed = False
        self._due = time.monotonic() + seconds

    def cancel(self) -> None:
        with self._lock:
            self._due = math.inf

    def enforce(self) -> None:
        with self._lock:
            if time.monotonic() < self._due:
                return
            self.has_passed = True
            if self.socket is not None:
                # A TLS socket's own method would also drop the state that the waiting thread is using.
                with suppress(OSError):
                    socket.socket.shutdown(self.socket, socket.SHUT_RDWR)


class Watchdog:
    """Enforces the deadlines of the threads that talk to one host."""

    def __init__(self) -> None:
        self._deadlines: dict[int, Deadline] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def deadline(self) -> Deadline:
        """That of the calling thread."""
        thread = threading.get_ident()
        if thread not in self._deadlines:
            self._deadlines[thread] = Deadline()
        return self._deadlines[thread]

    def trace(self, event: str, info: dict[str, Any]) -> None:
        """httpx calls this at each stage of an exchange, on the thread that makes it."""
        if event.endswith(_CONNECTED):
            self.deadline().socket = info["return_value"].get_extra_info("socket")

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_TICK_SECONDS):
            for deadline in list(self._deadlines.values()):
                deadline.enforce()
