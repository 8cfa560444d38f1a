"""Reads one tool, in the format of MCP, OpenAI, Anthropic, Gemini or Bedrock."""

import re
from collections import defaultdict, deque

from toolselect.core.json_values import Json, at
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.core.unsent import Unsent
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
from toolselect.suite.tools.spellings import (
    KNOWN_KEYS,
    OPTION_KEYS,
    OUTPUT_SCHEMA_KEYS,
    OWN_KEYS,
    SCHEMA_KEYS,
    VENDOR_SCHEMA_KEYS,
    WRAPPER_KEYS,
    has_any,
)
from toolselect.suite.tools.unsent import unsent_fields
from toolselect.wording import keyword_meant, suggest

# Losing one of these would change what the model sees.
_ESSENTIAL_KEYS = ("description", *SCHEMA_KEYS)
# A `#` after one of these always starts a real comment.
_KEYS_WITHOUT_PROSE = frozenset(
    {"type", "minimum", "maximum", "strict", "defer_loading", "read_only", "idempotent", "additionalProperties"}
)
_OBJECT_KEYWORDS = frozenset({"type", "properties", "$ref", "anyOf", "oneOf", "allOf"})
_NAME_OR_NEWLINE = re.compile(r'"name"\s*:\s*"([^"\n]*)"|\n')


class DefinitionReader:
    """Reads the entries of one file that are tools."""

    def __init__(self, problems: Problems, json_text: str) -> None:
        self._problems = problems
        self._lines_by_name = _lines_of_names(json_text)

    def read(self, entry: Json, location: Location, unsent: list[Unsent]) -> Tool | None:
        """Adds to `unsent` the fields that no request can carry."""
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
        unsent.extend(_unsent_fields_of(str(name), entry, definition))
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


def _unsent_fields_of(name: str, entry: Json, definition: Json) -> list[Unsent]:
    unsent: list[Unsent] = []
    read = [*OPTION_KEYS, "read_only", "idempotent"]
    if definition is not entry:
        unsent += unsent_fields(name, entry, read=[*read, *WRAPPER_KEYS])
    read += ["name", "description", _schema_key(definition)]
    output_key = _output_schema_key(definition)
    if output_key:
        read.append(output_key)
    unsent += unsent_fields(name, definition, read=read)
    return unsent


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
