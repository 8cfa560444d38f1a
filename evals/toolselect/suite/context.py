"""What every part of the suite reader shares."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct, field

from toolselect.core.tools import Tools
from toolselect.core.unsent import Unsent
from toolselect.errors import InputError
from toolselect.files.disk import Files
from toolselect.suite.generated_files import generated_paths
from toolselect.suite.parsing.problems import Problems


class ToolListing(Struct, frozen=True, kw_only=True):
    """The tools of one file or inline entry, and what else it holds."""

    tools: Tools
    unsent: tuple[Unsent, ...]


class LoadContext(Struct):
    """The options, problems and caches of one reading of a suite."""

    path: Path
    """The suite file."""
    files: Files
    sync: bool
    """Whether servers and modules are asked for their tools before their snapshots are read."""
    strict: bool
    """False for the base of a comparison, whose labels and gaps are no longer anyone's to fix."""
    needs_cases: bool = True
    """False for the commands that write cases."""
    problems: Problems = field(default_factory=Problems)
    key_variables: frozenset[str] = frozenset()
    """The variables that hold the secrets of the suite's models. No server or module may see them."""
    snapshots: set[Path] = field(default_factory=set)
    """The snapshots used so far. Each is refreshed only once."""
    tool_files: dict[Path, ToolListing] = field(default_factory=dict)
    """What each file of tools read so far holds."""
    skill_text_length: int = 0
    """How many characters the SKILL.md files read so far hold."""
    tool_lists: dict[Tools, Tools] = field(default_factory=dict)
    """One shared copy of each list of tools."""
    unsent: list[Unsent] = field(default_factory=list)
    """What the sources read so far hold, but no request carries."""

    def resolve(self, name: str) -> Path:
        """The path that a name in the suite stands for."""
        if "\0" in name:
            raise InputError(f"{name!r} is not a path. Remove the NUL character.")
        # A suite that was written on Windows must load everywhere.
        if "\\" in name and not os.path.lexists(self.path.parent / name):
            name = name.replace("\\", "/")
        return Path(os.path.normpath(self.path.parent / name))

    def expand(self, name: str) -> list[Path]:
        """The paths that a name or a glob stands for. A file of that very name wins over the glob."""
        path = self.resolve(name)
        has_wildcards = not set(name).isdisjoint("*?[")
        if not has_wildcards or self.files.exists(path):
            return [path]
        paths = self.files.matching(self.path.parent, name.replace("\\", "/"))
        if not paths:
            raise InputError(f"No file matches {name}. Paths are relative to the suite file.")
        return [Path(os.path.normpath(match)) for match in paths]

    def case_files(self, name: str) -> list[Path]:
        """As `expand`. A command that writes cases does without a file of its own that was deleted to start again."""
        paths = self.expand(name)
        if self.needs_cases:
            return paths
        return [path for path in paths if path not in generated_paths(self.path) or self.files.exists(path)]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether any of these globs matches the name."""
    return any(fnmatchcase(name, pattern) for pattern in patterns)
