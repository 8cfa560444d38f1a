"""Walks a JSON Schema."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolselect.core.json_values import Json

NAMED_SUBSCHEMAS = frozenset({"properties", "patternProperties", "$defs", "definitions", "dependentSchemas"})
NESTED_SUBSCHEMAS = frozenset(
    {"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames"}
    | {"anyOf", "oneOf", "allOf", "not", "if", "then", "else"}
)


def children(schema: Json) -> Iterator[tuple[str, str, Json]]:
    """Each schema directly inside this one, with its keyword and, under `properties` and the like, its name."""
    for keyword, value in schema.items():
        if keyword in NAMED_SUBSCHEMAS and isinstance(value, dict):
            yield from ((keyword, name, item) for name, item in value.items() if isinstance(item, dict))
        elif keyword in NESTED_SUBSCHEMAS:
            items = value if isinstance(value, list) else [value]
            yield from ((keyword, "", item) for item in items if isinstance(item, dict))


def walk(schema: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """Every schema inside this one, with the dotted names that lead to it. No `$ref` is followed."""
    yield path, schema
    for _, name, child in children(schema):
        yield from walk(child, f"{path}.{name}".strip("."))


def follow(root: Any, steps: Iterable[str | int]) -> Json:
    node = root
    for step in steps:
        try:
            node = node[int(step)] if isinstance(node, list) else node[str(step)]
        except (LookupError, TypeError, ValueError):
            return {}
    return node if isinstance(node, dict) else {}


def properties(schema: Json) -> Json:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def required_but_undeclared(schema: Json) -> list[str]:
    required = schema.get("required")
    if not isinstance(required, list) or schema.keys() & {"allOf", "anyOf", "oneOf", "$ref"}:
        return []
    return [str(name) for name in required if str(name) not in properties(schema)]
