"""The one way in to the wire formats."""

from typing import Any, Protocol

from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers import http_errors
from toolselect.providers.reply import ErrorInside, FinishReason, Reply, unknown_shape
from toolselect.providers.request import Request
from toolselect.providers.text_calls import is_written_call, without_thinking
from toolselect.providers.tool_names import real_names
from toolselect.providers.wires import anthropic, bedrock, gemini, openai_chat, openai_responses


class Wire(Protocol):
    @property
    def ECHOES(self) -> tuple[str, ...]:
        """The keys of a reply that repeat the request or name the account, and are not recorded."""

    def build(self, request: Request) -> tuple[str, Json]:
        """The path under the host's address, and the body."""

    def read(self, body: Json) -> Reply: ...


WIRES: dict[str, Wire] = {
    "chat": openai_chat,
    "responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock": bedrock,
}


def build(request: Request) -> tuple[str, Json]:
    return WIRES[request.model.host.wire].build(request)


def read(model: Model, toolset: Toolset, status: int, body: Any) -> Reply:
    """The model's answer. Raises NoAnswer where the reply holds none."""
    wire = model.host.wire
    reply = _read(WIRES[wire], status, body)
    names = real_names(wire, toolset)
    for call in reply.calls:
        call.name = names.get(call.wire_name, call.wire_name)
    if reply.text:
        reply.text, still_thinking = without_thinking(reply.text)
        if not reply.calls and reply.finish_reason is FinishReason.FINISHED:
            # vLLM calls a reply complete even when the limit fell in mid-thought.
            if still_thinking:
                reply.finish_reason = FinishReason.TRUNCATED
            elif is_written_call(reply.text, names):
                reply.finish_reason = FinishReason.MALFORMED
    return reply


def _read(wire: Wire, status: int, body: Any) -> Reply:
    if status == 200:
        if not isinstance(body, dict):
            raise unknown_shape(body)
        try:
            if body.get("error"):
                raise ErrorInside(body["error"])
            return wire.read(body)
        except ErrorInside as inside:
            status, body = http_errors.status_inside(inside.error), {"error": inside.error}
    if reply := http_errors.model_mistake(status, body):
        return reply
    raise http_errors.failure(status, body)
