"""The turns of a conversation."""

from dataclasses import dataclass
from typing import NamedTuple

from toolselect.core.json_values import Json


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False

    @property
    def written(self) -> str:
        """As reports show it."""
        return f"error: {self.text}" if self.is_error else self.text


@dataclass(frozen=True)
class PastCall:
    name: str
    arguments: Json
    result: ToolResult


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    calls: tuple[PastCall, ...] = ()
