"""One model call as any log records it, and the reasons for passing one over."""

import json
from enum import Enum
from typing import Any

from msgspec import Struct

from toolselect.suite.traffic.turns import SeenTurn

MAX_RECORD_SIZE = 32 << 20
MAX_CASE_SIZE = 50_000


class Reason(Enum):
    """Why a record or a call gave no case. The words quote nothing from the log."""

    NOT_JSON = "not JSON, or cut short"
    RECORD_TOO_LARGE = f"a line or record of more than {MAX_RECORD_SIZE >> 20} MB"
    NOT_A_CALL = "a span or record that is no model call"
    DROPPED_ATTRIBUTES = "a span with dropped attributes (raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT)"
    NO_MESSAGES = "its messages were not recorded"
    CUT_MESSAGES = "its messages were cut short (raise the tracer's limit on length)"
    NO_REPLY = "the reply is empty or was not recorded"
    STREAMED = "a streamed response (log the assembled one)"
    FAILED = "the call failed"
    UNFINISHED = "the reply was cut short, refused or malformed"
    NOT_A_LABEL = "a fine-tuning turn with weight 0"
    NO_TOOLS = "a side request, with no tools recorded"
    OTHER_TOOLS = "it offered none of the suite's tools"
    BEFORE_THE_PICK = "it only searched for tools, or called the preamble"
    FORCED = "tool_choice left the model no choice"
    UNKNOWN_TOOL = "it called a tool that the suite lacks, such as a retired one"
    UNKNOWN_TOOL_EARLIER = "its history calls a tool that the suite lacks"
    AMBIGUOUS_TOOL = "a tool's name fits several of the suite's tools"
    NOT_TEXT = "it holds more than text and function calls, such as an image"
    UNKNOWN_ROLE = "a message whose role is not system, user, assistant or tool"
    PARTIAL_HISTORY = "part of its history is not in the log"
    NO_ASK = "it does not end with the user's words or a tool's result"
    OTHER_CONTEXT = "the user's words cannot be told from the agent's own context"
    CASE_TOO_LARGE = f"a conversation of more than {MAX_CASE_SIZE:,} characters"
    UNWRITABLE = "a value that a case cannot hold (NaN, broken Unicode or deep nesting)"
    REPEAT = "a repeat or near copy of another call"
    OUTVOTED = "production answered the same conversation otherwise at least as often"
    OVER_COUNT = "beyond --count"
    KNOWN = "imported before, or already in the suite"
    FILE_FULL = "the file of cases is full (rename it, and its entry in the suite)"


class Unusable(Exception):
    """Raised to pass over a record or a call."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class LoggedCall(Struct, frozen=True, kw_only=True):
    """What a model was shown, and what it answered."""

    turns: list[SeenTurn]
    reply: list[SeenTurn]
    tools: list[Any]
    """As the log writes them."""
    tool_choice: Any = None
    finish_reason: str = ""


def decoded(value: Any) -> Any:
    """Logs hold JSON as it is, or inside a text. Any other text stays as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def first_of(record: Any, *keys: str) -> Any:
    """The value under the first of these spellings that has one."""
    if isinstance(record, dict):
        for key in keys:
            if record.get(key):
                return record[key]
    return None
