"""A tool, and the list of tools in one request."""

import json
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from toolselect.core.json_values import Json
from toolselect.core.location import Location

SKILL_PREFIX = "skill:"
SKILL_TOOL = "skill"
USUAL_SEARCH_LIMIT = 5
SEARCH_TOOL = "tool_search"


class Skill(NamedTuple):
    """How a skill is loaded: by a call of one tool, with the skill's name as an argument."""

    loader: str = SKILL_TOOL
    argument: str = "name"
    body: str = ""
    """The instructions that such a call returns."""
    is_the_agents: bool = False
    """Whether a captured agent lists it, so that toolselect has nothing to add to the request."""


class Namespace(NamedTuple):
    """A named group of tools, as in OpenAI's Responses."""

    name: str
    description: str


class Tool(Struct, frozen=True, eq=False):
    """A function or a skill that a model can pick. Tools compare by identity, which makes them cheap cache keys."""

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
    """Whether it is hidden until a search finds it."""
    output_schema: Json | None = None
    """The shape of its result, where its source shows that to the model."""
    instructions: str = ""
    """What its server tells a model about all its tools."""
    instructions_unknown: bool = False
    """Whether it comes from a snapshot that was saved before snapshots held instructions."""
    prefix: str = ""
    """The start of `name` that its source's `prefix`, its server's name or SKILL_PREFIX put there."""
    namespace: Namespace | None = None
    skill: Skill | None = None

    @property
    def bare_name(self) -> str:
        return self.name.removeprefix(self.prefix)


Tools = tuple[Tool, ...]


class SharedTools(Tools):
    """A list that many cases share. Caches look it up for each of them, so its hash is worked out once."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()


class Search(Struct, frozen=True, eq=False, kw_only=True, dict=True):
    """How a model finds deferred tools."""

    tool: Tool | None = None
    """The search tool, whose calls toolselect answers. None where the provider runs the search."""
    limit: int = USUAL_SEARCH_LIMIT
    """How many tools a call of it finds, unless the call says."""
    wire: str = ""
    """The wire format whose own form of a client's search a captured agent uses, if any."""
    declared: frozenset[str] = frozenset()
    """The deferred tools that this agent sends from the start."""
    anthropic_type: str = ""
    """Which of Anthropic's searches a captured agent asks for, if not the usual one."""

    @cached_property
    def key(self) -> str:
        """Equal for two searches exactly when they make the same requests. Empty for the provider's usual one."""
        if self.tool is None:
            return self.anthropic_type
        tool = self.tool
        return json.dumps([tool.name, tool.description, tool.parameters, self.limit, self.wire, sorted(self.declared)])

    @property
    def written(self) -> str:
        """As reports show it."""
        if self.tool is None:
            return f"native {self.anthropic_type}".strip()
        if not self.wire:
            return "bm25"
        return f"{self.tool.name}: {self.tool.description} {json.dumps(self.tool.parameters, ensure_ascii=False)}"


class Toolset(Struct, frozen=True, eq=False, dict=True):
    """The tools of one request, in the order in which the model sees them."""

    tools: Tools
    distractors: frozenset[str] = frozenset()
    """The names of those that are distractors."""
    search: Search | None = None

    @cached_property
    def by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def instructions(self) -> str:
        """Those of the tools' servers, each once. They are sorted, so that the order of the tools changes nothing."""
        return "\n\n".join(sorted({tool.instructions for tool in self.tools if tool.instructions}))

    @cached_property
    def deferred(self) -> Tools:
        return tuple(tool for tool in self.tools if tool.deferred)

    @cached_property
    def skill_loaders(self) -> dict[str, str]:
        """For each tool that loads skills, the argument that names one."""
        return {tool.skill.loader: tool.skill.argument for tool in self.tools if tool.skill}

    @cached_property
    def search_tool(self) -> Tool | None:
        """The one that toolselect answers."""
        return self.search.tool if self.search else None

    @cached_property
    def is_flat(self) -> bool:
        """Whether it is only a list of functions, which every provider is sent as it is."""
        return self.search is None and not any(tool.deferred or tool.namespace or tool.skill for tool in self.tools)

    def picked_name(self, name: str, arguments: Json | None) -> str:
        """The name of what a call picks. For a tool that loads skills, that is the skill."""
        skill = (arguments or {}).get(self.skill_loaders.get(name, "")) if name in self.skill_loaders else None
        return SKILL_PREFIX + skill if isinstance(skill, str) else name


class NamedTool(Struct, frozen=True):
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
