"""Estimates tokens without a tokenizer."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from toolselect.core import json_schema
from toolselect.core.case import Case
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.providers.request import Request
from toolselect.providers.wires import wire_for
from toolselect.providers.wires.turns import turns_of

_BYTES_PER_TOKEN = 4
# The tokens that a chat template puts around each of these.
_TOOL_OVERHEAD = 15
_FIELD_OVERHEAD = 14
_MESSAGE_OVERHEAD = 4
_REQUEST_OVERHEAD = 10
# A longer run of letters counts as several words.
_WORD = re.compile(r"\w{1,14}")
_FEWEST_TOKENS_PER_WORD = 0.9
# Claude and Nova are billed for a hidden prompt about tools. Other templates add less than the body's own syntax.
_LONGEST_TOOL_PREAMBLE = 800
_MOST_TOKENS_OF_A_SHORT_PROMPT = 512
_MOST_MESSAGE_OVERHEAD = 40


def request_tokens(request: Request) -> int:
    """The size of the whole prompt."""
    total = prefix_tokens(request)
    for text in _conversation_texts(request):
        total += _text_tokens(text) + _MESSAGE_OVERHEAD
    return total


def prefix_tokens(request: Request) -> int:
    """The size of the tools and the system prompt, which a provider can cache."""
    return toolset_tokens(request.offered) + _text_tokens(request.prompt)


@lru_cache(maxsize=1 << 12)
def toolset_tokens(toolset: Toolset, *, deferred_only: bool = False) -> int:
    """The size of the tools, with their whole schemas."""
    return sum(tool_tokens(tool) for tool in (toolset.deferred if deferred_only else toolset.tools))


def tools_share(toolset: Toolset, case: Case, *, hidden: bool) -> float:
    """How much of a first request is the tool list. `hidden` says that the deferred tools are kept out of it."""
    other_bytes = len(case.system.encode())
    for message in case.context.around(case.messages):
        other_bytes += len(message.text.encode())
    tools = toolset_tokens(toolset)
    if hidden:
        tools -= toolset_tokens(toolset, deferred_only=True)
        tools += tool_tokens(toolset.search_tool) if toolset.search_tool else 0
    return tools / (tools + other_bytes / _BYTES_PER_TOKEN + _REQUEST_OVERHEAD)


def fewest_tokens(request: Request) -> int:
    """A floor that no whole prompt goes below: about one token a word."""
    words = _toolset_words(request.offered) + _prompt_words(request.prompt)
    words += _count_words(_conversation_texts(request))
    return int(_FEWEST_TOKENS_PER_WORD * words)


def most_tokens(model: Model, size: int) -> int:
    """A ceiling for a prompt whose body has `size` bytes. In any script, a token takes at least one byte."""
    if model.host.wire in ("anthropic", "bedrock") or "claude" in model.id:
        return size + _LONGEST_TOOL_PREAMBLE
    return max(size, _MOST_TOKENS_OF_A_SHORT_PROMPT)


def most_tokens_after_prefix(request: Request) -> int:
    """A ceiling for all of the prompt but the tools and the system prompt."""
    total = len(json.dumps(request.reply_schema))
    if request.repeats_the_ask:
        total += len(json.dumps(request.prompt))
    for text in _conversation_texts(request):
        total += len(json.dumps(text)) + _MOST_MESSAGE_OVERHEAD
    # The model's own turns go back with their reasoning.
    for turn in request.recorded_turns:
        total += max(turn.reply.usage.output, len(json.dumps(turn.body)))
    return total


def likely_tokens(request: Request) -> int:
    """The likely size of the prompt on a server that drops all it may of each schema."""
    tool_texts = list(_tool_texts(request.offered))
    prompt = "".join([request.prompt, *_conversation_texts(request), *tool_texts])
    return _text_tokens(prompt) + _FIELD_OVERHEAD * len(tool_texts)


def _text_tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN


@lru_cache(maxsize=1 << 14)
def tool_tokens(tool: Tool) -> int:
    fields: list[object] = [tool.name, tool.description, tool.parameters]
    fields += tool.input_examples
    if tool.output_schema:
        fields.append(tool.output_schema)
    written = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return _text_tokens(written) + _TOOL_OVERHEAD


@lru_cache(maxsize=1 << 12)
def _toolset_words(toolset: Toolset) -> int:
    return _count_words(_tool_texts(toolset))


@lru_cache(maxsize=1 << 6)
def _prompt_words(prompt: str) -> int:
    return _count_words([prompt])


def _count_words(texts: Iterable[str]) -> int:
    return sum(len(_WORD.findall(text)) for text in texts)


def _tool_texts(toolset: Toolset) -> Iterator[str]:
    """What every chat template passes on: the name and description of each tool, and of each of its arguments."""
    for tool in toolset.tools:
        yield f"{tool.name} {tool.description}"
        for name, schema in json_schema.properties(tool.parameters).items():
            description = ""
            if isinstance(schema, dict):
                description = schema.get("description", "")
            yield f"{name} {description}"


def _conversation_texts(request: Request) -> Iterator[str]:
    """The text of each turn, and of each call with its result."""
    for turn in turns_of(request, wire_for(request.model).name_rule):
        yield turn.text
        for call in turn.calls:
            yield f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)} {call.result.text}"
