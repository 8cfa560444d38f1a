"""Reads `expect` and `accept`."""

import json
from collections.abc import Mapping
from typing import Any

from toolselect.core import json_schema
from toolselect.core.case import NO_TOOL, Label
from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing.located import CUT_SHORT, cut_path, is_blank, locate, located_items
from toolselect.suite.spec import LabelSpec
from toolselect.suite.tools import schema_dialects
from toolselect.wording import listing, nearest, suggest

HALF_CREDIT = 0.5


def read_labels(
    raw: Json, location: Location, tools: Mapping[str, Tool] | None, context: LoadContext
) -> tuple[Label, ...]:
    """`tools` is None where they could not be read, and a label cannot be checked."""
    if not located_items(raw.get("expect"), location):
        cause = "expect is blank" if "expect" in raw else "This case has no expect"
        if "expect" in raw or not any(nearest(key, ["expect"], 0.8) for key in raw):
            context.problems.add(locate(raw, location, "expect"), f"{cause}. Name the right first tool, or write none.")
    labels: list[Label] = []
    for key in ("expect", "accept"):
        for entry, where in _entries(raw.get(key), locate(raw, location, key), weighted=key == "accept"):
            label = _label(entry, where, tools, context, expected=key == "expect")
            if any((label.tool, label.pins) == (other.tool, other.pins) for other in labels):
                context.problems.add(where, f"{label.tool} is labelled twice in this case. Keep one of them.")
            labels.append(label)
    return tuple(labels)


def _entries(value: Any, location: Location, *, weighted: bool) -> list[tuple[Any, Location]]:
    entries: list[tuple[Any, Location]] = []
    for entry, where in located_items(value, location):
        if weighted and isinstance(entry, dict) and "tool" not in entry:
            entries += [
                ({"tool": name, "credit": credit}, locate(entry, where, name)) for name, credit in entry.items()
            ]
        else:
            entries.append(({"tool": entry} if isinstance(entry, str) else entry, where))
    return entries


def _label(
    entry: Any, location: Location, tools: Mapping[str, Tool] | None, context: LoadContext, *, expected: bool
) -> Label:
    problems = context.problems
    spec = problems.validate(LabelSpec, entry, location)
    name = spec.tool.strip()
    tool = (tools or {}).get(name)
    if tool is None and name.lower() == NO_TOOL:
        name = NO_TOOL
    elif not name:
        problems.add(location, "This label is blank. Name a tool, or write none.")
    elif tool is None and tools is not None and context.strict:
        problems.add(location, f"The label {name} names no offered tool. {suggest(name, [*tools, NO_TOOL])}")
    if expected and spec.credit is not None:
        problems.add(location, "An expected tool earns a whole point. Put a weighted label under accept.")
    pins: Json = {}
    if not is_blank(spec.pins):
        if not isinstance(spec.pins, dict) or name == NO_TOOL:
            problems.add(location, "with must map a tool's argument names to values, as in {method: update}.")
        elif cut_path(spec.pins) is not None:
            problems.add(location, CUT_SHORT)
        else:
            pins = schema_dialects.value_for(tool.parameters if tool else None, spec.pins)
    if tool and context.strict:
        _check_pins(pins, tool, location, context)
    credit = 1.0 if expected else HALF_CREDIT if spec.credit is None else spec.credit
    return Label(name, credit, pins, expected)


def _check_pins(pins: Json, tool: Tool, location: Location, context: LoadContext) -> None:
    """A pin that no valid call can meet would cost every point in silence."""
    declared = json_schema.properties(tool.parameters)
    is_open = tool.parameters.keys() & {"anyOf", "oneOf", "allOf", "$ref"} or tool.parameters.get(
        "additionalProperties"
    )
    for name, value in pins.items():
        if declared and name not in declared and not is_open:
            context.problems.add(location, f"{tool.name} has no argument {name}. {suggest(name, declared)}")
        forms = schema_dialects.alternatives(declared.get(name), tool.parameters)
        options = forms[0].get("enum") if len(forms) == 1 else None
        if value is not None and not schema_dialects.fits(value, types := schema_dialects.types_of(forms)):
            problem = f"{name} of {tool.name} is {listing(sorted(types), word='or')}, which {json.dumps(value)} is not."
            context.problems.add(location, f"{problem} Check its quotes.")
        elif isinstance(options, list) and value not in options:
            remedy = suggest(str(value), map(str, options))
            context.problems.add(location, f"{name} of {tool.name} cannot be {value}. {remedy}")
