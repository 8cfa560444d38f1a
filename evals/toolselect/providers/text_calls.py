"""Spots a call that a model wrote as text, which must never pass for a decision to use no tool."""

import re
from collections.abc import Container

_THINKING = re.compile(r"\A\s*<think>.*?(?P<closing_tag></think>|\Z)", re.DOTALL)
# Chat templates' own marks, when something that could be a call follows. Prose that only names one passes.
_TEMPLATE_MARK = re.compile(
    r"""
      <(\w+:)?(tool_calls?|function_calls?|tool_use|tool_code)>\s*([\[{<]|[\w.-]+\s*[({<\n]|\Z)
    | <function=[\w.-]
    | <invoke[ ]name=
    | \[TOOL_(CALLS|REQUEST)\]
    | <\|(python_tag|tool_call\w*)\|?>
    | <\uff5c(tool\u2581call|DSML)
    | ```tool_(code|call)
    | to=functions\.
    | [}\]]\s*</(tool_call|function)>
    """,
    re.VERBOSE,
)
_OPENING = re.compile(
    r"""
    \A\s*(?:```\w*\s*)?\[?\s*                               # perhaps inside a code fence or a list
    (?:
        (?P<brace>\{)                                       # an object
      | (?:functions\.)?(?P<name>[\w.:-]+)(?:\(|\s*\{)      # or a name, and the start of its arguments
    )
    """,
    re.VERBOSE,
)
_CALL_ON_ITS_OWN_LINE = re.compile(r"^([\w.:-]+)\(.*\)$", re.MULTILINE)
_NAME_FIELD = re.compile(r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([^"'\n]{1,200})["']""")
_ARGUMENTS_FIELD = re.compile(r"""["'](arguments|parameters|args|input|action_input)["']\s*:""")


def without_thinking(text: str) -> tuple[str, bool]:
    """The text after any reasoning in tags, and whether the reasoning never ended."""
    thinking = _THINKING.match(text)
    if thinking is None:
        return text.strip(), False
    return text[thinking.end() :].strip(), not thinking["closing_tag"]


def is_written_call(text: str, offered: Container[str]) -> bool:
    """Whether the text is an attempt at a tool call. `offered` holds the tool names that the model saw."""
    if _TEMPLATE_MARK.search(text):
        return True
    return _is_call_as_code(text, offered) or _is_call_as_json(text, offered)


def _is_call_as_code(text: str, offered: Container[str]) -> bool:
    """As in `get_order(id=7)`, which is the whole text or a line of it."""
    opening = _OPENING.match(text)
    if opening and opening["name"] in offered and text.rstrip("`]; \n").endswith((")", "}")):
        return True
    return any(name in offered for name in _CALL_ON_ITS_OWN_LINE.findall(text))


def _is_call_as_json(text: str, offered: Container[str]) -> bool:
    """As in `{"name": "get_order", "arguments": {}}`. Ordinary data has names too, so it takes two more signs."""
    names = _NAME_FIELD.findall(text)
    if not names:
        return False
    opening = _OPENING.match(text)
    opens_with_object = bool(opening and opening["brace"])
    has_arguments = bool(_ARGUMENTS_FIELD.search(text))
    if any(name in offered for name in names):
        return opens_with_object or has_arguments
    return opens_with_object and has_arguments
