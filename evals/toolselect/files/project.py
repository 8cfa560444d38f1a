"""Lists a project's files without running git, which a replay may not do."""

import os
from collections import deque
from pathlib import Path

# Nearer folders come first, so a huge repository loses only its deepest ones.
_MOST_FOLDERS = 20_000
_SKIPPED_NAMES = frozenset({".git", "node_modules", "__pycache__"})
# What marks another repository, a virtual environment or a cache.
_FOREIGN_MARKS = frozenset({".git", "pyvenv.cfg", "CACHEDIR.TAG"})


def project_files(folder: Path, suffix: str | tuple[str, ...]) -> list[Path]:
    """The files whose names end so, in the project that holds the folder."""
    top = str(project_top(folder))
    found = []
    waiting = deque([top])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            break
        current = waiting.popleft()
        for entry in visible_entries(current, is_top=current == top):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif entry.name.endswith(suffix) and entry.is_file(follow_symlinks=False):
                found.append(Path(entry.path))
    return sorted(found)


def project_top(folder: Path) -> Path:
    """The repository, or else the working directory, unless that is too wide to be one project."""
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    here = Path.cwd()
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none)
    if folder.is_relative_to(here) and not home.is_relative_to(here):
        return here
    return folder


def visible_entries(folder: str, *, is_top: bool) -> list[os.DirEntry[str]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []
    is_foreign = not is_top and any(entry.name in _FOREIGN_MARKS for entry in entries)
    # Recordings are often a submodule of their own.
    if is_foreign and "recordings" not in Path(folder).parts[-2:]:
        return []
    return [entry for entry in entries if entry.name not in _SKIPPED_NAMES]
