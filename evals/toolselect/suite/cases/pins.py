"""Reads a label's `with`: its pins, the argument values that a call must have."""

from typing import Any

from toolselect.core import json_schema
from toolselect.core.case import NO_TOOL
from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.core.matchers import ABSENT, Matcher, as_written, matches
from toolselect.core.tools import Tool
from toolselect.suite.cases.matchers import WantedValues
from toolselect.suite.parsing.located import CUT_SHORT, find_cut_text, is_blank
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools import schema_dialects
from toolselect.wording import listing, suggest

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
        if declared and name not in declared and not _takes_other_arguments(tool):
            problems.add(location, f"{tool.name} has no argument {name}. {suggest(name, declared)}")
        alternatives = schema_dialects.alternatives(declared.get(name), tool.parameters)
        objection = _objection_to(value, alternatives)
        if objection:
            problems.add(location, f"{name} of {tool.name} {objection}")


def _takes_other_arguments(tool: Tool) -> bool:
    """Whether the schema may allow names that are not under its `properties`."""
    is_composed = not _COMPOSING_KEYWORDS.isdisjoint(tool.parameters)
    return is_composed or bool(tool.parameters.get("additionalProperties"))


def _objection_to(value: Any, alternatives: list[Json]) -> str | None:
    """Why an argument with these schemas cannot have this value, as the end of a sentence about the argument."""
    if isinstance(value, Matcher):
        return _objection_to_matcher(value, alternatives)
    types = schema_dialects.allowed_types(alternatives)
    if value is not None and not schema_dialects.has_type(value, types):
        return f"is {listing(sorted(types), word='or')}, which {as_written(value)} is not. Check its quotes."
    if len(alternatives) == 1:
        options = alternatives[0].get("enum")
        if isinstance(options, list) and not any(matches(option, value) for option in options):
            return f"cannot be {value}. {suggest(str(value), map(str, options))}"
    return None


def _objection_to_matcher(matcher: Matcher, alternatives: list[Json]) -> str | None:
    # A misspelt value under $not would pass every call.
    for name in ("$not", "$literal"):
        operand = matcher.operands.get(name)
        if operand is not None and not isinstance(operand, Matcher):
            return _objection_to(operand, alternatives)
    options = alternatives[0].get("enum") if len(alternatives) == 1 else None
    if isinstance(options, list) and not any(map(matcher.accepts, [*options, ABSENT])):
        return (
            f"has no value that matches {as_written(matcher)}. Match one of: {listing(map(str, options), word='or')}."
        )
    return None
