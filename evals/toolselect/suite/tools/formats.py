"""Reads tools in the formats of MCP, OpenAI, Anthropic, Gemini and Bedrock."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from toolselect.core.case import NO_TOOL
from toolselect.core.json_values import Json, at
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.suite.parsing.located import (
    CUT_SHORT,
    LocatedDict,
    find_cut_text,
    is_blank,
    locate,
    located_items,
    typed,
)
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools import schema_dialects
from toolselect.wording import TYPO_CUTOFF, excerpt, nearest, suggest

# A list of tools may lie under one of these, as in a saved request or an MCP reply.
CONTAINER_KEYS = ("tools", "functionDeclarations", "function_declarations", "functions", "toolConfig", "result")
# OpenAI's chat format and Bedrock put each tool's definition under one of these.
WRAPPER_KEYS = ("function", "toolSpec")

_OWN_KEYS = ("name", "description", "parameters", "strict", "read_only", "idempotent")
_VENDOR_SCHEMA_KEYS = ("inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema")
_SCHEMA_KEYS = ("parameters", *_VENDOR_SCHEMA_KEYS)
_OTHER_VENDOR_KEYS = frozenset(
    {"type", "title", "annotations", "_meta", "icons", "outputSchema", "output_schema", "execution", "cache_control"}
    | {"defer_loading", "input_examples", "behavior", "response", "responseJsonSchema", "response_json_schema"}
)
_KNOWN_KEYS = _OTHER_VENDOR_KEYS.union(_OWN_KEYS, _SCHEMA_KEYS)
# Losing one of these would change what the model sees.
_ESSENTIAL_KEYS = ("description", *_SCHEMA_KEYS)
# A `#` after one of these always starts a real comment.
_KEYS_WITHOUT_PROSE = frozenset(
    {"type", "minimum", "maximum", "strict", "read_only", "idempotent", "additionalProperties"}
)
_OBJECT_KEYWORDS = frozenset({"type", "properties", "$ref", "anyOf", "oneOf", "allOf"})
_NAME_OR_NEWLINE = re.compile(r'"name"\s*:\s*"([^"\n]*)"|\n')


class ToolReader:
    """Finds the tools in one parsed file or inline entry, whatever its format."""

    def __init__(self, problems: Problems, json_text: str = "") -> None:
        """JSON's parser keeps no lines. Given a JSON file's text, a tool gets the line of its name there."""
        self._problems = problems
        self._lines_by_name = _lines_of_names(json_text)

    def read(self, value: Any, location: Location) -> Iterator[Tool]:
        for item, item_location in located_items(value, location):
            if isinstance(item, list):
                yield from self.read(item, item_location)
            elif isinstance(item, dict):
                yield from self._read_mapping(item, item_location)
            else:
                problem = f"{excerpt(repr(item), 60)} is no tool. Give a name and a description."
                self._problems.add(item_location, problem)

    def _read_mapping(self, entry: Json, location: Location) -> Iterator[Tool]:
        container_key = _container_key(entry)
        if container_key:
            yield from self.read(entry[container_key], location)
            return
        reason = _reason_to_skip(entry)
        if reason:
            name = entry.get("name") or entry.get("type") or next(iter(entry))
            self._problems.note(location, f"Skipped {name}: {reason}.")
            return
        tool = self._read_tool(entry, location)
        if tool is not None:
            yield tool

    def _read_tool(self, entry: Json, location: Location) -> Tool | None:
        definition = self._unwrap(entry, location)
        name = definition.get("name")
        if not isinstance(name, str) or not name.strip():
            self._problems.add(location, "This tool has no name. Give it a name, a description and parameters.")
            return None
        if not isinstance(definition, LocatedDict) and self._lines_by_name[name]:
            location = Location(location.file, self._lines_by_name[name].popleft())
        if name == NO_TOOL:
            self._problems.add(location, "A tool cannot be called none, which in a label means no tool. Rename it.")
        self._check_for_cut_text(entry, location)
        description = self._read_description(definition, location)
        self._check_keys(definition, location, is_wrapped=definition is not entry)
        return Tool(
            name=str(name),
            description=description,
            parameters=self._read_schema(definition, location),
            location=location,
            strict=self._read_strict(entry, definition, location),
            read_only=self._read_flag(entry, "read_only", location) or _has_mcp_hint(entry, "readOnlyHint"),
            idempotent=self._read_flag(entry, "idempotent", location) or _has_mcp_hint(entry, "idempotentHint"),
        )

    def _unwrap(self, entry: Json, location: Location) -> Json:
        """The mapping that holds the tool's name: the one under a wrapper key, or else the entry itself."""
        for wrapper_key in WRAPPER_KEYS:
            definition = entry.get(wrapper_key)
            if isinstance(definition, dict):
                self._check_nothing_is_outside(entry, location)
                return definition
        return entry

    def _check_nothing_is_outside(self, wrapper: Json, location: Location) -> None:
        for key in wrapper:
            if key in _ESSENTIAL_KEYS:
                problem = f"{key} stands outside the tool. Move it beside the name."
                self._problems.add(locate(wrapper, location, key), problem)

    def _check_for_cut_text(self, entry: Json, location: Location) -> None:
        cut_path = find_cut_text(entry, skip_keys=_KEYS_WITHOUT_PROSE)
        if cut_path is not None:
            self._problems.add(locate(entry, location, *cut_path), CUT_SHORT)

    def _check_keys(self, definition: Json, location: Location, *, is_wrapped: bool) -> None:
        is_vendor_format = is_wrapped or "type" in definition or _has_any(definition, _VENDOR_SCHEMA_KEYS)
        for key in definition:
            if key in _KNOWN_KEYS:
                continue
            # Vendors keep adding keys, so in their formats only a likely slip is a problem.
            if not is_vendor_format or _is_likely_slip(key, definition):
                self._problems.add(locate(definition, location, key), f"Unknown key {key}. {suggest(key, _OWN_KEYS)}")

    def _read_description(self, definition: Json, location: Location) -> str:
        description = definition.get("description")
        if is_blank(description):
            return ""
        if not isinstance(description, str):
            self._problems.add(locate(definition, location, "description"), "A description must be text. Quote it.")
        return str(description)

    def _read_strict(self, entry: Json, definition: Json, location: Location) -> bool:
        """`strict` may stand inside a wrapper or beside it."""
        if self._read_flag(definition, "strict", location):
            return True
        return definition is not entry and self._read_flag(entry, "strict", location)

    def _read_flag(self, entry: Json, key: str, location: Location) -> bool:
        value = typed(entry.get(key))
        if value is not None and not isinstance(value, bool):
            self._problems.add(locate(entry, location, key), f"{key} must be true or false.")
        return value is True

    def _read_schema(self, definition: Json, location: Location) -> Json:
        key = _schema_key(definition)
        raw = definition.get(key)
        if isinstance(raw, dict) and list(raw) == ["json"]:
            raw = raw["json"]  # Bedrock's form.
        schema = schema_dialects.standardize(raw)
        if isinstance(schema, dict) and _describes_an_object(schema):
            return schema
        if schema not in (None, {}):
            self._problems.add(
                locate(definition, location, key),
                f"{key} of {definition['name']} must be the JSON Schema of an object: "
                "{type: object, properties: {NAME: {type: string}}}.",
            )
        return {"type": "object", "properties": {}}


