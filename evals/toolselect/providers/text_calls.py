"""Spots a call that a model wrote as text, which must never pass for a decision to use no tool.

A reply can be megabytes long, so every pattern takes time in proportion to the text. Repeats are possessive, and
none can run on past the place where the pattern's next try would start.
"""

import re
from collections.abc import Set

_THINKING = re.compile(r"\A\s*+<think>.*?(?P<closing_tag></think>|\Z)", re.DOTALL)
# Every way of writing a call has one of these, and most plain answers have none.
_PUNCTUATION_OF_CALLS = re.compile(r"[<\[{(=`:]")

# The tags that chat templates put before a call, as in <tool_call>, <|tool_calls_section_begin|> or [TOOL_CALLS].
# Prose may name one, so something that could be a call must follow. DeepSeek's have wide bars and low blocks.
_CALL_TAG = re.compile(
    r"""
    (?:
        <(?=[^<>]{4,90}+>)[\w:|\uff5c\u2581 -]{0,30}?
        (?:
            (?:tool|function)[_\u2581-]?(?:call|use|code|request|sep)
          | tools_prefix | start_action | action_start | python_(?:tag|start) | use_mcp_tool | arg_key
          | dsml[ ]?[|\uff5c]
        )
        [^<>]*+>
      | \[tool_(?:calls?|request)\]
    )
    (?:
        :?\w                                        # a name, with no space before it
      | [ \t]*+\r?\n
      | \s*+(?:[\[{]|<(?!/)|```|\Z)
      | \s*+</[^<>]*+>\s*+\Z                        # nothing but the closing tag
      | [ ]++\w[\w.:-]*+(?:[(\[<]|[ ]*+\{)          # a name, and the start of its arguments
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Markup that holds a part of the call itself. They are searched one by one, which is faster than all at once.
_CALL_MARKUP = [
    re.compile(pattern)
    for pattern in (
        r"""<(?:\w++:)?(?:function|invoke|tool|tool_call|tool_use)\s*+(?:name\s*+)?=\s*+["']?\w""",  # Llama, Claude
        r"DSML[ |\uff5c]++invoke name=",  # DeepSeek
        r"<parameter=\w",  # Qwen3-Coder, with the opening tags lost
        r"<\|open\|>\s*+(?:tools|call)\b",  # Kimi K3
        r"call:(?<![\w.:-]call:)[\w.:-]++\{",  # Gemma
        r"to=functions\.\w",  # gpt-oss
        r"to=(?!self\b|user\b)[\w.-]++\s*+<\|",  # gpt-oss and Muse, with no namespace
        r"functions\.(?<![\w.-]functions\.)[\w.-]++:\d++\s*+[<{]",  # Kimi K2
        r"\[ARGS\]\s*+\{",  # Mistral
        r"functools\[\s*+\{",  # Phi-4 and FireFunction
        r"function call(?:<\|role_sep\|>|\s*+\{)",  # GigaChat
        r"```tool_(?:code|call)",  # Gemini and Gemma
        r"default_api[.:][\w-]++[({]",  # Gemini
        r"\u273fFUNCTION\u273f:",  # Qwen-Agent
        r"[}\])]\s*+</(?:tool_call|function)>",  # only the end is left
    )
]
# Forms that are calls only if their one group is the name of a tool that was offered.
_NAMED_CALLS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # get_order(id=7), as a line or several
        r"^[ \t]*+(?:\[|print\()?(?:functions\.)?([\w.:-]++)\((?:[^()]++|\([^()]*+\))*+\)[\]);, \t\r]*+$",
        # The same with a quoted argument, which may hold brackets of its own
        r"""^(?:functions\.)?([\w.:-]++)\(\w++ ?=.*["']\)$""",
        # Let me look. get_order(id=7)
        r"[.!?:](?<=[^\W\d].) (?:functions\.)?([\w.-]++)\((?:\w++ ?=|\{)[^()]*+\)[ \t\r]*+$",
        # [get_order(id=7), get_order(id=8)], anywhere
        r"\[\s*+([\w.:-]++)\((?:\s*+\w++\s*+=|\)[\],])",
        # get_order {"id": 7}, also after Functionary's >>>, and with the object on the next line or in a fence
        r"""(?:^|>>>)(?:functions\.)?([\w.:-]++)\s*+(?:```json\s*+)?\{\s*+(?:["'}]|\w++:)""",
        # {"get_order": {"id": 7}}
        r'\A(?:```\w*+\s*+)?\[?\s*+\{\s*+"([\w.:-]++)"\s*+:\s*+\{',
        # <get_order><id>7</id></get_order>, and <get_order id="7"/>
        r"""<([\w.:-]++)(?:>\s*+[<{]|\s++\w++=["']|\s*+/>)""",
        # <call>get_order{id:7}, and <tool>get_order</tool>
        r"<(?:call|function|tool|tool_name|tool_call)>\s*+([\w.:-]++)",
        # [Calling tool: get_order ...], and [tool_call: get_order ...]
        r"\[(?i:calling tool|called tool|tool[_ ]call|tool[_ ]use):? ([\w.:-]++)",
        # ReAct's Action and Action Input, and the same in YAML
        r"^[ \t-]*+(?i:action|tool|name): ?([\w.:-]++)\s++(?i:action input|arguments|parameters|args):",
    )
]
_OPENS_WITH_OBJECT = re.compile(r"\s*+(?:```\w*+\s*+)?\[?\s*+\{")
# The whole text is one call, in a code span or not, whatever its arguments look like.
_OPENS_WITH_CALL = re.compile(r"(?:```\w*+\s++|`++)?\[?\s*+(?:functions\.)?([\w.:-]++)(?:\((?![\w, ]*+\) \w)|\s*+\{)")
_NAME_FIELD = re.compile(
    r"""["'](?:name|tool|tool_name|function|function_name|recipient_name|action)["']\s*+:\s*+"""
    r"""["'](?:functions\.)?([^"'\n]{1,200}+)["']"""
)
_ARGUMENTS_FIELD = re.compile(r"""["'](?:arguments|parameters|params|args|input|action_input|tool_input)["']\s*+:""")


