"""Connects to an MCP server and lists its tools, through the official SDK."""

import asyncio
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import IO, Any, TextIO, cast

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from toolselect.core.json_values import Json
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.mcp_server import McpServer, resolve_server
from toolselect.wording import excerpt

_MAX_PAGES = 1000
_MAX_EVENT_BYTES = 32 << 20

# A failure is reported once, below, and not also by the SDK's log.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def list_mcp_tools(spec: SourceSpec, context: LoadContext, environment: dict[str, str]) -> Json:
    """The server's `instructions` and `tools`."""
    server = resolve_server(spec, context, environment)
    with tempfile.TemporaryFile("w+", errors="replace") as stderr, ThreadPoolExecutor(1) as thread:
        try:
            # In a thread of its own, since a notebook already runs an event loop in this one.
            return thread.submit(asyncio.run, _connect_and_list(server, stderr)).result()
        except Exception as error:
            stderr.seek(0)
            raise _listing_failed(server, error, stderr.read()) from None


async def _connect_and_list(server: McpServer, stderr: IO[str]) -> Json:
    tools: list[Json] = []
    async with asyncio.timeout(server.timeout), AsyncExitStack() as stack:
        transport = await _open_transport(server, stderr, stack)
        client = await stack.enter_async_context(Client(transport))
        cursor = None
        for _ in range(_MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            for tool in page.tools:
                tools.append(tool.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"icons"}))
            cursor = page.next_cursor
            if not cursor:
                return {"instructions": client.instructions or None, "tools": tools}
    raise RuntimeError(f"its list goes on for more than {_MAX_PAGES} pages")


async def _open_transport(server: McpServer, stderr: IO[str], stack: AsyncExitStack) -> Any:
    if server.url:
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=server.timeout))
        return streamable_http_client(server.url, http_client=http, max_sse_event_size=_MAX_EVENT_BYTES)
    program, *arguments = server.command
    parameters = StdioServerParameters(command=program, args=arguments, env=server.env, cwd=server.folder)
    return stdio_client(parameters, errlog=cast(TextIO, stderr))


def _listing_failed(server: McpServer, error: Exception, stderr: str) -> InputError:
    detail = _cause(error, server)
    last_lines = " ".join(stderr.strip().splitlines()[-3:])
    if last_lines:
        detail += f" It said: {last_lines}"
    for secret in server.secrets:
        detail = detail.replace(secret, "[removed]")
    return InputError(f"Cannot list the tools of {server.name}: {excerpt(detail, 600)} Check that it starts by itself.")


def _cause(error: BaseException, server: McpServer) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"it gave no list in {server.timeout:g} s. Raise its timeout."
    if isinstance(error, FileNotFoundError):
        return "there is no such program. Install it, or give its full path."
    return f"{str(error).rstrip('.') or type(error).__name__}."
