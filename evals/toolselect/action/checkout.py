"""Finds a pull request's own head and its merge base, whatever the workflow checked out."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from toolselect.action.inputs import PullRequest
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.disk import Files
from toolselect.files.git import git, git_line, git_names, is_shallow


def merge_base(pull: PullRequest) -> str:
    workspace = Path.cwd()
    base_tip = f"refs/remotes/origin/{pull.base_branch}"
    # In a shallow clone, git may name a commit that only looks like the merge base.
    shallow = is_shallow(workspace)
    commit = "" if shallow else _find_merge_base(workspace, base_tip, pull)
    if not commit:
        options = ["--no-tags", "--unshallow"] if shallow else ["--no-tags"]
        refs = [f"+refs/heads/{pull.base_branch}:{base_tip}", f"refs/pull/{pull.number}/head"]
        git(workspace, "fetch", *options, "origin", *refs)
        commit = _find_merge_base(workspace, base_tip, pull)
    if not commit:
        raise InputError("The merge base cannot be fetched. Run actions/checkout first, with fetch-depth: 0.")
    return commit


def _find_merge_base(workspace: Path, base_tip: str, pull: PullRequest) -> str:
    from_tip = git_line(workspace, "merge-base", "--", base_tip, pull.head)
    return from_tip or git_line(workspace, "merge-base", "--", pull.base, pull.head)


@contextmanager
def at_head(pull: PullRequest) -> Iterator[None]:
    """By default GitHub checks out a trial merge, whose requests nobody has recorded."""
    workspace = Path.cwd()
    if git_line(workspace, "rev-parse", "HEAD") == pull.head:
        yield
        return
    tree = Path(tempfile.mkdtemp(dir=os.environ.get("RUNNER_TEMP")))
    if git(workspace, "worktree", "add", "--detach", "--", str(tree), pull.head) is None:
        raise InputError("The pull request's head cannot be checked out. Give actions/checkout fetch-depth: 0.")
    try:
        with chdir(tree):
            yield
    finally:
        # What was paid for must be where a later step can upload or commit it.
        for name in git_names(tree, "ls-files", "-z", "--others"):
            if name.endswith(".jsonl") and "recordings" in Path(name).parts:
                save(workspace / name, (tree / name).read_bytes())


class ConfinedFiles(Files):
    """Keeps a fork's suite from naming the runner's files, which would reach a provider or the comment."""

    def __init__(self, tree: Path) -> None:
        self._tree = tree.resolve()

    def open(self, path: Path) -> io.BufferedIOBase:
        real = path.resolve()
        is_inside = real.is_relative_to(self._tree)
        if not is_inside or git(self._tree, "ls-files", "--error-unmatch", "--", str(real)) is None:
            raise InputError(f"{path.name} is not a file of the repository, and a fork's suite may name no other.")
        return super().open(path)
