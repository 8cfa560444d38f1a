"""The first step of every job that is given a suite's name."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from toolselect.core.case import PLAIN
from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.running.session import Session
from toolselect.suite.load import find_suite, load_suite
from toolselect.suite.selection import Selection
from toolselect.wording import count, listing, suggest

Log = Callable[[str], None]
T = TypeVar("T")
_Names = dict[str, set[str]]
"""For each option, the names that a suite knows."""

# After one edit, half of the answers are the base's, which is no cause for a note.
_MOST_UNUSED = 0.7


def open_suite(named: str | Path | None, *, sync: bool, log: Log, needs_cases: bool = True) -> Suite:
    """Finds and loads a suite, and logs what was skipped while reading it."""
    suite = load_suite(find_suite(named), sync=sync, needs_cases=needs_cases)
    for note in suite.notes:
        log(note)
    return suite


def note_dead_recordings(suites: list[Suite], session: Session) -> None:
    """One note, on the worst of these suites. The job must have found every answer that they need."""
    shares = {suite.path: session.store(suite.recordings).share_unused for suite in suites if not suite.narrowed}
    dead = [path for path, share in shares.items() if share > _MOST_UNUSED]
    if not dead:
        return
    worst = max(dead, key=lambda path: shares[path])
    command = shlex.join(["toolselect", "prune", display_path(worst)])
    others = f", and most in {count(len(dead) - 1, 'other suite')}" if len(dead) > 1 else ""
    session.log(
        f"{shares[worst]:.0%} of a suite's recorded answers are not used{others}. To see which can go: {command}"
    )


def for_each_suite(paths: Iterable[Path], prepare: Callable[[Path], T]) -> list[T]:
    """Prepares every suite, or raises one error with the mistakes of them all."""
    paths = list(paths)
    if len(paths) == 1:
        return [prepare(paths[0])]
    prepared = []
    messages = []
    for path in paths:
        try:
            prepared.append(prepare(path))
        except InputError as error:
            messages.append(naming_suite(error, path))
    if messages:
        raise InputError("\n".join(messages))
    return prepared


def naming_suite(error: InputError, path: Path) -> str:
    name = display_path(path)
    return str(error) if name in str(error) else f"{name}: {error}"


def share_selection(suites: list[Suite], selection: Selection, log: Log) -> dict[Path, Selection]:
    """Each suite's part of the selection. A name must be known to one suite, and a suite with no part is left out."""
    if len(suites) == 1:
        return {suites[0].path: selection}
    known = [_names_in(suite, selection) for suite in suites]
    _require_known(selection, known)
    shares = {}
    left_out = []
    for suite, names in zip(suites, known, strict=True):
        share = _share(selection, names)
        if share and _has_condition(suite, selection):
            shares[suite.path] = share
        else:
            left_out.append(suite.name)
    if not shares:
        raise InputError("No suite matches all these options. Drop one of them.")
    if left_out:
        log(f"Left out, since the options match nothing there: {listing(left_out)}.")
    return shares


def _wanted(selection: Selection) -> dict[str, Sequence[str]]:
    """The names under each option."""
    return {
        "model": selection.models,
        "case": selection.cases,
        "tag": selection.tags,
        "condition": selection.conditions,
    }


def _names_in(suite: Suite, selection: Selection) -> _Names:
    # Any suite can be asked of a provider/model, and each must have both models of OLD=NEW.
    for_all = {name for name in selection.models if "/" in name or "=" in name}
    return {
        "model": {model.name for model in suite.models} | for_all,
        "case": set(suite.cases_by_id),
        "tag": {tag for case in suite.cases for tag in case.tags},
        "condition": set(suite.conditions),
    }


def _require_known(selection: Selection, known: list[_Names]) -> None:
    for option, wanted in _wanted(selection).items():
        anywhere = {name for in_suite in known for name in in_suite[option]}
        for name in wanted:
            if name not in anywhere:
                remedy = suggest(name, sorted(anywhere))
                raise InputError(f"--{option} {name} matches nothing in these suites. {remedy}")


def _share(selection: Selection, known: _Names) -> Selection | None:
    """None if one of the options matches nothing."""
    own = {}
    for option, wanted in _wanted(selection).items():
        own[option] = [name for name in wanted if name in known[option]]
        if wanted and not own[option]:
            return None
    return replace(selection, models=own["model"], cases=own["case"], tags=own["tag"], conditions=own["condition"])


def _has_condition(suite: Suite, selection: Selection) -> bool:
    return any(selection.distractors in (None, condition != PLAIN) for condition in suite.conditions)
