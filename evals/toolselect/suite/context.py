"""What every part of the suite reader shares."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from toolselect.core.tools import Tools
from toolselect.errors import InputError
from toolselect.files.disk import Files
from toolselect.suite.parsing.problems import Problems


@dataclass
class LoadContext:
    path: Path
    files: Files
    sync: bool
    """Whether servers and modules are asked for their tools before their snapshots are read."""
    strict: bool
    """False for the base of a comparison, whose labels and gaps are no longer anyone's to fix."""
    problems: Problems = field(default_factory=Problems)
    key_variables: frozenset[str] = frozenset()
    tool_files: dict[Path, Tools] = field(default_factory=dict)
    snapshots: set[Path] = field(default_factory=set)
    tool_lists: dict[Any, Tools] = field(default_factory=dict)

    def resolve(self, name: str) -> Path:
        if "\0" in name:
            raise InputError(f"{name!r} is not a path. Remove the NUL character.")
        return Path(os.path.normpath(self.path.parent / name))

    def expand(self, name: str) -> list[Path]:
        path = self.resolve(name)
        if not set(name) & set("*?[") or self.files.exists(path):
            return [path]
        if found := [Path(os.path.normpath(item)) for item in self.files.matching(self.path.parent, name)]:
            return found
        raise InputError(f"No file matches {name}. Paths are relative to the suite file.")


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
