"""The lines of a recording file. docs/recordings.md describes them."""

import codecs
import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from pydantic_core import from_json

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.providers.reply import CallStats
from toolselect.recordings.blocks import Block
from toolselect.recordings.draws import Draw
from toolselect.recordings.keys import Blob, blob_of, id_of_text

FORMAT = 1
MAX_LINE_BYTES = 64 << 20
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"

# How toolselect starts the line of an answer or of a request. Either way the group is the request's id.
REQUEST_LINE = re.compile(
    rb'\{"format":1,"kind":"(?:answer","id":".{20}","request":"|request","id":")(.{20})","(?:draw|value":\{"(?!complete))'
)
ANSWER_START = b'{"format":1,"kind":"answer"'

# msgspec could check these too, at twice the cost.
_is_id = re.compile(r"[0-9a-f]{20}").fullmatch
_is_time = re.compile(r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII).fullmatch
_Amount = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
_FIELD_IN_ERROR = re.compile(r"`(?:\$\.)?(\w+)`$")


class _Line(msgspec.Struct, tag_field="kind", gc=False):
    format: Literal[1]
    id: str


class _AnswerLine(_Line, tag="answer"):
    request: str
    draw: str
    time: str
    latency: _Amount
    cost: _Amount | None
    status: int
    input_cost: _Amount | None = None
    fresh: str | None = None
    server: str | None = None


class _BlobLine(_Line):
    value: msgspec.Raw


class _RequestLine(_BlobLine, tag="request"): ...


class _ToolsLine(_BlobLine, tag="tools"): ...


class _ToolLine(_BlobLine, tag="tool"): ...


class _SystemLine(_BlobLine, tag="system"): ...


class _Body(msgspec.Struct, gc=False):
    body: Any = None


_decode_line = msgspec.json.Decoder(_AnswerLine | _RequestLine | _ToolsLine | _ToolLine | _SystemLine).decode
_decode_body = msgspec.json.Decoder(_Body).decode


class Record(msgspec.Struct, gc=False, eq=False, kw_only=True):
    """One stored answer. Its body is not parsed until it is scored."""

    id: str
    request: str
    draw: Draw
    time: str
    stats: CallStats
    fresh: str | None
    """The `run --fresh` that recorded it."""
    server: str | None
    """A hash of the address that the environment gave."""
    status: int
    source: bytes | Block
    """Its line, or the block of a file that has it."""
    file: Path
    line_number: int | None
    is_void: bool = False
    """Set once its body is found to hold no answer of the model's."""

    @property
    def location(self) -> Location:
        return Location(self.file, self.line_number)

    @property
    def line(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        return self.source.line(self.line_number or 0)

    def body(self) -> Any:
        try:
            return _decode_body(self.line).body
        except (ValueError, RecursionError):
            return _parse_leniently(self.line, self.location).get("body")


def encode(kind: str, fields: Json) -> bytes:
    text = json.dumps({"format": FORMAT, "kind": kind, **fields}, ensure_ascii=False, separators=(",", ":"))
    # Some editors and readers break lines at these characters.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="replace") + b"\n"


def encode_blob(blob: Blob) -> bytes:
    return encode(blob.kind, {"id": blob.id, "value": blob.value})


def decode(line: bytes, file: Path, number: int) -> Record | Blob | None:
    """None for a blank line, and for the unfinished last one that a kill or a full disk leaves."""
    if len(line) > MAX_LINE_BYTES:
        raise damaged(Location(file, number), f"it is longer than the limit of {MAX_LINE_BYTES >> 20} MB")
    try:
        item = _decode_line(line)
    except (ValueError, RecursionError):
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line.strip() or _is_unfinished(line):
            return None
        item = _decode_leniently(line, Location(file, number))
    if isinstance(item, _BlobLine):
        return _blob(item, Location(file, number))
    return _record(item, line, file, number)


def _record(item: _AnswerLine, line: bytes, file: Path, number: int) -> Record:
    draw = Draw.parse(item.draw)
    if draw is None or not (_is_id(item.id) and _is_id(item.request) and _is_time(item.time)):
        raise damaged(Location(file, number), f"{_wrong_field(item)} is missing or wrong")
    input_cost = item.input_cost
    if input_cost is None and item.cost == 0:
        input_cost = 0.0
    return Record(
        id=item.id,
        # Many answers share these.
        request=sys.intern(item.request),
        server=item.server and sys.intern(item.server),
        draw=draw,
        time=item.time,
        stats=CallStats(latency=item.latency, cost=item.cost, input_cost=input_cost),
        fresh=item.fresh,
        status=item.status,
        source=line,
        file=file,
        line_number=number,
    )


def _wrong_field(item: _AnswerLine) -> str:
    if not _is_id(item.id):
        return "id"
    if not _is_id(item.request):
        return "request"
    return "draw" if _is_time(item.time) else "time"


def _blob(item: _BlobLine, location: Location) -> Blob:
    kind = str(item.__struct_config__.tag)
    text = bytes(item.value)
    if id_of_text(text) == item.id:
        return Blob(kind=kind, id=sys.intern(item.id), text=text)
    # The id is that of the value as ASCII.
    blob = blob_of(kind, _parse_leniently(text, location))
    if blob.id != item.id:
        raise damaged(location, "its value does not match its id")
    return blob


def _is_unfinished(line: bytes) -> bool:
    # A file whose lines end in a bare carriage return reads as one long last line, and is damaged.
    if line.endswith(b"\n") or b"\r{" in line:
        return False
    try:
        from_json(line)
    except ValueError:
        return True
    return False


def _parse_leniently(text: bytes, location: Location) -> Any:
    """A provider's reply may hold NaN, which is no JSON."""
    try:
        return from_json(text)
    except ValueError as error:
        raise damaged(location, "it is not JSON") from error


def _decode_leniently(line: bytes, location: Location) -> Any:
    fields = _parse_leniently(line, location)
    version = at(fields, "format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{location}: This recording has format {version}, and this toolselect reads format {FORMAT}. "
            "Please upgrade toolselect."
        )
    try:
        return _decode_line(msgspec.json.encode(fields))
    except msgspec.ValidationError as error:
        field = _FIELD_IN_ERROR.search(str(error))
        raise damaged(location, f"{field[1] if field else 'kind'} is missing or wrong") from error


def damaged(location: Location, cause: str) -> InputError:
    return InputError(
        f"{location}: This line of a recording is damaged: {cause}. "
        "Restore the file with git, or delete the line and record that answer again."
    )
