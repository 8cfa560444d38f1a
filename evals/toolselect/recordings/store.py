"""Reads a folder of recordings."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from toolselect.core.location import Location
from toolselect.files.disk import DISK, Files
from toolselect.recordings import file_format
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob, digest


def read_file(path: Path, files: Files = DISK) -> Iterator[Record | Blob]:
    for number, line in enumerate(files.lines(path, file_format.MAX_LINE_BYTES), 1):
        line = line.removeprefix(codecs.BOM_UTF8)
        if line.strip() and (item := file_format.decode(line, Location(path, number))):
            if isinstance(item, Blob) and digest(item.value) != item.id:
                raise file_format.damaged(Location(path, number), "its value does not match its id")
            yield item


def files_in(folder: Path, files: Files = DISK) -> list[Path]:
    return files.matching(folder, "*.jsonl")


class Store:
    """The answer that counts for each request and draw, and the parts that requests are made of."""

    def __init__(self, folder: Path, items: Iterable[Record | Blob]) -> None:
        self.folder = folder
        self.answers: dict[tuple[str, str], Record] = {}
        self.blobs: dict[str, Blob] = {}
        for item in items:
            self.add(item)

    @classmethod
    def read(cls, folder: Path, files: Files = DISK) -> Self:
        return cls(folder, (item for path in files_in(folder, files) for item in read_file(path, files)))

    def add(self, item: Record | Blob) -> None:
        if isinstance(item, Blob):
            self.blobs[item.id] = item
            return
        known = self.answers.setdefault((item.request, item.draw), item)
        if known is not item and (item.time, item.id) > (known.time, known.id):
            self.answers[item.request, item.draw] = item

    def find(self, request: str, draw: str) -> Record | None:
        return self.answers.get((request, draw))
