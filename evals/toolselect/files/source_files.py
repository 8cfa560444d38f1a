"""Reads a project's source code. It obeys .gitignore without running git, which a replay may not do."""

import heapq
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from pathspec import GitIgnoreSpec

from toolselect.files.project import project_top, visible_entries

# Recordings, reports and snapshots have none of these endings.
_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".go", ".rs", ".java", ".kt", ".cs", ".rb")
# A larger file is a bundle, or is generated.
_MOST_FILE_BYTES = 1 << 20
_MOST_CHARACTERS = 64 << 20
_MOST_SECONDS = 3.0


class SourceFiles(Struct, frozen=True):
    """The code of a project."""

    texts: dict[Path, str]
    """Each file's bytes as UTF-8, with line ends and any byte order mark left as they are."""
    is_complete: bool
    """False if the project is so big that its farthest folders were not read."""


class _IgnoreFile(NamedTuple):
    folder: Path
    patterns: GitIgnoreSpec


def read_source_files(root: Path, *, other_suffixes: tuple[str, ...] = ()) -> SourceFiles:
    """The code in the project that holds `root`, outside ignored folders, virtual environments and node_modules."""
    top = project_top(root)
    deadline = time.monotonic() + _MOST_SECONDS
    texts: dict[Path, str] = {}
    characters = 0
    waiting = [(_distance(top, root), top, _ignore_files(top, ".git/info/exclude"))]
    while waiting:
        _, folder, inherited = heapq.heappop(waiting)
        ignore_files = _ignore_files(folder, ".gitignore") + inherited
        for entry in visible_entries(str(folder), is_top=folder == top):
            if characters > _MOST_CHARACTERS or time.monotonic() > deadline:
                return SourceFiles(texts=texts, is_complete=False)
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                if entry.name != "site-packages" and not _is_ignored(path, ignore_files, ending="/"):
                    heapq.heappush(waiting, (_distance(path, root), path, ignore_files))
            elif _is_code(entry, other_suffixes) and not _is_ignored(path, ignore_files):
                texts[path] = _read(path)
                characters += len(texts[path])
    return SourceFiles(texts=texts, is_complete=True)


def _distance(folder: Path, root: Path) -> tuple[bool, int]:
    """The way to `root` and what lies under it come first, and then shallow folders before deep ones."""
    is_related = folder.is_relative_to(root) or root.is_relative_to(folder)
    return not is_related, len(folder.parts)


def _is_code(entry: os.DirEntry[str], other_suffixes: tuple[str, ...]) -> bool:
    return entry.name.endswith(_CODE_SUFFIXES + other_suffixes) and entry.is_file(follow_symlinks=False)


def _read(path: Path) -> str:
    """Empty for a file that is missing, too large or not UTF-8."""
    try:
        if not path.is_file() or path.stat().st_size > _MOST_FILE_BYTES:
            return ""
        return path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return ""


def _ignore_files(folder: Path, name: str) -> list[_IgnoreFile]:
    lines = _read(folder / name).removeprefix("\ufeff").splitlines()
    if not lines:
        return []
    patterns = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
    return [_IgnoreFile(folder=folder, patterns=patterns)]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is no pattern, where pathspec would raise."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: Path, ignore_files: list[_IgnoreFile], *, ending: str = "") -> bool:
    """The nearest file that has a matching pattern decides."""
    for ignore_file in ignore_files:
        name = path.relative_to(ignore_file.folder).as_posix() + ending
        verdict = ignore_file.patterns.check_file(name).include
        if verdict is not None:
            return verdict
    return False
