"""Finds what a suite left behind when it was renamed or moved.

Its recordings and its snapshots are in folders named after it. Such a folder is an orphan once no suite has that name.
A living suite's folder is never used for another, because two suites can be two samples of the same requests.
"""

import glob
import re
from pathlib import Path

from toolselect.errors import InputError
from toolselect.files.disk import Files

SUITE_SUFFIXES = (".yaml", ".yml", ".json")
_CASES_KEY = re.compile(r"""(^|[{,])[ \t]*["']?cases["']?\s*:""", re.MULTILINE)


def orphaned_recordings(own: Path, files: Files) -> list[Path]:
    """The project's orphaned folders of recordings, apart from a suite's `own`."""
    # The search follows no link, and recordings/ may be one.
    paths = files.matching(own.parent, "*/*.jsonl") + files.search(own.parent.parent, ".jsonl")
    in_use = {own.resolve()}
    orphans: dict[Path, Path] = {}
    for folder in dict.fromkeys(path.parent for path in paths):
        root = folder.parent.parent
        if folder.parent.name != "recordings":
            continue
        # Links can give one folder several names.
        if _has_suite([root / "cases", root], folder.name, files):
            in_use.add(folder.resolve())
        else:
            orphans.setdefault(folder.resolve(), folder)
    return [folder for real, folder in orphans.items() if real not in in_use]


def find_snapshot(own: Path, files: Files) -> Path:
    """A suite's `own` snapshot or, where that is missing, the one that it left behind."""
    if files.exists(own):
        return own
    orphans = []
    for path in files.search(own.parent.parent, own.name):
        folder = path.parent
        if not _has_suite([folder.parent], folder.name, files):
            orphans.append(path)
    # Nothing says which of two different snapshots is the newer.
    if len({files.text(path) for path in orphans}) != 1:
        return own
    return orphans[0]


def may_be_suite(path: Path, files: Files) -> bool:
    """False for a file of tools, say, that only shares a suite's name."""
    try:
        return _CASES_KEY.search(files.text(path)) is not None
    except InputError:
        return path.suffix in SUITE_SUFFIXES


def _has_suite(folders: list[Path], name: str, files: Files) -> bool:
    for folder in folders:
        for path in files.matching(folder, f"{glob.escape(name)}*"):
            if path.stem == name and may_be_suite(path, files):
                return True
    return False
