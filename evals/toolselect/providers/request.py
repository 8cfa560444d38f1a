"""The neutral request: everything that the model sees, in no provider's form."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from toolselect.core.json_values import Json
from toolselect.core.messages import Message, Role, ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, Tool, ToolChoice, Toolset
from toolselect.providers.reply import Reply
from toolselect.providers.tool_names import wire_name


class RecordedTurn(NamedTuple):
    """One of the model's recorded turns, with the results that its calls were given."""

    reply: Reply
    body: Json | None
    """None where the provider rejected the turn, and so has no form of its own for it."""
    results: tuple[ToolResult, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Request:
    model: Model
    system: str
    toolset: Toolset
    messages: tuple[Message, ...]
    tool_choice: ToolChoice | None = None
    recorded_turns: tuple[RecordedTurn, ...] = ()
    reply_schema: Json | None = None
    """Asks for JSON of this shape, through the wire format's structured output."""

    def wire_name(self, name: str) -> str:
        return wire_name(self.model.host.wire, name)

    def declaration(self, tool: Tool, schema_key: str, schema: Any = None) -> Json:
        """The fields that every wire format gives a tool. Some refuse an empty description."""
        description = {"description": tool.description} if tool.description else {}
        strict = {"strict": True} if tool.strict else {}
        return {"name": self.wire_name(tool.name), **description, schema_key: schema or tool.parameters, **strict}

    @property
    def choice(self) -> ToolChoice | None:
        """The case's tool_choice, which governs the first turn alone."""
        return None if self.recorded_turns or not self.toolset.tools else self.tool_choice

    @property
    def forced_name(self) -> str | None:
        return self.wire_name(self.choice.name) if isinstance(self.choice, NamedTool) else None

    def turns(self) -> Iterator["Turn"]:
        # Nine letters and digits is the one form of id that every host accepts.
        ids = (f"call{number:05}" for number in count(1))
        for message in self.messages:
            calls = [
                AnsweredCall(next(ids), self.wire_name(call.name), call.arguments, call.result)
                for call in message.calls
            ]
            yield Turn(message.role, message.text, calls)
        for own in self.recorded_turns:
            calls = [
                AnsweredCall(call.id or next(ids), call.wire_name, call.arguments or {}, result)
                for call, result in zip(own.reply.calls, own.results, strict=True)
            ]
            yield Turn("assistant", own.reply.text, calls, own.body)


class AnsweredCall(NamedTuple):
    id: str
    name: str
    arguments: Json
    result: ToolResult


class Turn(NamedTuple):
    role: Role
    text: str
    calls: list[AnsweredCall]
    body: Json | None = None
    """The reply that held this turn, from which it is given back intact."""


def merged(base: Json, extra: Json) -> Json:
    """`base` with the user's settings laid over it, at every depth."""
    result = dict(base)
    for key, value in extra.items():
        both_nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_nested else value
    return result


def nested(params: Json, group: str, names: dict[str, str]) -> Json:
    """Moves the settings that a wire format keeps inside `group` there, under its own names."""
    inside = {names[key]: value for key, value in params.items() if key in names}
    if isinstance(inside.get("stopSequences"), str):
        inside["stopSequences"] = [inside["stopSequences"]]
    return merged({group: inside} if inside else {}, {key: value for key, value in params.items() if key not in names})


def alternating(turns: list[tuple[str, list[Json]]]) -> list[Json]:
    """Messages whose roles alternate, made by joining neighbours."""
    messages: list[Json] = []
    for role, blocks in turns:
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": list(blocks)})
    return messages
