"""The answers in a folder of recordings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Protocol, Self

from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.recording_file import RecordingFile, files_in, read_file
from toolselect.recordings.stored_request import StoredRequest


class Answers(Protocol):
    """Anything in which an answer can be looked up: a store, or a view of one or more."""

    def find(self, request: str, draw: Draw) -> Record | None: ...


class Store:
    """The answer that counts for each request and draw, and the blobs that requests are made of."""

    def __init__(self, folder: Path, items: Iterable[Record | Blob] = ()) -> None:
        self.folder = folder
        self.answers: dict[tuple[str, Draw], Record] = {}
        self.blobs: dict[str, Blob] = {}
        self.asked_again: set[str] = set()
        """The requests that have had an answer replaced."""
        self.superseded_passes: set[str] = set()
        """Each `run --fresh` that has had an answer replaced by a later run."""
        self.superseded = 0
        """How many answers a newer one has replaced."""
        for item in items:
            self.add(item)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, chain.from_iterable(map(read_file, files_in(folder))))

    @property
    def is_empty(self) -> bool:
        return not self.answers

    def add(self, item: Record | Blob) -> None:
        """Of two answers to one request and draw, the newer counts."""
        if isinstance(item, Blob):
            self.blobs[item.id] = item
            return
        known = self.answers.setdefault((item.request, item.draw), item)
        if known is item:
            return
        older, newer = sorted((known, item), key=lambda record: (record.time, record.id))
        self.answers[item.request, item.draw] = newer
        if older.id != newer.id:
            self.asked_again.add(item.request)
            self.superseded += 1
        if older.fresh and older.fresh != newer.fresh:
            self.superseded_passes.add(older.fresh)

    def find(self, request: str, draw: Draw) -> Record | None:
        record = self.answers.get((request, draw))
        return None if record is None or record.is_void else record

    def request(self, request_id: str) -> StoredRequest | None:
        blob = self.blobs.get(request_id)
        return StoredRequest.from_blob(blob) if blob else None

    def requests(self) -> Iterator[StoredRequest]:
        for blob in self.blobs.values():
            if blob.kind == "request":
                yield StoredRequest.from_blob(blob)


class LazyStore(Store):
    """Reads a file when one of its requests is first looked up. Until then, `answers` and `blobs` lack its lines."""

    def __init__(self, folder: Path, files: Sequence[RecordingFile]) -> None:
        super().__init__(folder)
        self.files = files
        # The newest is nearly always needed, so its outline would be wasted.
        self._unread = set(files[:-1])
        self._looked_up: set[str] = set()
        """The requests, for as long as a file is unread."""
        self._holders: dict[bytes, tuple[RecordingFile, ...]] = {}
        for file in files[:-1]:
            self._note_outline(file)
        for file in files[-1:]:
            self._read(file)

    @property
    def is_empty(self) -> bool:
        return not self.answers and not self._holders

    @property
    def share_unused(self) -> float:
        """At least this share of the folder's answers has been of no use so far."""
        unread = sum(file.outline.lines - len(file.outline.requests) for file in self._unread)
        total = unread + self.superseded + len(self.answers)
        return (unread + self.superseded + self._unused_in_newest()) / max(1, total)

    def _unused_in_newest(self) -> int:
        """That file is read whether or not it is needed."""
        if not self._unread:
            return 0
        records = [item for item in self.files[-1].items if isinstance(item, Record)]
        return 0 if any(record.request in self._looked_up for record in records) else len(records)

    def find(self, request: str, draw: Draw) -> Record | None:
        if self._unread:
            self._looked_up.add(request)
            for file in self._holders.get(request.encode(), ()):
                if file in self._unread:
                    self._read(file)
        record = self.answers.get((request, draw))
        if record is None or record.is_void:
            return self._find_elsewhere(request, draw)
        return record

    def requests(self) -> Iterator[StoredRequest]:
        for file in self.files:
            if file in self._unread:
                self.blobs.update((blob.id, blob) for blob in file.blobs())
        return super().requests()

    def _find_elsewhere(self, request: str, draw: Draw) -> Record | None:
        return None

    def _note_outline(self, file: RecordingFile) -> None:
        requests = file.outline.requests
        holders: dict[bytes, tuple[RecordingFile, ...]] = dict.fromkeys(requests, (file,))
        for request in self._holders.keys() & holders.keys():
            holders[request] += self._holders[request]
        self._holders.update(holders)
        for item in file.outline.others:
            self.add(item)

    def _read(self, file: RecordingFile) -> None:
        self._unread.discard(file)
        for item in file.items:
            self.add(item)


class ChainedStores:
    """Looks in one store, and then in another."""

    def __init__(self, first: Store, second: Store) -> None:
        self._first = first
        self._second = second

    def find(self, request: str, draw: Draw) -> Record | None:
        return self._first.find(request, draw) or self._second.find(request, draw)
