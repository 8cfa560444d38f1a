"""Posts requests from worker threads. All decisions stay with the thread that called."""

import json
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from queue import SimpleQueue
from typing import Any

import httpx

from toolselect.errors import ToolselectError
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running.deadlines import Watchdog

MAX_REPLY_BYTES = 8 << 20
_CONNECT_SECONDS = 15
_LOOKUP_SECONDS = 3


class Unreachable(NoAnswer):
    """No connection could be made, so nothing was billed."""


class Broken(NoAnswer):
    """The exchange failed when the provider may have read the request, so it may bill all the same."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(fault, message)
        self.charge = None


class Abandoned(Broken):
    """We stopped waiting or reading, or the reply stopped halfway."""


@dataclass(slots=True)
class Response:
    """A whole HTTP response, and the seconds that it took."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    latency: float

    def json(self) -> Any:
        """The body, as text where it is not JSON."""
        text = self.content.decode(errors="replace")
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return text


OnDone = Callable[[Response | Exception], None]
"""Called on a worker thread."""


class _NoCookies(httpx.Cookies):
    """Requests are built outside the client and carry no cookies. Looking for them costs a tenth of the CPU."""

    def extract_cookies(self, response: httpx.Response) -> None:
        pass


class _Client(httpx.Client):
    cookies: Any = _NoCookies()


class WorkerPool:
    """The connections to one host. Each thread has its own client, since a shared pool costs ten times the CPU."""

    def __init__(self, origin: str, timeout: float) -> None:
        self._origin = origin
        self._timeout = timeout
        self._watchdog = Watchdog()
        self._tasks: SimpleQueue[tuple[httpx.Request, OnDone] | None] = SimpleQueue()
        self._threads = 0
        self._urls: dict[str, httpx.URL] = {}

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if self._origin.startswith("https:"):
            return httpx.create_ssl_context()
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def _client(self) -> httpx.Client:
        try:
            return _Client(verify=self._tls)
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise ToolselectError(
                f"Cannot set up a connection ({type(error).__name__}). Check SSL_CERT_FILE, SSL_CERT_DIR and the "
                "proxy variables. A SOCKS proxy needs: pip install 'httpx[socks]'"
            ) from None

    def prepare(
        self, method: str, url: str, headers: Mapping[str, str], content: bytes | None, timeout: float | None = None
    ) -> httpx.Request:
        """`timeout` is the seconds for the whole exchange, where this request needs another than the pool's."""
        if url not in self._urls:
            try:
                self._urls[url] = httpx.URL(url)
            except httpx.InvalidURL as error:
                raise ToolselectError(f"{self._origin} is not a usable address ({error}). Correct it.") from None
        headers = {"user-agent": "toolselect", **headers}
        timeout = timeout or self._timeout
        limits = httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        extensions = {"timeout": limits.as_dict(), "trace": self._watchdog.trace}
        return httpx.Request(method, self._urls[url], headers=headers, content=content, extensions=extensions)

    def grow_to(self, threads: int) -> None:
        while self._threads < threads:
            # Daemons, so that Ctrl-C need not wait for a slow reply.
            threading.Thread(target=self._work, args=(self._client(),), daemon=True).start()
            self._threads += 1

    def send(self, request: httpx.Request, done: OnDone) -> None:
        self._tasks.put((request, done))

    def get(self, path: str) -> Any:
        """A small lookup beside the real work. None if it fails."""
        return self.fetch(self.prepare("GET", self._origin + path, {}, None, timeout=_LOOKUP_SECONDS))

    def fetch(self, request: httpx.Request) -> Any:
        """The body of the response, for which the calling thread waits. None if there is none."""
        with self._client() as client:
            try:
                return self._exchange(client, request).json()
            except NoAnswer:
                return None

    def close(self) -> None:
        self._watchdog.close()
        for _ in range(self._threads):
            self._tasks.put(None)

    def _work(self, client: httpx.Client) -> None:
        with client:
            while task := self._tasks.get():
                request, done = task
                try:
                    done(self._exchange(client, request))
                except Exception as error:
                    done(error)

    def _exchange(self, client: httpx.Client, request: httpx.Request) -> Response:
        start = time.monotonic()
        timeout = request.extensions["timeout"]["read"]
        content = bytearray()
        deadline = self._watchdog.deadline()
        deadline.start(timeout)
        try:
            with closing(client.send(request, stream=True)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    _require_within_size(content)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            problem = f"Cannot connect to {self._origin} ({error}). Check the address, and that the server runs."
            raise Unreachable(Fault.OUTAGE, problem) from None
        except httpx.HTTPError as error:
            if deadline.has_passed or isinstance(error, httpx.TimeoutException):
                raise _timed_out(timeout) from None
            failure_type = Abandoned if content else Broken
            raise failure_type(Fault.OUTAGE, f"The connection broke ({type(error).__name__}).") from None
        finally:
            deadline.cancel()
        # A body with no stated length seems complete when its socket is shut.
        if deadline.has_passed:
            raise _timed_out(timeout)
        return Response(
            status=response.status_code,
            headers=response.headers,
            content=bytes(content),
            latency=time.monotonic() - start,
        )


def _timed_out(timeout: float) -> Abandoned:
    return Abandoned(Fault.OUTAGE, f"No reply came in {timeout:g} s. Raise --timeout.")


def _require_within_size(content: bytearray) -> None:
    if len(content) > MAX_REPLY_BYTES:
        problem = f"The reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MB. Set max_tokens."
        raise Abandoned(Fault.REQUEST, problem)
