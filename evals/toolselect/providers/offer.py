"""What a request declares of a list that holds skills, deferred tools or namespaces.

The model reads the texts here, and a recording's key does not cover them. So they must never change.
"""

from collections.abc import Container
from functools import lru_cache

from msgspec.structs import replace

from toolselect.core.tools import SKILL_PREFIX, SKILL_TOOL, Search, Tool, Tools, Toolset

NATIVE_SEARCH_WIRES = ("anthropic", "responses")

_SKILL_TOOL_DESCRIPTION = "Loads a skill's instructions. Call it when the task matches a skill in available_skills."
_SKILLS_HEADING = (
    "Skills hold instructions for particular tasks. When a task matches a skill's description, call the skill tool "
    "with that skill's name before you do anything else."
)


@lru_cache(maxsize=1 << 12)
def offered_tools(
    toolset: Toolset, wire: str, *, found: frozenset[str] = frozenset(), in_history: frozenset[str] = frozenset()
) -> Toolset:
    """`found` names the tools that the conversation has met so far, and `in_history` those that its history calls."""
    first = _first_offer(toolset, wire)
    # In a wire format's own form of a search, the result carries the tools.
    names = in_history.difference(first.by_name) if first.search else found
    if not toolset.search_tool or not names:
        return first
    loaded = tuple(_loaded(tool, wire) for tool in toolset.deferred if tool.name in names)
    return Toolset(first.tools + loaded, search=first.search) if loaded else first


def has_search_of_its_own(toolset: Toolset, wire: str) -> bool:
    """Whether the provider hides the deferred tools and searches them."""
    return wire in NATIVE_SEARCH_WIRES and toolset.search_tool is None and bool(toolset.deferred)


def search_result_text(names: tuple[str, ...]) -> str:
    if not names:
        return "No tool matches these words."
    return f"These tools can now be called: {', '.join(names)}."


@lru_cache(maxsize=1 << 10)
def _first_offer(toolset: Toolset, wire: str) -> Toolset:
    """Its `search` is set only where the wire format has a form of its own for that search."""
    search = toolset.search
    tools = [tool for tool in toolset.tools if not tool.skill]
    if search and search.tool:
        tools = _with_search_tool(tools, search.tool, declared=_declared(toolset, search, wire))
        if search.wire != wire:
            search = None
    if wire != "responses":
        tools = list(map(_without_namespace, tools))
    if skills := _own_skills(toolset):
        tools.append(_skill_tool(skills))
    return Toolset(tuple(tools), search=search)


def _declared(toolset: Toolset, search: Search, wire: str) -> Container[str]:
    """The deferred tools that go in the request all the same, for the provider to hide."""
    if search.wire != wire:
        return ()
    # Anthropic's results only refer to tools, so it needs them all.
    return toolset.by_name if wire == "anthropic" else search.declared


def _with_search_tool(tools: list[Tool], search_tool: Tool, *, declared: Container[str]) -> list[Tool]:
    hidden = {tool for tool in tools if tool.deferred and tool.name not in declared}
    # A client names its servers from the start, which is how a model knows what there is to search for.
    instructions = Toolset(tuple(map(_without_namespace, hidden))).instructions
    return [tool for tool in tools if tool not in hidden] + [replace(search_tool, instructions=instructions)]


def _own_skills(toolset: Toolset) -> Tools:
    return tuple(tool for tool in toolset.tools if tool.skill and not tool.skill.is_the_agents)


@lru_cache(maxsize=1 << 14)
def _loaded(tool: Tool, wire: str) -> Tool:
    return replace(tool, deferred=False, namespace=tool.namespace if wire == "responses" else None, instructions="")


@lru_cache(maxsize=1 << 14)
def _without_namespace(tool: Tool) -> Tool:
    if tool.namespace is None:
        return tool
    instructions = "\n\n".join(filter(None, [tool.instructions, tool.namespace.description]))
    return replace(tool, namespace=None, instructions=instructions)


@lru_cache(maxsize=1 << 10)
def _skill_tool(skills: Tools) -> Tool:
    """As in opencode and Gemini CLI, the system prompt lists the skills, and one tool loads them."""
    names = [skill.name.removeprefix(SKILL_PREFIX) for skill in skills]
    lines = [_SKILLS_HEADING, "<available_skills>"]
    for name, skill in zip(names, skills, strict=True):
        lines.append("  <skill>")
        lines.append(f"    <name>{_without_tags(name)}</name>")
        lines.append(f"    <description>{_without_tags(skill.description)}</description>")
        lines.append("  </skill>")
    lines.append("</available_skills>")
    return Tool(
        name=SKILL_TOOL,
        description=_SKILL_TOOL_DESCRIPTION,
        parameters={"type": "object", "properties": {"name": {"type": "string", "enum": names}}, "required": ["name"]},
        location=skills[0].location,
        instructions="\n".join(lines),
    )


def _without_tags(text: str) -> str:
    return text.replace("<", "&lt;")
