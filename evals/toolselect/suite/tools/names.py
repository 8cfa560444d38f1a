"""Finds the tool that a name stands for. A suite may leave out the prefix where only one tool fits."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from toolselect.core.location import Location
from toolselect.core.tools import Tool, Tools
from toolselect.suite.context import LoadContext
from toolselect.wording import listing


class ToolNames:
    """The names by which a suite may call some tools."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._full_names: set[str] = set()
        self._by_bare_name: defaultdict[str, set[str]] = defaultdict(set)
        for tool in tools:
            self._full_names.add(tool.name)
            if tool.prefix:
                self._by_bare_name[tool.bare_name].add(tool.name)

    @property
    def has_prefixes(self) -> bool:
        return bool(self._by_bare_name)

    def __contains__(self, name: str) -> bool:
        return name in self._full_names or name in self._by_bare_name

    def is_full_name(self, name: str) -> bool:
        return name in self._full_names

    def full_name(self, name: str, location: Location | None, context: LoadContext) -> str:
        """The name as it is, unless it is the bare name of one tool. An ambiguous one is reported at `location`."""
        if name in self._full_names or name not in self._by_bare_name:
            return name
        candidates = self._by_bare_name[name]
        if len(candidates) == 1:
            return next(iter(candidates))
        if location is not None and context.strict:
            context.problems.add(location, ambiguous_name(name, candidates))
        return name


@lru_cache(maxsize=16)
def names_of(*lists: Tools) -> ToolNames:
    """Cached, because most cases share their lists."""
    return ToolNames(tool for tools in lists for tool in tools)


def ambiguous_name(name: str, candidates: Iterable[str]) -> str:
    return f"{name} could be {listing(sorted(candidates), word='or')}. Write the name with its prefix."
