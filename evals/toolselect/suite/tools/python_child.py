"""The child process that turns typed functions and pydantic models into tools."""

import inspect
import json
import pkgutil
import re
import sys
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import docstring_parser
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from toolselect.core import json_schema
from toolselect.core.json_values import Json

# Google's style, then Sphinx's.
_ARGUMENT_LISTS = re.compile(r"^(Args|Arguments|Parameters):\n( +.*\n)+|^:(param|type) .*\n( +.*\n)*", re.MULTILINE)


class _Closed(GenerateJsonSchema):
    """No unknown fields, no titles that repeat the names, and fields in their declared order."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        for _, node in json_schema.walk(value):
            if "properties" in node:
                node.setdefault("additionalProperties", False)
                node.pop("title", None)
        return value


def _members(found: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(found, Mapping) and "name" not in found:
        yield from found.items()
    else:
        items = found if isinstance(found, list | tuple) else [found]
        yield from ((getattr(item, "__name__", type(item).__name__), item) for item in items)


def _tool(name: str, item: Any) -> Json:
    if isinstance(item, dict):
        return item
    item = inspect.unwrap(item) if callable(item) and not inspect.ismethod(item) else item
    is_model = isinstance(item, type) and issubclass(item, BaseModel)
    if not is_model and not inspect.isroutine(item):
        sys.exit(f"{name} is neither a function nor a pydantic model. Name those, or a list of them.")
    fields = {key: field.annotation for key, field in item.model_fields.items()} if is_model else _arguments(name, item)
    try:
        schema = TypeAdapter(item).json_schema(schema_generator=_Closed)
    except PydanticUserError:
        culprit = next((f"{key}: {kind!r}" for key, kind in fields.items() if not _expressible(kind)), "a field")
        sys.exit(f"JSON Schema cannot express {culprit} in {name}. Give it a type that JSON has.")
    if "$ref" in schema:
        # A recursive model comes as a bare reference, which providers refuse at the root.
        schema = schema["$defs"][schema.pop("$ref").rpartition("/")[2]] | schema
    schema.pop("description", None)
    description = inspect.cleandoc(item.__doc__ or "")
    properties = schema.get("properties", {})
    described = {entry.arg_name: entry.description for entry in docstring_parser.parse(description).params}
    for key in described.keys() & properties.keys():
        properties[key].setdefault("description", described[key] or "")
    # Only what has moved into the schema leaves the description, so that no edit to a docstring goes unseen.
    if described and all(properties.get(key, {}).get("description") == text for key, text in described.items()):
        description = _ARGUMENT_LISTS.sub("", description + "\n")
    return {
        "name": name,
        "description": re.sub(r"\n{3,}", "\n\n", description).strip(),
        "parameters": {"type": "object", "properties": properties, "required": []} | schema,
        **{mark: True for mark in ("read_only", "idempotent") if getattr(item, mark, None) is True},
    }


def _arguments(name: str, function: Any) -> Json:
    hints, arguments = typing.get_type_hints(function), inspect.signature(function).parameters
    for key, argument in arguments.items():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            sys.exit(f"A model passes arguments by name, so {name} cannot take {argument}. Make it a named one.")
        if key not in hints:
            sys.exit(f"The argument {key} of {name} has no type. Annotate it.")
    return {key: hints[key] for key in arguments}


def _expressible(kind: Any) -> bool:
    try:
        TypeAdapter(kind).json_schema()
    except PydanticUserError:
        return False
    return True


if __name__ == "__main__":
    target, output, *folders = sys.argv[1:]
    sys.path[:0] = folders
    tools = [_tool(name, item) for name, item in _members(pkgutil.resolve_name(target))]
    Path(output).write_text(json.dumps(tools, allow_nan=False), encoding="utf-8")
