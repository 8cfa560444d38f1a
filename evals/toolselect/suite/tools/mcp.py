"""Lists an MCP server's tools, through the official SDK."""

import asyncio
import logging
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TextIO, cast

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from toolselect.core.json_values import Json
from toolselect.core.secrets import SHORTEST_KEY
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.mcp_config import server_entry
from toolselect.wording import excerpt

_MOST_PAGES = 1000
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
# Beyond the SDK's own short list, what launchers such as uvx and npx need to find their packages.
_INHERITED = re.compile(r"(?i)\w*_proxy|ssl_cert_\w+|\w*_ca_(bundle|certs)|(uv|pip|npm_config|xdg|lc)_\w+|lang|tmpdir")

logging.getLogger("mcp").addHandler(logging.NullHandler())


@dataclass
class _Server:
    shown: str
    """As it was written, with no variable expanded."""
    timeout: float
    folder: Path
    url: str = ""
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)


def list_mcp_tools(spec: SourceSpec, context: LoadContext, environment: dict[str, str]) -> list[Json]:
    server = _server(spec, context, environment)
    with tempfile.TemporaryFile("w+", errors="replace") as log, ThreadPoolExecutor(1) as thread:
        try:
            # In a thread of its own, since a notebook already runs an event loop in this one.
            return thread.submit(asyncio.run, _list(server, log)).result()
        except Exception as error:
            log.seek(0)
            said = " ".join(log.read().strip().splitlines()[-3:])
            detail = _cause(error, server) + (f" It said: {said}" if said else "")
            for secret in server.secrets:
                detail = detail.replace(secret, "[removed]")
            raise InputError(
                f"Cannot list the tools of {server.shown}: {excerpt(detail, 600)} Check that it starts by itself."
            ) from None


def _server(spec: SourceSpec, context: LoadContext, environment: dict[str, str]) -> _Server:
    root = root_of(context.path)
    entry: Json = {}
    target = spec.mcp
    if spec.mcp_config:
        path = context.resolve(spec.mcp_config)
        entry = server_entry(context.files.text(path), path, spec.server)
        target = entry.get("url") or entry.get("serverUrl") or [entry.get("command"), *entry.get("args", [])]
    try:
        words = shlex.split(target, posix=sys.platform != "win32") if isinstance(target, str) else target
    except ValueError as error:
        raise InputError(f"The mcp command cannot be split into words ({error}). Write it as a list.") from error
    if not isinstance(words, list) or not words or not all(isinstance(word, str) for word in words):
        raise InputError("An MCP server needs a command or a URL, as in mcp: uvx mcp-server-git")
    server = _Server(spec.server or words[0].partition("?")[0], spec.timeout, root)
    known = environment | {"workspaceFolder": str(root)}

    def value_of(found: re.Match[str]) -> str:
        value = known.get(found[1], found[2])
        if value is None:
            raise InputError(f"${{{found[1]}}} is not set, or is a provider's key, which no source gets. Set another.")
        server.secrets += [value] if len(value) >= SHORTEST_KEY else []
        return value

    def expanded(values: Json) -> dict[str, str]:
        return {name: _VARIABLE.sub(value_of, str(value)) for name, value in values.items()}

    server.command = [_VARIABLE.sub(value_of, word) for word in words]
    server.url = server.command[0] if re.match("https?://", server.command[0]) else ""
    inherited = {name: value for name, value in environment.items() if _INHERITED.fullmatch(name)}
    server.env = inherited | expanded(entry.get("env", {}) | spec.env)
    server.headers = expanded(entry.get("headers", {}) | spec.headers)
    server.folder = root / _VARIABLE.sub(value_of, str(entry.get("cwd", ".")))
    if not server.folder.is_dir():
        raise InputError(f"The server's cwd, {entry.get('cwd')}, is not a folder. Correct it.")
    return server


async def _list(server: _Server, log: IO[str]) -> list[Json]:
    tools: list[Json] = []
    async with asyncio.timeout(server.timeout), AsyncExitStack() as stack:
        transport: Any
        if server.url:
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=server.timeout))
            transport = streamable_http_client(server.url, http_client=http, max_sse_event_size=32 << 20)
        else:
            program, *arguments = server.command
            start = StdioServerParameters(command=program, args=arguments, env=server.env, cwd=server.folder)
            transport = stdio_client(start, errlog=cast(TextIO, log))
        client = await stack.enter_async_context(Client(transport))
        cursor = None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools]
            if not (cursor := page.next_cursor):
                return [{key: value for key, value in tool.items() if key != "icons"} for tool in tools]
    raise RuntimeError(f"its list goes on for more than {_MOST_PAGES} pages")


def _cause(error: BaseException, server: _Server) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"it gave no list in {server.timeout:g} s. Raise its timeout."
    if isinstance(error, FileNotFoundError):
        return "there is no such program. Install it, or give its full path."
    return f"{str(error).rstrip('.') or type(error).__name__}."
