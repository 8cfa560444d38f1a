"""Reads the dialects in which people write a tool's JSON Schema, and types YAML values by such a schema."""

from typing import Any

from toolselect.core.json_schema import NAMED_SUBSCHEMAS, NESTED_SUBSCHEMAS, follow, properties
from toolselect.core.json_values import Json
from toolselect.suite.parsing.located import is_blank, typed

_TEXT_KEYWORDS = frozenset({"description", "title", "pattern", "format"})
# These hold values of the type that their schema describes.
_VALUE_KEYWORDS = frozenset({"enum", "const", "default", "examples"})
# Gemini writes these as strings.
_COUNT_KEYWORDS = frozenset({"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"})

_STANDARD_TYPES = frozenset({"object", "array", "string", "number", "integer", "boolean", "null"})
# BFCL writes Python's names.
_TYPE_ALIASES = {"dict": "object", "float": "number", "tuple": "array"}
_SCHEMA_TYPES_OF: dict[type, set[str]] = {
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}

# A schema can refer to itself, so the search for alternatives is bounded.
_MAX_DEPTH = 4
_MAX_BRANCHES = 20


def standardize(schema: Any) -> Any:
    """The same schema as plain JSON, with standard type names."""
    if isinstance(schema, list):
        return [standardize(item) for item in schema]
    if not isinstance(schema, dict):
        return typed(schema)
    standard: Json = {}
    for keyword, value in schema.items():
        if keyword in NAMED_SUBSCHEMAS:
            standard[keyword] = _standardize_each(value)
        elif keyword in NESTED_SUBSCHEMAS:
            standard[keyword] = standardize(value)
        elif keyword != "type":
            standard[keyword] = _keyword_value(keyword, value, schema)
        elif value != "any":  # The standard way to say `any` is to name no type.
            standard[keyword] = _standard_type(value)
    return standard


def _standardize_each(schemas_by_name: Any) -> Any:
    if is_blank(schemas_by_name):
        return {}
    if not isinstance(schemas_by_name, dict):
        return typed(schemas_by_name)
    return {name: standardize(schema) for name, schema in schemas_by_name.items()}


def _keyword_value(keyword: str, value: Any, schema: Json) -> Any:
    """The value of a keyword that holds no schema."""
    if keyword in _TEXT_KEYWORDS or (keyword == "required" and isinstance(value, list)):
        return _keep_as_text(value)
    if keyword in _COUNT_KEYWORDS and isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    if keyword in _VALUE_KEYWORDS:
        return typed_by_schema(value, schema)
    return typed(value)


def _keep_as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_keep_as_text(item) for item in value]
    if isinstance(value, str):
        return str(value)
    return typed(value)


def _standard_type(value: Any) -> Any:
    if isinstance(value, list):
        return [_standard_type(item) for item in value]
    if not isinstance(value, str):
        return typed(value)
    name = value.lower()  # Gemini writes the standard names in capitals.
    if name in _STANDARD_TYPES:
        return name
    return _TYPE_ALIASES.get(name, str(value))


def typed_by_schema(value: Any, schema: Any, root: Any = None) -> Any:
    """A YAML value, typed as its schema asks: `1.10` stays text where a string is wanted."""
    root = root or schema
    options = alternatives(schema, root)
    if isinstance(value, list):
        item_schema = {"anyOf": [option.get("items", option) for option in options]}
        return [typed_by_schema(item, item_schema, root) for item in value]
    if isinstance(value, dict):
        fields = {}
        for name, item in value.items():
            field_schema = {"anyOf": [properties(option).get(name) for option in options]}
            fields[name] = typed_by_schema(item, field_schema, root)
        return fields
    return _typed_scalar(value, allowed_types(options))


def _typed_scalar(value: Any, types: set[str]) -> Any:
    scalar = typed(value)
    if isinstance(value, str) and "string" in types and scalar is not None and not has_type(scalar, types):
        return str(value)
    return scalar


def alternatives(schema: Any, root: Any, depth: int = 0) -> list[Json]:
    """The schemas of which a value must meet one, with local references followed."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return []
    reference = schema.get("$ref")
    if isinstance(reference, str):
        return alternatives(follow(root, reference.split("/")[1:]), root, depth + 1)
    branches = schema.get("anyOf") or schema.get("oneOf")
    if not isinstance(branches, list) or "type" in schema:
        return [schema]
    options = []
    for branch in branches[:_MAX_BRANCHES]:
        options.extend(alternatives(branch, root, depth + 1))
    return options


def allowed_types(options: list[Json]) -> set[str]:
    """The types that these alternatives allow between them. Empty if any type will do."""
    types: set[str] = set()
    for option in options:
        declared = _standard_type(option.get("type"))
        if not declared:
            return set()
        if isinstance(declared, list):
            types.update(map(str, declared))
        else:
            types.add(str(declared))
    return types


def has_type(value: Any, types: set[str]) -> bool:
    """Whether a JSON value has one of the types that `allowed_types` gave."""
    if not types:
        return True
    # To JSON Schema, 2.0 is an integer.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return not types.isdisjoint(_SCHEMA_TYPES_OF[type(value)])
