"""Connects to an MCP server and lists its tools, through the official SDK."""

import asyncio
import json
import logging
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from copy import copy
from typing import IO, Any, Literal, NamedTuple, TextIO, cast
from urllib.parse import urlsplit

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from toolselect.core.json_values import Json
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.mcp_config import ClientConfig, read_config
from toolselect.suite.tools.mcp_listing import allow_untyped_schemas, list_all_tools
from toolselect.suite.tools.mcp_server import McpServer, resolve_server
from toolselect.wording import excerpt

_MAX_EVENT_BYTES = 32 << 20
_REMOVED = "[removed]"
# Long, and with a digit. A password such as "postgres" is also a word of the tools' own text, which must stay.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w[\w.+/=~-]{15,}", re.ASCII)
_NODE_ERROR = re.compile(r"\w*Error( \[\w+\])?: ")

# A failure is reported once, below, and not also by the SDK's log.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class _Connection(NamedTuple):
    """One way to connect. `auto` begins with server/discover, and `legacy` with the older handshake."""

    transport: Literal["stdio", "http", "sse"]
    mode: Literal["auto", "legacy"]


def list_mcp_tools(spec: SourceSpec, context: LoadContext, environment: dict[str, str]) -> Json:
    """The server's `instructions` and `tools`. For a whole client config, those of each of its `servers`."""
    config = None
    if spec.mcp_config:
        path = context.resolve(spec.mcp_config)
        config = read_config(context.files.text(path), path)
        if not spec.server and len(config.servers) > 1:
            return {"servers": _list_servers(spec, config, context, environment)}
    return _list_server(resolve_server(spec, config, context, environment))


def _list_servers(spec: SourceSpec, config: ClientConfig, context: LoadContext, environment: dict[str, str]) -> Json:
    if spec.headers:
        raise InputError(
            "These headers would go to every server of the file. Name the one that they are for, with server:"
        )
    if not config.enabled_names():
        raise InputError(f"Every server in {spec.mcp_config} is disabled. Enable one, or name it with server:")
    servers = []
    for name in config.enabled_names():
        of_server = copy(spec)
        of_server.server = name
        try:
            servers.append(resolve_server(of_server, config, context, environment))
        except InputError as error:
            if error.location:
                raise
            raise InputError(f"Cannot start {name}: {error}") from None
    return {server.name: _list_server(server) for server in servers}


def _list_server(server: McpServer) -> Json:
    with tempfile.TemporaryFile("w+", errors="replace") as stderr, ThreadPoolExecutor(1) as thread:
        try:
            # In a thread of its own, since a notebook already runs an event loop in this one.
            listed = thread.submit(asyncio.run, _connect_and_list(server, stderr)).result()
        except Exception as error:
            stderr.seek(0)
            raise _listing_failed(server, error, stderr.read()) from None
    return _without_credentials(listed, server)


def _without_credentials(listed: Json, server: McpServer) -> Json:
    """A server may quote its own token, as in its instructions, and the snapshot gets committed."""
    text = json.dumps(listed)
    for secret in sorted(server.credentials, key=len, reverse=True):
        if _TOKEN.fullmatch(secret):
            text = text.replace(secret, _REMOVED)
    cleaned: Json = json.loads(text)
    return cleaned


async def _connect_and_list(server: McpServer, stderr: IO[str]) -> Json:
    async with asyncio.timeout(server.timeout), AsyncExitStack() as stack:
        client = await _connect(server, stderr, stack)
        tools = [tool for tool in await list_all_tools(client) if server.entry.offers(tool["name"])]
        return {"instructions": client.instructions or None, "tools": tools}


async def _connect(server: McpServer, stderr: IO[str], stack: AsyncExitStack) -> Client:
    """Tries each way in turn. If none works, the failure of the likeliest is the one to report."""
    failures = []
    for connection in _connections(server):
        stderr.seek(0)
        stderr.truncate()
        try:
            async with AsyncExitStack() as attempt:
                transport = await _open_transport(server, connection, stderr, attempt)
                client = Client(transport, mode=connection.mode, middleware=[allow_untyped_schemas])
                await attempt.enter_async_context(client)
                stack.push_async_exit(attempt.pop_all())
                return client
        except Exception as error:
            failures.append(error)
    raise failures[0]


def _connections(server: McpServer) -> list[_Connection]:
    """Some older servers exit on server/discover. A URL does not always say which transport it speaks."""
    if not server.url:
        return [_Connection("stdio", "auto"), _Connection("stdio", "legacy")]
    http = [_Connection("http", "auto"), _Connection("http", "legacy")]
    sse = [_Connection("sse", "legacy")]
    if server.entry.type == "sse" or urlsplit(server.url).path.rstrip("/").endswith("/sse"):
        return sse + http
    return http + sse


async def _open_transport(server: McpServer, connection: _Connection, stderr: IO[str], stack: AsyncExitStack) -> Any:
    if server.url and connection.transport == "sse":
        return sse_client(
            server.url, headers=server.headers, timeout=server.timeout, max_sse_event_size=_MAX_EVENT_BYTES
        )
    if server.url:
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=server.timeout))
        return streamable_http_client(server.url, http_client=http, max_sse_event_size=_MAX_EVENT_BYTES)
    program, *arguments = server.command
    parameters = StdioServerParameters(command=program, args=arguments, env=server.env, cwd=server.folder)
    return stdio_client(parameters, errlog=cast(TextIO, stderr))


def _listing_failed(server: McpServer, error: Exception, stderr: str) -> InputError:
    detail = _cause(error, server)
    last_lines = _telling_lines(stderr)
    if last_lines:
        detail += f" It said: {last_lines}"
    # Longest first, because one secret may contain another.
    for secret in sorted(server.credentials.union(server.secrets), key=len, reverse=True):
        detail = detail.replace(secret, _REMOVED)
    return InputError(f"Cannot list the tools of {server.name}: {excerpt(detail, 600)} Check that it starts by itself.")


def _telling_lines(stderr: str) -> str:
    """The last few, except that Node puts its error above a trace and a line with its version."""
    lines = stderr.strip().splitlines()
    errors = [line for line in lines if _NODE_ERROR.match(line)]
    if errors and any(line.startswith("Node.js v") for line in lines):
        return errors[-1]
    return " ".join(lines[-3:])


def _cause(error: BaseException, server: McpServer) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"it gave no list in {server.timeout:g} s. Raise its timeout."
    if isinstance(error, httpx2.HTTPStatusError):
        # Its own message holds the URL, whose query can hold a token.
        return f"it answered with HTTP {error.response.status_code}."
    if isinstance(error, FileNotFoundError):
        return "there is no such program. Install it, or give its full path."
    return f"{str(error).rstrip('.') or type(error).__name__}."
