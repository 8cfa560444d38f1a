"""Checks a call's arguments against its tool's schema."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import jsonschema_rs

from toolselect.core import json_schema
from toolselect.core.json_values import Json
from toolselect.core.tools import Tool
from toolselect.providers.reply import Call
from toolselect.wording import excerpt, listing

_MOST_PROBLEMS = 20
_COMPOSING = frozenset({"allOf", "anyOf", "oneOf", "$ref", "if", "dependentSchemas", "unevaluatedProperties"})
_PARTIAL = frozenset({"allOf", "not", "if", "then", "else", "dependentSchemas", "contains"})


class SchemaViolation(NamedTuple):
    """The words are our own, because with `steps` they go back to the model and so into recorded requests."""

    path: str
    problem: str
    wanted: str

    def __str__(self) -> str:
        return f"{self.path or 'arguments'}: {self.problem}; wanted {self.wanted}"


def check_arguments(call: Call, tool: Tool) -> tuple[SchemaViolation, ...]:
    if call.arguments is None:
        return (_unparsable(call.written),)
    validator = validator_of(tool)
    if isinstance(validator, str) or validator.is_valid(call.arguments):
        return ()
    found = {problem for error in validator.iter_errors(call.arguments) for problem in _problems(error, tool)}
    return tuple(sorted(found)[:_MOST_PROBLEMS])


@lru_cache(maxsize=1 << 12)
def validator_of(tool: Tool) -> "jsonschema_rs.Validator | str":
    """A validator, or the reason why the schema cannot be used."""

    def refuse(address: str) -> NoReturn:
        raise LookupError("a remote $ref is never fetched")

    is_composed = any(
        len(node.get("allOf") or ()) > 1 or ("properties" in node and not _COMPOSING.isdisjoint(node))
        for _, node in json_schema.walk(tool.parameters)
        if isinstance(node.get("allOf", []), list)
    )
    schema = json.loads(json.dumps(tool.parameters))
    _prepare(schema, close=True, is_composed=is_composed, is_root=True)
    reasons = []
    # A schema that names no draft may be written for an older one.
    for build in (jsonschema_rs.validator_for, jsonschema_rs.Draft7Validator, jsonschema_rs.Draft4Validator):
        try:
            return build(schema, retriever=refuse, validate_formats=False)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            reasons.append(excerpt(str(error).partition("\n")[0]))
    return reasons[0]


def _prepare(node: Json, *, close: bool, is_composed: bool, is_root: bool = False) -> None:
    """Makes an undeclared field a problem, wherever one schema alone describes an object."""
    if not str(node.get("$ref", "#")).startswith("#"):
        del node["$ref"]
    if not str(node.get("$schema", "")).startswith(("http://json-schema.org/", "https://json-schema.org/")):
        node.pop("$schema", None)
    if isinstance(node.get("required"), bool):
        del node["required"]
    if node.get("nullable") is True and isinstance(node.get("type"), str) and node["type"] != "null":
        node["type"] = [node["type"], "null"]
        if isinstance(node.get("enum"), list) and None not in node["enum"]:
            node["enum"].append(None)
    declares = bool(json_schema.properties(node)) or (is_root and "properties" in node)
    if close and declares and _COMPOSING.isdisjoint(node):
        node.setdefault("additionalProperties", False)
        node["properties"] = dict.fromkeys(json_schema.required_but_undeclared(node), True) | json_schema.properties(
            node
        )
    for keyword, _, child in json_schema.children(node):
        is_partial = keyword in _PARTIAL or (is_composed and keyword in ("anyOf", "oneOf", "$defs", "definitions"))
        _prepare(child, close=close and not is_partial, is_composed=is_composed)


def _unparsable(written: str) -> SchemaViolation:
    try:
        json.loads(written)
    except json.JSONDecodeError as error:
        around = excerpt(written[max(0, error.pos - 30) : error.pos + 30])
        return SchemaViolation(
            "", f"the JSON breaks at line {error.lineno}, column {error.colno}, in {around}", "an object"
        )
    except (ValueError, RecursionError):
        pass
    return SchemaViolation("", f"{excerpt(written, 60)} is not a JSON object", "an object")


def _problems(error: jsonschema_rs.ValidationError, tool: Tool) -> Iterator[SchemaViolation]:
    kind, facts = error.kind.name, error.kind.as_dict()
    path, root = list(error.instance_path), tool.parameters
    node = json_schema.follow(root, error.schema_path[:-1])
    got = excerpt(json.dumps(error.instance, ensure_ascii=False), 60)
    if kind == "required":
        name = str(facts["property"])
        yield SchemaViolation(_dotted([*path, name]), "missing", _shape(json_schema.properties(node).get(name), root))
    elif kind == "additionalProperties" or (
        kind == "falseSchema" and error.schema_path[-1:] == ["additionalProperties"]
    ):
        fields = (
            f"only {listing(json_schema.properties(node), most=12)}" if json_schema.properties(node) else "no fields"
        )
        names: Any = facts.get("unexpected") or [None]
        yield from (
            SchemaViolation(_dotted([*path, name] if name else path), "unknown field", fields) for name in names
        )
    elif kind in ("anyOf", "oneOfNotValid", "oneOf") and (inner := _nearest_branch(error)):
        for branch_error in inner:
            yield from _problems(branch_error, tool)
    elif kind in ("enum", "const", "constant"):
        yield SchemaViolation(_dotted(path), f"{got} is not an allowed value", _shape(node, root))
    elif kind == "type" or kind.startswith(("anyOf", "oneOf")):
        yield SchemaViolation(_dotted(path), f"{got} has the wrong type", _shape(node, root))
    else:
        keyword = str(error.schema_path[-1]) if error.schema_path else kind
        yield SchemaViolation(
            _dotted(path), f"{got} breaks {keyword}", f"{keyword}: {excerpt(json.dumps(node.get(keyword)), 80)}"
        )


def _nearest_branch(error: jsonschema_rs.ValidationError) -> list[jsonschema_rs.ValidationError]:
    """The errors of the alternative that was plainly meant: of the right type and, in a tagged union, tag."""
    branches: Any = error.kind.as_dict().get("context") or []
    fitting = [
        errors
        for errors in branches
        if not any(inner.kind.name == "type" and inner.instance_path == error.instance_path for inner in errors)
    ]
    tags = ("const", "constant", "enum")
    return min(fitting, key=lambda errors: (any(e.kind.name in tags for e in errors), len(errors)), default=[])


def _shape(node: Any, root: Json, depth: int = 0) -> str:
    if not isinstance(node, dict) or depth > 3:
        return "a value"
    if "$ref" in node:
        return _shape(json_schema.follow(root, list(str(node["$ref"]).split("/")[1:])), root, depth + 1)
    if values := node.get("enum", [node["const"]] if "const" in node else None):
        return f"one of {listing((json.dumps(value, ensure_ascii=False) for value in values), most=12, word='or')}"
    if branches := node.get("anyOf") or node.get("oneOf"):
        return " or ".join(dict.fromkeys(_shape(branch, root, depth + 1) for branch in branches))
    kind = node.get("type", "a value")
    if kind == "array" and "items" in node:
        return f"array of {_shape(node['items'], root, depth + 1)}"
    if kind == "object" and json_schema.properties(node):
        return f"object with {listing(json_schema.properties(node))}"
    return " or ".join(kind) if isinstance(kind, list) else str(kind)


def _dotted(path: list[Any]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
