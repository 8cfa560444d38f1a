"""A tool, and the list of tools in one request."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from toolselect.core.json_values import Json
from toolselect.core.location import Location


@dataclass(frozen=True, eq=False)
class Tool:
    """A function that a model can call. Tools compare by identity, which makes them cheap cache keys."""

    name: str
    description: str
    parameters: Json
    location: Location
    strict: bool = False
    read_only: bool = False
    idempotent: bool = False


Tools = tuple[Tool, ...]


@dataclass(frozen=True, eq=False)
class Toolset:
    """The tools of one request, in the order in which the model sees them."""

    tools: Tools
    distractors: frozenset[str] = frozenset()
    """The names of those that are distractors."""

    @cached_property
    def by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}


@dataclass(frozen=True)
class NamedTool:
    """A tool_choice that forces a call of one tool."""

    name: str

    def __str__(self) -> str:
        return self.name


# `auto` is the providers' default, and is written as None. str() of a choice gives it as a suite spells it.
ToolChoice = Literal["required", "none"] | NamedTool
