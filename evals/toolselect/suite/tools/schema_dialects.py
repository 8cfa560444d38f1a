"""Reads the dialects in which people write a tool's JSON Schema."""

from typing import Any

from toolselect.core.json_schema import NAMED_SUBSCHEMAS, NESTED_SUBSCHEMAS, follow, properties
from toolselect.core.json_values import Json
from toolselect.suite.parsing.located import is_blank, typed

_TEXT = frozenset({"description", "title", "pattern", "format", "required", "type"})
_VALUES = frozenset({"enum", "const", "default", "examples"})
# Gemini writes these as strings.
_COUNTS = frozenset({"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"})
_TYPES_OF_VALUES: dict[type, set[str]] = {
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}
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
        if key in NAMED_SUBSCHEMAS and (isinstance(value, dict) or is_blank(value)):
            result[key] = {name: standard(item) for name, item in (value if isinstance(value, dict) else {}).items()}
        elif key in NESTED_SUBSCHEMAS:
            result[key] = standard(value)
        elif key == "type":
            if value != "any":
                result[key] = _type_name(value)
        elif key in _TEXT and (key != "required" or isinstance(value, list)):
            result[key] = _text(value)
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal() and len(value) < 20:
            result[key] = int(value)
        else:
            result[key] = value_for(schema, value) if key in _VALUES else typed(value)
    return result


def value_for(schema: Any, value: Any, root: Any = None) -> Any:
    """A YAML value, typed as its schema asks: `1.10` stays text where a string is wanted."""
    root = root or schema
    options = alternatives(schema, root)
    if isinstance(value, list):
        items = {"anyOf": [option.get("items", option) for option in options]}
        return [value_for(items, item, root) for item in value]
    if isinstance(value, dict):
        fields = {name: {"anyOf": [properties(option).get(name) for option in options]} for name in value}
        return {name: value_for(fields[name], item, root) for name, item in value.items()}
    allowed, plain = types_of(options), typed(value)
    is_text = isinstance(value, str) and "string" in allowed and plain is not None and not fits(plain, allowed)
    return str(value) if is_text else plain


def alternatives(schema: Any, root: Any, depth: int = 0) -> list[Json]:
    """The schemas of which a value must meet one, with local references followed."""
    if not isinstance(schema, dict) or depth > 4:
        return []
    if isinstance(reference := schema.get("$ref"), str):
        return alternatives(follow(root, reference.split("/")[1:]), root, depth + 1)
    branches = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(branches, list) and "type" not in schema:
        return [option for branch in branches[:20] for option in alternatives(branch, root, depth + 1)]
    return [schema]


def types_of(options: list[Json]) -> set[str]:
    """Empty if any type will do."""
    names = [_type_name(option.get("type")) for option in options]
    return {str(name) for one in names for name in (one if isinstance(one, list) else [one])} if all(names) else set()


def fits(value: Any, types: set[str]) -> bool:
    own = {"integer", "number"} if type(value) is float and value.is_integer() else _TYPES_OF_VALUES[type(value)]
    return not types or bool(own & types)


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [_text(item) for item in value]
    return str(value) if isinstance(value, str) else typed(value)


def _type_name(value: Any) -> Any:
    if isinstance(value, list):
        return [_type_name(item) for item in value]
    return _TYPES.get(value.lower(), str(value)) if isinstance(value, str) else typed(value)
