"""The lines of a recording file. docs/recordings.md describes them."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import from_json
from typing_extensions import TypedDict

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.providers.reply import CallStats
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
    draw: Annotated[str, Field(pattern=r"^(repeat \d+|confirm \d+ of [0-9a-f]{20}|after [0-9a-f]{20})$")]
    time: _Time
    latency: _Amount
    cost: _Amount | None
    input_cost: NotRequired[_Amount]
    fresh: NotRequired[str]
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
    draw: str
    time: str
    stats: CallStats
    fresh: str | None
    status: int
    line: bytes
    location: Location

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
        error = failure.errors()[0]
        if error["type"] == "json_invalid":
            if line.endswith(b"\n") or b"\r{" in line:
                raise damaged(location, "it is not JSON") from failure
            return None
        fields = from_json(line)
        if isinstance(fields, dict) and isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
            raise InputError(
                f"{location}: This recording has format {fields['format']}, and this toolselect reads format {FORMAT}. "
                "Please upgrade toolselect."
            ) from failure
        raise damaged(location, f"{error['loc'][-1] if error['loc'] else 'its kind'} is missing or wrong") from failure
    if item["kind"] != "answer":
        return Blob(item["kind"], item["id"], item["value"])
    stats = CallStats(item["latency"], item["cost"], item.get("input_cost", 0.0 if item["cost"] == 0 else None))
    return Record(
        item["id"],
        item["request"],
        item["draw"],
        item["time"],
        stats,
        item.get("fresh"),
        item["status"],
        line,
        location,
    )


def damaged(location: Location, cause: str) -> InputError:
    return InputError(
        f"{location}: This line of a recording is damaged: {cause}. "
        "Restore the file with git, or delete the line and record that answer again."
    )
