"""Names a request by its content. Recordings depend on every line here, so none may change its result."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from toolselect.core.json_values import Json
from toolselect.core.messages import Message, ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.providers.request import Request

_encode = json.JSONEncoder(separators=(",", ":")).encode


class Blob(NamedTuple):
    """Something that is stored once, and that other parts and answers name by its id."""

    kind: str
    id: str
    value: Any


def digest(value: Any) -> str:
    return hashlib.sha256(_encode(value).encode()).hexdigest()[:20]


def _canonical(value: Any, *, ordered: bool = False) -> Any:
    """Without what is only formatting: the order of keywords, and 1.0 for 1. Properties keep their order."""
    if isinstance(value, dict):
        names = value if ordered else sorted(value)
        return {name: _canonical(value[name], ordered=name == "properties" and not ordered) for name in names}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _set_fields(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def _blob(kind: str, value: Any) -> Blob:
    return Blob(kind, digest(value), value)


@lru_cache(maxsize=1 << 14)
def tool_blob(tool: Tool) -> Blob:
    parameters = _canonical(tool.parameters)
    return _blob(
        "tool", _set_fields(name=tool.name, description=tool.description, parameters=parameters, strict=tool.strict)
    )


@lru_cache(maxsize=1 << 14)
def toolset_blob(toolset: Toolset) -> Blob:
    return _blob("tools", [tool_blob(tool).id for tool in toolset.tools])


@lru_cache(maxsize=1 << 10)
def system_blob(system: str) -> Blob:
    return _blob("system", system)


@lru_cache(maxsize=1 << 8)
def _model_fields(model: Model) -> Json:
    return _set_fields(
        provider=model.provider, model=model.id, base_url=model.base_url, params=_canonical(model.params)
    )


def _result(result: ToolResult) -> Json:
    return {"error" if result.is_error else "result": result.text}


def _message(message: Message) -> Json:
    calls = [{"name": c.name, "arguments": _canonical(c.arguments), **_result(c.result)} for c in message.calls]
    return _set_fields(role=message.role, text=message.text, calls=calls)


def messages_of(messages: Sequence[Message]) -> list[Json]:
    return [_message(message) for message in messages]


def first_turn(request: Request) -> Blob:
    asked = _set_fields(
        messages=messages_of(request.messages),
        tool_choice=request.tool_choice and str(request.tool_choice),
        reply_schema=_canonical(request.reply_schema),
        system=request.system and system_blob(request.system).id,
        tools=request.toolset.tools and toolset_blob(request.toolset).id,
    )
    return _blob("request", _model_fields(request.model) | asked)


def later_turn(previous: str, results: Sequence[ToolResult]) -> Blob:
    """The model's own turn is not part of this key: the draw names the answer that held it."""
    return _blob("request", {"follows": previous, "results": [_result(result) for result in results]})


def shared_blobs(request: Request) -> Iterator[Blob]:
    if request.system:
        yield system_blob(request.system)
    if request.toolset.tools:
        yield from map(tool_blob, request.toolset.tools)
        yield toolset_blob(request.toolset)


def repeat_draw(number: int) -> str:
    return f"repeat {number}"


def confirming_draw(number: int, pair: str) -> str:
    return f"confirm {number} of {pair}"


def following_draw(answer: str) -> str:
    return f"after {answer}"
