"""`prune`: the only code that deletes recordings."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct

from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save, unwritable
from toolselect.jobs.prune.former_folders import former_files, needed_by_others
from toolselect.jobs.prune.in_use import answers_in_use, blobs_in_use
from toolselect.recordings import file_format
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.moved import Contents, fill_gaps, read_orphans
from toolselect.recordings.recording_file import files_in, read_file
from toolselect.recordings.store import Store
from toolselect.recordings.writer import new_file
from toolselect.wording import listing


class Pruning(Struct, kw_only=True):
    """What `prune` would remove, and what it would keep."""

    folder: Path
    files: list[Path]
    """The files that hold something to remove."""
    survivors: list[bytes]
    """What else they hold, and what is in use from a former folder. It all moves to one new file."""
    gathered: int
    """How many answers come from the folders that the suite had before it was renamed or moved."""
    superseded: Counter[str]
    """How many answers go, by model, because a newer one counts."""
    unused: Counter[str]
    """How many go because no case asks for them."""
    kept: int


def plan_pruning(suite: Suite) -> Pruning:
    _require_own_folder(suite)
    # Each file is read once, so that what a run adds meanwhile is either judged or left alone.
    contents = {path: list(read_file(path)) for path in files_in(suite.recordings)}
    store = Store(suite.recordings, chain.from_iterable(contents.values()))
    former = former_files(suite, read_orphans(suite.recordings))
    fill_gaps(store, chain.from_iterable(former.values()))
    answers = answers_in_use(suite, store)
    in_use = answers.keys() | blobs_in_use(answers.values(), store)

    files, staying = _sort_files(contents, in_use=in_use)
    everything = contents | former
    survivors = _lines_of((everything[path] for path in [*files, *former]), ids=in_use - staying)
    files += sorted(former.keys() - needed_by_others(suite, former))
    superseded, unused = _count_removed(chain.from_iterable(everything[path] for path in files), answers, store)
    return Pruning(
        folder=suite.recordings,
        files=files,
        survivors=survivors,
        gathered=len([record for record in answers.values() if record.file in former]),
        superseded=superseded,
        unused=unused,
        kept=len(answers),
    )


def apply_pruning(pruning: Pruning) -> None:
    """The survivors are safe in their new file before any old one goes, so a kill at any point loses none."""
    if pruning.survivors:
        save(new_file(pruning.folder), b"".join(pruning.survivors))
    for path in pruning.files:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(path, error) from error
    for folder in {path.parent for path in pruning.files} - {pruning.folder}:
        with suppress(OSError):  # It still holds something.
            folder.rmdir()


def _require_own_folder(suite: Suite) -> None:
    namesakes = [
        display_path(path)
        for path in suite.path.parent.iterdir()
        if path.stem == suite.name and path.suffix in (".yaml", ".yml")
    ]
    if len(namesakes) > 1:
        raise InputError(f"{listing(sorted(namesakes))} share one folder of recordings. Rename one first.")


def _sort_files(contents: Contents, *, in_use: set[str]) -> tuple[list[Path], set[str]]:
    """The files to remove, and the ids in those that stay."""
    to_remove = []
    staying: set[str] = set()
    for path, items in contents.items():
        ids = {item.id for item in items}
        has_copies = any(isinstance(item, Record) and item.id in staying for item in items)
        if ids <= in_use and not has_copies:
            staying |= ids
        else:
            to_remove.append(path)
    return to_remove, staying


def _lines_of(files: Iterable[list[Record | Blob]], *, ids: set[str]) -> list[bytes]:
    lines = {}
    for item in chain.from_iterable(files):
        if item.id in ids:
            lines[item.id] = item.line.rstrip() + b"\n" if isinstance(item, Record) else file_format.encode_blob(item)
    return list(lines.values())


def _count_removed(
    items: Iterable[Record | Blob], in_use: dict[str, Record], store: Store
) -> tuple[Counter[str], Counter[str]]:
    superseded: Counter[str] = Counter()
    unused: Counter[str] = Counter()
    removed = {item.id: item for item in items if isinstance(item, Record) and item.id not in in_use}
    for record in removed.values():
        newest = store.find(record.request, record.draw)
        if newest and newest.id in in_use:
            superseded[_model_of(record, store)] += 1
        else:
            unused[_model_of(record, store)] += 1
    return superseded, unused


def _model_of(record: Record, store: Store) -> str:
    request = store.request(record.request)
    while request and request.follows:
        request = store.request(request.follows)
    return request.model_string if request else "an unknown model"
