"""The files of a commit as a checkout would show them: through links, inside submodules and out of Git LFS."""

import io
import os
import posixpath
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files import lfs
from toolselect.files.git_command import git, git_line, git_names

_LINK = "120000"
_SUBMODULE = "160000"
_MOST_LINKS = 40


class _Repository(Struct, frozen=True, kw_only=True, dict=True):
    """The main repository or a submodule, at one commit."""

    folder: Path
    """Where it is checked out, or would be."""
    commit: str
    cwd: Path
    options: tuple[str, ...] = ()
    """What points git at a submodule that is not checked out."""

    def run(self, *arguments: str, feed: bytes = b"") -> bytes | None:
        return git(self.cwd, *self.options, *arguments, feed=feed)

    def names(self, *arguments: str) -> list[str]:
        return git_names(self.cwd, *self.options, *arguments)

    @cached_property
    def git_folder(self) -> Path:
        return self.cwd / git_line(self.cwd, *self.options, "rev-parse", "--git-common-dir")


class _Entry(NamedTuple):
    mode: str
    object_id: str
    repository: _Repository


class Tree:
    """One commit's files, by their names from the top of the repository."""

    def __init__(self, top: Path, commit: str) -> None:
        self._top = top
        self._entries: dict[str, _Entry] = {}
        self._blobs: dict[str, bytes] = {}
        self._listed_with: dict[str, list[str]] = {}
        self.unwanted: set[str] = set()
        """Files that are unpacked only if they are read themselves."""
        self._add(_Repository(folder=top, commit=commit, cwd=top))

    def file_names(self) -> list[str]:
        """The plain files, with those of the submodules that have been looked into."""
        return [name for name, entry in self._entries.items() if entry.mode not in (_LINK, _SUBMODULE)]

    def has_file(self, name: str) -> bool:
        return self._real_name(name) in self._entries

    def read(self, name: str) -> bytes:
        real_name = self._real_name(name)
        entry = self._entries[real_name]
        content = self._blob(real_name)
        if lfs.is_pointer(content):
            return _lfs_content(self._top / real_name, entry, pointer=content)
        return content

    def matching(self, folder: str, pattern: list[str]) -> list[str]:
        """The files under a folder that match a glob, which is given as its parts. They are named from the folder."""
        real_folder = self._real_name(folder)
        prefix = "" if real_folder == "." else f"{real_folder}/"
        self._enter_submodules(prefix, pattern)
        names = [name for name, entry in self._entries.items() if entry.mode != _SUBMODULE]
        below = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
        matches = [name for name in below if _matches(name.split("/"), pattern) and self.has_file(prefix + name)]
        real_names = [self._real_name(prefix + name) for name in matches]
        self._listed_with.update(dict.fromkeys(real_names, real_names))
        return matches + self._matching_behind_links(below, prefix, pattern)

    def _matching_behind_links(self, names: list[str], prefix: str, pattern: list[str]) -> list[str]:
        """The matches in linked folders. Under ** a link could lead round in a circle, so there none is followed."""
        matches = []
        for link in (name for name in names if self._entries[prefix + name].mode == _LINK):
            parts = link.split("/")
            if "**" not in pattern[: len(parts)] and _leads_into(parts, pattern):
                matches += [f"{link}/{name}" for name in self.matching(prefix + link, pattern[len(parts) :])]
        return matches

    def _add(self, repository: _Repository) -> None:
        folder = repository.folder.relative_to(self._top).as_posix()
        prefix = "" if folder == "." else f"{folder}/"
        for line in repository.names("ls-tree", "-r", "-z", "--full-tree", repository.commit):
            details, _, name = line.partition("\t")
            mode, _, object_id = details.split()
            self._entries[prefix + name] = _Entry(mode=mode, object_id=object_id, repository=repository)

    def _real_name(self, name: str) -> str:
        """The name with its links followed. On the way, the files of each submodule that it passes are added."""
        waiting = name.split("/")
        real_name = "."
        links = 0
        while waiting and links < _MOST_LINKS:
            real_name = posixpath.normpath(posixpath.join(real_name, waiting.pop(0)))
            entry = self._entries.get(real_name)
            if entry and entry.mode == _SUBMODULE:
                self._enter(real_name)
            elif entry and entry.mode == _LINK:
                target = os.fsdecode(self._blob(real_name))
                real_name = "/" if target.startswith("/") else posixpath.dirname(real_name)
                waiting = target.split("/") + waiting
                links += 1
        # Links that go round in a circle lead nowhere.
        return "/" if waiting else real_name

    def _enter_submodules(self, prefix: str, pattern: list[str]) -> None:
        """Adds those that the glob leads into. One that is not checked out is as empty here as on the disk."""
        for name, entry in list(self._entries.items()):
            if entry.mode != _SUBMODULE or name not in self._entries or not name.startswith(prefix):
                continue
            if _leads_into(name.removeprefix(prefix).split("/"), pattern) and not _is_empty_folder(self._top / name):
                self._enter(name)
                self._enter_submodules(prefix, pattern)

    def _enter(self, name: str) -> None:
        submodule = _open_submodule(self._top / name, self._entries[name])
        del self._entries[name]
        self._add(submodule)

    def _blob(self, name: str) -> bytes:
        if name not in self._blobs:
            # Files that were listed together are read together, so one process reads them all.
            others = [other for other in self._listed_with.get(name, ()) if other not in self.unwanted]
            self._load(list(dict.fromkeys([name, *others])))
        return self._blobs[name]

    def _load(self, names: list[str]) -> None:
        by_repository: defaultdict[_Repository, list[str]] = defaultdict(list)
        for name in names:
            if name not in self._blobs:
                by_repository[self._entries[name].repository].append(name)
        for repository, wanted in by_repository.items():
            feed = "".join(f"{self._entries[name].object_id}\n" for name in wanted).encode()
            output = io.BytesIO(repository.run("cat-file", "--batch", feed=feed) or b"")
            for name in wanted:
                header = output.readline().split()
                if len(header) != 3:
                    path = display_path(self._top / name)
                    raise InputError(f"This clone lacks {path} at {repository.commit[:7]}. Run: git fetch --refetch")
                self._blobs[name] = output.read(int(header[2]))
                output.readline()  # Git ends each object with a newline of its own.


