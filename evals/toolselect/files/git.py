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


def git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """What the command printed, or None if it failed."""
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", *arguments], cwd=folder, input=feed, capture_output=True, check=False
        )
    except FileNotFoundError:
        return None
    return done.stdout if done.returncode == 0 else None


def git_line(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments) or b"").strip()


def git_names(folder: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(name) for name in (git(folder, *arguments) or b"").split(b"\0") if name]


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
        self._contents: dict[Path, bytes | None] = {}

    def _resolve(self, ref: str) -> str:
        for name in (ref, f"origin/{ref}"):
            if sha := git_line(self.top, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"):
                full_name = git_line(self.top, "rev-parse", "--verify", "-q", "--symbolic-full-name", name)
                if not full_name.startswith(("refs/heads/", "refs/remotes/")):
                    return sha
                if fork := git_line(self.top, "merge-base", sha, "HEAD"):
                    return fork
                raise self._unreachable(ref, f"HEAD shares no history with {ref}", "Name a commit instead.")
        raise self._unreachable(ref, f"git does not know {ref}", "Check its spelling, or run: git fetch origin")

    def _unreachable(self, ref: str, cause: str, remedy: str) -> InputError:
        if not is_shallow(self.top):
            return InputError(f"{cause}. {remedy}")
        return InputError(
            f"{cause} in this shallow clone. Run: git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*' (with actions/checkout, set fetch-depth: 0)"
        )

    def _name(self, path: Path) -> str | None:
        """The path inside the repository. Files outside it have no history, and are read from the disk."""
        path = Path(os.path.normpath(path))
        return path.relative_to(self.top).as_posix() if path.is_relative_to(self.top) else None

    def _content(self, path: Path) -> bytes | None:
        if path not in self._contents:
            top, sha = self.top, self.sha
            for folder in reversed([up for up in path.parents if self._name(up) not in (None, ".")]):
                if (folder / ".git").exists():
                    # A submodule, at the commit that this one pins.
                    top, sha = folder, git_line(top, "rev-parse", f"{sha}:{folder.relative_to(top).as_posix()}")
            feed = os.fsencode(f"{sha or self.sha}:{Path(os.path.relpath(path, top)).as_posix()}\n")
            output = git(top, "cat-file", "--batch", "--follow-symlinks", feed=feed) or b""
            header, _, rest = output.partition(b"\n")
            self._contents[path] = rest[:-1] if re.fullmatch(rb"\w+ blob \d+", header) else None
        return self._contents[path]

    @cached_property
    def _tree(self) -> list[str]:
        return git_names(self.top, "ls-tree", "-r", "-z", "--name-only", self.sha)

    def exists(self, path: Path) -> bool:
        return super().exists(path) if self._name(path) is None else self._content(path) is not None

    def open(self, path: Path) -> io.BufferedIOBase:
        if self._name(path) is None:
            self.read_from_disk.add(path.name)
            return super().open(path)
        return io.BytesIO(self._content(path) or b"")

    def matching(self, folder: Path, pattern: str) -> list[Path]:
        inside = self._name(folder / pattern)
        if inside is None:
            return super().matching(folder, pattern)
        # The suite's own folders are names, whatever signs they hold.
        literal = posixpath.commonpath([posixpath.dirname(inside), self._name(folder) or ""])
        wanted = re.compile(re.escape(literal) + _glob_expression(inside[len(literal) :]))
        return sorted(self.top / name for name in self._tree if wanted.fullmatch(name))

    def former_path(self, path: Path) -> Path | None:
        """Where a suite file was at this commit, following a move."""
        if self.exists(path):
            return path
        changes = iter(git_names(self.top, "diff", "-z", "--name-status", "-M30%", "--diff-filter=RD", self.sha))
        gone = []
        for status in changes:
            old = self.top / next(changes)
            if status.startswith("R") and next(changes) == self._name(path):
                return old
            if status == "D" and old.suffix == path.suffix:
                gone.append(old)
        # Git pairs no rename until the new file is staged.
        namesakes = [old for old in gone if old.name == path.name] or [old for old in gone if old.parent == path.parent]
        suites = [old for old in namesakes if re.search(rb"^cases:", self._content(old) or b"", re.MULTILINE)]
        return suites[0] if len(suites) == 1 else None


def _glob_expression(pattern: str) -> str:
    """glob.translate, which Python has only from 3.13."""
    wildcards = {"**/": r"(?:[^./][^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/|\*\*|\*|\?|\[!?[\w-]+\])", pattern)
    return "".join(
        wildcards.get(piece, piece.replace("[!", "[^")) if index % 2 else re.escape(piece)
        for index, piece in enumerate(pieces)
    )
