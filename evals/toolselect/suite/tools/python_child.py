"""The child process that turns typed functions and pydantic models into tools.

Its arguments are `module:attribute`, the file to write, and the folders to import from. If it fails, the user sees
the last line of its standard error.
"""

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
from toolselect.suite.tools.frameworks import AGENT_LINE, framework_refusal

# Google's style, then Sphinx's.
_ARGUMENT_LISTS = re.compile(r"^(Args|Arguments|Parameters):\n( +.*\n)+|^:(param|type) .*\n( +.*\n)*", re.MULTILINE)


class _ClosedSchemaGenerator(GenerateJsonSchema):
    """No unknown fields, no titles that repeat the names, and fields in their declared order."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        """Pydantic's last step. It sorts nothing here, and tidies each object instead."""
        for _, node in json_schema.walk(value):
            if "properties" in node:
                node.setdefault("additionalProperties", False)
                node.pop("title", None)
        return value


def main() -> None:
    target, output, *import_folders = sys.argv[1:]
    sys.path[:0] = import_folders
    attribute = pkgutil.resolve_name(target)
    tools = [_to_tool(name, member) for name, member in _named_members(attribute)]
    Path(output).write_text(json.dumps(tools, allow_nan=False), encoding="utf-8")


def _named_members(attribute: Any) -> Iterator[tuple[str, Any]]:
    """The attribute is one tool, a list of them, or a mapping from names to them."""
    if isinstance(attribute, Mapping) and "name" not in attribute:
        yield from attribute.items()
        return
    members = attribute if isinstance(attribute, list | tuple) else [attribute]
    for member in members:
        yield getattr(member, "__name__", type(member).__name__), member


def _to_tool(name: str, member: Any) -> Json:
    if isinstance(member, dict):
        return member
    refusal = framework_refusal(name, member)
    if refusal:
        sys.exit(refusal)
    # Unwrapping a method would lose its binding, and make `self` an argument.
    if callable(member) and not inspect.ismethod(member):
        member = inspect.unwrap(member)
    schema = _schema_of(name, member)
    properties = schema.get("properties", {})
    description = _move_argument_docs(inspect.cleandoc(member.__doc__ or ""), properties)
    tool: Json = {
        "name": name,
        "description": re.sub(r"\n{3,}", "\n\n", description).strip(),
        "parameters": {"type": "object", "properties": properties, "required": []} | schema,
    }
    for flag in ("read_only", "idempotent"):
        if getattr(member, flag, None) is True:
            tool[flag] = True
    return tool


def _schema_of(name: str, member: Any) -> Json:
    annotations = _annotations_of(name, member)
    try:
        schema = TypeAdapter(member).json_schema(schema_generator=_ClosedSchemaGenerator)
    except PydanticUserError:
        sys.exit(f"JSON Schema cannot express {_inexpressible(annotations)} in {name}. Give it a type that JSON has.")
    if "$ref" in schema:
        # A recursive model comes as a bare reference, which providers refuse at the root.
        model_name = schema.pop("$ref").rpartition("/")[2]
        schema = schema["$defs"][model_name] | schema
    schema.pop("description", None)
    return schema


def _annotations_of(name: str, member: Any) -> Json:
    """The type of each field of a pydantic model, or of each argument of a function."""
    if isinstance(member, type) and issubclass(member, BaseModel):
        return {key: field.annotation for key, field in member.model_fields.items()}
    if not inspect.isroutine(member):
        sys.exit(
            f"{name} is neither a function nor a pydantic model. Name those, or a list of them. "
            f"For a framework's tools, name your program instead, as in {AGENT_LINE}"
        )
    hints = typing.get_type_hints(member)
    annotations = {}
    for key, argument in inspect.signature(member).parameters.items():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            sys.exit(f"A model passes arguments by name, so {name} cannot take {argument}. Make it a named one.")
        if key not in hints:
            sys.exit(f"The argument {key} of {name} has no type. Annotate it.")
        annotations[key] = hints[key]
    return annotations


def _inexpressible(annotations: Json) -> str:
    """The first field whose type has no JSON Schema, as `name: type`."""
    for key, annotation in annotations.items():
        try:
            TypeAdapter(annotation).json_schema()
        except PydanticUserError:
            return f"{key}: {annotation!r}"
    return "a field"


def _move_argument_docs(docstring: str, properties: Json) -> str:
    """Describe each property as the docstring does, and return what remains of the docstring."""
    documented = {argument.arg_name: argument.description for argument in docstring_parser.parse(docstring).params}
    for key, text in documented.items():
        if key in properties:
            properties[key].setdefault("description", text or "")
    # Only what has moved into the schema leaves the description, so that no edit to a docstring goes unseen.
    all_moved = all(properties.get(key, {}).get("description") == text for key, text in documented.items())
    if documented and all_moved:
        return _ARGUMENT_LISTS.sub("", docstring + "\n")
    return docstring


if __name__ == "__main__":
    main()
