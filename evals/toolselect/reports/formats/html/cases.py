"""A case as the page shows it: what is asked, and what is wanted."""

import json
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL, Label
from toolselect.core.matchers import as_written
from toolselect.core.messages import Message
from toolselect.reports.formats.html.replies import Said, result_said
from toolselect.wording import count, number


class Marking(NamedTuple):
    """What a case wants. It can differ between the sides, and many cases share one. data.js reads it by position."""

    wanted: str
    """Its row in the confusion matrix."""
    rules: tuple[Said, ...]
    roles: tuple[tuple[str, str], ...]
    """Each tool that it names, and as what."""


def marking_of(case: Case) -> Marking:
    roles = dict.fromkeys(case.expected, "wanted")
    for label in case.labels.calls:
        roles.setdefault(label.tool, "second choice")
    for name in sorted(case.never):
        roles.setdefault(name, "forbidden")
    return Marking(wanted=case.wanted_jobs, rules=tuple(_rules(case)), roles=tuple(roles.items()))


def _rules(case: Case) -> list[Said]:
    rules: list[Said] = []
    for label in case.labels:
        if label.expected:
            rules.append(("or" if rules else "expect", _label_text(label)))
        else:
            rules.append(("accept", f"{_label_text(label)}, for {number(label.credit)}"))
    if case.never:
        rules.append(("never", ", ".join(sorted(case.never))))
    if case.preamble:
        rules.append(("preamble", ", ".join(sorted(case.preamble))))
    if case.steps:
        goal = "finish in text" if case.steps.must_stop else "reach the tool"
        rules.append(("goal", f"{goal} within {count(case.steps.limit, 'turn')}"))
        if case.steps.says:
            rules.append(("says", as_written(case.steps.says)))
    return rules


def _label_text(label: Label) -> str:
    if label.tool == NO_TOOL:
        return "no tool"
    return f"all of {label.written}" if label.parts else label.written


def history_of(case: Case) -> list[Said]:
    """Its turns, if it has any but the ask. The page draws a last turn of the user's by itself, in each wording."""
    messages = case.messages
    if messages[-1].role == "user":
        messages = messages[:-1]
    return [said for message in messages for said in _message_said(message)]


def _message_said(message: Message) -> list[Said]:
    said: list[Said] = []
    if message.text:
        said.append((message.role, message.text))
    for call in message.calls:
        said.append(("call", f"{call.name}({json.dumps(call.arguments, ensure_ascii=False)})"))
        said.append(result_said(call.result))
    return said
