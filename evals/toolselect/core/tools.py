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
    input_examples: tuple[Json, ...] = ()
    """Arguments that show how it is called."""
    deferred: bool = False
    """Whether its source marks it `defer_loading`, to be hidden until a search finds it."""
    output_schema: Json | None = None
    """The shape of its result, where its source shows that to the model."""
    instructions: str = ""
    """What its server tells a model about all its tools."""
    instructions_unknown: bool = False
    """Whether it comes from a snapshot that was saved before snapshots held instructions."""
    prefix: str = ""
    """The start of `name` that its source's `prefix` or its server's name put there."""

    @property
    def bare_name(self) -> str:
        return self.name.removeprefix(self.prefix)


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

    @cached_property
    def instructions(self) -> str:
        """Those of the tools' servers, each once. They are sorted, so that the order of the tools changes nothing."""
        return "\n\n".join(sorted({tool.instructions for tool in self.tools if tool.instructions}))


@dataclass(frozen=True)
class NamedTool:
    """A tool_choice that forces a call of one tool."""

    name: str

    def __str__(self) -> str:
        return self.name


# `auto` is the providers' default, and is written as None. str() of a choice gives it as a suite spells it.
ToolChoice = Literal["required", "none"] | NamedTool


def tool_choice_named(written: str | None) -> ToolChoice | None:
    match written:
        case None | "" | "auto":
            return None
        case "required":
            return "required"
        case "none":
            return "none"
    return NamedTool(written)
