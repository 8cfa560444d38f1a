"""Holds a whole exchange to its timeout.

A socket's own timeout is for each read, so headers that drip, or an endless `102 Processing`, would never meet it.
A watchdog thread therefore shuts the socket of any exchange that is overdue, which wakes the thread that waits on it.
"""

import math
import socket
import threading
import time
from contextlib import suppress

from urllib3.connection import HTTPConnection
from urllib3.util.ssltransport import SSLTransport

_TICK_SECONDS = 0.1


class Deadline:
    """When one connection's current exchange must end."""

    def __init__(self) -> None:
        self.has_passed = False
        self.connector: HTTPConnection | None = None
        """What holds its socket, from the moment that there is one."""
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
            if self.connector is not None:
                _shut(self.connector.sock)


def _shut(channel: socket.socket | SSLTransport | None) -> None:
    if isinstance(channel, SSLTransport):
        # TLS inside the TLS of a proxy.
        channel = channel.socket
    if channel is not None:
        # A TLS socket's own method would also drop the state that the waiting thread is using.
        with suppress(OSError):
            socket.socket.shutdown(channel, socket.SHUT_RDWR)


class Watchdog:
    """Enforces the deadlines of the connections to one host."""

    def __init__(self) -> None:
        self._deadlines: list[Deadline] = []
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def new_deadline(self) -> Deadline:
        deadline = Deadline()
        self._deadlines.append(deadline)
        return deadline

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_TICK_SECONDS):
            for deadline in self._deadlines:
                deadline.enforce()
