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

MAX_REPLY_BYTES = 8 << 20
_CONNECT_SECONDS = 15
_LOOKUP_SECONDS = 3


class Unreachable(NoAnswer):
    """No connection could be made, so nothing was billed."""


class Abandoned(NoAnswer):
    """We stopped waiting or reading, and the provider may bill all the same."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(fault, message)
        self.charge = None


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
        self._limits = httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)).as_dict()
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

    def prepare(self, method: str, url: str, headers: Mapping[str, str], content: bytes | None) -> httpx.Request:
        if url not in self._urls:
            try:
                self._urls[url] = httpx.URL(url)
            except httpx.InvalidURL as error:
                raise ToolselectError(f"{self._origin} is not a usable address ({error}). Correct it.") from None
        headers = {"user-agent": "toolselect", **headers}
        return httpx.Request(
            method, self._urls[url], headers=headers, content=content, extensions={"timeout": self._limits}
        )

    def grow_to(self, threads: int) -> None:
        while self._threads < threads:
            # Daemons, so that Ctrl-C need not wait for a slow reply.
            threading.Thread(target=self._work, args=(self._client(),), daemon=True).start()
            self._threads += 1

    def send(self, request: httpx.Request, done: OnDone) -> None:
        self._tasks.put((request, done))

    def get(self, path: str) -> Any:
        """A small lookup beside the real work. None if it fails."""
        with self._client() as client:
            request = self.prepare("GET", self._origin + path, {}, None)
            request.extensions["timeout"] = httpx.Timeout(_LOOKUP_SECONDS).as_dict()
            try:
                return self._exchange(client, request).json()
            except NoAnswer:
                return None

    def close(self) -> None:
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
        content = bytearray()
        try:
            with closing(client.send(request, stream=True)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    self._require_within_limits(len(content), start)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            problem = f"Cannot connect to {self._origin} ({error}). Check the address, and that the server runs."
            raise Unreachable(Fault.OUTAGE, problem) from None
        except httpx.TimeoutException:
            raise Abandoned(Fault.OUTAGE, f"No reply came in {self._timeout:g} s. Raise --timeout.") from None
        except httpx.HTTPError as error:
            failure_type = Abandoned if content else NoAnswer
            raise failure_type(Fault.OUTAGE, f"The connection broke ({type(error).__name__}).") from None
        return Response(
            status=response.status_code,
            headers=response.headers,
            content=bytes(content),
            latency=time.monotonic() - start,
        )

    def _require_within_limits(self, size: int, start: float) -> None:
        if size > MAX_REPLY_BYTES:
            problem = f"The reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MB. Set max_tokens."
            raise Abandoned(Fault.REQUEST, problem)
        # httpx's own timeout is for each read, so a body that drips would never meet it.
        if time.monotonic() - start > self._timeout:
            raise httpx.ReadTimeout("too slow")
