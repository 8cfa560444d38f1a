"""The lines of a recording file. docs/recordings.md describes them."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import from_json
from typing_extensions import TypedDict

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.providers.reply import CallStats
from toolselect.recordings.draws import DRAW_PATTERN, Draw
from toolselect.recordings.keys import Blob

FORMAT = 1
MAX_LINE_BYTES = 64 << 20
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"

_Id = Annotated[str, Field(pattern="^[0-9a-f]{20}$")]
_Time = Annotated[str, Field(pattern=r"^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$")]
_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@with_config(ConfigDict(strict=True))
class _AnswerLine(TypedDict):
    format: Literal[1]
    kind: Literal["answer"]
    id: _Id
    request: _Id
    draw: Annotated[str, Field(pattern=DRAW_PATTERN)]
    time: _Time
    latency: _Amount
    cost: _Amount | None
    input_cost: NotRequired[_Amount]
    fresh: NotRequired[str]
    server: NotRequired[str]
    status: int


@with_config(ConfigDict(strict=True))
class _BlobLine(TypedDict):
    format: Literal[1]
    kind: Literal["request", "tools", "tool", "system"]
    id: _Id
    value: Any


_LINE: TypeAdapter[_AnswerLine | _BlobLine] = TypeAdapter(
    Annotated[_AnswerLine | _BlobLine, Field(discriminator="kind")]
)


@dataclass(slots=True)
class Record:
    """One stored answer. Its body stays as bytes until it is scored, since most of a large store never is."""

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
    line: bytes
    location: Location
    is_void: bool = False
    """Set once its body is found to hold no answer of the model's."""

    def body(self) -> Any:
        return from_json(self.line).get("body")


def encode(kind: str, fields: Json) -> bytes:
    text = json.dumps({"format": FORMAT, "kind": kind, **fields}, ensure_ascii=False, separators=(",", ":"))
    # Some editors and readers break lines at these characters.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="replace") + b"\n"


def encode_blob(blob: Blob) -> bytes:
    return encode(blob.kind, {"id": blob.id, "value": blob.value})


def decode(line: bytes, location: Location) -> Record | Blob | None:
    """None for the unfinished last line that a kill or a full disk leaves."""
    if len(line) > MAX_LINE_BYTES:
        raise damaged(location, f"it is longer than the limit of {MAX_LINE_BYTES >> 20} MB")
    try:
        item = _LINE.validate_json(line)
    except ValidationError as failure:
        if _is_unfinished(line, failure):
            return None
        raise _unreadable(line, location, failure) from failure
    if item["kind"] != "answer":
        return Blob(kind=item["kind"], id=item["id"], value=item["value"])
    input_cost = item.get("input_cost")
    if input_cost is None and item["cost"] == 0:
        input_cost = 0.0
    return Record(
        id=item["id"],
        request=item["request"],
        draw=Draw.parse(item["draw"]),
        time=item["time"],
        stats=CallStats(latency=item["latency"], cost=item["cost"], input_cost=input_cost),
        fresh=item.get("fresh"),
        server=item.get("server"),
        status=item["status"],
        line=line,
        location=location,
    )


def _is_unfinished(line: bytes, failure: ValidationError) -> bool:
    # A file whose lines end in a bare carriage return reads as one long last line, and is damaged.
    is_last_line = not line.endswith(b"\n") and b"\r{" not in line
    return is_last_line and failure.errors()[0]["type"] == "json_invalid"


def _unreadable(line: bytes, location: Location, failure: ValidationError) -> InputError:
    error = failure.errors()[0]
    if error["type"] == "json_invalid":
        return damaged(location, "it is not JSON")
    version = at(from_json(line), "format")
    if isinstance(version, int) and version > FORMAT:
        return InputError(
            f"{location}: This recording has format {version}, and this toolselect reads format {FORMAT}. "
            "Please upgrade toolselect."
        )
    field = error["loc"][-1] if error["loc"] else "its kind"
    return damaged(location, f"{field} is missing or wrong")


def damaged(location: Location, cause: str) -> InputError:
    return InputError(
        f"{location}: This line of a recording is damaged: {cause}. "
        "Restore the file with git, or delete the line and record that answer again."
    )
