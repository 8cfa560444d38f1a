"""Finds where the description of a tool in a snapshot was written, so that reports can point to the line to edit."""

import math
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from toolselect.core.location import Location
from toolselect.core.skills import SKILL_FILE
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool
from toolselect.errors import InputError
from toolselect.files.disk import DISK
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools.skills import read_skill

if TYPE_CHECKING:
    from toolselect.files.literals import Occurrence
    from toolselect.files.source_files import SourceFiles

# After this long, the remaining tools of a report keep their lines in the snapshot.
_MOST_SECONDS = 5.0
_COPIES = re.compile(r"(^|/)(tests?|__tests__|dist|build|vendor)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$")


class Descriptions:
    """The descriptions of one suite's tools in its project's code, which is read only when first needed."""

    def __init__(self, suite: Suite) -> None:
        self._root = suite.root
        # By name, because a moved suite reads the snapshots that it left behind.
        self._snapshots = {path.name for path in suite.snapshots}
        self._locations: dict[Tool, Location] = {}
        self._seconds_spent = 0.0

    @cached_property
    def sources(self) -> "SourceFiles":
        # Most suites have no snapshot, and need not pay for these imports.
        from toolselect.files.source_files import read_source_files

        return read_source_files(self._root)

    def occurrences(self, text: str) -> "list[Occurrence]":
        """Every place in the code where this text stands. The offsets are into `sources.texts`."""
        from toolselect.files.literals import find_literals

        return find_literals(text, self.sources.texts)

    def location(self, tool: Tool) -> Location:
        """The line in the code if the tool comes from a snapshot and its description is found, or else its own."""
        if tool.location.file.name not in self._snapshots or not tool.description.strip():
            return tool.location
        if tool not in self._locations and self._seconds_spent < _MOST_SECONDS:
            started = time.monotonic()
            self._locations[tool] = self._search(tool)
            self._seconds_spent += time.monotonic() - started
        return self._locations.get(tool, tool.location)

    @cached_property
    def _skill_files(self) -> dict[str, list[Path]]:
        """By the name of their folder."""
        by_folder: dict[str, list[Path]] = {}
        for path in DISK.search(self._root, SKILL_FILE):
            by_folder.setdefault(path.parent.name, []).append(path)
        return by_folder

    def _search_skills(self, tool: Tool) -> Location:
        for path in self._skill_files.get(tool.bare_name, ()):
            with suppress(InputError):
                for skill in read_skill(path, DISK.text(path), Problems()).tools:
                    if skill.description == tool.description:
                        return skill.location
        return tool.location

    def _search(self, tool: Tool) -> Location:
        if tool.skill:
            return self._search_skills(tool)
        found = self.occurrences(tool.description)
        if not found:
            # Frameworks cut the arguments out of a docstring, or add to it. A part alone is weak evidence.
            first_paragraph = tool.description.strip().partition("\n\n")[0]
            found = [part for part in self.occurrences(first_paragraph) if self._gap_to_name(part, tool) < math.inf]
        if not found:
            return tool.location
        best = min(found, key=lambda occurrence: (self._is_copy(occurrence), self._gap_to_name(occurrence, tool)))
        return Location(best.file, best.line)

    def _is_copy(self, occurrence: "Occurrence") -> bool:
        """Whether it lies in a test or in what a build made."""
        return _COPIES.search(Location(occurrence.file).under(self._root)) is not None

    def _gap_to_name(self, occurrence: "Occurrence", tool: Tool) -> float:
        """How many characters lie between the tool's name and the text. A name stands before its description."""
        position = self.sources.texts[occurrence.file].rfind(tool.bare_name, 0, occurrence.start)
        return occurrence.start - position if position >= 0 else math.inf


@lru_cache(maxsize=1)
def descriptions_of(suite: Suite) -> Descriptions:
    """One for all the reports on a suite, so that the code is read once."""
    return Descriptions(suite)


def description_location(tool: Tool, suite: Suite) -> Location:
    return descriptions_of(suite).location(tool)


def description_places(tools: Iterable[Tool], suite: Suite) -> list[str]:
    """Their locations as reports write them, each once."""
    return list(dict.fromkeys(description_location(tool, suite).under(suite.root) for tool in tools))
