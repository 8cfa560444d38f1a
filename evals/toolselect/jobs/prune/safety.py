"""Refuses to prune what could not be had back."""

from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.files.git import Commit
from toolselect.files.git_command import git_line
from toolselect.jobs.prune.main_branch import why_not_on_main
from toolselect.recordings.file_format import MAX_LINE_BYTES
from toolselect.wording import listing

_OR_FORCE = "or pass --force"


def require_restorable(suite_file: Path, paths: list[Path]) -> None:
    """Refuses unless git could bring every file back, on the branch from which others start."""
    # A folder of recordings can be a repository of its own.
    heads = {folder: _head(folder) for folder in {path.parent for path in paths}}
    uncommitted = [display_path(path) for path in paths if not _is_committed(path, heads[path.parent])]
    if uncommitted:
        raise InputError(f"Git could not restore {listing(uncommitted)}. Commit the recordings first, {_OR_FORCE}.")
    cause = why_not_on_main(suite_file.parent)
    if cause:
        raise InputError(
            f"{cause} Pruning anywhere else would remove the base's answers and the confirming draws that compare "
            f"needs. Prune on the main branch after the merge, {_OR_FORCE}."
        )


def _head(folder: Path) -> Commit:
    sha = git_line(folder, "rev-parse", "--verify", "-q", "HEAD")
    if not sha:
        raise InputError(f"Git could not restore these recordings. Commit them first, {_OR_FORCE}.")
    return Commit(folder, sha)


def _is_committed(path: Path, head: Commit) -> bool:
    # Git knows the file by its real folder, which a link may hide.
    path = path.parent.resolve() / path.name
    return head.exists(path) and _without_line_ends(head, path) == _without_line_ends(DISK, path)


def _without_line_ends(files: Files, path: Path) -> list[bytes]:
    return [line.rstrip() for line in files.lines(path, MAX_LINE_BYTES)]
