"""What `tune` has done with a suite's cases: which it has searched, and how often it has used the others as proof."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.disk import DISK
from toolselect.files.orphans import orphaned_recordings

_FILE_NAME = "tuning.json"


class Proof(BaseModel):
    """One test of some rewrites on sealed cases."""

    model_config = ConfigDict(defer_build=True)

    id: str
    tools: list[str]
    """The names of the rewritten tools."""
    sealed: list[str]


class Edit(BaseModel):
    """A new text for the description of a tool, or of one of its parameters."""

    model_config = ConfigDict(defer_build=True)

    tool: str
    parameter: str | None = None
    before: str
    after: str


class TuningLedger(BaseModel):
    """The content of recordings/NAME/tuning.json. A case is known by the marks of its wordings."""

    model_config = ConfigDict(defer_build=True)

    format: int = 1
    searched: list[str] = []
    proofs: list[Proof] = []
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
        return TuningLedger.model_validate_json(DISK.text(path))
    except ValidationError as error:
        raise InputError(
            f"{display_path(path)} is damaged. Restore it from git or, after a merge, keep the entries of both sides."
        ) from error


def save_ledger(recordings: Path, ledger: TuningLedger) -> None:
    save(recordings / _FILE_NAME, ledger.model_dump_json(indent=1, exclude_none=True) + "\n")
