"""One file of recordings, of which no more is read than is needed."""

import io
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from toolselect.files.disk import DISK, Files
from toolselect.recordings.blocks import blocks_of
from toolselect.recordings.file_format import ANSWER_START, MAX_LINE_BYTES, REQUEST_LINE, Record, decode
from toolselect.recordings.keys import Blob

_LARGE_FILE_BYTES = 16 << 20
_LINE_ENDS = (b"}\n", b"}\r\n")


def files_in(folder: Path, files: Files = DISK) -> list[Path]:
    """The oldest first."""
    return files.matching(folder, "*.jsonl")


def read_file(path: Path, files: Files = DISK) -> Iterator[Record | Blob]:
    for number, line in _numbered_lines(path, files):
        if (item := decode(line, path, number)) is not None:
            yield item


def _numbered_lines(path: Path, files: Files) -> Iterator[tuple[int, bytes]]:
    return enumerate(files.lines(path, MAX_LINE_BYTES), 1)


def _read_without_keeping_lines(stream: io.BufferedIOBase, path: Path) -> list[Record | Blob]:
    items = []
    for block, lines in blocks_of(stream, MAX_LINE_BYTES):
        for number, line in enumerate(lines, block.first_number):
            item = decode(line, path, number)
            if isinstance(item, Record) and item.source is line:
                item.source = block
            if item is not None:
                items.append(item)
    return items


class Outline(NamedTuple):
    """What a file holds, as far as the starts of its lines tell."""

    requests: tuple[bytes, ...]
    """The ids of those that it describes or answers."""
    lines: int
    """How many lines do so."""
    others: list[Record | Blob]
    """The rest, read whole: prompts, tools, and any line that another program has reformatted."""


class RecordingFile:
    """After a year of edits, most files answer only requests that nobody makes. Their outlines show that quickly."""

    def __init__(self, path: Path, files: Files) -> None:
        self.path = path
        self._files = files

    @cached_property
    def items(self) -> list[Record | Blob]:
        stream = self._files.open_or_explain(self.path)
        if stream.seek(0, io.SEEK_END) < _LARGE_FILE_BYTES:
            stream.close()
            return list(read_file(self.path, self._files))
        return _read_without_keeping_lines(stream, self.path)

    @cached_property
    def outline(self) -> Outline:
        requests = []
        others = []
        for number, line in _numbered_lines(self.path, self._files):
            if (match := REQUEST_LINE.match(line)) and line.endswith(_LINE_ENDS):
                requests.append(match[1])
            elif (item := decode(line, self.path, number)) is not None:
                others.append(item)
        return Outline(requests=tuple(set(requests)), lines=len(requests), others=others)

    def blobs(self) -> Iterator[Blob]:
        for number, line in _numbered_lines(self.path, self._files):
            if not line.startswith(ANSWER_START) and isinstance(item := decode(line, self.path, number), Blob):
                yield item
