"""Finds the suites among the files and folders that a command names."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from toolselect.core.location import display_path
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.suite.load import find_suite
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.problems import Problems

# A file of cases is a list, and a file of tools has none of these.
_KEYS_OF_A_SUITE = frozenset({"cases", "models", "agent"})


class SuiteFiles(Struct, frozen=True, kw_only=True):
    """The suites of one command."""

    named: list[Path]
    """The files and folders that the command names."""
    paths: list[Path]
    folders: list[Path]
    """Those that were searched: each named folder, and its cases/."""
    is_several: bool
    """Whether the command names a folder or several files. How many suites that makes does not matter."""


def find_suites(names: Sequence[str | Path], files: Files = DISK, *, is_list: bool = False) -> SuiteFiles:
    """With no names, the only suite under cases/. `is_list` makes even one file count as several."""
    named = [find_suite(name) for name in names] or [find_suite(None)]
    paths = []
    folders = []
    for path in named:
        if path.is_dir():
            searched = [folder.resolve() for folder in (path, path / "cases") if folder.is_dir()]
            folders += searched
            paths += _require_suites(searched, files)
        else:
            paths.append(path)
    paths = list(dict.fromkeys(paths))
    _refuse_shared_recordings(paths)
    return SuiteFiles(named=named, paths=paths, folders=folders, is_several=is_list or bool(folders) or len(named) > 1)


def suites_in(folder: Path, files: Files, *, searched: list[Path]) -> list[Path]:
    """The suites that lie directly in a folder, which is one of those that the command searches."""
    return [path for path in _yaml_files(folder, files) if _may_be_suite(path, files, searched)]


def _yaml_files(folder: Path, files: Files) -> list[Path]:
    return sorted(files.matching(folder, "*.yaml") + files.matching(folder, "*.yml"))


def _require_suites(folders: list[Path], files: Files) -> list[Path]:
    paths = [path for folder in folders for path in suites_in(folder, files, searched=folders)]
    if not paths:
        raise InputError(
            f"There is no suite in {display_path(folders[0])}. A suite is a YAML file with cases, models or an agent. "
            "Name the folder that holds yours."
        )
    return paths


def _may_be_suite(path: Path, files: Files, searched: list[Path]) -> bool:
    if _has_keys_of_a_suite(path, files):
        return True
    # A suite that has been emptied or overwritten is still known by its answers, unless they are a namesake's.
    has_answers = bool(files.matching(root_of(path) / "recordings" / path.stem, "*.jsonl"))
    return has_answers and not any(_has_keys_of_a_suite(other, files) for other in _namesakes(path, files, searched))


def _namesakes(path: Path, files: Files, searched: list[Path]) -> list[Path]:
    """The files in the searched folders that, as suites, would have this one's recordings."""
    namesakes = []
    for folder in searched:
        if root_of(folder / path.name) == root_of(path):
            namesakes += [other for other in _yaml_files(folder, files) if other.stem == path.stem]
    return namesakes


def _has_keys_of_a_suite(path: Path, files: Files) -> bool:
    try:
        content = yaml_json.parse(files.text(path), path, Problems())
    except InputError:
        # A broken suite must not be passed over. Loading it will say what is wrong.
        return True
    return isinstance(content, dict) and not _KEYS_OF_A_SUITE.isdisjoint(content)


def _refuse_shared_recordings(paths: list[Path]) -> None:
    owners: dict[tuple[Path, str], Path] = {}
    for path in paths:
        owner = owners.setdefault((root_of(path), path.stem), path)
        if owner != path:
            raise InputError(
                f"{display_path(owner)} and {display_path(path)} would share their recordings and reports. Rename one."
            )
