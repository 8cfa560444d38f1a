"""Lets a suite that was renamed or moved keep its answers. They are found by their requests, wherever they are."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.files.orphans import orphaned_recordings
from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.recording_file import RecordingFile, files_in, read_file
from toolselect.recordings.store import LazyStore, Store
from toolselect.wording import listing

Contents = dict[Path, list[Record | Blob]]

# The names that a run gives its files. Other programs have folders called recordings too.
_OUR_FILE = "????????-??????-????????????.jsonl"


class SuiteStore(LazyStore):
    """A suite's own folder, to which the orphaned folders are added when an answer is first missed."""

    read_missing: Callable[[], Contents] | None = None

    def _find_elsewhere(self, request: str, draw: Draw) -> Record | None:
        read_missing, self.read_missing = self.read_missing, None
        if read_missing is None:
            return None
        fill_gaps(self, chain.from_iterable(read_missing().values()))
        return self.find(request, draw)


def open_store(
    folder: Path,
    files: Files = DISK,
    *,
    log: Callable[[str], None] | None = None,
    known: Iterable[RecordingFile] = (),
) -> SuiteStore:
    """The answers of the suite whose folder this is. `known` are those of its files that another store has open."""

    def read_and_log() -> Contents:
        contents = read_orphans(folder, files)
        if contents and log:
            names = listing(sorted({display_path(path.parent) for path in contents}))
            log(f"Also reading the recordings that a moved or deleted suite left in {names}.")
        return contents

    by_path = {file.path: file for file in known}
    store = SuiteStore(folder, [by_path.get(path) or RecordingFile(path, files) for path in files_in(folder, files)])
    store.read_missing = read_and_log
    return store


def read_orphans(own: Path, files: Files = DISK) -> Contents:
    """What each file of the orphaned folders holds."""
    contents = {}
    for folder in orphaned_recordings(own, files):
        for path in files_in(folder, files):
            try:
                contents[path] = list(read_file(path, files))
            except InputError:
                # Passing over a suite's former answers would buy them again. Any other file is not its concern.
                is_near = folder.parent == own.parent or folder.name == own.name
                if is_near and path.match(_OUR_FILE) and not files_in(own, files):
                    raise
    return contents


def fill_gaps(store: Store, items: Iterable[Record | Blob]) -> None:
    """Adds what the store lacks. Its own answers count, even where these are newer."""
    others = Store(store.folder, items)
    for blob in others.blobs.values():
        store.add(blob)
    for record in others.answers.values():
        if store.find(record.request, record.draw) is None:
            store.add(record)
