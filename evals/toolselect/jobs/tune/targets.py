"""The descriptions that `tune` may rewrite."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from toolselect.core import json_schema
from toolselect.core.json_values import at, text_of
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.suite.context import matches
from toolselect.suite.descriptions import description_location
from toolselect.wording import suggest


class Target(NamedTuple):
    """The description of a tool, or of one of its parameters."""

    tool: Tool
    parameter: str | None = None

    @property
    def name(self) -> str:
        return f"{self.tool.name}.{self.parameter}" if self.parameter else self.tool.name

    @property
    def original(self) -> str:
        if self.parameter:
            return text_of(at(json_schema.properties(self.tool.parameters), self.parameter, "description"))
        return self.tool.description

    @property
    def is_an_agents_skill(self) -> bool:
        return self.tool.skill is not None and self.tool.skill.is_the_agents


Rewrites = Mapping[Target, str]


def editable_tools(suite: Suite, patterns: Sequence[str]) -> Tools:
    """The suite's own tools, or those of them that match. Distractors are other people's."""
    for pattern in patterns:
        _require_a_match(pattern, suite.tools)
    if not suite.tools:
        raise InputError("There are no tools to tune. tune rewrites those under tools: or agent: at the suite's top.")
    named = [tool for tool in suite.tools if _is_named(tool, patterns or ["*"])]
    editable = tuple(tool for tool in named if _can_be_rewritten(tool, suite))
    if not editable:
        raise InputError(
            "tune can rewrite an agent's skill only if its SKILL.md is in this project, and its description stands "
            "once in the system prompt. To tune these, name their folder under skills: in a suite of their own."
        )
    return editable


def _require_a_match(pattern: str, tools: Tools) -> None:
    if not any(_is_named(tool, [pattern]) for tool in tools):
        remedy = suggest(pattern, [tool.name for tool in tools])
        raise InputError(f"--tool {pattern} matches none of the suite's own tools. {remedy}")


def _can_be_rewritten(tool: Tool, suite: Suite) -> bool:
    if not Target(tool).is_an_agents_skill:
        return True
    is_in_project = description_location(tool, suite) != tool.location
    return is_in_project and suite.system.count(tool.description) == 1


def rewritten_prompt(system: str, rewrites: Rewrites) -> str:
    """An agent lists its skills there."""
    for target, text in rewrites.items():
        if target.is_an_agents_skill:
            system = system.replace(target.original, text)
    return system


def _is_named(tool: Tool, patterns: Sequence[str]) -> bool:
    return matches(tool.name, patterns) or matches(tool.bare_name, patterns)


def rewritten(tools: Tools, rewrites: Rewrites) -> Tools:
    """A case that reads the same file has other objects for the same tools, so they are found by their place."""
    places = {(tool.name, tool.location): position for position, tool in enumerate(tools)}
    result = list(tools)
    for target, text in rewrites.items():
        position = places.get((target.tool.name, target.tool.location))
        if position is not None:
            result[position] = _with_text(result[position], target.parameter, text)
    return tools if result == list(tools) else tuple(result)


def _with_text(tool: Tool, parameter: str | None, text: str) -> Tool:
    if parameter is None:
        return replace(tool, description=text)
    properties = tool.parameters["properties"]
    properties = properties | {parameter: properties[parameter] | {"description": text}}
    return replace(tool, parameters=tool.parameters | {"properties": properties})
