"""A request's conversation as one list of turns, from which each wire format writes its messages."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from toolselect.core.json_values import Json
from toolselect.core.messages import Message, Role, ToolResult
from toolselect.core.tools import SKILL_PREFIX, Tool, Tools, Toolset
from toolselect.providers.request import RecordedTurn, Request
from toolselect.providers.tool_names import NameRule, wire_name


class AnsweredCall(NamedTuple):
    """An earlier call, under the name that the model sees, with its result."""

    id: str
    name: str
    arguments: Json
    result: ToolResult
    tool: Tool | None = None
    found: Tools | None = None
    """For a search that is answered in the wire format's own way, the tools that it found."""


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
        yield _written_turn(message, request.toolset, rule, new_ids)
    for recorded in request.recorded_turns:
        yield _recorded_turn(recorded, request, new_ids)


def _written_turn(message: Message, toolset: Toolset, rule: NameRule, new_ids: Iterator[str]) -> Turn:
    calls = []
    for call in message.calls:
        name, arguments = call.name, call.arguments
        tool = toolset.by_name.get(name)
        if tool and tool.skill:
            arguments = arguments | {tool.skill.argument: name.removeprefix(SKILL_PREFIX)}
            name = tool.skill.loader
        calls.append(
            AnsweredCall(
                id=next(new_ids), name=wire_name(rule, name), arguments=arguments, result=call.result, tool=tool
            )
        )
    return Turn(role=message.role, text=message.text, calls=calls)


def _recorded_turn(recorded: RecordedTurn, request: Request, new_ids: Iterator[str]) -> Turn:
    calls = []
    for position, (call, result) in enumerate(zip(recorded.reply.calls, recorded.results, strict=True)):
        call_id = call.id or next(new_ids)
        answered = AnsweredCall(id=call_id, name=call.wire_name, arguments=call.arguments or {}, result=result)
        if position in recorded.searches and request.offered.search:
            found = tuple(request.toolset.by_name[name] for name in recorded.searches[position].found)
            answered = answered._replace(found=found)
        calls.append(answered)
    return Turn(role="assistant", text=recorded.reply.text, calls=calls, body=recorded.body)


def add_blocks(messages: list[Json], role: Role, blocks: list[Json]) -> None:
    """Adds content so that roles alternate: blocks join the last message where that has the same role."""
    if messages and messages[-1]["role"] == role:
        messages[-1]["content"].extend(blocks)
    elif blocks:
        messages.append({"role": role, "content": list(blocks)})
