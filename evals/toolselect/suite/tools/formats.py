"""Reads tools as MCP, OpenAI, Anthropic, Gemini and Bedrock spell them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from toolselect.core.case import NO_TOOL
from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.suite.parsing.located import CUT_SHORT, Map, cut_path, is_blank, locate, located_items, typed
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools import schema_dialects
from toolselect.wording import excerpt, nearest, suggest

CONTAINERS = ("tools", "functionDeclarations", "function_declarations", "functions", "toolConfig", "result")
_WRAPPERS = ("function", "toolSpec")
_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema")
_OWN_KEYS = ("name", "description", "parameters", "strict", "read_only", "idempotent")
_VENDOR_KEYS = frozenset(
    {"type", "title", "annotations", "_meta", "icons", "outputSchema", "output_schema", "execution", "cache_control"}
    | {"defer_loading", "input_examples", "behavior", "response", "responseJsonSchema", "response_json_schema"}
)
_NEVER_SENTENCES = frozenset(
    {"type", "minimum", "maximum", "strict", "read_only", "idempotent", "additionalProperties"}
)
_ROOT_KEYWORDS = frozenset({"type", "properties", "$ref", "anyOf", "oneOf", "allOf"})
_NAME_IN_JSON = re.compile(r'"name"\s*:\s*"([^"\n]*)"|\n')


class ToolReader:
    def __init__(self, problems: Problems, json_text: str = "") -> None:
        self._problems = problems
        # JSON's parser keeps no lines, so a tool's line is that of its name.
        self._name_lines: defaultdict[str, deque[int]] = defaultdict(deque)
        line = 1
        for found in _NAME_IN_JSON.finditer(json_text):
            if found[1] is not None:
                self._name_lines[found[1]].append(line)
            line += found[0].count("\n")

    def read(self, value: Any, location: Location) -> Iterator[Tool]:
        for entry, where in located_items(value, location):
            if isinstance(entry, list):
                yield from self.read(entry, where)
            elif not isinstance(entry, dict):
                self._problems.add(where, f"{excerpt(repr(entry), 60)} is no tool. Give a name and a description.")
            elif container := _container(entry):
                yield from self.read(entry[container], where)
            elif reason := _never_offered(entry):
                name = entry.get("name") or entry.get("type") or next(iter(entry))
                self._problems.note(where, f"Skipped {name}: {reason}.")
            elif tool := self._tool(entry, where):
                yield tool

    def _tool(self, entry: Json, location: Location) -> Tool | None:
        inner = next((entry[key] for key in _WRAPPERS if isinstance(entry.get(key), dict)), entry)
        for key in entry.keys() & {"description", *_SCHEMA_KEYS} if inner is not entry else ():
            self._problems.add(locate(entry, location, key), f"{key} stands outside the tool. Move it beside the name.")
        name, description = inner.get("name"), inner.get("description")
        if not isinstance(name, str) or not name.strip():
            self._problems.add(location, "This tool has no name. Give it a name, a description and parameters.")
            return None
        if not isinstance(inner, Map) and self._name_lines[name]:
            location = Location(location.file, self._name_lines[name].popleft())
        if name == NO_TOOL:
            self._problems.add(location, "A tool cannot be called none, which in a label means no tool. Rename it.")
        if (cut := cut_path(entry, besides=_NEVER_SENTENCES)) is not None:
            self._problems.add(locate(entry, location, *cut), CUT_SHORT)
        if not isinstance(description, str | None):
            self._problems.add(locate(inner, location, "description"), "A description must be text. Quote it.")
        self._check_keys(
            inner, location, foreign=inner is not entry or bool(inner.keys() & {"type", *_SCHEMA_KEYS[1:]})
        )
        hints = typed(entry.get("annotations"))
        hints = hints if isinstance(hints, dict) else {}
        return Tool(
            name=str(name),
            description="" if is_blank(description) else str(description),
            parameters=self._schema(inner, location),
            location=location,
            strict=self._flag(inner, "strict", location)
            or (inner is not entry and self._flag(entry, "strict", location)),
            read_only=self._flag(entry, "read_only", location) or hints.get("readOnlyHint") is True,
            idempotent=self._flag(entry, "idempotent", location) or hints.get("idempotentHint") is True,
        )

    def _check_keys(self, entry: Json, location: Location, *, foreign: bool) -> None:
        """Vendors keep adding keys, so in their spellings only a near miss counts as a mistake."""
        for key in entry:
            known = key in _OWN_KEYS or key in _SCHEMA_KEYS or key in _VENDOR_KEYS
            holds_the_schema = isinstance(entry[key], dict) and not entry.keys() & set(_SCHEMA_KEYS)
            if not known and (not foreign or holds_the_schema or nearest(key, ("description", *_SCHEMA_KEYS), 0.8)):
                self._problems.add(locate(entry, location, key), f"Unknown key {key}. {suggest(key, _OWN_KEYS)}")

    def _flag(self, entry: Json, key: str, location: Location) -> bool:
        value = typed(entry.get(key))
        if not isinstance(value, bool | None):
            self._problems.add(locate(entry, location, key), f"{key} must be true or false.")
        return value is True

    def _schema(self, entry: Json, location: Location) -> Json:
        key = next((key for key in _SCHEMA_KEYS if not is_blank(entry.get(key))), _SCHEMA_KEYS[0])
        raw = entry.get(key)
        schema = schema_dialects.standard(raw["json"] if isinstance(raw, dict) and list(raw) == ["json"] else raw)
        if isinstance(schema, dict) and _ROOT_KEYWORDS & set(schema) and schema.get("type", "object") == "object":
            return schema
        if schema not in (None, {}):
            self._problems.add(
                locate(entry, location, key),
                f"{key} of {entry['name']} must be the JSON Schema of an object: "
                "{type: object, properties: {NAME: {type: string}}}.",
            )
        return {"type": "object", "properties": {}}


def _container(entry: Json) -> str | None:
    is_tool = "description" in entry and "name" in entry and any(key in entry for key in _SCHEMA_KEYS)
    return None if is_tool else next((key for key in CONTAINERS if isinstance(entry.get(key), dict | list)), None)


def _never_offered(entry: Json) -> str | None:
    if "cachePoint" in entry:
        return "it is a cache marker, not a tool"
    has_schema = any(key in entry for key in (*_SCHEMA_KEYS, *_WRAPPERS))
    if isinstance(kind := entry.get("type"), str) and not nearest(kind, ("function", "object"), 0.8) and not has_schema:
        return f"it is a provider's own kind of tool ({kind}), not a function"
    if len(entry) == 1 and not entry.keys() & {*_WRAPPERS, *_OWN_KEYS} and isinstance(next(iter(entry.values())), dict):
        inside = next(iter(entry.values()))
        return None if "description" in inside else "the provider runs it"
    visibility: Any = entry
    for key in ("_meta", "ui", "visibility"):
        visibility = visibility.get(key) if isinstance(visibility, dict) else None
    if isinstance(visibility, list) and "model" not in visibility:
        return "it is visible to the app only"
    return None
