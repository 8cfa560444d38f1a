"""`prune`: the only code that deletes recordings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save, unwritable
from toolselect.jobs.prune.in_use import answers_in_use, blobs_in_use
from toolselect.recordings import file_format
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.store import Store, files_in, read_file
from toolselect.recordings.writer import new_file
from toolselect.wording import listing

_Contents = dict[Path, list[Record | Blob]]


@dataclass(kw_only=True)
class Pruning:
    """What `prune` would remove, and what it would keep."""

    folder: Path
    files: list[Path]
    """The files that hold something to remove."""
    survivors: list[bytes]
    """What else they hold, which moves to one new file."""
    superseded: Counter[str]
    """How many answers go, by model, because a newer one counts."""
    unused: Counter[str]
    """How many go because no case asks for them."""
    kept: int


def plan_pruning(suite: Suite) -> Pruning:
    _require_own_folder(suite)
    # Each file is read once, so that what a run adds meanwhile is either judged or left alone.
    contents = {path: list(read_file(path)) for path in files_in(suite.recordings)}
    items = list(chain.from_iterable(contents.values()))
    store = Store(suite.recordings, items)
    answers = answers_in_use(suite, store)
    files, survivors = _sort_files(contents, in_use=answers.keys() | blobs_in_use(answers.values(), store))
    superseded, unused = _count_removed(items, answers, store)
    return Pruning(
        folder=suite.recordings,
        files=files,
        survivors=survivors,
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


def _require_own_folder(suite: Suite) -> None:
    namesakes = [
        display_path(path)
        for path in suite.path.parent.iterdir()
        if path.stem == suite.name and path.suffix in (".yaml", ".yml")
    ]
    if len(namesakes) > 1:
        raise InputError(f"{listing(sorted(namesakes))} share one folder of recordings. Rename one first.")


def _sort_files(contents: _Contents, *, in_use: set[str]) -> tuple[list[Path], list[bytes]]:
    """The files to remove, and the lines in them that must move to a new one."""
    to_remove = []
    staying: set[str] = set()
    for path, items in contents.items():
        ids = {item.id for item in items}
        has_copies = any(isinstance(item, Record) and item.id in staying for item in items)
        if ids <= in_use and not has_copies:
            staying |= ids
        else:
            to_remove.append(path)
    return to_remove, _lines_of((contents[path] for path in to_remove), ids=in_use - staying)


def _lines_of(files: Iterable[list[Record | Blob]], *, ids: set[str]) -> list[bytes]:
    lines = {}
    for item in chain.from_iterable(files):
        if item.id in ids:
            lines[item.id] = item.line.rstrip() + b"\n" if isinstance(item, Record) else file_format.encode_blob(item)
    return list(lines.values())


def _count_removed(
    items: list[Record | Blob], in_use: dict[str, Record], store: Store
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
