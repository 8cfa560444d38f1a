"""Reads `history` and canned `results`."""

import json
from typing import Any

from toolselect.core.location import Place
from toolselect.core.messages import Message, PastCall, ToolResult
from toolselect.suite.parsing.located import CUT_SHORT, cut_path, is_blank, locate, placed_items, typed
from toolselect.suite.parsing.problems import Mistakes
from toolselect.suite.spec import TurnSpec


def read_history(value: Any, place: Place, mistakes: Mistakes) -> list[Message]:
    messages: list[Message] = []
    for entry, where in placed_items(value, place):
        if isinstance(entry, dict) and entry.keys() == {"role", "content"} and entry["role"] in ("user", "assistant"):
            entry = {str(entry["role"]): entry["content"]}
        before = len(mistakes.found)
        turn = mistakes.validate(TurnSpec, entry, where)
        calls = [_past_call(turn, where, mistakes)] if turn.call else []
        for item, at in placed_items(turn.calls, where):
            calls.append(_past_call(mistakes.validate(TurnSpec, item, at), at, mistakes))
        said_by_user, said_by_model = (turn.user or "").strip(), (turn.assistant or "").strip()
        stray_result = not turn.call and turn.model_fields_set & {"result", "error", "arguments"}
        if bool(said_by_user) == bool(said_by_model or calls) or stray_result:
            if len(mistakes.found) == before:
                mistakes.add(where, "A turn is one of user: TEXT, assistant: TEXT, or call: TOOL with its result.")
        elif said_by_user:
            messages.append(Message("user", turn.user or ""))
        else:
            messages.append(Message("assistant", turn.assistant or "", tuple(calls)))
    if messages and messages[0].role != "user":
        mistakes.add(place, "history must begin with a user turn, as providers require. Add one.")
    return messages


def _past_call(turn: TurnSpec, place: Place, mistakes: Mistakes) -> PastCall:
    if not turn.call or (turn.result is None) == (turn.error is None):
        mistakes.add(place, "An earlier call needs call: TOOL and either result or error.")
    result = _text(turn.result, place, mistakes) if turn.error is None else turn.error
    return PastCall(turn.call or "", turn.arguments, ToolResult(result, turn.error is not None))


def read_results(value: Any, place: Place, mistakes: Mistakes) -> dict[str, tuple[ToolResult, ...]]:
    if is_blank(value):
        return {}
    if not isinstance(value, dict):
        mistakes.add(place, 'results must map tools to what they return, as in {issue_search: "No matches."}.')
        return {}
    results = {}
    for name, canned in value.items():
        where = locate(value, place, name)
        results[name] = tuple(_canned(item, at, mistakes) for item, at in placed_items(canned, where))
        if not results[name]:
            mistakes.add(where, f"The result of {name} is blank. Give a text, or {{json: []}} for an empty list.")
    return results


def _canned(value: Any, place: Place, mistakes: Mistakes) -> ToolResult:
    if isinstance(value, dict) and list(value) == ["error"]:
        return ToolResult(_text(value["error"], place, mistakes), is_error=True)
    if isinstance(value, dict) and list(value) == ["json"]:
        value = value["json"]
    return ToolResult(_text(value, place, mistakes))


def _text(value: Any, place: Place, mistakes: Mistakes) -> str:
    if (cut := cut_path(value)) is not None:
        mistakes.add(locate(value, place, *cut), CUT_SHORT)
    return str(value) if isinstance(value, str) else json.dumps(typed(value), ensure_ascii=False)
