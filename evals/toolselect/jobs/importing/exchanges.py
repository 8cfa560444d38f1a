"""Reads a logged request and its response, in a wire format or in LangChain's."""

from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.jobs.importing.calls import LoggedCall, Reason, Unusable, first_of
from toolselect.suite.traffic.requests import is_request, read_request
from toolselect.suite.traffic.turns import SeenTurn, listed, read_turns

_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}
_HISTORY_AT_THE_PROVIDER = ("previous_response_id", "conversation", "cachedContent")
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "status")
_CHUNK_KEYS = ("choices", "candidates", "messageStart", "contentBlockDelta")


def read_exchange(request: Any, response: Any, *, settings: Any = None) -> LoggedCall:
    """`settings` is the rest of the request, where a log keeps that apart."""
    body = _request_body(request)
    if isinstance(settings, dict):
        body = settings | body
    if first_of(body, *_HISTORY_AT_THE_PROVIDER):
        raise Unusable(Reason.PARTIAL_HISTORY)
    if _is_streamed(response):
        raise Unusable(Reason.STREAMED)
    if at(response, "error"):
        raise Unusable(Reason.FAILED)
    seen = read_request(body)
    messages, finish_reason = _reply(response)
    return LoggedCall(
        turns=seen.turns,
        reply=read_messages(messages),
        tools=seen.tools,
        tool_choice=seen.tool_choice,
        finish_reason=finish_reason,
    )


def read_messages(messages: Any) -> list[SeenTurn]:
    return read_turns([_from_langchain(message) for message in listed(messages)])


def _request_body(request: Any) -> Json:
    _require_uncut(request)
    if isinstance(request, list):
        request = {"messages": request}
    if not is_request(request):
        raise Unusable(Reason.NO_MESSAGES)
    # Google's SDK keeps the tools under config.
    body: Json = request["config"] | request if isinstance(request.get("config"), dict) else request
    messages = body.get("messages")
    if not messages or not isinstance(messages, list):
        return body
    return body | _plain_messages(messages)


def _require_uncut(value: Any) -> None:
    """JSON that is still a text could not be decoded."""
    if isinstance(value, str) and value.startswith(('{"', "[{")):
        raise Unusable(Reason.CUT_MESSAGES)


def _plain_messages(messages: list[Any]) -> Json:
    if isinstance(messages[0], list):
        messages = messages[0]
    # Langfuse's handler for LangChain lists the tools as messages.
    tools = [message["content"] for message in messages if at(message, "content", "function", "name")]
    turns = [_from_langchain(message) for message in messages if not at(message, "content", "function", "name")]
    return {"messages": turns, "tools": tools} if tools else {"messages": turns}


def _from_langchain(message: Any) -> Any:
    """Any other message stays as it is."""
    fields = first_of(message, "kwargs", "data") or message
    if not isinstance(fields, dict) or "role" in fields:
        return fields
    kind = text_of(fields.get("type"))
    if "lc" in message and not kind:
        kind = text_of(listed(message.get("id") or "")[-1])
    role = _LANGCHAIN_ROLES.get(kind.removesuffix("Chunk").removesuffix("Message").lower())
    if role is None or "content" not in fields:
        return message
    calls = fields.get("tool_calls") or at(fields, "additional_kwargs", "tool_calls")
    return fields | {"role": role, "tool_calls": calls}


def _is_streamed(response: Any) -> bool:
    if isinstance(response, str):
        return response.lstrip().startswith(("data:", "event:")) or "\ndata: {" in response
    if isinstance(response, list) and response:
        first = response[0]
        is_event = text_of(at(first, "type")).startswith(("response.", "message_start"))
        return is_event or _is_streamed(first) or (isinstance(first, dict) and not first.keys().isdisjoint(_CHUNK_KEYS))
    return at(response, "object") == "chat.completion.chunk" or bool(first_of(response, "chunks", "events", "stream"))


def _reply(response: Any) -> tuple[Any, str]:
    """The reply's messages, and the provider's word for how it ended."""
    if isinstance(response, str):
        _require_uncut(response)
        return {"role": "assistant", "content": response}, ""
    if not isinstance(response, dict):
        return response, ""
    choice = first_of(response, "choices", "candidates", "generations") or response
    while isinstance(choice, list) and choice:
        choice = choice[0]
    ending = text_of(first_of(choice, *_FINISH_KEYS) or _langchain_ending(choice))
    if "candidates" in response:
        return at(choice, "content"), ending
    if first_of(choice, "content", "parts", "tool_calls"):
        return choice, ending
    message = first_of(choice, "message", "output")
    return at(message, "message") or message, ending


def _langchain_ending(generation: Any) -> Any:
    details = at(generation, "generation_info") or at(generation, "message", "kwargs", "response_metadata")
    return first_of(details, *_FINISH_KEYS)
