"""Refuses to prune what could not be had back."""

from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files import git
from toolselect.files.disk import DISK, Files
from toolselect.recordings.file_format import MAX_LINE_BYTES
from toolselect.wording import listing

_OR_FORCE = "or pass --force"


def require_restorable(folder: Path, paths: list[Path]) -> None:
    """Refuses unless git could bring every file back, on the branch from which others start."""
    sha = git.git_line(folder, "rev-parse", "--verify", "-q", "HEAD")
    if not sha:
        raise InputError(f"Git could not restore these recordings. Commit them first, {_OR_FORCE}.")
    head = git.Commit(folder, sha)
    uncommitted = [display_path(path) for path in paths if not _is_committed(path, head)]
    if uncommitted:
        raise InputError(f"Git could not restore {listing(uncommitted)}. Commit the recordings first, {_OR_FORCE}.")
    _require_main_branch(folder)


def _is_committed(path: Path, head: git.Commit) -> bool:
    return head.exists(path) and _without_line_ends(head, path) == _without_line_ends(DISK, path)


def _without_line_ends(files: Files, path: Path) -> list[bytes]:
    return [line.rstrip() for line in files.lines(path, MAX_LINE_BYTES)]


def _require_main_branch(folder: Path) -> None:
    branch = git.git_line(folder, "symbolic-ref", "--short", "-q", "HEAD")
    default = git.git_line(folder, "symbolic-ref", "--short", "-q", "refs/remotes/origin/HEAD").partition("/")[2]
    if not branch or branch in ("main", "master", default):
        return
    is_the_only_branch = not default and len(git.git_line(folder, "branch", "--format=%(refname:short)").split()) == 1
    if not is_the_only_branch:
        raise InputError(
            f"{branch} is not the main branch. Pruning here would remove the base's answers and the confirming "
            f"draws that compare needs. Prune after the merge, {_OR_FORCE}."
        )