def split_thinking(text: str) -> tuple[str, str, bool]:
    """The reasoning in tags at the start of a text, the text after it, and whether the reasoning never ended."""
    thinking = _THINKING.match(text)
    if thinking is None:
        return "", text.strip(), False
    reasoning = thinking[0].removesuffix("</think>")
    return reasoning, text[thinking.end() :].strip(), not thinking["closing_tag"]


def is_written_call(text: str, offered: Set[str]) -> bool:
    """Whether the text is an attempt at a tool call. `offered` holds the tool names that the model saw."""
    if not _PUNCTUATION_OF_CALLS.search(text):
        return False
    return _has_markup(text) or _is_call_as_code(text, offered) or _is_call_as_json(text, offered)


def is_call_in_reasoning(reasoning: str, offered: Set[str]) -> bool:
    """Whether a call was made inside the reasoning, where the server missed it.

    Reasoning often drafts a call and then decides against it. So one without markup counts only at the very end.
    """
    if not _PUNCTUATION_OF_CALLS.search(reasoning):
        return False
    if _has_markup(reasoning):
        return True
    last_paragraph = reasoning.rstrip("`\n ").rpartition("\n\n")[2]
    return last_paragraph.endswith(("}", "}]")) and _is_call_as_json(last_paragraph, offered)


def _has_markup(text: str) -> bool:
    return bool(_CALL_TAG.search(text)) or any(pattern.search(text) for pattern in _CALL_MARKUP)


def _is_call_as_code(text: str, offered: Set[str]) -> bool:
    opening = _OPENS_WITH_CALL.match(text)
    if opening and opening[1] in offered and text.rstrip("`]; \n").endswith((")", "}")):
        return True
    return any(not offered.isdisjoint(pattern.findall(text)) for pattern in _NAMED_CALLS)


def _is_call_as_json(text: str, offered: Set[str]) -> bool:
    """As in `{"name": "get_order", "arguments": {}}`. Ordinary data has names too, so it takes two more signs."""
    names = _NAME_FIELD.findall(text)
    if not names:
        return False
    opens_with_object = bool(_OPENS_WITH_OBJECT.match(text))
    has_arguments = bool(_ARGUMENTS_FIELD.search(text))
    if offered.isdisjoint(names):
        return opens_with_object and has_arguments
    return opens_with_object or has_arguments
