"""Turns a logged call into a conversation with a label, in the suite's own tool names."""

import json
from collections import defaultdict
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.json_values import at, text_of
from toolselect.core.labels import NO_TOOL
from toolselect.core.messages import Message, conversation_key
from toolselect.core.suite import Suite
from toolselect.core.tools import SKILL_PREFIX, Toolset
from toolselect.jobs.importing.calls import MAX_CASE_SIZE, LoggedCall, Reason, Unusable, first_of
from toolselect.jobs.importing.context import ContextRemover
from toolselect.providers.finish_reasons import CALLED, OUTAGES, STOPPED
from toolselect.providers.text_calls import is_written_call
from toolselect.providers.tool_names import wire_name
from toolselect.providers.wires import WIRES
from toolselect.suite.traffic.turns import are_paired, listed, to_messages

_MAX_DEPTH = 40


class Labelled(Struct, frozen=True, kw_only=True):
    """A conversation, and what production did next."""

    messages: list[Message]
    expect: tuple[str, ...]
    must_call: bool = False


class Labeller:
    """Labels the calls that can be cases of one suite."""

    def __init__(self, suite: Suite) -> None:
        self._remover = ContextRemover(suite.context)
        self._toolset = Toolset(suite.tools)
        self._passed_over = set(suite.preamble)
        if suite.search and suite.search.tool:
            self._passed_over.add(suite.search.tool.name)
        self._full_names = {tool.name for tool in suite.tools}
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        for tool in suite.tools:
            if tool.skill:
                # A call of a function that has a skill's name loads no skill.
                self._spellings[SKILL_PREFIX + tool.bare_name].add(tool.name)
                continue
            for name in (tool.name, tool.bare_name):
                self._spellings[name].add(tool.name)
                for wire in WIRES.values():
                    self._spellings[wire_name(wire.name_rule, name)].add(tool.name)

    def label(self, call: LoggedCall) -> Labelled:
        """Raises Unusable."""
        called = [self._toolset.picked_name(seen.name, seen.arguments) for turn in call.reply for seen in turn.calls]
        _require_answer(call, has_calls=bool(called))
        if not called:
            self._require_decision_not_to_call(call)
        elif all(map(self._is_passed_over, called)):
            raise Unusable(Reason.BEFORE_THE_PICK)
        called = [name for name in called if not self._is_passed_over(name)]
        must_call = _must_call(call.tool_choice)
        expect = sorted({self._suite_name(name, Reason.UNKNOWN_TOOL) for name in called})
        return Labelled(messages=self._conversation(call), expect=tuple(expect or [NO_TOOL]), must_call=must_call)

    def _is_passed_over(self, name: str) -> bool:
        return name in self._passed_over or not self._passed_over.isdisjoint(self._fitting(name))

    def _is_the_suites(self, name: str) -> bool:
        return bool(self._fitting(name)) or name in self._passed_over or name in self._toolset.skill_loaders

    def _require_decision_not_to_call(self, call: LoggedCall) -> None:
        if not call.tools:
            raise Unusable(Reason.NO_TOOLS)
        offered = _offered_names(call.tools)
        if not any(map(self._is_the_suites, offered)):
            raise Unusable(Reason.OTHER_TOOLS)
        if any(turn.unreadable for turn in call.reply):
            raise Unusable(Reason.NOT_TEXT)
        text = "\n".join(text for turn in call.reply for text in turn.texts)
        if call.finish_reason.lower() in CALLED or is_written_call(text, offered):
            raise Unusable(Reason.UNFINISHED)

    def _conversation(self, call: LoggedCall) -> list[Message]:
        if any(turn.unreadable for turn in call.turns):
            raise Unusable(Reason.NOT_TEXT)
        if any(turn.role not in ("system", "user", "assistant", "tool") for turn in call.turns):
            raise Unusable(Reason.UNKNOWN_ROLE)
        messages = to_messages(call.turns)
        if not are_paired(call.turns):
            raise Unusable(Reason.PARTIAL_HISTORY)
        messages = _from_first_ask(_without_blank_turns(self._remover.remove(messages)))
        _require_writable(messages)
        return [self._with_suite_names(message) for message in messages if not self._is_only_passed_over(message)]

    def _is_only_passed_over(self, message: Message) -> bool:
        """The model under test does its own searching and planning."""
        return bool(message.calls) and all(self._is_passed_over(call.name) for call in message.calls)

    def _with_suite_names(self, message: Message) -> Message:
        if not message.calls:
            return message
        calls = []
        for call in message.calls:
            name = self._toolset.picked_name(call.name, call.arguments)
            if not self._is_passed_over(name):
                calls.append(replace(call, name=self._suite_name(name, Reason.UNKNOWN_TOOL_EARLIER)))
        return replace(message, calls=tuple(calls))

    def _suite_name(self, name: str, if_unknown: Reason) -> str:
        fitting = self._fitting(name)
        if len(fitting) != 1:
            raise Unusable(Reason.AMBIGUOUS_TOOL if fitting else if_unknown)
        return next(iter(fitting))

    def _fitting(self, name: str) -> set[str]:
        return {name} if name in self._full_names else self._spellings.get(name, set())


