"""Streams the records of a log: JSON Lines, a JSON array or whole objects, with or without gzip."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.jobs.importing.calls import MAX_RECORD_SIZE, Reason

_CHUNK = 1 << 20
_REFUSED = {
    b"PAR1": "is a Parquet file. Export it as JSON Lines, or convert it with pandas or DuckDB",
    b"PK\x03\x04": "is a ZIP archive. Unpack it, and name the files in it",
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it first",
    codecs.BOM_UTF16_LE: "is in UTF-16. Save it as UTF-8",
    codecs.BOM_UTF16_BE: "is in UTF-16. Save it as UTF-8",
}
# An array of objects, or an object that goes on past its first line.
_DOCUMENT = re.compile(rb'\s*(\[\s*[{\]]|\{\s*\n|\{[^\n]*[,\[{]\r?\n\s+["{])')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
# What the decoder makes of bytes that are not UTF-8.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def read_records(path: Path) -> Iterator[tuple[Any, int]]:
    """Each record with its line. A Reason stands for one that cannot be read."""
    try:
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            start = source.peek(4096).removeprefix(codecs.BOM_UTF8)
            for mark, refusal in _REFUSED.items():
                if start.startswith(mark):
                    raise InputError(f"{display_path(path)} {refusal}.")
            with io.TextIOWrapper(source, encoding="utf-8-sig", errors="surrogateescape") as stream:
                yield from _documents(stream, path) if _DOCUMENT.match(start) else _lines(stream, path)
    except EOFError:
        # A gzip file that is still being written.
        yield Reason.NOT_JSON, 0
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{display_path(path)} is a damaged gzip file. Export it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {display_path(path)}: {error.strerror}. Name a log file.") from error


def _lines(stream: TextIO, path: Path) -> Iterator[tuple[Any, int]]:
    number = 0
    while line := stream.readline(MAX_RECORD_SIZE + 1):
        number += 1
        if len(line) > MAX_RECORD_SIZE:
            while line and not line.endswith("\n"):
                line = stream.readline(_CHUNK)
            yield Reason.RECORD_TOO_LARGE, number
        elif not line.isspace():
            yield _parsed(line, path), number


def _parsed(line: str, path: Path) -> Any:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return Reason.NOT_JSON
    _require_utf8(line, path)
    return record


def _require_utf8(text: str, path: Path) -> None:
    if not text.isascii() and _STRAY_BYTE.search(text):
        raise InputError(f"{display_path(path)} is not in UTF-8. Save it as UTF-8.")


def _documents(stream: TextIO, path: Path) -> Iterator[tuple[Any, int]]:
    """Holds only a few of an array's items at a time."""
    decoder = json.JSONDecoder()
    text = ""
    position = 0
    line = 1
    while True:
        gap = _BETWEEN_RECORDS.match(text, position)
        start = gap.end() if gap else position
        line += text.count("\n", position, start)
        try:
            record, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            rest = text[start:]
            more = stream.read(max(_CHUNK, len(rest)))
            if len(rest) >= MAX_RECORD_SIZE or (not more and _is_damaged(error, rest)):
                raise InputError(
                    f"{display_path(path)}:{line}: The record that starts here is not valid JSON, or is larger than "
                    f"{MAX_RECORD_SIZE >> 20} MB. Export the log as JSON Lines."
                ) from error
            if not more:
                break
            text = rest + more
            position = 0
            continue
        _require_utf8(text[start:position], path)
        yield record, line
        line += text.count("\n", start, position)
    if rest:
        yield Reason.NOT_JSON, line


def _is_damaged(error: Exception, rest: str) -> bool:
    """As against cut short. Going on would lose the records after the fault, with no count of them."""
    if not isinstance(error, json.JSONDecodeError):
        return True
    return bool(rest) and not error.msg.startswith("Unterminated") and "}" in error.doc[error.pos :]
