"""Reads `history` and canned `results`."""

import json
from typing import Any

from toolselect.core.location import Location
from toolselect.core.messages import Message, PastCall, ToolResult
from toolselect.suite.parsing.located import CUT_SHORT, cut_path, is_blank, locate, located_items, typed
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import TurnSpec


def read_history(value: Any, location: Location, problems: Problems) -> list[Message]:
    messages: list[Message] = []
    for entry, where in located_items(value, location):
        if isinstance(entry, dict) and entry.keys() == {"role", "content"} and entry["role"] in ("user", "assistant"):
            entry = {str(entry["role"]): entry["content"]}
        before = len(problems.found)
        turn = problems.validate(TurnSpec, entry, where)
        calls = [_past_call(turn, where, problems)] if turn.call else []
        for item, at in located_items(turn.calls, where):
            calls.append(_past_call(problems.validate(TurnSpec, item, at), at, problems))
        said_by_user, said_by_model = (turn.user or "").strip(), (turn.assistant or "").strip()
        stray_result = not turn.call and turn.model_fields_set & {"result", "error", "arguments"}
        if bool(said_by_user) == bool(said_by_model or calls) or stray_result:
            if len(problems.found) == before:
                problems.add(where, "A turn is one of user: TEXT, assistant: TEXT, or call: TOOL with its result.")
        elif said_by_user:
            messages.append(Message("user", turn.user or ""))
        else:
            messages.append(Message("assistant", turn.assistant or "", tuple(calls)))
    if messages and messages[0].role != "user":
        problems.add(location, "history must begin with a user turn, as providers require. Add one.")
    return messages


def _past_call(turn: TurnSpec, location: Location, problems: Problems) -> PastCall:
    if not turn.call or (turn.result is None) == (turn.error is None):
        problems.add(location, "An earlier call needs call: TOOL and either result or error.")
    result = _text(turn.result, location, problems) if turn.error is None else turn.error
    return PastCall(turn.call or "", turn.arguments, ToolResult(result, turn.error is not None))


def read_results(value: Any, location: Location, problems: Problems) -> dict[str, tuple[ToolResult, ...]]:
    if is_blank(value):
        return {}
    if not isinstance(value, dict):
        problems.add(location, 'results must map tools to what they return, as in {issue_search: "No matches."}.')
        return {}
    results = {}
    for name, canned in value.items():
        where = locate(value, location, name)
        results[name] = tuple(_canned(item, at, problems) for item, at in located_items(canned, where))
        if not results[name]:
            problems.add(where, f"The result of {name} is blank. Give a text, or {{json: []}} for an empty list.")
    return results


def _canned(value: Any, location: Location, problems: Problems) -> ToolResult:
    if isinstance(value, dict) and list(value) == ["error"]:
        return ToolResult(_text(value["error"], location, problems), is_error=True)
    if isinstance(value, dict) and list(value) == ["json"]:
        value = value["json"]
    return ToolResult(_text(value, location, problems))


def _text(value: Any, location: Location, problems: Problems) -> str:
    if (cut := cut_path(value)) is not None:
        problems.add(locate(value, location, *cut), CUT_SHORT)
    return str(value) if isinstance(value, str) else json.dumps(typed(value), ensure_ascii=False)
