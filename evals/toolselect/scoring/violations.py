"""Says what is wrong with a call's arguments.

With `steps`, these texts go back to the model, and so are part of the keys of recordings. Rewording one makes them
stale. That is also why the words are our own, and not those of the validator, which may change with its version.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from toolselect.core import json_schema
from toolselect.core.json_values import Json
from toolselect.wording import excerpt, listing

_UNION_ERRORS = ("anyOf", "oneOfNotValid", "oneOf")
_VALUE_ERRORS = ("enum", "const", "constant")
_DEEPEST_DESCRIPTION = 3


class SchemaViolation(NamedTuple):
    """One way in which a call's arguments break the tool's schema."""

    path: str
    """Such as `groups[0].status`. Empty for the arguments as a whole."""
    problem: str
    wanted: str

    def __str__(self) -> str:
        return f"{self.path or 'arguments'}: {self.problem}; wanted {self.wanted}"


def explain_unparsable(written: str) -> SchemaViolation:
    """For arguments that are no JSON object."""
    problem = f"{excerpt(written, 60)} is not a JSON object"
    try:
        json.loads(written)
    except json.JSONDecodeError as error:
        around = excerpt(written[max(0, error.pos - 30) : error.pos + 30])
        problem = f"the JSON breaks at line {error.lineno}, column {error.colno}, in {around}"
    except (ValueError, RecursionError):
        # A huge number or very deep nesting, for which Python gives no position.
        pass
    return SchemaViolation(path="", problem=problem, wanted="an object")


def explain_error(error: ValidationError, root: Json) -> Iterator[SchemaViolation]:
    """The violations behind one error of the validator. `root` is the tool's schema, as the user wrote it."""
    node = json_schema.follow(root, error.schema_path[:-1])
    branch_errors = _errors_of_nearest_branch(error)
    if branch_errors:
        for branch_error in branch_errors:
            yield from explain_error(branch_error, root)
    elif error.kind.name == "required":
        yield _missing_field(error, node, root)
    elif _is_about_unknown_fields(error):
        yield from _unknown_fields(error, node)
    else:
        yield _wrong_value(error, node, root)


def _errors_of_nearest_branch(error: ValidationError) -> list[ValidationError]:
    """For a union, the errors of the alternative that was plainly meant: of the right type and, if tagged, tag."""
    if error.kind.name not in _UNION_ERRORS:
        return []
    branches: Any = error.kind.as_dict().get("context") or []
    of_right_type = []
    for errors in branches:
        has_wrong_type = any(
            inner.kind.name == "type" and inner.instance_path == error.instance_path for inner in errors
        )
        if not has_wrong_type:
            of_right_type.append(errors)
    return min(of_right_type, key=_distance, default=[])


def _distance(errors: list[ValidationError]) -> tuple[bool, int]:
    """How far a value is from a branch of a union. A wrong tag outweighs any number of other errors."""
    has_wrong_tag = any(error.kind.name in _VALUE_ERRORS for error in errors)
    return has_wrong_tag, len(errors)


def _missing_field(error: ValidationError, node: Json, root: Json) -> SchemaViolation:
    name = str(error.kind.as_dict()["property"])
    return SchemaViolation(
        path=_dotted([*error.instance_path, name]),
        problem="missing",
        wanted=_describe(json_schema.properties(node).get(name), root),
    )


def _is_about_unknown_fields(error: ValidationError) -> bool:
    if error.kind.name == "falseSchema":
        return error.schema_path[-1:] == ["additionalProperties"]
    return error.kind.name == "additionalProperties"


def _unknown_fields(error: ValidationError, node: Json) -> Iterator[SchemaViolation]:
    declared = json_schema.properties(node)
    wanted = f"only {listing(declared, most=12)}" if declared else "no fields"
    # Where the validator names no field, the violation is put on the object.
    unexpected: Any = error.kind.as_dict().get("unexpected") or [None]
    for name in unexpected:
        path = list(error.instance_path)
        if name:
            path.append(name)
        yield SchemaViolation(path=_dotted(path), problem="unknown field", wanted=wanted)


def _wrong_value(error: ValidationError, node: Json, root: Json) -> SchemaViolation:
    kind = error.kind.name
    path = _dotted(error.instance_path)
    value = excerpt(json.dumps(error.instance, ensure_ascii=False), 60)
    if kind in _VALUE_ERRORS:
        return SchemaViolation(path=path, problem=f"{value} is not an allowed value", wanted=_describe(node, root))
    if kind == "type" or kind.startswith(("anyOf", "oneOf")):
        return SchemaViolation(path=path, problem=f"{value} has the wrong type", wanted=_describe(node, root))

    keyword = str(error.schema_path[-1]) if error.schema_path else kind
    constraint = excerpt(json.dumps(node.get(keyword)), 80)
    return SchemaViolation(path=path, problem=f"{value} breaks {keyword}", wanted=f"{keyword}: {constraint}")


def _describe(node: Any, root: Json, depth: int = 0) -> str:
    """What a schema accepts, such as "array of string" or "object with city and date"."""
    if not isinstance(node, dict) or depth > _DEEPEST_DESCRIPTION:
        return "a value"
    if "$ref" in node:
        target = json_schema.follow(root, str(node["$ref"]).split("/")[1:])
        return _describe(target, root, depth + 1)

    values = _allowed_values(node)
    if values:
        written = [json.dumps(value, ensure_ascii=False) for value in values]
        return f"one of {listing(written, most=12, word='or')}"

    branches = node.get("anyOf") or node.get("oneOf")
    if branches:
        descriptions = [_describe(branch, root, depth + 1) for branch in branches]
        return " or ".join(dict.fromkeys(descriptions))
    return _describe_type(node, root, depth)


def _allowed_values(node: Json) -> Any:
    if "enum" in node:
        return node["enum"]
    if "const" in node:
        return [node["const"]]
    return []


def _describe_type(node: Json, root: Json, depth: int) -> str:
    type_name = node.get("type", "a value")
    if type_name == "array" and "items" in node:
        return f"array of {_describe(node['items'], root, depth + 1)}"
    if type_name == "object" and json_schema.properties(node):
        return f"object with {listing(json_schema.properties(node))}"
    if isinstance(type_name, list):
        return " or ".join(type_name)
    return str(type_name)


def _dotted(path: list[str | int]) -> str:
    text = ""
    for step in path:
        if isinstance(step, int):
            text += f"[{step}]"
        else:
            text += f".{step}"
    return text.removeprefix(".")
