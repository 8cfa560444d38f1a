"""A server on loopback that stands in for every provider, and is the program's proxy too, which refuses the rest."""

import json
import re
import threading
import zlib
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from toolselect.core.json_values import Json
from toolselect.files.disk import MAX_FILE_BYTES
from toolselect.suite.agent.side_replies import side_reply
from toolselect.suite.traffic.requests import is_request, tools_in

# Clients differ in what they put before these.
_MODEL_PATH = re.compile(
    r"(/chat/completions|/responses|/messages|:(stream)?generateContent|/converse(-stream)?|/api/chat"
    r"|/invoke(-with-response-stream)?|:(stream)?rawPredict)/?$",
    re.IGNORECASE,
)
_GZIP_OR_DEFLATE = zlib.MAX_WBITS | 32


class Capture(Struct, frozen=True, kw_only=True):
    """A request with tools, as the program sent it."""

    path: str
    body: Json


class Listener(ThreadingHTTPServer):
    """Keeps the first request with tools, and notes what else the program tried."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.capture: Capture | None = None
        self.has_captured = threading.Event()
        self.refused_hosts: list[str] = []
        self.unanswered: list[str] = []
        """What it asked of the listener in vain."""
        self.side_requests = 0
        self.before_reply: Callable[[], None] = lambda: None
        """Called while the program still waits, since a reply may end it."""

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.server_port}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A program that is stopped drops its connections, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_CONNECT(self) -> None:
        if self.path != self.server.address:
            self._refuse_host(self.path.removesuffix(":443"))
            return
        # Some clients tunnel even to the proxy itself. The next request then comes on this connection.
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def do_POST(self) -> None:
        address = urlsplit(self.path)
        data = self._read_body()
        if address.netloc not in ("", self.server.address):
            self._refuse_host(address.netloc.rpartition("@")[2])
        elif self.headers.get("Upgrade"):
            self.server.unanswered.append("a WebSocket (turn that transport off)")
            self._fail(426, "toolselect listens over plain HTTP.")
        elif _MODEL_PATH.search(address.path) and is_request(body := _parsed(data, self.headers["Content-Encoding"])):
            self._answer(address.path, body)
        else:
            self.server.unanswered.append(f"{self.command} {address.path}")
            self._fail(404, "toolselect answers only requests to a model.")

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_POST

    def _answer(self, path: str, body: Json) -> None:
        if not tools_in(body) and self.server.capture is None:
            self.server.side_requests += 1
            self._send(200, *side_reply(path, body))
            return
        self.server.capture = self.server.capture or Capture(path=path, body=body)
        # No client retries a 400. After a reply in words, a program might go on to act on them.
        try:
            self._fail(400, "toolselect has read this request, and no model will answer it.")
        finally:
            self.server.has_captured.set()

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(min(int(self.headers.get("Content-Length", 0)), MAX_FILE_BYTES))
        data = bytearray()
        while (size := int(self.rfile.readline().partition(b";")[0], 16)) and len(data) + size <= MAX_FILE_BYTES:
            data += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return bytes(data)

    def _refuse_host(self, host: str) -> None:
        self.server.refused_hosts.append(host)
        self._fail(403, f"toolselect refuses requests to {host} while it reads the agent.")

    def _fail(self, status: int, message: str) -> None:
        error = {"type": "invalid_request_error", "code": status, "message": message}
        self._send(status, "application/json", json.dumps({"type": "error", "error": error, "message": message}))

    def _send(self, status: int, content_type: str, text: str) -> None:
        self.server.before_reply()
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)


def _parsed(data: bytes, encoding: str | None) -> Any:
    try:
        if encoding in ("gzip", "deflate"):
            data = zlib.decompressobj(_GZIP_OR_DEFLATE).decompress(data, MAX_FILE_BYTES)
        return json.loads(data)
    except (ValueError, RecursionError, zlib.error):
        return None
