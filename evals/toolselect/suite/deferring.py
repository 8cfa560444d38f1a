"""Reads `search` and `deferred`: how tools are found, and which are hidden until then."""

from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from toolselect.core.location import Location
from toolselect.core.tools import SEARCH_TOOL, Search, SharedTools, Tool, Tools, Toolset
from toolselect.suite.context import matches
from toolselect.suite.parsing.located import Entry
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import SuiteSpec
from toolselect.wording import suggest

_SEARCH_DESCRIPTION = (
    "Searches for more tools, which can be called once they are found. Most tools are hidden until then, so search "
    "before you conclude that none fits. The search matches keywords in names and descriptions."
)
_QUERY = {"type": "string", "description": "Keywords for what the tool must do."}


class Deferring:
    """A suite's search, which hides some of each list of tools."""

    def __init__(self, spec: SuiteSpec, location: Location, agents_search: Search | None) -> None:
        self.search = _search(spec.search, location, agents_search)
        self._patterns = spec.deferred
        # A model cannot plan with a tool that it has yet to find.
        self._kept = spec.preamble or []
        # Cached, so that cases which share a list still do.
        self.apply = cache(self._apply)
        self._deferred = cache(lambda tool: replace(tool, deferred=True))

    def _apply(self, tools: Tools) -> Tools:
        """With no `deferred`, a list is hidden whole, unless its source marks some tools itself."""
        if self.search is None or (not self._patterns and any(tool.deferred for tool in tools)):
            return tools
        loaders = Toolset(tools).skill_loaders
        return SharedTools(
            self._deferred(tool) if self._hides(tool) and tool.name not in loaders else tool for tool in tools
        )

    def apply_to_agent(self, tools: Tools, *, has_search: bool) -> Tools:
        """An agent with a search of its own has chosen what to hide."""
        return tools if has_search and not self._patterns else self.apply(tools)

    def _hides(self, tool: Tool) -> bool:
        if tool.skill or tool.deferred:
            return False
        if self._patterns:
            return matches(tool.name, self._patterns) or matches(tool.bare_name, self._patterns)
        return tool.name not in self._kept and tool.bare_name not in self._kept

    def check(self, tools: Iterable[Tool], entry: Entry, problems: Problems) -> None:
        """`tools` are all those that the suite offers."""
        functions = [tool for tool in tools if not tool.skill]
        if self._patterns:
            self._check_patterns(functions, entry.locate("deferred"), problems)
        elif self.search is None or any(tool.deferred for tool in functions):
            return
        elif entry.raw.get("search"):
            problems.add(entry.locate("search"), "There is no tool to search for. Add tools, or remove search.")
        else:
            problems.note(
                entry.locate("agent"),
                "The agent's request does not hold the tools that its search finds. List their servers under tools.",
            )

    def _check_patterns(self, tools: list[Tool], location: Location, problems: Problems) -> None:
        if self.search is None:
            problems.add(location, "deferred hides tools, and nothing finds them. Add search: bm25.")
        names = sorted({name for tool in tools for name in (tool.name, tool.bare_name)})
        for pattern in self._patterns:
            if not any(matches(name, [pattern]) for name in names):
                problems.add(location, f"deferred: {pattern} matches no tool. {suggest(pattern, names)}")


def _search(kind: str | None, location: Location, agents: Search | None) -> Search | None:
    if kind is None:
        return agents
    if agents and (agents.tool is None) == (kind == "native"):
        return agents
    if kind == "native":
        return Search()
    parameters = {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]}
    return Search(
        tool=Tool(name=SEARCH_TOOL, description=_SEARCH_DESCRIPTION, parameters=parameters, location=location)
    )
