"""Reads a label's `with`: its pins, the argument values that a call must have."""

from typing import Any

from toolselect.core import json_schema
from toolselect.core.json_values import Json
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location
from toolselect.core.matchers import ABSENT, TESTS, Matcher, as_written, matches
from toolselect.core.tools import Tool
from toolselect.suite.cases.matchers import WantedValues, item_schema, schema_of_field
from toolselect.suite.parsing.located import CUT_SHORT, find_cut_text, is_blank
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools import schema_dialects
from toolselect.wording import listing, suggest

_EACH_ITEM = "is a list, and each item"
_COMPOSING_KEYWORDS = frozenset({"anyOf", "oneOf", "allOf", "$ref"})


def read_pins(value: Any, tool_name: str, tool: Tool | None, location: Location, problems: Problems) -> Json:
    """The pins, with the types that the tool's schema asks for if the tool is known."""
    if is_blank(value):
        return {}
    if not isinstance(value, dict) or tool_name == NO_TOOL:
        problems.add(location, "with must map a tool's argument names to values, as in {method: update}.")
        return {}
    if find_cut_text(value) is not None:
        problems.add(location, CUT_SHORT)
        return {}
    with problems.catching(location):
        return WantedValues(tool.parameters if tool else {}).read_arguments(value)
    return {}


def check_pins(pins: Json, tool: Tool, location: Location, problems: Problems) -> None:
    """Report a pin that no valid call can meet. It would cost every point in silence."""
    declared = json_schema.properties(tool.parameters)
    for name, value in pins.items():
        if declared and name not in declared and not _takes_other_names(tool.parameters):
            problems.add(location, f"{tool.name} has no argument {name}. {suggest(name, declared)}")
        alternatives = schema_dialects.alternatives(declared.get(name), tool.parameters)
        objection = _objection_to(value, alternatives) or _objection_within(value, declared.get(name), tool.parameters)
        if objection:
            problems.add(location, f"{name} of {tool.name} {objection}")


def _takes_other_names(schema: Json) -> bool:
    """Whether the schema may allow names that are not under its `properties`."""
    is_composed = not _COMPOSING_KEYWORDS.isdisjoint(schema)
    return is_composed or bool(schema.get("additionalProperties"))


def _objection_to(value: Any, alternatives: list[Json]) -> str | None:
    """Why an argument with these schemas cannot have this value, as the end of a sentence about the argument."""
    if isinstance(value, Matcher):
        return None
    types = schema_dialects.allowed_types(alternatives)
    if value is not None and not schema_dialects.has_type(value, types):
        return f"is {listing(sorted(types), word='or')}, which {as_written(value)} is not. Check its quotes."
    if len(alternatives) == 1:
        options = alternatives[0].get("enum")
        if isinstance(options, list) and not any(matches(option, value) for option in options):
            return f"cannot be {value}. {suggest(str(value), map(str, options))}"
    return None


def _objection_within(value: Any, schema: Any, root: Json) -> str | None:
    """The first objection to a matcher, at any depth of the value."""
    alternatives = _without_null(schema_dialects.alternatives(schema, root))
    if isinstance(value, Matcher):
        return _objection_to_matcher(value, alternatives, root)
    if isinstance(value, dict):
        return _objection_to_fields(value, alternatives, root)
    for item in value if isinstance(value, list) else ():
        if objection := _objection_within(item, item_schema(alternatives), root):
            return f"{_EACH_ITEM} {objection}"
    return None


def _objection_to_fields(fields: Json, alternatives: list[Json], root: Json) -> str | None:
    if name := _matcher_taken_for_a_field(fields, alternatives):
        return f"is an object with no field {name}. Put matchers on its fields."
    for name, value in fields.items():
        if objection := _objection_within(value, schema_of_field(name, alternatives), root):
            return f"is an object, and its {name} {objection}"
    return None


def _without_null(alternatives: list[Json]) -> list[Json]:
    return [schema for schema in alternatives if schema.get("type") != "null"]


def _matcher_taken_for_a_field(value: Json, alternatives: list[Json]) -> str | None:
    if len(alternatives) != 1 or _takes_other_names(alternatives[0]):
        return None
    declared = json_schema.properties(alternatives[0])
    return next((name for name in value if declared and name in TESTS and name not in declared), None)


def _objection_to_matcher(matcher: Matcher, alternatives: list[Json], root: Json) -> str | None:
    # What no value can match would cost every point, and under $not it would pass every call.
    for name, operand in matcher.operands.items():
        if objection := _objection_to_operand(name, operand, alternatives, root):
            return objection
    options = alternatives[0].get("enum") if len(alternatives) == 1 else None
    if isinstance(options, list) and not any(map(matcher.accepts, [*options, None, ABSENT])):
        return (
            f"has no value that matches {as_written(matcher)}. Match one of: {listing(map(str, options), word='or')}."
        )
    return None


def _objection_to_operand(name: str, operand: Any, alternatives: list[Json], root: Json) -> str | None:
    if name == "$literal" and operand is not None:
        return _objection_to(operand, alternatives)
    if name == "$not":
        return _objection_to_wanted(operand, {"anyOf": alternatives}, root)
    if name not in ("$contains", "$any_order") or schema_dialects.allowed_types(alternatives) - {"null"} != {"array"}:
        return None
    for item in operand if name == "$any_order" else [operand]:
        if objection := _objection_to_wanted(item, item_schema(alternatives), root):
            return f"{_EACH_ITEM} {objection}"
    return None


def _objection_to_wanted(value: Any, schema: Json, root: Json) -> str | None:
    if value is None:
        return None
    alternatives = _without_null(schema_dialects.alternatives(schema, root))
    return _objection_to(value, alternatives) or _objection_within(value, schema, root)
