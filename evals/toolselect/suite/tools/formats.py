"""Reads tools in the formats of MCP, OpenAI, Anthropic, Gemini and Bedrock."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location
from toolselect.core.tools import Namespace, Tool, Tools
from toolselect.core.unsent import Unsent
from toolselect.suite.context import ToolListing
from toolselect.suite.parsing.located import (
    CUT_SHORT,
    CutByComment,
    LocatedDict,
    find_cut_text,
    is_blank,
    locate,
    located_items,
    typed,
)
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools import schema_dialects
from toolselect.suite.tools.spellings import (
    CONTAINER_KEYS,
    KNOWN_KEYS,
    OPTION_KEYS,
    OUTPUT_SCHEMA_KEYS,
    OWN_KEYS,
    SCHEMA_KEYS,
    VENDOR_SCHEMA_KEYS,
    WRAPPER_KEYS,
    has_any,
)
from toolselect.suite.tools.unsent import is_saved_request, skipped_entry, unsent_beside_tools, unsent_fields
from toolselect.wording import excerpt, keyword_meant, suggest

# Losing one of these would change what the model sees.
_ESSENTIAL_KEYS = ("description", *SCHEMA_KEYS)
# A `#` after one of these always starts a real comment.
_KEYS_WITHOUT_PROSE = frozenset(
    {"type", "minimum", "maximum", "strict", "defer_loading", "read_only", "idempotent", "additionalProperties"}
)
_OBJECT_KEYWORDS = frozenset({"type", "properties", "$ref", "anyOf", "oneOf", "allOf"})
_NAME_OR_NEWLINE = re.compile(r'"name"\s*:\s*"([^"\n]*)"|\n')


class ToolReader:
    """Finds the tools in one parsed file or inline entry, whatever its format."""

    def __init__(self, problems: Problems, json_text: str = "") -> None:
        """JSON's parser keeps no lines. Given a JSON file's text, a tool gets the line of its name there."""
        self._problems = problems
        self._lines_by_name = _lines_of_names(json_text)
        self._unsent: list[Unsent] = []

    def read(self, value: Any, location: Location) -> ToolListing:
        self._unsent = []
        tools = _with_distinct_names(list(self._read_list(value, location)))
        return ToolListing(tools=tools, unsent=tuple(self._unsent))

    def _read_list(self, value: Any, location: Location) -> Iterator[Tool]:
        for item, item_location in located_items(value, location):
            if isinstance(item, list):
                yield from self._read_list(item, item_location)
            elif isinstance(item, dict):
                yield from self._read_mapping(item, item_location)
            else:
                problem = f"{excerpt(repr(item), 60)} is no tool. Give a name and a description."
                self._problems.add(item_location, problem)

    def _read_mapping(self, entry: Json, location: Location) -> Iterator[Tool]:
        container_key = _container_key(entry)
        if container_key:
            yield from self._read_container(entry, container_key, location)
            return
        skipped = skipped_entry(entry)
        if skipped:
            self._unsent.append(skipped)
            self._problems.note(location, f"Skipped {skipped.name}: {skipped.reason}.")
            return
        tool = self._read_tool(entry, location)
        if tool is not None:
            yield tool

    def _read_container(self, container: Json, tools_key: str, location: Location) -> list[Tool]:
        tools = list(self._read_list(container[tools_key], location))
        key = _instructions_key(container)
        if key is None or not tools:
            self._unsent.extend(unsent_beside_tools(container, read=[tools_key]))
            return tools
        self._unsent.extend(unsent_beside_tools(container, read=[tools_key, key]))
        instructions = self._read_instructions(container.get(key), locate(container, location, key))
        if container.get("type") == "namespace":
            namespace = Namespace(name=text_of(container.get("name")), description=instructions)
            return [replace(tool, namespace=namespace) for tool in tools]
        return _with_instructions(tools, instructions) if instructions.strip() else tools

    def _read_instructions(self, text: Any, location: Location) -> str:
        if is_blank(text) or typed(text) is False:
            return ""
        if isinstance(text, CutByComment):
            self._problems.add(location, CUT_SHORT)
        elif not isinstance(typed(text), str):
            self._problems.add(location, "The instructions for a list of tools must be text. Quote them.")
        return str(text)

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
        self._find_unsent_fields(str(name), entry, definition)
        parameters = self._read_schema(definition, location)
        return Tool(
            name=str(name),
            description=description,
            parameters=parameters,
            location=location,
            strict=self._read_option(entry, definition, "strict", location),
            read_only=self._read_flag(entry, "read_only", location) or _has_mcp_hint(entry, "readOnlyHint"),
            idempotent=self._read_flag(entry, "idempotent", location) or _has_mcp_hint(entry, "idempotentHint"),
            input_examples=self._read_examples(entry, definition, parameters, location),
            deferred=self._read_option(entry, definition, "defer_loading", location),
            output_schema=self._read_output_schema(definition, location),
        )

    def _find_unsent_fields(self, name: str, entry: Json, definition: Json) -> None:
        read = [*OPTION_KEYS, "read_only", "idempotent"]
        if definition is not entry:
            self._unsent.extend(unsent_fields(name, entry, read=[*read, *WRAPPER_KEYS]))
        read += ["name", "description", _schema_key(definition)]
        output_key = _output_schema_key(definition)
        if output_key:
            read.append(output_key)
        self._unsent.extend(unsent_fields(name, definition, read=read))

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
        is_vendor_format = is_wrapped or "type" in definition or has_any(definition, VENDOR_SCHEMA_KEYS)
        for key in definition:
            if key in KNOWN_KEYS:
                continue
            # Vendors keep adding keys, so in their formats only a likely slip is a problem.
            if not is_vendor_format or _is_likely_slip(key, definition):
                self._problems.add(locate(definition, location, key), f"Unknown key {key}. {suggest(key, OWN_KEYS)}")

    def _read_description(self, definition: Json, location: Location) -> str:
        description = definition.get("description")
        if is_blank(description):
            return ""
        if not isinstance(description, str):
            self._problems.add(locate(definition, location, "description"), "A description must be text. Quote it.")
        return str(description)

    def _read_option(self, entry: Json, definition: Json, key: str, location: Location) -> bool:
        """A flag that may stand inside a wrapper or beside it."""
        if self._read_flag(definition, key, location):
            return True
        return definition is not entry and self._read_flag(entry, key, location)

    def _read_examples(self, entry: Json, definition: Json, parameters: Json, location: Location) -> tuple[Json, ...]:
        """Those inside a wrapper, then those beside it."""
        written = located_items(definition.get("input_examples"), location)
        if definition is not entry:
            written += located_items(entry.get("input_examples"), location)
        examples = []
        for example, example_location in written:
            if isinstance(example, dict):
                examples.append(schema_dialects.typed_by_schema(example, parameters))
            else:
                problem = f"input_examples of {definition['name']} must list arguments, as in [{{city: Oslo}}]."
                self._problems.add(example_location, problem)
        return tuple(examples)

    def _read_output_schema(self, definition: Json, location: Location) -> Json | None:
        key = _output_schema_key(definition)
        if key is None:
            return None
        schema = schema_dialects.standardize(definition[key])
        if not isinstance(schema, dict):
            problem = f"{key} of {definition['name']} must be a JSON Schema, as in {{type: string}}."
            self._problems.add(locate(definition, location, key), problem)
            return None
        return schema or None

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
        is_empty = schema is None or (isinstance(schema, dict) and schema.keys() <= {"$schema"})
        if not is_empty:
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


def _container_key(entry: Json) -> str | None:
    """The key under which this mapping lists tools, unless it is a whole tool itself."""
    if "name" in entry and "description" in entry and has_any(entry, SCHEMA_KEYS):
        return None
    for key in CONTAINER_KEYS:
        if isinstance(entry.get(key), dict | list):
            return key
    return None


def _instructions_key(container: Json) -> str | None:
    """The key whose text a model is told about all the tools in this list."""
    if container.get("type") == "namespace":
        return "description"
    # In a request to OpenAI, `instructions` is the system prompt.
    if is_saved_request(container):
        return None
    return "instructions"


def _with_distinct_names(tools: list[Tool]) -> Tools:
    """Namesakes in different namespaces get those as their prefixes."""
    uses = Counter(tool.name for tool in tools)
    distinct = []
    for tool in tools:
        if tool.namespace and uses[tool.name] > 1:
            prefix = f"{tool.namespace.name}__"
            tool = replace(tool, name=prefix + tool.name, prefix=prefix)
        distinct.append(tool)
    return tuple(distinct)


def _with_instructions(tools: list[Tool], instructions: str) -> list[Tool]:
    """All get one text, with that of any list inside this one, so that no part of it is sent twice."""
    inner = [tool.instructions for tool in tools if tool.instructions]
    text = "\n\n".join(dict.fromkeys([instructions, *inner]))
    return [replace(tool, instructions=text) for tool in tools]


def _is_likely_slip(key: str, definition: Json) -> bool:
    """Whether an unknown key seems to hold the tool's schema, or to misspell an essential key."""
    if isinstance(definition[key], dict) and not has_any(definition, SCHEMA_KEYS):
        return True
    return keyword_meant(key, _ESSENTIAL_KEYS) is not None


def _has_mcp_hint(entry: Json, hint: str) -> bool:
    return typed(at(entry, "annotations", hint)) is True


def _schema_key(definition: Json) -> str:
    for key in SCHEMA_KEYS:
        if not is_blank(definition.get(key)):
            return key
    return "parameters"


def _output_schema_key(definition: Json) -> str | None:
    # Beside these it is MCP's outputSchema, as its Python SDK spells it, which clients do not show to a model.
    if has_any(definition, ("inputSchema", "input_schema")):
        return None
    for key in OUTPUT_SCHEMA_KEYS:
        if not is_blank(definition.get(key)):
            return key
    return None


def _describes_an_object(schema: Json) -> bool:
    return not _OBJECT_KEYWORDS.isdisjoint(schema) and bool(schema.get("type", "object") == "object")
