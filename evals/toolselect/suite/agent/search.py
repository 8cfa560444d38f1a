"""Finds the tool search in a captured agent's request."""

import re
from typing import Any

from toolselect.core import json_schema
from toolselect.core.json_values import Json, at, text_of
from toolselect.core.location import Location
from toolselect.core.tools import SEARCH_TOOL, USUAL_SEARCH_LIMIT, Search, Tool, Tools

_USUAL_ANTHROPIC_TYPE = "tool_search_tool_bm25_20251119"
_SEARCH_NAME = re.compile(r"(?i)tools?[_-]?search(_tool)?|(search|find|discover)[_-]?tools?")
_STATED_DEFAULT = re.compile(r"(?i)default\w*:? (?:to |is )?([1-9]\d?)\b")


def is_search_entry(entry: Any) -> bool:
    """Whether an entry of a request's tools is the provider's own form of a search."""
    return text_of(at(entry, "type")).startswith("tool_search")


def search_in(entries: list[Any], tools: Tools, location: Location) -> Search | None:
    """`entries` are the request's tools as written, and `tools` are the functions among them."""
    declared = frozenset(tool.name for tool in tools if tool.deferred)
    for entry in filter(is_search_entry, entries):
        if entry.get("execution") == "client":
            tool = _client_tool(entry, location)
            return Search(tool=tool, limit=_limit_of(tool), wire="responses", declared=declared)
        is_usual = entry["type"] in (SEARCH_TOOL, _USUAL_ANTHROPIC_TYPE)
        return Search(anthropic_type="" if is_usual else entry["type"])
    # On Anthropic, a client's search is an ordinary tool beside deferred ones.
    for tool in tools:
        if declared and not tool.deferred and _SEARCH_NAME.fullmatch(tool.name):
            return Search(tool=tool, limit=_limit_of(tool), wire="anthropic")
    return None


def _client_tool(entry: Json, location: Location) -> Tool:
    parameters = entry.get("parameters")
    if not isinstance(parameters, dict):
        parameters = {"type": "object", "properties": {}}
    return Tool(
        name=SEARCH_TOOL, description=text_of(entry.get("description")), parameters=parameters, location=location
    )


def _limit_of(tool: Tool) -> int:
    """The number of results that the tool says it gives."""
    properties = json_schema.properties(tool.parameters)
    schema = properties.get("limit") or properties.get("max_results")
    default = at(schema, "default")
    if isinstance(default, int) and default > 0:
        return default
    stated = _STATED_DEFAULT.search(text_of(at(schema, "description")))
    return int(stated[1]) if stated else USUAL_SEARCH_LIMIT
