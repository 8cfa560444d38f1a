"""Reads files from a git commit, without checking it out."""

import io
import os
import posixpath
import re
import subprocess
from functools import cached_property
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.disk import Files

_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[!?[\w-]+\])")
_WILDCARD_REGEXES = {"**/": r"(?:[^./][^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """What the command printed, or None if it failed. `feed` is its standard input."""
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        process = subprocess.run(command, cwd=folder, input=feed, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    if process.returncode != 0:
        return None
    return process.stdout


def git_line(folder: Path, *arguments: str) -> str:
    """The one line that the command printed, or an empty string if it failed."""
    return os.fsdecode(git(folder, *arguments) or b"").strip()


def git_names(folder: Path, *arguments: str) -> list[str]:
    """The fields that a command with `-z` printed."""
    output = git(folder, *arguments) or b""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def is_shallow(folder: Path) -> bool:
    return git_line(folder, "rev-parse", "--is-shallow-repository") == "true"


class Commit(Files):
    """The files of one commit, addressed by the paths that they have in the working tree."""

    def __init__(self, folder: Path, ref: str) -> None:
        top = git_line(folder, "rev-parse", "--show-toplevel")
        if not top:
            raise InputError(
                f"--base {ref} is not a file, and git finds no repository at {display_path(folder)}. "
                "Install git and commit the suite, or name a second suite file."
            )
        self.top = Path(top).resolve()
        self.sha = self._resolve(ref)
        self.read_from_disk: set[str] = set()
        """The names of files outside the repository. They have no history, so today's version was read."""
        self._contents: dict[Path, bytes | None] = {}

    def exists(self, path: Path) -> bool:
        if self._name_in_repository(path) is None:
            return super().exists(path)
        return self._content(path) is not None

    def open(self, path: Path) -> io.BufferedIOBase:
        if self._name_in_repository(path) is None:
            self.read_from_disk.add(path.name)
            return super().open(path)
        return io.BytesIO(self._content(path) or b"")

    def matching(self, folder: Path, pattern: str) -> list[Path]:
        full_pattern = self._name_in_repository(folder / pattern)
        if full_pattern is None:
            return super().matching(folder, pattern)
        # The suite's own folders are taken literally, even if their names hold wildcards.
        prefix = posixpath.commonpath([posixpath.dirname(full_pattern), self._name_in_repository(folder) or ""])
        regex = re.compile(re.escape(prefix) + _glob_to_regex(full_pattern[len(prefix) :]))
        return sorted(self.top / name for name in self._file_names if regex.fullmatch(name))

    def former_path(self, path: Path) -> Path | None:
        """Where a suite file was at this commit, following a move."""
        if self.exists(path):
            return path
        old_paths, deleted = self._renamed_and_deleted()
        name = self._name_in_repository(path)
        if name in old_paths:
            return old_paths[name]
        # Git sees no rename until the new file is staged, so look among the deleted files.
        suites = [old for old in _likely_origins(path, deleted) if self._looks_like_suite(old)]
        if len(suites) != 1:
            return None
        return suites[0]

    def _resolve(self, ref: str) -> str:
        """The commit that a ref names. For a branch, that is where HEAD forked from it."""
        for name in (ref, f"origin/{ref}"):
            sha = git_line(self.top, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
            if not sha:
                continue
            if not self._is_branch(name):
                return sha
            merge_base = git_line(self.top, "merge-base", sha, "HEAD")
            if not merge_base:
                raise self._unreachable(f"HEAD shares no history with {ref}", remedy="Name a commit instead.")
            return merge_base
        raise self._unreachable(f"git does not know {ref}", remedy="Check its spelling, or run: git fetch origin")

    def _is_branch(self, name: str) -> bool:
        full_name = git_line(self.top, "rev-parse", "--verify", "-q", "--symbolic-full-name", name)
        return full_name.startswith(("refs/heads/", "refs/remotes/"))

    def _unreachable(self, cause: str, *, remedy: str) -> InputError:
        if not is_shallow(self.top):
            return InputError(f"{cause}. {remedy}")
        return InputError(
            f"{cause} in this shallow clone. Run: git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*' (with actions/checkout, set fetch-depth: 0)"
        )

    def _name_in_repository(self, path: Path) -> str | None:
        """The path as git writes it, or None if it lies outside the repository."""
        path = Path(os.path.normpath(path))
        if not path.is_relative_to(self.top):
            return None
        return path.relative_to(self.top).as_posix()

    @cached_property
    def _file_names(self) -> list[str]:
        return git_names(self.top, "ls-tree", "-r", "-z", "--name-only", self.sha)

    def _content(self, path: Path) -> bytes | None:
        if path not in self._contents:
            self._contents[path] = self._read_blob(path)
        return self._contents[path]

    def _read_blob(self, path: Path) -> bytes | None:
        top, sha = self._innermost_repository(path)
        name = Path(os.path.relpath(path, top)).as_posix()
        output = git(top, "cat-file", "--batch", "--follow-symlinks", feed=os.fsencode(f"{sha}:{name}\n")) or b""
        header, _, body = output.partition(b"\n")
        if not re.fullmatch(rb"\w+ blob \d+", header):
            return None
        return body[:-1]  # Git ends each object with a newline of its own.

    def _innermost_repository(self, path: Path) -> tuple[Path, str]:
        """The repository or submodule that holds a path, and the commit at which this one pins it."""
        top = self.top
        sha = self.sha
        for folder in reversed(path.parents):
            is_below_top = self._name_in_repository(folder) not in (None, ".")
            if is_below_top and (folder / ".git").exists():
                sha = git_line(top, "rev-parse", f"{sha}:{folder.relative_to(top).as_posix()}")
                top = folder
        return top, sha or self.sha

    def _renamed_and_deleted(self) -> tuple[dict[str, Path], list[Path]]:
        """Since this commit: the old path of each renamed file under its new name, and the deleted files."""
        old_paths = {}
        deleted = []
        fields = iter(git_names(self.top, "diff", "-z", "--name-status", "-M30%", "--diff-filter=RD", self.sha))
        for status in fields:
            old_path = self.top / next(fields)
            if status.startswith("R"):
                new_name = next(fields)
                old_paths[new_name] = old_path
            else:
                deleted.append(old_path)
        return old_paths, deleted

    def _looks_like_suite(self, path: Path) -> bool:
        return re.search(rb"^cases:", self._content(path) or b"", re.MULTILINE) is not None


def _likely_origins(path: Path, deleted: list[Path]) -> list[Path]:
    """The deleted files of the same name, or else those of the same kind in the same folder."""
    same_name = [old for old in deleted if old.name == path.name]
    if same_name:
        return same_name
    return [old for old in deleted if old.parent == path.parent and old.suffix == path.suffix]


def _glob_to_regex(pattern: str) -> str:
    """glob.translate, which Python has only from 3.13."""
    regex = ""
    for piece in _WILDCARD.split(pattern):
        if piece in _WILDCARD_REGEXES:
            regex += _WILDCARD_REGEXES[piece]
        elif _WILDCARD.fullmatch(piece):
            regex += piece.replace("[!", "[^")
        else:
            regex += re.escape(piece)
    return regex
