"""Posts requests from worker threads. All decisions stay with the thread that called."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cached_property
from queue import SimpleQueue
from typing import Any

from urllib3.connection import port_by_scheme
from urllib3.exceptions import LocationValueError
from urllib3.util import Url, parse_url

from toolselect.errors import ToolselectError
from toolselect.providers.reply import NoAnswer
from toolselect.running.connection import Connection, HttpRequest, Response
from toolselect.running.deadlines import Watchdog
from toolselect.running.route import Route, basic_authorization

_LOOKUP_SECONDS = 3

OnDone = Callable[[Response | Exception], None]
"""Called on a worker thread."""


class WorkerPool:
    """The connections to one host, each with a thread of its own."""

    def __init__(self, origin: str, timeout: float) -> None:
        self._origin = origin
        self._timeout = timeout
        self._watchdog = Watchdog()
        self._tasks: SimpleQueue[tuple[HttpRequest, OnDone] | None] = SimpleQueue()
        self._threads = 0
        self._addresses: dict[str, Url] = {}

    @cached_property
    def _route(self) -> Route:
        return Route(self._origin)

    @cached_property
    def _lookup_connection(self) -> Connection:
        return self._new_connection()

    def _new_connection(self) -> Connection:
        try:
            return Connection(self._route, self._watchdog.new_deadline())
        except (OSError, ValueError, ImportError) as error:
            raise ToolselectError(
                f"Cannot set up a connection ({type(error).__name__}). Check SSL_CERT_FILE, SSL_CERT_DIR and the "
                "proxy variables. A SOCKS proxy needs: pip install 'urllib3[socks]'"
            ) from None

    def prepare(
        self, method: str, url: str, headers: Mapping[str, str], content: bytes, timeout: float | None = None
    ) -> HttpRequest:
        """`timeout` is the seconds for the whole exchange, where this request needs another than the pool's."""
        address = self._address(url)
        all_headers = {"host": address.netloc or "", "user-agent": "toolselect"}
        all_headers |= {name.lower(): value for name, value in headers.items()}
        if address.auth:
            all_headers["authorization"] = basic_authorization(address.auth)
        return HttpRequest(
            method=method,
            url=f"{address.scheme}://{address.netloc}{address.request_uri}",
            path=address.request_uri,
            headers=all_headers,
            content=content,
            timeout=timeout or self._timeout,
        )

    def _address(self, url: str) -> Url:
        if url not in self._addresses:
            try:
                address = parse_url(url)
            except LocationValueError:
                # The library's message would show a password or a key in the address.
                raise ToolselectError(f"{self._origin} is not a usable address. Correct it.") from None
            if address.port == port_by_scheme.get(address.scheme or ""):
                address = address._replace(port=None)
            self._addresses[url] = address
        return self._addresses[url]

    def grow_to(self, threads: int) -> None:
        while self._threads < threads:
            # Daemons, so that Ctrl-C need not wait for a slow reply.
            threading.Thread(target=self._work, args=(self._new_connection(),), daemon=True).start()
            self._threads += 1

    def send(self, request: HttpRequest, done: OnDone) -> None:
        self._tasks.put((request, done))

    def get(self, path: str) -> Any:
        """A small lookup beside the real work. None if it fails."""
        return self.fetch(self.prepare("GET", self._origin + path, {}, b"", timeout=_LOOKUP_SECONDS))

    def fetch(self, request: HttpRequest) -> Any:
        """The body of the response, for which the calling thread waits. None if there is none."""
        with closing(self._lookup_connection) as connection:
            try:
                return connection.exchange(request).json()
            except NoAnswer:
                return None

    def close(self) -> None:
        self._watchdog.close()
        for _ in range(self._threads):
            self._tasks.put(None)

    def _work(self, connection: Connection) -> None:
        with closing(connection):
            while task := self._tasks.get():
                request, done = task
                try:
                    done(connection.exchange(request))
                except Exception as error:
                    done(error)
