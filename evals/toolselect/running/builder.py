"""Turns one model's requests into HTTP requests."""

from typing import NamedTuple

from msgspec.structs import replace
from pydantic_core import to_json

from toolselect.providers import wires
from toolselect.providers.endpoint import Endpoint
from toolselect.providers.request import Request
from toolselect.running import output_limits
from toolselect.running.connection import HttpRequest
from toolselect.running.host_state import HostState


class _Built(NamedTuple):
    request: Request
    limit: int | None
    http: HttpRequest


class RequestBuilder:
    """Remembers the last request. Repeats follow each other, so that saves building most of them."""

    def __init__(self, endpoint: Endpoint, host: HostState) -> None:
        self._endpoint = endpoint
        self._host = host
        self._last: _Built | None = None
        self.limit_name = output_limits.USUAL_NAME

    def use_newer_limit_name(self) -> None:
        self.limit_name = output_limits.NEWER_NAME
        self._last = None

    def size(self, request: Request) -> int:
        """That of the body, in bytes. It is built with the last limit, which is likely to be the next one too."""
        return len(self.build(request, limit=self._last.limit if self._last else None).content)

    def signed(self, http: HttpRequest) -> HttpRequest:
        """The request as it may be sent just now. Repeats and retries share `http`, so a signature goes on a copy."""
        credentials = self._endpoint.credentials
        if credentials is None:
            return http
        signature = {name.lower(): value for name, value in credentials.headers(http.url, http.content).items()}
        # The user's own header wins, as over any other of ours.
        return replace(http, headers=signature | http.headers)

    def build(self, request: Request, *, limit: int | None) -> HttpRequest:
        """`limit` is an output limit of ours."""
        last = self._last
        if last and last.request is request and last.limit == limit:
            return last.http
        to_send = output_limits.with_limit(request, limit, name=self.limit_name) if limit else request
        path, body = wires.build(to_send)
        url = self._endpoint.url(path)
        timeout = self._host.timeout_for(request.model)
        http = self._host.workers.prepare("POST", url, self._endpoint.headers, to_json(body), timeout=timeout)
        self._last = _Built(request=request, limit=limit, http=http)
        return http
