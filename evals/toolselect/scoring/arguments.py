"""Checks a call's arguments against its tool's schema."""

import json
from functools import lru_cache
from typing import NoReturn

import jsonschema_rs

from toolselect.core import json_schema
from toolselect.core.json_values import Json
from toolselect.core.tools import Tool
from toolselect.providers.reply import Call
from toolselect.scoring.violations import SchemaViolation, explain_error, explain_unparsable
from toolselect.wording import excerpt

_MOST_VIOLATIONS = 20

# Beside one of these keywords, a schema's own `properties` may not be all the fields of its object.
_COMPOSING = frozenset({"allOf", "anyOf", "oneOf", "$ref", "if", "dependentSchemas", "unevaluatedProperties"})
# Under one of these, a schema describes only a part of an object.
_PARTIAL = frozenset({"allOf", "not", "if", "then", "else", "dependentSchemas", "contains"})
# So may a schema under one of these, if the tool builds any object from several schemas.
_PARTIAL_IF_COMPOSED = frozenset({"anyOf", "oneOf", "$defs", "definitions"})

# Tried in this order, because a schema that names no draft may be written for an older one.
_VALIDATOR_BUILDERS = (jsonschema_rs.validator_for, jsonschema_rs.Draft7Validator, jsonschema_rs.Draft4Validator)


def check_arguments(call: Call, tool: Tool) -> tuple[SchemaViolation, ...]:
    """The ways in which a call breaks its tool's schema. There are none where the schema itself is invalid."""
    if call.arguments is None:
        return (explain_unparsable(call.written),)
    validator = validator_of(tool)
    if isinstance(validator, str) or validator.is_valid(call.arguments):
        return ()

    violations: set[SchemaViolation] = set()
    for error in validator.iter_errors(call.arguments):
        violations.update(explain_error(error, tool.parameters))
    return tuple(sorted(violations)[:_MOST_VIOLATIONS])


@lru_cache(maxsize=1 << 12)
def validator_of(tool: Tool) -> "jsonschema_rs.Validator | str":
    """A validator, or the reason why the schema cannot be used."""
    # Unlike deepcopy, a round trip gives each use of a YAML anchor a copy of its own to edit.
    schema = json.loads(json.dumps(tool.parameters))
    _prepare(schema, close=True, is_composed=_is_composed(tool.parameters), is_root=True)

    reasons = []
    for build in _VALIDATOR_BUILDERS:
        try:
            return build(schema, retriever=_refuse_to_fetch, validate_formats=False)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            first_line = str(error).partition("\n")[0]
            reasons.append(excerpt(first_line))
    return reasons[0]


def _refuse_to_fetch(address: str) -> NoReturn:
    raise LookupError("a remote $ref is never fetched")


def _is_composed(schema: Json) -> bool:
    """Whether any object in the schema takes its fields from several schemas."""
    for _, node in json_schema.walk(schema):
        parts = node.get("allOf", [])
        if not isinstance(parts, list):
            continue
        if len(parts) > 1:
            return True
        if "properties" in node and not _COMPOSING.isdisjoint(node):
            return True
    return False


def _prepare(node: Json, *, close: bool, is_composed: bool, is_root: bool = False) -> None:
    """Edits a schema, and those inside it, into the form that is validated against.

    With `close`, an undeclared field becomes a violation, wherever one schema alone describes an object.
    """
    _drop_unusable_keywords(node)
    _translate_nullable(node)
    if close and _declares_all_fields(node, is_root=is_root):
        _forbid_undeclared_fields(node)

    for keyword, _, child in json_schema.children(node):
        is_partial = keyword in _PARTIAL or (is_composed and keyword in _PARTIAL_IF_COMPOSED)
        _prepare(child, close=close and not is_partial, is_composed=is_composed)


def _drop_unusable_keywords(node: Json) -> None:
    """Drops references to other documents, and the boolean `required` of draft 3."""
    if "$ref" in node and not str(node["$ref"]).startswith("#"):
        del node["$ref"]
    if not str(node.get("$schema", "")).startswith(("http://json-schema.org/", "https://json-schema.org/")):
        node.pop("$schema", None)
    if isinstance(node.get("required"), bool):
        del node["required"]


def _translate_nullable(node: Json) -> None:
    """Rewrites OpenAPI's `nullable: true` as JSON Schema says it."""
    type_name = node.get("type")
    if node.get("nullable") is not True or not isinstance(type_name, str) or type_name == "null":
        return
    node["type"] = [type_name, "null"]
    if isinstance(node.get("enum"), list) and None not in node["enum"]:
        node["enum"].append(None)


def _declares_all_fields(node: Json, *, is_root: bool) -> bool:
    if not _COMPOSING.isdisjoint(node):
        return False
    # At the root, empty `properties` mean a tool without arguments. Further in, they mean any object.
    if is_root:
        return "properties" in node
    return bool(json_schema.properties(node))


def _forbid_undeclared_fields(node: Json) -> None:
    node.setdefault("additionalProperties", False)
    # A field that is required must be allowed, even if the schema forgot to declare it.
    only_required = dict.fromkeys(json_schema.required_but_undeclared(node), True)
    node["properties"] = only_required | json_schema.properties(node)