def _require_answer(call: LoggedCall, *, has_calls: bool) -> None:
    ending = call.finish_reason.lower()
    if ending in OUTAGES:
        raise Unusable(Reason.FAILED)
    if ending in STOPPED:
        raise Unusable(Reason.UNFINISHED)
    if not has_calls and not any(turn.texts or turn.unreadable for turn in call.reply):
        raise Unusable(Reason.NO_REPLY)


def _must_call(choice: Any) -> bool:
    """Whether the request demanded some call. Raises Unusable if it named the tool, or forbade all."""
    if not choice:
        return False
    if isinstance(choice, dict):
        if len(listed(first_of(choice, "allowedFunctionNames", "allowed_function_names"))) == 1:
            raise Unusable(Reason.FORCED)
        choice = first_of(choice, "mode", "type") or next(iter(choice))
    mode = text_of(choice).lower()
    if mode not in ("auto", "validated", "allowed_tools", "required", "any"):
        raise Unusable(Reason.FORCED)
    return mode in ("required", "any")


def _offered_names(tools: list[Any]) -> set[str]:
    names = set()
    for tool in tools:
        for member in listed(first_of(tool, "functionDeclarations", "function_declarations", "tools") or tool):
            names.add(text_of(at(first_of(member, "function", "toolSpec") or member, "name")))
    return names


def _from_first_ask(messages: list[Message]) -> list[Message]:
    """Providers want the user to speak first, so an opening greeting is left out."""
    while messages and messages[0].role == "assistant" and not messages[0].calls:
        messages = messages[1:]
    if not messages or (messages[-1].role != "user" and not messages[-1].calls):
        raise Unusable(Reason.NO_ASK)
    if messages[0].role != "user":
        raise Unusable(Reason.PARTIAL_HISTORY)
    return messages


def _without_blank_turns(messages: list[Message]) -> list[Message]:
    """A suite refuses them."""
    kept = [message for message in messages if message.calls or message.text.strip()]
    if kept and kept[-1] is not messages[-1]:
        raise Unusable(Reason.NO_ASK)
    return kept


def _require_writable(messages: list[Message]) -> None:
    arguments = [call.arguments for message in messages for call in message.calls]
    if _is_too_deep(arguments):
        raise Unusable(Reason.UNWRITABLE)
    text = conversation_key(messages)
    if len(text) > MAX_CASE_SIZE:
        raise Unusable(Reason.CASE_TOO_LARGE)
    try:
        text.encode()
        json.dumps(arguments, allow_nan=False)
    except ValueError as error:
        raise Unusable(Reason.UNWRITABLE) from error


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return False
    return depth > _MAX_DEPTH or any(_is_too_deep(item, depth + 1) for item in value)
