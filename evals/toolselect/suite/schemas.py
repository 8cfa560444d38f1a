"""Walks a tool's JSON Schema, and reads the dialects in which people write one."""

from collections.abc import Iterator
from typing import Any

from toolselect.suite.model import Json
from toolselect.suite.nodes import is_blank, typed

_BY_NAME = frozenset({"properties", "patternProperties", "$defs", "definitions", "dependentSchemas"})
_NESTED = frozenset(
    {"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames"}
    | {"anyOf", "oneOf", "allOf", "not", "if", "then", "else"}
)
_TEXT = frozenset({"description", "title", "pattern", "format", "required", "type"})
_VALUES = frozenset({"enum", "const", "default", "examples"})
# Gemini writes the standard names in capitals. BFCL writes Python's.
_TYPES = {"dict": "object", "float": "number", "tuple": "array"} | {
    name: name for name in ("object", "array", "string", "number", "integer", "boolean", "null")
}


def standard(schema: Any) -> Any:
    """The same schema as plain JSON, with standard type names."""
    if isinstance(schema, list):
        return [standard(item) for item in schema]
    if not isinstance(schema, dict):
        return typed(schema)
    result: Json = {}
    for key, value in schema.items():
        if key in _BY_NAME and (isinstance(value, dict) or is_blank(value)):
            result[key] = {name: standard(item) for name, item in (value if isinstance(value, dict) else {}).items()}
        elif key in _NESTED:
            result[key] = standard(value)
        elif key == "type":
            if value != "any":
                result[key] = _type_name(value)
        elif key in _TEXT and (key != "required" or isinstance(value, list)):
            result[key] = _text(value, keep_null=False)
        else:
            result[key] = value_for(schema, value) if key in _VALUES else typed(value)
    return result


def value_for(schema: Any, value: Any) -> Any:
    """A YAML value, typed as its schema asks: `1.10` stays text where a string is wanted."""
    if not isinstance(schema, dict):
        return typed(value)
    if _type_name(schema.get("type")) in ("string", ["string", "null"]):
        return _text(value, keep_null=True)
    if isinstance(value, list):
        return [value_for(schema.get("items", schema), item) for item in value]
    if isinstance(value, dict) and isinstance(properties := schema.get("properties"), dict):
        return {name: value_for(properties.get(name), item) for name, item in value.items()}
    return typed(value)


def _text(value: Any, *, keep_null: bool) -> Any:
    if isinstance(value, list):
        return [_text(item, keep_null=keep_null) for item in value]
    return str(value) if isinstance(value, str) and not (keep_null and is_blank(value)) else typed(value)


def _type_name(value: Any) -> Any:
    if isinstance(value, list):
        return [_type_name(item) for item in value]
    return _TYPES.get(value.lower(), str(value)) if isinstance(value, str) else typed(value)


def children(schema: Json) -> Iterator[tuple[str, str, Json]]:
    """Each schema directly inside this one, with its keyword and, under `properties` and the like, its name."""
    for keyword, value in schema.items():
        if keyword in _BY_NAME and isinstance(value, dict):
            yield from ((keyword, name, item) for name, item in value.items() if isinstance(item, dict))
        elif keyword in _NESTED:
            items = value if isinstance(value, list) else [value]
            yield from ((keyword, "", item) for item in items if isinstance(item, dict))


def walk(schema: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """Every schema inside this one, with the dotted names that lead to it. No `$ref` is followed."""
    yield path, schema
    for _, name, child in children(schema):
        yield from walk(child, f"{path}.{name}".strip("."))


def properties(schema: Json) -> Json:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}
