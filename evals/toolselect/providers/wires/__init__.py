"""The one way in to the wire formats. Each is a subclass of `Wire`, in a file of its own."""

import sys
from collections.abc import Set
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers import http_errors
from toolselect.providers.error_fields import unwrapped
from toolselect.providers.rejected_answers import rejected_answer
from toolselect.providers.reply import Call, ErrorInside, FinishReason, Reply, SearchResult, query_in, unknown_shape
from toolselect.providers.request import Request
from toolselect.providers.text_calls import is_call_in_reasoning, is_written_call, split_thinking
from toolselect.providers.tool_names import names_in_namespaces, names_in_sight, suite_names
from toolselect.providers.wires import anthropic, bedrock, gemini, openai_chat, openai_responses
from toolselect.providers.wires.base import Wire

# A row of the host table names its format by one of these keys.
WIRES: dict[str, Wire] = {
    "chat": openai_chat.ChatWire(),
    "responses": openai_responses.ResponsesWire(),
    "anthropic": anthropic.AnthropicWire(),
    "gemini": gemini.GeminiWire(),
    "bedrock": bedrock.BedrockWire(),
}


def wire_for(model: Model) -> Wire:
    """The format that the model's host speaks."""
    return WIRES[model.host.wire]


def build(request: Request) -> tuple[str, Json]:
    """The path under the host's address, and the body to post there."""
    return wire_for(request.model).build(request)


def read(request: Request, status: int, body: Any) -> Reply:
    """The model's answer to the request. Raises NoAnswer where the response holds none."""
    wire = wire_for(request.model)
    reply = _read_response(wire, request.model, status, body)
    reply.usage = wire.read_usage(body)
    reply.served_by = sys.intern(text_of(at(body, wire.version_key)))
    names = suite_names(wire.name_rule, request.toolset)
    for call in reply.calls:
        call.name = names.get(call.wire_name, call.wire_name)
    if not request.toolset.is_flat:
        _read_skills_and_searches(reply, request, body)
    if reply.text or not reply.calls:
        _inspect_text(reply, request, body, names_in_sight(wire.name_rule, request.toolset))
    return reply


def _read_skills_and_searches(reply: Reply, request: Request, body: Any) -> None:
    wire = wire_for(request.model)
    toolset = request.toolset
    names = suite_names(wire.name_rule, toolset)
    in_namespaces = names_in_namespaces(wire.name_rule, toolset)
    for call in reply.calls:
        name = in_namespaces.get((call.namespace, call.wire_name)) or _name_outside_namespaces(call, toolset)
        call.name = toolset.picked_name(name, call.arguments)
    if toolset.search_tool:
        reply.calls += wire.search_calls(body)
    for search in wire.provider_searches(body):
        found = [in_namespaces.get((namespace, name)) or names.get(name, name) for namespace, name in search.tools]
        reply.searches += (SearchResult(query_in(search.arguments), found=tuple(found)),)


def _name_outside_namespaces(call: Call, toolset: Toolset) -> str:
    """A call that no client could run gets a name that no tool has."""
    tool = toolset.by_name.get(call.name)
    if tool and tool.skill:
        return f"{call.name} (as a function)"
    if tool and tool.namespace and call.namespace:
        return f"{call.namespace}.{call.name}"
    return call.name


def _read_response(wire: Wire, model: Model, status: int, body: Any) -> Reply:
    body = unwrapped(body)
    if status != 200:
        return _read_error(model, status, body)
    if not isinstance(body, dict):
        raise unknown_shape(body)
    error = body.get("error")
    if not error:
        try:
            return wire.read(body)
        except ErrorInside as inside:
            error = inside.error
    return _read_error(model, http_errors.status_inside(error), {"error": error})


def _read_error(model: Model, status: int, body: Any) -> Reply:
    reply = rejected_answer(model, status, body)
    if reply is None:
        raise http_errors.failure(status, body)
    return reply


def _inspect_text(reply: Reply, request: Request, body: Any, offered: Set[str]) -> None:
    """Strips reasoning from the text, and corrects the finish reason where the text is no real answer."""
    thinking, reply.text, still_thinking = split_thinking(reply.text)
    if reply.calls or reply.finish_reason is not FinishReason.FINISHED:
        return
    reasoning = thinking + wire_for(request.model).reasoning(body)
    has_lost_call = is_written_call(reply.text, offered) or is_call_in_reasoning(reasoning, offered)
    # JSON that was asked for is the answer, however much it looks like a call.
    if has_lost_call and not request.reply_schema:
        reply.finish_reason = FinishReason.MALFORMED
    elif still_thinking:
        # vLLM calls a reply complete even when the limit fell in mid-thought.
        reply.finish_reason = FinishReason.TRUNCATED
