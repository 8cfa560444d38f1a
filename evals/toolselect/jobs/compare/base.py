"""Loads the base of a comparison, from git or from a second suite file."""

from pathlib import Path

from msgspec import Struct, field

from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.git import Commit
from toolselect.jobs.compare import upgrade
from toolselect.jobs.compare.diff import unsent_changes
from toolselect.recordings.moved import open_store
from toolselect.recordings.store import Store
from toolselect.running.session import Session
from toolselect.suite.load import find_suite, load_suite


class Base(Struct, kw_only=True):
    """The suite as it was, with the answers that were recorded then."""

    name: str
    suite: Suite | None
    """None where the suite did not exist yet."""
    store: Store
    files_without_history: list[str] = field(default_factory=list)
    is_commit: bool = False
    former_path: str | None = None
    """Where the suite was, if it has moved since."""
    unsent_changes: list[str] = field(default_factory=list)
    """Sentences on how the head differs in what no request carries."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what an upgrade of toolselect means for this comparison."""


def load_base(head: Suite, named: str, session: Session) -> Base:
    base = _read_base(head, named, session)
    if base.suite is None:
        return base
    base.unsent_changes = unsent_changes(base.suite.unsent_parts, head.unsent_parts)
    lent = upgrade.instructions_to_lend(base.suite, head)
    if lent:
        base.suite = upgrade.with_instructions(base.suite, lent)
        base.notes.append(upgrade.lending_note(lent))
    stale_note = upgrade.stale_base_note(base.suite, base.store)
    if stale_note:
        base.notes.append(stale_note)
    return base


def names_a_file(named: str) -> bool:
    return Path(named).suffix.lower() in (".yaml", ".yml", ".json")


def _read_base(head: Suite, named: str, session: Session) -> Base:
    if names_a_file(named):
        suite = load_suite(find_suite(named), strict=False)
        return Base(name=suite.path.name, suite=suite, store=session.store(suite.recordings))
    commit = Commit(head.path.parent, named)
    name = commit.sha[:7] if commit.sha.startswith(named) else f"{named} ({commit.sha[:7]})"
    path = commit.former_path(head.path)
    if path is None:
        return Base(name=name, suite=None, store=Store(head.recordings))
    own_files = session.store(head.recordings).files
    try:
        suite = load_suite(path, commit, strict=False)
        unchanged = commit.unchanged_files(suite.recordings)
        known = [file for file in own_files if file.path in unchanged]
        store = open_store(suite.recordings, commit, known=known)
    except InputError as error:
        raise InputError(f"The base, {name}, cannot be read. Choose a commit where it can.\n{error}") from error
    return Base(
        name=name,
        suite=suite,
        store=store,
        files_without_history=sorted(commit.read_from_disk),
        is_commit=True,
        former_path=None if path == head.path else display_path(path),
    )
