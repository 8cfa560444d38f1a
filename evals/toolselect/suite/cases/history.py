"""Reads `history` and canned `results`."""

import json
from typing import Any

from toolselect.core.json_values import text_length
from toolselect.core.location import Location
from toolselect.core.messages import Message, PastCall, ToolResult
from toolselect.files.disk import MAX_FILE_BYTES
from toolselect.suite.parsing.located import CUT_SHORT, find_cut_text, is_blank, locate, located_items, typed
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import TurnSpec

_KEYS_THAT_NEED_A_CALL = frozenset({"result", "error", "arguments"})


def read_history(value: Any, location: Location, problems: Problems) -> list[Message]:
    if _is_too_large(value, "history", location, problems):
        return []
    messages = []
    for raw, turn_location in located_items(value, location):
        problems_before = problems.count
        message = _read_turn(raw, turn_location, problems)
        if message is not None:
            messages.append(message)
        elif problems.count == problems_before:
            problems.add(turn_location, "A turn is one of user: TEXT, assistant: TEXT, or call: TOOL with its result.")
    if messages and messages[0].role != "user":
        problems.add(location, "history must begin with a user turn, as providers require. Add one.")
    return messages


def _is_too_large(value: Any, key: str, location: Location, problems: Problems) -> bool:
    if text_length(value) <= MAX_FILE_BYTES:
        return False
    problems.add(
        location, f"With its aliases expanded, {key} passes the limit of {MAX_FILE_BYTES >> 20} MB. Shorten it."
    )
    return True


def _read_turn(raw: Any, location: Location, problems: Problems) -> Message | None:
    """The message, or None if the turn is not clearly the user's or the model's."""
    turn = problems.validate(TurnSpec, _from_chat_message(raw), location)
    calls = _read_calls(turn, location, problems)
    if not turn.call and turn.keys_set & _KEYS_THAT_NEED_A_CALL:
        return None
    user_text = turn.user or ""
    model_text = turn.assistant or ""
    is_users = bool(user_text.strip())
    is_models = bool(model_text.strip() or calls)
    if is_users and not is_models:
        return Message(role="user", text=user_text)
    if is_models and not is_users:
        return Message(role="assistant", text=model_text, calls=calls)
    return None


def _from_chat_message(raw: Any) -> Any:
    """Turn `{role: user, content: Hi}`, as chat APIs write it, into `{user: Hi}`. Leave anything else alone."""
    if isinstance(raw, dict) and raw.keys() == {"role", "content"} and raw["role"] in ("user", "assistant"):
        return {str(raw["role"]): raw["content"]}
    return raw


def _read_calls(turn: TurnSpec, location: Location, problems: Problems) -> tuple[PastCall, ...]:
    calls = []
    if turn.call:
        calls.append(_read_call(turn, location, problems))
    for raw, call_location in located_items(turn.calls, location):
        spec = problems.validate(TurnSpec, raw, call_location)
        calls.append(_read_call(spec, call_location, problems))
    return tuple(calls)


def _read_call(spec: TurnSpec, location: Location, problems: Problems) -> PastCall:
    has_result = spec.result is not None
    has_error = spec.error is not None
    if not spec.call or has_result == has_error:
        problems.add(location, "An earlier call needs call: TOOL and either result or error.")
    if spec.error is not None:
        result = ToolResult(text=spec.error, is_error=True)
    else:
        result = ToolResult(text=_result_text(spec.result, location, problems))
    return PastCall(name=spec.call or "", arguments=spec.arguments, result=result)


def read_results(value: Any, location: Location, problems: Problems) -> dict[str, tuple[ToolResult, ...]]:
    """What each tool returns, call after call, in a case with steps."""
    if is_blank(value) or _is_too_large(value, "results", location, problems):
        return {}
    if not isinstance(value, dict):
        problems.add(location, 'results must map tools to what they return, as in {issue_search: "No matches."}.')
        return {}
    results_by_tool = {}
    for name, written in value.items():
        tool_location = locate(value, location, name)
        results = []
        for raw, result_location in located_items(written, tool_location):
            results.append(_read_result(raw, result_location, problems))
        if not results:
            problem = f"The result of {name} is blank. Give a text, or {{json: []}} for an empty list."
            problems.add(tool_location, problem)
        results_by_tool[name] = tuple(results)
    return results_by_tool


def _read_result(value: Any, location: Location, problems: Problems) -> ToolResult:
    if isinstance(value, dict) and list(value) == ["error"]:
        return ToolResult(text=_result_text(value["error"], location, problems), is_error=True)
    if isinstance(value, dict) and list(value) == ["json"]:
        value = value["json"]
    return ToolResult(text=_result_text(value, location, problems))


def _result_text(value: Any, location: Location, problems: Problems) -> str:
    """Text as it is, and anything else as JSON."""
    cut_path = find_cut_text(value)
    if cut_path is not None:
        problems.add(locate(value, location, *cut_path), CUT_SHORT)
    if isinstance(value, str):
        return str(value)
    return json.dumps(typed(value), ensure_ascii=False)
