"""Estimates tokens without a tokenizer."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from toolselect.core import json_schema
from toolselect.core.case import Case
from toolselect.core.tools import Tool, Toolset
from toolselect.providers.request import Request

_BYTES_A_TOKEN = 4
_TOKENS_A_FIELD = 14
_PIECE = re.compile(r"\w{1,14}")


@lru_cache(maxsize=1 << 14)
def _tool_tokens(tool: Tool) -> int:
    written = json.dumps([tool.name, tool.description, tool.parameters], ensure_ascii=False, separators=(",", ":"))
    return len(written.encode()) // _BYTES_A_TOKEN + 15


@lru_cache(maxsize=1 << 12)
def toolset_tokens(toolset: Toolset) -> int:
    return sum(map(_tool_tokens, toolset.tools))


def prefix_tokens(request: Request) -> int:
    return toolset_tokens(request.toolset) + len(request.system.encode()) // _BYTES_A_TOKEN


def request_tokens(request: Request) -> int:
    return prefix_tokens(request) + sum(len(text.encode()) // _BYTES_A_TOKEN + 4 for text in _said(request))


def tools_share(toolset: Toolset, case: Case) -> float:
    """How much of a first request is the tool list."""
    rest = len(case.system.encode()) + sum(len(message.text.encode()) for message in case.messages)
    return toolset_tokens(toolset) / (toolset_tokens(toolset) + rest / _BYTES_A_TOKEN + 10)


def fewest_tokens(request: Request) -> int:
    """A floor that no whole prompt goes below: about one token a word."""
    return int(0.9 * (_toolset_pieces(request.toolset) + _pieces((request.system, *_said(request)))))


@lru_cache(maxsize=1 << 12)
def _toolset_pieces(toolset: Toolset) -> int:
    return _pieces(_tool_texts(toolset))


def _pieces(texts: Iterable[str]) -> int:
    return sum(len(_PIECE.findall(text)) for text in texts)


def shown_tokens(request: Request) -> int:
    """The likely size of the prompt on a server that drops all it may of each schema."""
    fields = sum(1 + len(json_schema.properties(tool.parameters)) for tool in request.toolset.tools)
    texts = (request.system, *_said(request), *_tool_texts(request.toolset))
    return sum(len(text.encode()) for text in texts) // _BYTES_A_TOKEN + _TOKENS_A_FIELD * fields


def _tool_texts(toolset: Toolset) -> Iterator[str]:
    """What every chat template passes on of the tools."""
    for tool in toolset.tools:
        yield f"{tool.name} {tool.description}"
        for name, schema in json_schema.properties(tool.parameters).items():
            yield f"{name} {schema.get('description', '') if isinstance(schema, dict) else ''}"


def _said(request: Request) -> Iterator[str]:
    for turn in request.turns():
        yield turn.text
        yield from (f"{c.name} {json.dumps(c.arguments, ensure_ascii=False)} {c.result.text}" for c in turn.calls)
