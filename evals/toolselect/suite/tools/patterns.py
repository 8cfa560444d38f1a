"""Applies a source's `include`, `exclude`, `read_only` and `idempotent`, which name its tools by globs."""

from collections.abc import Sequence

from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.core.unsent import Unsent
from toolselect.suite.context import matches
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.names import ambiguous_name
from toolselect.wording import suggest


class ToolPatterns:
    """The patterns of one source. Each may match a tool's name with or without its prefix."""

    def __init__(self, spec: SourceSpec, tools: Sequence[Tool]) -> None:
        self._spec = spec
        self._tools = tools
        self._full_names = {tool.name for tool in tools}
        self.included = [tool for tool in tools if self._includes(tool.name, tool.bare_name)]
        self._included_bare_names = {tool.bare_name for tool in self.included}

    def match(self, patterns: list[str], name: str, bare_name: str) -> bool:
        # A tool's full name means that tool alone.
        others = [pattern for pattern in patterns if pattern not in self._full_names]
        return matches(name, patterns) or matches(bare_name, others)

    def include_unsent(self, part: Unsent) -> bool:
        """False if it belongs to a tool that is left out."""
        if not part.tool or part.tool in self._included_bare_names:
            return True
        return self._includes(self._spec.prefix + part.tool, part.tool)

    def _includes(self, name: str, bare_name: str) -> bool:
        if self._spec.include and not self.match(self._spec.include, name, bare_name):
            return False
        return not self.match(self._spec.exclude, name, bare_name)

    def report_problems(self, location: Location, problems: Problems) -> None:
        for key in ("include", "exclude", "read_only", "idempotent"):
            for pattern in getattr(self._spec, key):
                self._check(key, pattern, location, problems)

    def _check(self, key: str, pattern: str, location: Location, problems: Problems) -> None:
        matched = [tool for tool in self._tools if self.match([pattern], tool.name, tool.bare_name)]
        namesakes = {tool.name for tool in matched if tool.bare_name == pattern}
        if len(namesakes) > 1:
            problems.add(location, f"{key}: {ambiguous_name(pattern, namesakes)}")
        if matched:
            return
        text = f"{key}: {pattern} matches no tool. {suggest(pattern, [tool.name for tool in self._tools])}"
        # Only under include does it mean that a tool which the user wants is missing.
        if key == "include":
            problems.add(location, text)
        else:
            problems.note(location, text)
