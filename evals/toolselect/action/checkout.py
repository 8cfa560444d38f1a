"""Finds a pull request's own head and its merge base, whatever the workflow checked out."""

import base64
import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from toolselect.action.inputs import PullRequest
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.git_command import git, git_line, git_names, is_shallow


def merge_base(pull: PullRequest, token: str) -> str:
    workspace = Path.cwd()
    base_tip = f"refs/remotes/origin/{pull.base_branch}"
    # In a shallow clone, git may name a commit that only looks like the merge base.
    shallow = is_shallow(workspace)
    commit = "" if shallow else _find_merge_base(workspace, base_tip, pull)
    if not commit:
        options = ["--no-tags", "--no-recurse-submodules"]
        if shallow:
            options.append("--unshallow")
        refs = [f"+refs/heads/{pull.base_branch}:{base_tip}", f"refs/pull/{pull.number}/head"]
        git(workspace, "fetch", *options, "origin", *refs, variables=_credentials(workspace, token))
        commit = _find_merge_base(workspace, base_tip, pull)
    if not commit:
        raise InputError("The merge base cannot be fetched. Run actions/checkout first, with fetch-depth: 0.")
    return commit


def _find_merge_base(workspace: Path, base_tip: str, pull: PullRequest) -> str:
    from_tip = git_line(workspace, "merge-base", "--", base_tip, pull.head)
    return from_tip or git_line(workspace, "merge-base", "--", pull.base, pull.head)


def fetch_lfs_from_base(pull: PullRequest, base: str, token: str) -> None:
    """A fork's .lfsconfig can name any server. So Git LFS downloads now, with the base's settings, and never later."""
    workspace = Path.cwd()
    os.environ["GIT_LFS_SKIP_SMUDGE"] = "1"
    holds_fork = git(workspace, "merge-base", "--is-ancestor", pull.head, "HEAD") is not None
    if not holds_fork:
        git(workspace, "lfs", "fetch", "origin", base, pull.head, variables=_credentials(workspace, token))


@contextmanager
def at_head(pull: PullRequest) -> Iterator[None]:
    """By default GitHub checks out a trial merge, whose requests nobody has recorded."""
    workspace = Path.cwd()
    if git_line(workspace, "rev-parse", "HEAD") == pull.head:
        yield
        return
    tree = Path(tempfile.mkdtemp(dir=os.environ.get("RUNNER_TEMP")))
    # An earlier step may have pointed git at hooks inside the checkout, which would now be the pull request's.
    no_hooks = f"core.hooksPath={os.devnull}"
    if git(workspace, "-c", no_hooks, "worktree", "add", "--detach", "--", str(tree), pull.head) is None:
        raise InputError("The pull request's head cannot be checked out. Give actions/checkout fetch-depth: 0.")
    # This fills in what is already downloaded.
    git(tree, "lfs", "checkout")
    try:
        with chdir(tree):
            yield
    finally:
        _keep_recordings(tree, workspace)


def _keep_recordings(tree: Path, workspace: Path) -> None:
    """What was paid for must be where a later step can upload or commit it."""
    for name in git_names(tree, "ls-files", "-z", "--others"):
        if name.endswith(".jsonl") and "recordings" in Path(name).parts:
            if not (workspace / name).resolve().is_relative_to(workspace.resolve()):
                raise InputError(f"A symbolic link leads {name} out of the workspace, so it was not saved there.")
            save(workspace / name, (tree / name).read_bytes())


def _credentials(workspace: Path, token: str) -> dict[str, str]:
    """Variables that let one git command read a private repository, where the checkout kept no credentials."""
    server = os.environ.get("GITHUB_SERVER_URL")
    if not server or git_line(workspace, "config", "--get-urlmatch", "http.extraheader", f"{server}/"):
        return {}
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(index + 1),
        f"GIT_CONFIG_KEY_{index}": f"http.{server}/.extraheader",
        f"GIT_CONFIG_VALUE_{index}": f"Authorization: Basic {login}",
    }
