"""One thread's connection to a host, and the ways in which an exchange on it can fail.

urllib3 opens the socket and undoes compression. The exchange itself is left to http.client, at half the CPU.
"""

import http.client
import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import urllib3
from msgspec import Struct
from urllib3.util import wait_for_read

from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running.deadlines import Deadline
from toolselect.running.route import Route

MAX_REPLY_BYTES = 8 << 20
TOO_DEEP = "The reply is nested too deeply to store. Set max_tokens."
_CHUNK_BYTES = 1 << 16
_CONNECT_SECONDS = 15
# A server or a router may drop an idle connection unannounced, and a request that is lost there may count as billed.
_LONGEST_IDLE_SECONDS = 5
_FAILURES = (OSError, ValueError, http.client.HTTPException, urllib3.exceptions.HTTPError)


class Unreachable(NoAnswer):
    """No connection could be made, so nothing was billed."""


class Broken(NoAnswer):
    """The exchange failed when the provider may have read the request, so it may bill all the same."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(fault, message)
        self.charge = None


class Abandoned(Broken):
    """We stopped waiting or reading, or the reply stopped halfway."""


class HttpRequest(Struct, frozen=True, kw_only=True):
    """A request as it is sent."""

    method: str
    url: str
    path: str
    """With the query."""
    headers: dict[str, str]
    """Their names are in lower case."""
    content: bytes
    timeout: float
    """The seconds for the whole exchange."""


class Response(Struct):
    """A whole HTTP response, and the seconds that it took."""

    status: int
    headers: Mapping[str, str]
    """Their names are in lower case."""
    content: bytes
    latency: float

    def json(self) -> Any:
        """The body, as text where it is not JSON."""
        text = self.content.decode("utf-8-sig", errors="replace")
        try:
            return json.loads(text)
        except ValueError:
            return text
        except RecursionError:
            raise Broken(Fault.REQUEST, TOO_DEEP) from None


class Connection:
    """Makes one exchange at a time, and connects whenever it must. It never retries or follows a redirect."""

    def __init__(self, route: Route, deadline: Deadline) -> None:
        self._route = route
        self._deadline = deadline
        # It needs no host, since it is handed its socket and each request has a `host` header.
        self._http = http.client.HTTPConnection("")
        self._http.auto_open = False
        self._http.response_class = _FinalResponse
        self._last_used = 0.0

    def close(self) -> None:
        self._http.close()

    def exchange(self, request: HttpRequest) -> Response:
        self._deadline.start(request.timeout)
        try:
            return self._exchange(request)
        except NoAnswer:
            self.close()
            raise
        finally:
            self._deadline.cancel()
            self._last_used = time.monotonic()

    def _exchange(self, request: HttpRequest) -> Response:
        start = time.monotonic()
        if not self._is_usable():
            self._connect(min(request.timeout, _CONNECT_SECONDS))
        content = bytearray()
        try:
            self._send(request)
            with self._http.getresponse() as response:
                headers = {name.lower(): value for name, value in response.getheaders()}
                for chunk in _chunks(response, headers):
                    content += chunk
                    _require_within_size(content)
        except _FAILURES as error:
            if self._deadline.has_passed or isinstance(error, TimeoutError):
                raise _timed_out(request) from None
            failure_type = Abandoned if content else Broken
            raise failure_type(Fault.OUTAGE, f"The connection broke ({type(error).__name__}).") from None
        # A body with no stated length seems complete when its socket is shut.
        if self._deadline.has_passed:
            raise _timed_out(request)
        return Response(
            status=response.status, headers=headers, content=bytes(content), latency=time.monotonic() - start
        )

    def _is_usable(self) -> bool:
        if self._http.sock is None or time.monotonic() - self._last_used > _LONGEST_IDLE_SECONDS:
            return False
        # Between exchanges, there is something to read only if the server has hung up.
        return not wait_for_read(self._http.sock, timeout=0)

    def _connect(self, timeout: float) -> None:
        self.close()
        try:
            connector = self._route.connector(timeout)
            self._deadline.connector = connector
            connector.connect()
        except _FAILURES as error:
            cause = error.__cause__ or error
            problem = f"Cannot connect to {self._route.origin} ({cause}). Check the address, and that the server runs."
            raise Unreachable(Fault.OUTAGE, problem) from None
        self._http.sock = connector.sock

    def _send(self, request: HttpRequest) -> None:
        if self._http.sock.gettimeout() != request.timeout:
            self._http.sock.settimeout(request.timeout)
        target, headers = request.path, request.headers
        if self._route.is_forwarded:
            target, headers = request.url, self._route.proxy_headers | headers
        # A server may refuse a large request and hang up before it has read it all. Its reply says why.
        with suppress(ConnectionError, ssl.SSLEOFError):
            self._http.request(request.method, target, request.content or None, headers)


class _FinalResponse(http.client.HTTPResponse):
    """Passes over all interim responses, such as `102 Processing`. http.client knows only `100 Continue`."""

    def begin(self) -> None:
        super().begin()
        while http.HTTPStatus.SWITCHING_PROTOCOLS < self.status < http.HTTPStatus.OK:
            self.headers = None  # type: ignore[assignment]
            super().begin()


def _chunks(response: http.client.HTTPResponse, headers: dict[str, str]) -> Iterator[bytes]:
    """The body as it arrives, decompressed."""
    read: Callable[[int], bytes] = response.read1
    if encoding := headers.get("content-encoding"):
        decoder = urllib3.HTTPResponse(response, headers={"content-encoding": encoding}, preload_content=False)
        read = decoder.read1
    while chunk := read(_CHUNK_BYTES):
        yield chunk
    if response.length:
        raise http.client.IncompleteRead(b"", response.length)


def _timed_out(request: HttpRequest) -> Abandoned:
    return Abandoned(Fault.OUTAGE, f"No reply came in {request.timeout:g} s. Raise --timeout.")


def _require_within_size(content: bytearray) -> None:
    if len(content) > MAX_REPLY_BYTES:
        problem = f"The reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MB. Set max_tokens."
        raise Abandoned(Fault.REQUEST, problem)
