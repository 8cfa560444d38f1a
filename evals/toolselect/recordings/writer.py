"""Adds answers to a store, in one new file for each run."""

import os
import random
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any

from toolselect.core.agent_context import AgentContext
from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.files.atomic_write import unwritable
from toolselect.providers.reply import CallStats
from toolselect.providers.request import Request
from toolselect.recordings import file_format, keys
from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import TIME_FORMAT, Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.rankings import searches_to_store
from toolselect.recordings.servers import server_id
from toolselect.recordings.store import Store


def new_file(folder: Path) -> Path:
    """A name that no other run can take."""
    return folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(6)}.jsonl"


class Writer:
    """Appends answers to one file, and adds them to the store in memory."""

    def __init__(self, store: Store, fresh: str | None = None) -> None:
        self._store = store
        self._fresh = fresh
        self._path = new_file(store.folder)
        self._file: FileIO | None = None
        self._bytes_written = 0
        self._lines_written = 0
        self._server_id = cache(server_id)
        # Seeded by the system. Asking the system for each id would hand the interpreter to every waiting thread.
        self._random = random.Random()
        self._requests: set[str] = set()
        self._prefixes: set[tuple[str, Toolset, AgentContext]] = set()

    def open(self) -> FileIO:
        """Called before the first request too, so that no answer is paid for which cannot be kept."""
        if self._file is None:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._file = FileIO(self._path, "x")
            except OSError as error:
                raise unwritable(self._path, error) from error
        return self._file

    def add(self, request: Request, key: Blob, draw: Draw, *, status: int, body: Any, stats: CallStats) -> None:
        blobs = self._unwritten_blobs(request, key)
        fields = self._fields(request.model, key, draw, stats)
        if searches := searches_to_store(request):
            fields["searches"] = searches
        line = file_format.encode("answer", fields | {"status": status, "body": body})
        line_number = self._lines_written + len(blobs) + 1
        # Scores come from the stored line, so a live run and its replay cannot differ.
        record = file_format.decode(line, self._path, line_number)
        self._append(b"".join([*map(file_format.encode_blob, blobs), line]))
        self._lines_written = line_number
        self._requests.add(key.id)
        self._prefixes.add((request.system, request.toolset, request.context))
        for item in (*blobs, record):
            if item:
                self._store.add(item)

    def close(self) -> None:
        if self._file:
            with suppress(OSError), self._file:
                os.fsync(self._file.fileno())
            if not self._path.stat().st_size:
                self._path.unlink()

    def _unwritten_blobs(self, request: Request, key: Blob) -> list[Blob]:
        blobs = {}
        if (request.system, request.toolset, request.context) not in self._prefixes:
            blobs = {blob.id: blob for blob in keys.shared_blobs(request) if blob.id not in self._store.blobs}
        # Each file describes its own requests, so pruning on another branch cannot orphan its answers.
        if key.id not in self._requests:
            blobs[key.id] = key
        return list(blobs.values())

    def _fields(self, model: Model, key: Blob, draw: Draw, stats: CallStats) -> Json:
        fields: Json = {
            "id": self._random.randbytes(10).hex(),
            "request": key.id,
            "draw": str(draw),
            "time": _time_after(self._store.answers.get((key.id, draw))),
            "latency": round(stats.latency, 3),
            "cost": None if stats.cost is None else round(stats.cost, 10),
        }
        if stats.input_cost:
            fields["input_cost"] = round(stats.input_cost, 10)
        if self._fresh:
            fields["fresh"] = self._fresh
        if server := self._server_id(model):
            fields["server"] = server
        return fields

    def _append(self, data: bytes) -> None:
        """Writes all of it or, on a full disk, none."""
        file = self.open()
        written = 0
        try:
            while written < len(data):
                written += file.write(data[written:])
        except OSError as error:
            with suppress(OSError):
                file.truncate(self._bytes_written)
                file.seek(self._bytes_written)
            raise unwritable(self._path, error) from error
        self._bytes_written += written


def _time_after(superseded: Record | None) -> str:
    now = datetime.now(UTC).strftime(TIME_FORMAT)
    if superseded and superseded.time >= now:
        # The old answer came from a machine whose clock ran ahead.
        return (datetime.fromisoformat(superseded.time) + timedelta(microseconds=1)).strftime(TIME_FORMAT)
    return now
