"""Spells out what OpenAI wants to see in a schema, although JSON Schema takes it for granted."""

from functools import lru_cache
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.tools import Tool

_HOLD_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
_HOLD_NAMED_SCHEMAS = ("properties", "$defs", "definitions")


@lru_cache(maxsize=1 << 14)
def explicit_parameters(tool: Tool) -> Json:
    """The tool's schema, with `properties` at its root and `items` in each array. It accepts the same arguments."""
    schema: Json = _with_items(tool.parameters)
    if schema.get("type") == "object" and schema.get("properties") is None:
        schema["properties"] = {}
    return schema


def _with_items(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_with_items(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result = dict(schema)
    for keyword, value in schema.items():
        if keyword in _HOLD_SCHEMAS:
            result[keyword] = _with_items(value)
        elif keyword in _HOLD_NAMED_SCHEMAS and isinstance(value, dict):
            result[keyword] = {name: _with_items(item) for name, item in value.items()}
    if _is_array(schema):
        result.setdefault("items", {})
    return result


def _is_array(schema: Json) -> bool:
    kind = schema.get("type")
    return kind == "array" or (isinstance(kind, list) and "array" in kind)
