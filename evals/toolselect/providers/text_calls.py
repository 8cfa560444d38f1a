"""Spots a call that a model wrote as text, which must never pass for a decision to use no tool."""

import re
from collections.abc import Container

_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
# Chat templates' own marks, when something that could be a call follows. Prose that only names one passes.
_MARK = re.compile(
    r"<(\w+:)?(tool_calls?|function_calls?|tool_use|tool_code)>\s*([\[{<]|[\w.-]+\s*[({<\n]|\Z)"
    r"|<function=[\w.-]|<invoke name=|\[TOOL_(CALLS|REQUEST)\]|<\|(python_tag|tool_call\w*)\|?>"
    r"|<\uff5c(tool\u2581call|DSML)|```tool_(code|call)|to=functions\.|[}\]]\s*</(tool_call|function)>"
)
_NAMED = re.compile(r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([^"'\n]{1,200})["']""")
_ARGUMENTS = re.compile(r"""["'](arguments|parameters|args|input|action_input)["']\s*:""")
_OPENING = re.compile(r"\A\s*(?:```\w*\s*)?\[?\s*(?:(\{)|(?:functions\.)?([\w.:-]+)(?:\(|\s*\{))")
_ON_ITS_OWN_LINE = re.compile(r"^([\w.:-]+)\(.*\)$", re.MULTILINE)


def without_thinking(text: str) -> tuple[str, bool]:
    """The text after any reasoning in tags, and whether the reasoning never ended."""
    thinking = _THINKING.match(text)
    return (text[thinking.end() :].strip(), not thinking[1]) if thinking else (text.strip(), False)


def is_written_call(text: str, offered: Container[str]) -> bool:
    if _MARK.search(text):
        return True
    opening = _OPENING.match(text)
    if opening and opening[2] in offered and text.rstrip("`]; \n").endswith((")", "}")):
        return True
    if any(name in offered for name in _ON_ITS_OWN_LINE.findall(text)):
        return True
    names = _NAMED.findall(text)
    signs = (any(name in offered for name in names), bool(opening and opening[1]), bool(_ARGUMENTS.search(text)))
    return bool(names) and sum(signs) >= 2
