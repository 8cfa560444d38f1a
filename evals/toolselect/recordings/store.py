"""Reads a folder of recordings."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from toolselect.recordings import lines
from toolselect.recordings.keys import Part, digest
from toolselect.recordings.lines import Record
from toolselect.suite.files import DISK, Files
from toolselect.suite.model import Place


def read_file(path: Path, files: Files = DISK) -> Iterator[Record | Part]:
    for number, line in enumerate(files.lines(path, lines.MAX_LINE_BYTES), 1):
        line = line.removeprefix(codecs.BOM_UTF8)
        if line.strip() and (item := lines.decode(line, Place(path, number))):
            if isinstance(item, Part) and digest(item.value) != item.id:
                raise lines.damaged(Place(path, number), "its value does not match its id")
            yield item


def files_in(folder: Path, files: Files = DISK) -> list[Path]:
    return files.matching(folder, "*.jsonl")


class Store:
    """The answer that counts for each request and draw, and the parts that requests are made of."""

    def __init__(self, folder: Path, items: Iterable[Record | Part]) -> None:
        self.folder = folder
        self.answers: dict[tuple[str, str], Record] = {}
        self.parts: dict[str, Part] = {}
        for item in items:
            self.add(item)

    @classmethod
    def read(cls, folder: Path, files: Files = DISK) -> Self:
        return cls(folder, (item for path in files_in(folder, files) for item in read_file(path, files)))

    def add(self, item: Record | Part) -> None:
        if isinstance(item, Part):
            self.parts[item.id] = item
            return
        known = self.answers.setdefault((item.request, item.draw), item)
        if known is not item and (item.time, item.id) > (known.time, known.id):
            self.answers[item.request, item.draw] = item

    def find(self, request: str, draw: str) -> Record | None:
        return self.answers.get((request, draw))
