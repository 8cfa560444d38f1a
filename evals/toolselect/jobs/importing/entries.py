"""Writes a labelled conversation as an entry of a file of cases."""

from collections.abc import Sequence

from msgspec.structs import replace

from toolselect.core.case import UNREVIEWED
from toolselect.core.json_values import Json
from toolselect.core.messages import Message, PastCall
from toolselect.jobs.importing.labelling import Labelled
from toolselect.suite.traffic.masking import Masker


def masked(case: Labelled, masker: Masker) -> Labelled:
    """The names of tools stay."""
    parts = []
    for message in case.messages:
        parts.append([message.text, [[call.arguments, call.result.text] for call in message.calls]])
    messages = []
    for message, (text, call_parts) in zip(case.messages, masker.conversation(parts), strict=True):
        calls = []
        for call, (arguments, result) in zip(message.calls, call_parts, strict=True):
            calls.append(replace(call, arguments=arguments, result=call.result._replace(text=result)))
        messages.append(replace(message, text=text, calls=tuple(calls)))
    return replace(case, messages=messages)


def entry_of(case: Labelled) -> Json:
    entry: Json = {}
    ends_with_ask = case.messages[-1].role == "user"
    history = case.messages[:-1] if ends_with_ask else case.messages
    if history:
        entry["history"] = [_turn(message) for message in history]
    if ends_with_ask:
        entry["ask"] = case.messages[-1].text
    if case.must_call:
        entry["tool_choice"] = "required"
    entry["expect"] = case.expect[0] if len(case.expect) == 1 else list(case.expect)
    entry["tags"] = [UNREVIEWED]
    return entry


def _turn(message: Message) -> Json:
    turn: Json = {message.role: message.text} if message.text else {}
    return turn | _calls(message.calls)


def _calls(calls: Sequence[PastCall]) -> Json:
    if len(calls) > 1:
        return {"calls": [_call(call) for call in calls]}
    return _call(calls[0]) if calls else {}


def _call(call: PastCall) -> Json:
    written: Json = {"call": call.name}
    if call.arguments:
        written["with"] = call.arguments
    written["error" if call.result.is_error else "result"] = call.result.text
    return written
