"""Reads files from a git commit, without checking it out."""

import io
import os
import re
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.disk import Files
from toolselect.files.git_command import git, git_line, git_names, is_shallow
from toolselect.files.git_tree import Tree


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
        self._tree = Tree(self.top, self.sha)

    def exists(self, path: Path) -> bool:
        name = self._name_in_repository(path)
        if name is None:
            return super().exists(path)
        return self._tree.has_file(name)

    def open(self, path: Path) -> io.BufferedIOBase:
        name = self._name_in_repository(path)
        if name is None:
            self.read_from_disk.add(path.name)
            return super().open(path)
        return io.BytesIO(self._tree.read(name))

    def matching(self, folder: Path, pattern: str) -> list[Path]:
        # The suite's own folders are taken literally, even if their names hold wildcards.
        parts = list(Path(pattern).parts)
        start = folder
        while len(parts) > 1 and set(parts[0]).isdisjoint("*?["):
            start /= parts.pop(0)
        name = self._name_in_repository(start)
        if name is None:
            return super().matching(folder, pattern)
        return sorted(self.top / name / match for match in self._tree.matching(name, parts))

    def search(self, folder: Path, suffix: str | tuple[str, ...]) -> list[Path]:
        return sorted(self.top / name for name in self._tree.file_names() if name.endswith(suffix))

    def unchanged_files(self, folder: Path) -> set[Path]:
        """Those in the folder that the working tree holds just as this commit does, and that need not be unpacked."""
        name = self._name_in_repository(folder)
        changed = name and git(self.top, "diff", "-z", "--name-only", "--no-renames", self.sha, "--", name)
        if not isinstance(changed, bytes):
            return set()
        # Tagged H: not in a submodule, not behind a link, and not hidden from git diff.
        tracked = {
            entry[2:] for entry in git_names(self.top, "ls-files", "-z", "-v", "--", str(name)) if entry[0] == "H"
        }
        unchanged = tracked.difference(os.fsdecode(changed).split("\0"))
        self._tree.unwanted |= unchanged
        paths = {self.top / file for file in unchanged}
        return {path for path in paths if not path.is_symlink()}

    def former_path(self, path: Path) -> Path | None:
        """Where a suite file was at this commit, following a move."""
        if self.exists(path):
            return path
        old_paths, deleted = self._renamed_and_deleted()
        name = self._name_in_repository(path)
        if name in old_paths:
            return old_paths[name]
        # Git sees no rename until the new file is staged, so look among the deleted files.
        origins = self._with_same_content(path, deleted) or _likely_origins(path, deleted)
        suites = [old for old in origins if self._looks_like_suite(old)]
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

    def _with_same_content(self, path: Path, deleted: list[Path]) -> list[Path]:
        content = path.read_bytes()
        same_kind = [old for old in deleted if old.suffix == path.suffix and self.exists(old)]
        return [old for old in same_kind if self.open(old).read() == content]

    def _looks_like_suite(self, path: Path) -> bool:
        return self.exists(path) and re.search(rb"^cases:", self.open(path).read(), re.MULTILINE) is not None


def _likely_origins(path: Path, deleted: list[Path]) -> list[Path]:
    """The deleted files of the same name, or else those of the same kind in the same folder."""
    same_name = [old for old in deleted if old.name == path.name]
    if same_name:
        return same_name
    return [old for old in deleted if old.parent == path.parent and old.suffix == path.suffix]
