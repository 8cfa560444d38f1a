"""Asks a connected MCP server for all its tools, and bears with the ways in which real servers bend the protocol."""

import json
from typing import Any

from mcp import Client, MCPError, types
from mcp.client import MCPMessage, SendNext

from toolselect.core.json_values import Json

_MAX_PAGES = 1000
_OWN_SCHEMA = "x-written-schema"
_CURSOR_REFUSALS = (types.INVALID_PARAMS, types.INVALID_REQUEST)


async def allow_untyped_schemas(message: MCPMessage[Any], call_next: SendNext) -> Json:
    """Middleware. The SDK refuses a whole list for one schema without a type, so that one passes in a wrapper."""
    result = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    for tool in result["tools"]:
        if not isinstance(tool, dict):
            continue
        schema = tool.get("inputSchema") or {}
        if isinstance(schema, dict) and "type" not in schema:
            tool["inputSchema"] = {"type": "object", _OWN_SCHEMA: schema}
    return result


async def list_all_tools(client: Client) -> list[Json]:
    tools: list[Json] = []
    seen_tools: set[str] = set()
    seen_cursors: set[str] = set()
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await _read_page(client, cursor)
        listed = [_as_written(tool) for tool in page.tools]
        new = [tool for tool in listed if _identity(tool) not in seen_tools]
        tools.extend(new)
        seen_tools.update(map(_identity, new))
        # An empty cursor is a cursor too. One that comes again and brought nothing new leads nowhere.
        cursor = page.next_cursor
        if cursor is None or (cursor in seen_cursors and not new):
            return tools
        seen_cursors.add(cursor)
    raise RuntimeError(f"its list goes on for more than {_MAX_PAGES} pages")


async def _read_page(client: Client, cursor: str | None) -> types.ListToolsResult:
    try:
        return await client.list_tools(cursor=cursor)
    except MCPError as error:
        offers_no_tools = error.code == types.METHOD_NOT_FOUND and client.server_capabilities.tools is None
        # Some servers end their list with an empty cursor, and refuse to be given it back.
        was_last_page = cursor == "" and error.code in _CURSOR_REFUSALS
        if offers_no_tools or was_last_page:
            return types.ListToolsResult(tools=[])
        raise


def _as_written(tool: types.Tool) -> Json:
    written = tool.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"icons"})
    written["inputSchema"] = written["inputSchema"].get(_OWN_SCHEMA, written["inputSchema"])
    return written


def _identity(tool: Json) -> str:
    return json.dumps(tool, sort_keys=True)
