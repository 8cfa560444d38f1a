"""Finds the arguments that select a tool's job, such as the `method` of GitHub's issue_write."""

from msgspec.structs import replace

from toolselect.core import json_schema
from toolselect.core.case import Case
from toolselect.core.json_values import at
from toolselect.core.tools import SKILL_TOOL, Tool

VERB_ARGUMENTS = frozenset({"method", "action", "operation", "op", "command", "verb"})


def with_selectors(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    """An argument counts only if a label pins it. Otherwise nothing says which job was wanted."""
    selectors: dict[str, str] = {}
    for (name, argument), case in _pinned_arguments(cases).items():
        if any(tool.name == name and _selects_job(argument, tool) for tool in case.tools_and_distractors):
            selectors.setdefault(name, argument)
    if not selectors:
        return cases
    return tuple(replace(case, selectors=selectors) for case in cases)


def _pinned_arguments(cases: tuple[Case, ...]) -> dict[tuple[str, str], Case]:
    """Each tool and argument that a label pins to a text, with the first case that does."""
    pinned: dict[tuple[str, str], Case] = {}
    for case in cases:
        for label in case.labels.calls:
            for argument, value in label.pins.items():
                if isinstance(value, str):
                    pinned.setdefault((label.tool, argument), case)
    return pinned


def _selects_job(argument: str, tool: Tool) -> bool:
    if SKILL_TOOL in tool.name.casefold() and argument in ("name", SKILL_TOOL):
        return True
    options = at(json_schema.properties(tool.parameters), argument, "enum")
    if not isinstance(options, list) or len(options) < 2:
        return False
    return argument.lower() in VERB_ARGUMENTS or tool.parameters.get("required") == [argument]