def _open_submodule(folder: Path, entry: _Entry) -> _Repository:
    commit = entry.object_id
    parent = entry.repository
    candidates = []
    if (folder / ".git").exists():
        candidates.append(_Repository(folder=folder, commit=commit, cwd=folder))
    # Git keeps the history of a submodule that has since been moved or removed.
    for setting in parent.names("config", "-z", "--blob", f"{parent.commit}:.gitmodules", "--get-regexp", r"\.path$"):
        key, _, path = setting.partition("\n")
        if parent.folder / path == folder:
            git_folder = parent.git_folder / "modules" / key.removeprefix("submodule.").removesuffix(".path")
            options = (f"--git-dir={git_folder}", "--work-tree=.")
            candidates.append(_Repository(folder=folder, commit=commit, cwd=parent.cwd, options=options))
    for candidate in candidates:
        if candidate.run("cat-file", "-e", commit) is not None:
            return candidate
    name = display_path(folder)
    raise InputError(
        f"The submodule {name} is pinned at {commit[:7]}, which this clone lacks. "
        f"Run: git submodule update --init --recursive && git -C {name} fetch origin {commit} "
        "(with actions/checkout, set submodules: recursive and fetch-depth: 0)"
    )


def _lfs_content(path: Path, entry: _Entry, *, pointer: bytes) -> bytes:
    repository = entry.repository
    stored = lfs.object_path(repository.git_folder / "lfs", pointer)
    if stored:
        return stored.read_bytes()
    name = path.relative_to(repository.folder).as_posix()
    content = repository.run("cat-file", "--filters", f"--path={name}", entry.object_id)
    if content is None or lfs.is_pointer(content):
        raise lfs.not_fetched(path, repository.commit)
    return content


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether a path matches a glob as it would on the disk."""
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] != "**":
        return _part_matches(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])
    if _matches(parts, pattern[1:] or ["*"]):
        return True
    return _part_matches(parts[0], "*") and _matches(parts[1:], pattern)


def _leads_into(folder: list[str], pattern: list[str]) -> bool:
    """Whether a glob could match a file under the folder."""
    for part, wanted in zip(folder, pattern, strict=False):
        if wanted == "**":
            return True
        if not _part_matches(part, wanted):
            return False
    return len(pattern) > len(folder)


def _part_matches(part: str, wanted: str) -> bool:
    is_hidden = part.startswith(".") and not wanted.startswith(".")
    return not is_hidden and fnmatchcase(part, wanted)
