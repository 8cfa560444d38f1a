"""Reads the messages of any wire format as one kind of turn.

The formats differ in their keys, and no key means two things. So each block is read by its own shape.
"""

import json
from typing import Any, NamedTuple

from msgspec import Struct, field

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.messages import Message, PastCall, ToolResult

_ROLES = {"developer": "system", "model": "assistant", "function": "tool", "human": "user", "ai": "assistant"}
# The model's own reasoning, and marks for the provider's cache.
_PASSED_OVER = frozenset({"thinking", "redacted_thinking", "reasoning", "reasoningContent", "cachePoint"})
_USED = "\0used"


class SeenCall(NamedTuple):
    """A call that a model made."""

    id: str
    name: str
    arguments: Json


class SeenResult(NamedTuple):
    """The result that a call was given."""

    call: str
    """The call's id or, in formats that have none, its tool's name."""
    result: ToolResult


class SeenTurn(Struct, kw_only=True):
    """One message, with its blocks sorted by kind."""

    role: str
    """system, user, assistant or tool."""
    texts: list[str] = field(default_factory=list)
    calls: list[SeenCall] = field(default_factory=list)
    results: list[SeenResult] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """The kinds of its other blocks, such as images."""


def read_turns(messages: Any) -> list[SeenTurn]:
    """A bare text is the user's."""
    if isinstance(messages, str):
        return [SeenTurn(role="user", texts=[messages])]
    return [read_turn(message) for message in listed(messages) if isinstance(message, dict)]


def read_turn(message: Json) -> SeenTurn:
    role = text_of(message.get("role")).strip().lower()
    turn = SeenTurn(role=_ROLES.get(role, role))
    if message.keys().isdisjoint(("content", "parts", "tool_calls")):
        # In Responses, a call or a result is an item of its own.
        _read_block(message, turn)
        turn.role = turn.role or "assistant"
    elif turn.role == "tool" and "parts" not in message:
        call = message.get("tool_call_id") or message.get("name")
        result = ToolResult(_result_text(message.get("content")), is_error=message.get("status") == "error")
        turn.results.append(SeenResult(text_of(call), result))
    elif text_of(message.get("type")) not in _PASSED_OVER:
        turn.role = turn.role or "user"
        for block in _blocks(message):
            _read_block(block, turn)
    return turn


def _blocks(message: Json) -> list[Any]:
    content = listed(message.get("content") or message.get("parts"))
    calls = listed(message.get("tool_calls"))
    if calls:
        # LangChain lists each call in both places.
        content = [block for block in content if not (isinstance(block, dict) and _call_in(block))]
    elif message.get("function_call"):
        calls = [{"function": message["function_call"]}]
    return content + calls


def texts_in(value: Any) -> list[str]:
    """The texts of a prompt, which may be a text, a list of blocks or a whole message."""
    if isinstance(value, dict) and "parts" in value:
        value = value["parts"]
    return read_turn({"content": value}).texts


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def to_messages(turns: list[SeenTurn]) -> list[Message]:
    """Each text of the user's becomes a message, and each call gets its result. System turns are left out."""
    messages: list[Message] = []
    for index, turn in enumerate(turns):
        if turn.role == "user":
            messages += [Message(role="user", text=text) for text in turn.texts]
        elif turn.role == "assistant" and (turn.texts or turn.calls):
            calls = _with_results(turn.calls, turns[index + 1 :])
            message = Message(role="assistant", text="\n\n".join(turn.texts), calls=calls)
            if messages and _is_continued(messages[-1], turns[index - 1]):
                message = _joined(messages.pop(), message)
            messages.append(message)
    return messages


def are_paired(turns: list[SeenTurn]) -> bool:
    """Whether `to_messages` found a result for each call of these turns, and a call for each result."""
    results = [seen for turn in turns for seen in turn.results]
    return len(results) == sum(len(turn.calls) for turn in turns) and all(seen.call == _USED for seen in results)


def _is_continued(message: Message, last_turn: SeenTurn) -> bool:
    """Responses lists the text and the calls of one turn as several items."""
    return message.role == "assistant" and last_turn.role == "assistant" and not last_turn.results


def _joined(first: Message, second: Message) -> Message:
    text = "\n\n".join(filter(None, [first.text, second.text]))
    return Message(role="assistant", text=text, calls=first.calls + second.calls)


def _with_results(calls: list[SeenCall], later: list[SeenTurn]) -> tuple[PastCall, ...]:
    """Each result is used once, since a format with no ids names two calls of a tool alike."""
    answered = []
    for call in calls:
        result = ToolResult("")
        for turn in later:
            found = next((seen for seen in turn.results if seen.call in (call.id, call.name, "")), None)
            if found:
                turn.results[turn.results.index(found)] = found._replace(call=_USED)
                result = found.result
                break
        answered.append(PastCall(name=call.name, arguments=call.arguments, result=result))
    return tuple(answered)


def _read_block(block: Any, turn: SeenTurn) -> None:
    if isinstance(block, str):
        _read_mapping({"text": block}, turn)
    elif isinstance(block, dict) and block:
        _read_mapping(block, turn)


def _read_mapping(block: Json, turn: SeenTurn) -> None:
    kind = text_of(block.get("type")) or next(iter(block))
    if kind in _PASSED_OVER or block.get("thought"):
        return
    # OpenTelemetry keeps a text under content.
    text = block.get("text", block.get("content") if kind == "text" else None)
    if call := _call_in(block):
        turn.calls.append(call)
    elif result := _result_in(block):
        turn.results.append(result)
    elif isinstance(text, str):
        if text.strip():
            turn.texts.append(text)
    else:
        turn.unreadable.append(kind)


def _call_in(block: Json) -> SeenCall | None:
    call = _under(block, "function", "functionCall", "function_call", "toolUse")
    if call is None and _is_call(block):
        call = block
    if call is None:
        return None
    call_id = block.get("call_id") or block.get("id") or call.get("id") or call.get("toolUseId")
    arguments = call.get("arguments") or call.get("args") or call.get("input")
    return SeenCall(id=text_of(call_id), name=text_of(call.get("name")), arguments=_as_object(arguments))


def _is_call(block: Json) -> bool:
    return block.get("type") in ("function_call", "tool_use", "tool_call") or block.keys() >= {"name", "args"}


def _result_in(block: Json) -> SeenResult | None:
    result = _under(block, "functionResponse", "function_response", "toolResult")
    if result is None and block.get("type") in ("function_call_output", "tool_result", "tool_call_response"):
        result = block
    if result is None:
        return None
    call = _first(result, "call_id", "tool_use_id", "toolUseId", "id", "name")
    text = _result_text(_first(result, "output", "content", "response", "result"))
    is_error = result.get("is_error") is True or result.get("status") == "error"
    return SeenResult(text_of(call), ToolResult(text, is_error=is_error))


def _under(block: Json, *keys: str) -> Json | None:
    value = _first(block, *keys)
    return value if isinstance(value, dict) else None


def _first(block: Json, *keys: str) -> Any:
    return next((block[key] for key in keys if block.get(key) is not None), None)


def _as_object(arguments: Any) -> Json:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {}
    return arguments if isinstance(arguments, dict) else {}


def _result_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if _is_list_of_texts(value):
        return "\n".join(_result_text(block.get("text") or block["json"]) for block in value)
    return json.dumps(value, ensure_ascii=False)


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(at(block, "text") or at(block, "json") for block in value)