def _lines_of_names(json_text: str) -> defaultdict[str, deque[int]]:
    """For each value of a `"name"` key, the lines on which it stands."""
    lines: defaultdict[str, deque[int]] = defaultdict(deque)
    line = 1
    for match in _NAME_OR_NEWLINE.finditer(json_text):
        name = match[1]
        if name is not None:
            lines[name].append(line)
        line += match[0].count("\n")
    return lines


def _has_any(entry: Json, keys: tuple[str, ...]) -> bool:
    return not entry.keys().isdisjoint(keys)


def _container_key(entry: Json) -> str | None:
    """The key under which this mapping lists tools, unless it is a whole tool itself."""
    if "name" in entry and "description" in entry and _has_any(entry, _SCHEMA_KEYS):
        return None
    for key in CONTAINER_KEYS:
        if isinstance(entry.get(key), dict | list):
            return key
    return None


def _reason_to_skip(entry: Json) -> str | None:
    """Why an entry of a vendor's tool list is no function that a model is offered, if it is not."""
    if "cachePoint" in entry:
        return "it is a cache marker, not a tool"
    if _is_built_in_by_type(entry):
        return f"it is a provider's own kind of tool ({entry['type']}), not a function"
    if _is_built_in_by_key(entry):
        return "the provider runs it"
    visibility = at(entry, "_meta", "ui", "visibility")
    if isinstance(visibility, list) and "model" not in visibility:
        return "it is visible to the app only"
    return None


def _is_built_in_by_type(entry: Json) -> bool:
    """Whether this is like OpenAI's `{type: web_search}`. A misspelt `function` is not."""
    kind = entry.get("type")
    if not isinstance(kind, str) or _has_any(entry, _SCHEMA_KEYS + WRAPPER_KEYS):
        return False
    return nearest(kind, ("function", "object"), TYPO_CUTOFF) is None


def _is_built_in_by_key(entry: Json) -> bool:
    """Whether this is like Gemini's `{googleSearch: {}}`. With a description inside, it is a miswritten tool."""
    if len(entry) != 1 or _has_any(entry, WRAPPER_KEYS + _OWN_KEYS):
        return False
    (options,) = entry.values()
    return isinstance(options, dict) and "description" not in options


def _is_likely_slip(key: str, definition: Json) -> bool:
    """Whether an unknown key seems to hold the tool's schema, or to misspell an essential key."""
    if isinstance(definition[key], dict) and not _has_any(definition, _SCHEMA_KEYS):
        return True
    return nearest(key, _ESSENTIAL_KEYS, TYPO_CUTOFF) is not None


def _has_mcp_hint(entry: Json, hint: str) -> bool:
    return typed(at(entry, "annotations", hint)) is True


def _schema_key(definition: Json) -> str:
    for key in _SCHEMA_KEYS:
        if not is_blank(definition.get(key)):
            return key
    return "parameters"


def _describes_an_object(schema: Json) -> bool:
    return not _OBJECT_KEYWORDS.isdisjoint(schema) and bool(schema.get("type", "object") == "object")
