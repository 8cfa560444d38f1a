"""The turns of a conversation."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from toolselect.core.json_values import Json

Role = Literal["user", "assistant"]


class ToolResult(NamedTuple):
    """What a tool returned, or the error that it gave."""

    text: str
    is_error: bool = False

    @property
    def written(self) -> str:
        """As reports show it."""
        return f"error: {self.text}" if self.is_error else self.text


class PastCall(Struct, frozen=True):
    """A call in a case's history, with its result."""

    name: str
    arguments: Json
    result: ToolResult


class Message(Struct, frozen=True):
    """One turn of a case: what the user said, or what the model said and called."""

    role: Role
    text: str
    calls: tuple[PastCall, ...] = ()


def last_words(messages: Sequence[Message]) -> str:
    """What the user said last."""
    return next(message.text for message in reversed(messages) if message.role == "user")


def conversation_key(messages: Iterable[Message]) -> str:
    """Text that is equal for two conversations exactly when their turns are."""
    turns = []
    for message in messages:
        calls = [(call.name, call.arguments, call.result) for call in message.calls]
        turns.append((message.role, message.text, calls))
    return json.dumps(turns, ensure_ascii=False)
