"""Names a request by its content. Recordings depend on every line here, so none may change its result."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from toolselect.core.agent_context import AgentContext
from toolselect.core.json_values import Json
from toolselect.core.messages import Message, PastCall, ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Tool, ToolChoice, Toolset
from toolselect.providers.request import Request

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

# toolselect 0.1.0 left these out, and a server's instructions too.
NEWER_TOOL_FIELDS = ("input_examples", "defer_loading", "output_schema", "namespace")


class Blob(msgspec.Struct, gc=False, frozen=True):
    """A content-addressed value, as in git: a prompt, a tool, a list of tools or a request."""

    kind: str
    id: str
    text: bytes
    """The value as compact JSON, which takes a third of the memory."""

    @property
    def value(self) -> Any:
        return json.loads(self.text)


def id_of_text(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:20]


def digest(value: Any) -> str:
    return id_of_text(_encode(value).encode())


def blob_of(kind: str, value: Any) -> Blob:
    text = _encode(value).encode()
    return Blob(kind=kind, id=sys.intern(id_of_text(text)), text=text)


def _canonical(value: Any, *, keep_order: bool = False) -> Any:
    """Without what is only formatting: the order of keywords, and 1.0 for 1. Properties keep their order."""
    if isinstance(value, dict):
        if keep_order:
            return {name: _canonical(item) for name, item in value.items()}
        return {name: _canonical(value[name], keep_order=name == "properties") for name in sorted(value)}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _fields_that_are_set(**fields: Any) -> Json:
    """Leaving the others out lets a later release add a field without changing any existing key."""
    return {name: value for name, value in fields.items() if value}


@lru_cache(maxsize=1 << 14)
def tool_blob(tool: Tool) -> Blob:
    fields = _fields_that_are_set(
        name=tool.name,
        description=tool.description,
        parameters=_canonical(tool.parameters),
        strict=tool.strict,
        input_examples=_canonical(list(tool.input_examples)),
        defer_loading=tool.deferred,
        output_schema=_canonical(tool.output_schema),
        namespace=tool.namespace and tool.namespace._asdict(),
        skill=tool.skill is not None,
    )
    return blob_of("tool", fields)


@lru_cache(maxsize=1 << 14)
def toolset_blob(toolset: Toolset) -> Blob:
    return blob_of("tools", [blob.id for blob in tool_blobs(toolset)])


def tool_blobs(toolset: Toolset) -> list[Blob]:
    """The skills that an agent lists are part of its prompt."""
    return [tool_blob(tool) for tool in toolset.tools if not (tool.skill and tool.skill.is_the_agents)]


@lru_cache(maxsize=1 << 10)
def system_blob(system: str) -> Blob:
    return blob_of("system", system)


@lru_cache(maxsize=1 << 8)
def _model_fields(model: Model) -> Json:
    return _fields_that_are_set(
        provider=model.provider,
        model=model.id,
        base_url=model.base_url,
        params=_canonical(model.params),
        headers=model.plain_headers,
    )


def _result(result: ToolResult) -> Json:
    return {"error" if result.is_error else "result": result.text}


def _call(call: PastCall) -> Json:
    return {"name": call.name, "arguments": _canonical(call.arguments), **_result(call.result)}


def _message(message: Message) -> Json:
    fields: Json = {"role": message.role}
    if message.text:
        fields["text"] = message.text
    if message.calls:
        fields["calls"] = list(map(_call, message.calls))
    return fields


def stored_messages(messages: Sequence[Message]) -> list[Json]:
    return list(map(_message, messages))


def first_turn(request: Request) -> Blob:
    """The key of a request that holds none of the model's recorded turns."""
    fields = _model_fields(request.model) | {"messages": stored_messages(request.messages)}
    if request.tool_choice:
        fields["tool_choice"] = str(request.tool_choice)
    if request.reply_schema:
        fields["reply_schema"] = _canonical(request.reply_schema)
    return blob_of("request", fields | _shared_ids(request.system, request.toolset, request.context))


@lru_cache(maxsize=1 << 12)
def _shared_ids(system: str, toolset: Toolset, context: AgentContext) -> Json:
    search = _search_key(toolset)
    return _fields_that_are_set(
        system=system and system_blob(system).id,
        tools=toolset.tools and toolset_blob(toolset).id,
        instructions=toolset.instructions and system_blob(toolset.instructions).id,
        context=context.key and system_blob(context.key).id,
        search=search and system_blob(search).id,
    )


def _search_key(toolset: Toolset) -> str:
    return toolset.search.key if toolset.search else ""


def later_turn(previous: str, results: Sequence[ToolResult], tool_choice: ToolChoice | None = None) -> Blob:
    """The model's own turn is not part of this key: the draw names the answer that held it."""
    fields = {"follows": previous, "results": [_result(result) for result in results]}
    return blob_of("request", fields | _fields_that_are_set(tool_choice=tool_choice and str(tool_choice)))


def shared_blobs(request: Request) -> Iterator[Blob]:
    """The blobs that a request's key names by their ids, and the mark of its tool list."""
    if request.system:
        yield system_blob(request.system)
    if request.toolset.tools:
        yield from tool_blobs(request.toolset)
        yield toolset_blob(request.toolset)
        if not any(has_newer_fields(tool) or tool.instructions_unknown for tool in request.toolset.tools):
            yield completeness_mark(toolset_blob(request.toolset).id)
    if request.toolset.instructions:
        yield system_blob(request.toolset.instructions)
    if request.context.key:
        yield system_blob(request.context.key)
    if _search_key(request.toolset):
        yield system_blob(_search_key(request.toolset))


@lru_cache(maxsize=1 << 14)
def has_newer_fields(tool: Tool) -> bool:
    """Whether a request with this tool holds anything that toolselect 0.1.0 left out."""
    return bool(tool.instructions) or not tool_blob(tool).value.keys().isdisjoint(NEWER_TOOL_FIELDS)


def completeness_mark(tool_list_id: str) -> Blob:
    """Says that a list has no newer fields because its sources had none, and not because 0.1.0 left them out.

    No key names it. Its kind is one that 0.1.0 can read.
    """
    return blob_of("request", {"complete": tool_list_id})
