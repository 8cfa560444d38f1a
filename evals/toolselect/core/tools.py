"""A tool, and the list of tools in one request."""

from dataclasses import dataclass
from functools import cached_property

from toolselect.core.json_values import Json
from toolselect.core.location import Location


@dataclass(frozen=True, eq=False)
class Tool:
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

    @cached_property
    def by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}
