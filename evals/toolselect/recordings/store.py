"""Reads a folder of recordings."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, Self

from toolselect.core.location import Location
from toolselect.files.disk import DISK, Files
from toolselect.recordings import file_format
from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob, digest
from toolselect.recordings.stored_request import StoredRequest


def read_file(path: Path, files: Files = DISK) -> Iterator[Record | Blob]:
    for number, line in enumerate(files.lines(path, file_format.MAX_LINE_BYTES), 1):
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line.strip():
            continue
        location = Location(path, number)
        item = file_format.decode(line, location)
        if isinstance(item, Blob) and digest(item.value) != item.id:
            raise file_format.damaged(location, "its value does not match its id")
        if item:
            yield item


def files_in(folder: Path, files: Files = DISK) -> list[Path]:
    return files.matching(folder, "*.jsonl")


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
        for item in items:
            self.add(item)

    @classmethod
    def read(cls, folder: Path, files: Files = DISK) -> Self:
        store = cls(folder)
        for path in files_in(folder, files):
            for item in read_file(path, files):
                store.add(item)
        return store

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


class ChainedStores:
    """Looks in one store, and then in another."""

    def __init__(self, first: Store, second: Store) -> None:
        self._first = first
        self._second = second

    def find(self, request: str, draw: Draw) -> Record | None:
        return self._first.find(request, draw) or self._second.find(request, draw)
