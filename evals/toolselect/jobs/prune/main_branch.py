"""Finds out, without the network, whether a checkout is on the main branch."""

from pathlib import Path

from toolselect.files.git_command import git_line, is_shallow

_USUAL_NAMES = ("main", "master")
_SET_HEAD = "(to tell git which that is, run: git remote set-head origin --auto)"


def why_not_on_main(folder: Path) -> str | None:
    """A sentence, or None if the checkout can be shown to be on the main branch."""
    remotes = git_line(folder, "remote").split()
    remote = remotes[0] if len(remotes) == 1 else "origin"
    main = _default_branch(folder, remote) or _main_by_name(folder, remote)
    branch = git_line(folder, "symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")
    if not branch:
        if main and _is_only_at_tip(folder, remote, main):
            return None
        return "HEAD is detached, and nothing shows that this is the main branch."
    if not main:
        return f"Nothing shows that {branch} is the main branch {_SET_HEAD}."
    if branch != main:
        return f"{branch} is not the main branch, which is {main}."
    upstream = git_line(folder, "config", f"branch.{branch}.merge").removeprefix("refs/heads/")
    if upstream not in ("", main, *_USUAL_NAMES):
        return f"{branch} follows {upstream}, which is not the main branch."
    return None


def _default_branch(folder: Path, remote: str) -> str:
    """The branch that the remote named as its default when it was cloned."""
    url = git_line(folder, "config", f"remote.{remote}.url")
    source = Path(git_line(folder, "rev-parse", "--show-toplevel"), url.removeprefix("file://"))
    # A working copy names whichever branch it had checked out.
    if url and (source / ".git").exists():
        return _main_by_name(source, "origin")
    prefix = f"refs/remotes/{remote}/"
    return git_line(folder, "symbolic-ref", "-q", f"{prefix}HEAD").removeprefix(prefix)


def _main_by_name(folder: Path, remote: str) -> str:
    """The branch with a usual name, or the only one of a repository that is nobody's clone."""
    local = _branches(folder, "refs/heads/")
    known = local | _branches(folder, f"refs/remotes/{remote}/")
    for name in _USUAL_NAMES:
        if name in known:
            return name
    if len(local) == 1 and not git_line(folder, "remote") and not is_shallow(folder):
        return local.pop()
    return ""


def _is_only_at_tip(folder: Path, remote: str, main: str) -> bool:
    """Some CI services check out the main branch's commit, and not the branch."""
    fetched = _branches(folder, f"refs/remotes/{remote}/", "--points-at=HEAD") - {"HEAD"}
    local = _branches(folder, "refs/heads/", "--points-at=HEAD")
    return fetched == {main} and local <= {main}


def _branches(folder: Path, prefix: str, *options: str) -> set[str]:
    names = git_line(folder, "for-each-ref", "--format=%(refname)", *options, prefix).split()
    return {name.removeprefix(prefix) for name in names}
