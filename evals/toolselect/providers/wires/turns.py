"""A request's conversation as one list of turns, from which each wire format writes its messages."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from toolselect.core.json_values import Json
from toolselect.core.messages import Message, Role, ToolResult
from toolselect.providers.request import RecordedTurn, Request
from toolselect.providers.tool_names import NameRule, wire_name


class AnsweredCall(NamedTuple):
    """An earlier call, under the name that the model sees, with its result."""

    id: str
    name: str
    arguments: Json
    result: ToolResult


class Turn(NamedTuple):
    """What the user said, or what the model said and called."""

    role: Role
    text: str
    calls: list[AnsweredCall]
    body: Json | None = None
    """The reply that held this turn, from which it is given back intact. None where there is no such reply."""


def turns_of(request: Request, rule: NameRule) -> Iterator[Turn]:
    """The messages written in the case, and then the model's own recorded turns."""
    # Nine letters and digits is the one form of id that every host accepts.
    new_ids = (f"call{number:05}" for number in count(1))
    for message in request.conversation:
        yield _written_turn(message, rule, new_ids)
    for recorded in request.recorded_turns:
        yield _recorded_turn(recorded, new_ids)


def _written_turn(message: Message, rule: NameRule, new_ids: Iterator[str]) -> Turn:
    calls = []
    for call in message.calls:
        name = wire_name(rule, call.name)
        calls.append(AnsweredCall(id=next(new_ids), name=name, arguments=call.arguments, result=call.result))
    return Turn(role=message.role, text=message.text, calls=calls)


def _recorded_turn(recorded: RecordedTurn, new_ids: Iterator[str]) -> Turn:
    calls = []
    for call, result in zip(recorded.reply.calls, recorded.results, strict=True):
        call_id = call.id or next(new_ids)
        calls.append(AnsweredCall(id=call_id, name=call.wire_name, arguments=call.arguments or {}, result=result))
    return Turn(role="assistant", text=recorded.reply.text, calls=calls, body=recorded.body)


def add_blocks(messages: list[Json], role: Role, blocks: list[Json]) -> None:
    """Adds content so that roles alternate: blocks join the last message where that has the same role."""
    if messages and messages[-1]["role"] == role:
        messages[-1]["content"].extend(blocks)
    elif blocks:
        messages.append({"role": role, "content": list(blocks)})
