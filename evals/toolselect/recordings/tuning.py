"""What `tune` has done with a suite's cases: which it has searched, and how often it has used the others as proof."""

import json
from pathlib import Path

import msgspec
from msgspec import Struct, field

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.disk import DISK
from toolselect.files.orphans import orphaned_recordings

_FILE_NAME = "tuning.json"


class Proof(Struct):
    """One test of some rewrites on sealed cases."""

    id: str
    tools: list[str]
    """The names of the rewritten tools."""
    sealed: list[str]


class Edit(Struct, kw_only=True, omit_defaults=True):
    """A new text for the description of a tool, or of one of its parameters."""

    tool: str
    parameter: str | None = None
    before: str
    after: str


class TuningLedger(Struct):
    """The content of recordings/NAME/tuning.json. A case is known by the marks of its wordings."""

    format: int = 1
    searched: list[str] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    applying: list[Edit] | None = None
    """Set only while `--apply` writes, so that the next one can tell that it was stopped."""


def read_ledger(recordings: Path) -> TuningLedger:
    """A suite that was renamed keeps its past, as it keeps its answers."""
    if (recordings / _FILE_NAME).is_file():
        return _read(recordings / _FILE_NAME)
    ledger = TuningLedger()
    for folder in orphaned_recordings(recordings, DISK):
        if (folder / _FILE_NAME).is_file():
            former = _read(folder / _FILE_NAME)
            ledger.searched += former.searched
            ledger.proofs += [proof for proof in former.proofs if proof not in ledger.proofs]
    return ledger


def _read(path: Path) -> TuningLedger:
    try:
        return msgspec.json.decode(DISK.text(path), type=TuningLedger)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{display_path(path)} is damaged. Restore it from git or, after a merge, keep the entries of both sides."
        ) from error


def save_ledger(recordings: Path, ledger: TuningLedger) -> None:
    fields = {name: value for name, value in msgspec.to_builtins(ledger).items() if value is not None}
    save(recordings / _FILE_NAME, json.dumps(fields, indent=1, ensure_ascii=False) + "\n")
