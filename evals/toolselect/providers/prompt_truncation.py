"""Notices when a local server has cut the prompt to fit its context and answered as if all were well.

Throughout, `read` is the number of prompt tokens that the server reports.
"""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from toolselect.core.agent_context import NO_CONTEXT
from toolselect.core.json_values import at
from toolselect.core.tools import Toolset
from toolselect.providers import token_estimates
from toolselect.providers.endpoint import OLLAMA_PORT, Endpoint
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.providers.request import Request
from toolselect.providers.wires import wire_for
from toolselect.providers.wires.turns import turns_of

# No server runs with a smaller context, so a lower count is a server that does not really count.
_SMALLEST_CONTEXT = 128
# A cut keeps up to this many tokens from the start of the prompt.
_KEPT_FROM_START = 4
# How far above the server's count an estimate must lie before the estimate is believed.
_ESTIMATE_MARGIN = 1.5
# No chat template puts more tokens than this around a message or a call.
_MOST_TOKENS_AROUND = 40
_PADDING = " and so on, and so forth."

CountTokens = Callable[[Request], int]
"""Sends a request, and returns the number of prompt tokens that the server read. Zero if it does not say."""


def may_be_ollama(endpoint: Endpoint, body: Any, read: int) -> bool:
    """Whether the server is worth asking for the size of its context."""
    if at(body, "system_fingerprint") == "fp_ollama" or urlsplit(endpoint.base).port == OLLAMA_PORT:
        return True
    # Ollama names itself only in replies that have `choices`. In others, a count the size of a context is a sign.
    is_context_sized = read > 0 and read % 512 == 0
    return endpoint.is_custom and is_context_sized and not at(body, "choices")


def context_size(running: Any, model_id: str) -> int | None:
    """The model's context in tokens, from `running`, the reply of Ollama's /api/ps."""
    entries = at(running, "models")
    if not isinstance(entries, list):
        return None
    names = (model_id.lower(), f"{model_id.lower()}:latest")
    for entry in entries:
        size = at(entry, "context_length")
        if str(at(entry, "name")).lower() in names and isinstance(size, int):
            return size
    return None


def require_whole(request: Request, endpoint: Endpoint, read: int, context: int | None) -> None:
    """Raises NoAnswer if the server read only a part of the prompt."""
    is_users_server = endpoint.is_custom or endpoint.is_local
    if not is_users_server or read < _SMALLEST_CONTEXT or not _was_cut(_as_read(request), read, context):
        return
    needed = max(token_estimates.request_tokens(request), read)
    raise NoAnswer(
        Fault.MODEL,
        f"The server cut the prompt to fit its context: it read {read:,} tokens of about {needed:,} or more, "
        f"so its answers are not scored. {_remedy(needed)}",
    )


def require_whole_history(request: Request, read: int, context: int | None, count_tokens: CountTokens) -> None:
    """Raises NoAnswer if Ollama dropped the oldest turns, which it does until the rest fits.

    No estimate can tell such a prompt from one that just fits, so the server is asked again with a longer first turn.
    Its count stays the same only if it does not read that turn.
    """
    if not context or read < _SMALLEST_CONTEXT or read + _most_tokens_of_an_old_turn(request) <= context:
        return
    if not _lost_first_turn(request, read, context, count_tokens):
        return
    needed = max(token_estimates.request_tokens(request), context)
    raise NoAnswer(
        Fault.REQUEST,
        f"The server cut the prompt to fit its context of {context:,} tokens: it dropped the oldest turns, "
        f"so the answer is not scored. {_remedy(needed)}",
    )


def _most_tokens_of_an_old_turn(request: Request) -> int:
    """A server that left room for this many dropped nothing. A token has at least one byte."""
    turns = list(turns_of(request, wire_for(request.model).name_rule))
    # The last message is always kept.
    if not turns[-1].calls:
        turns.pop()
    most = 0
    for turn in turns:
        texts = [turn.text]
        for call in turn.calls:
            texts.extend([call.name + json.dumps(call.arguments), call.result.text])
        most = max(most, sum(len(text.encode()) + _MOST_TOKENS_AROUND for text in texts))
    return most


def _lost_first_turn(request: Request, read: int, context: int, count_tokens: CountTokens) -> bool:
    # Only the prompt matters. Responses takes no lower limit than this.
    model = replace(request.model, params=request.model.params | {"max_tokens": 16})
    first, *later = request.conversation
    padded = replace(first, text=first.text + _PADDING)
    padded_count = count_tokens(replace(request, model=model, messages=(padded, *later), context=NO_CONTEXT))
    if not padded_count:
        return token_estimates.likely_tokens(request) > context
    if padded_count != read:
        return False
    # A server that reports the same count for anything proves nothing by it.
    tiny = Request(model=model, system="", toolset=Toolset(()), messages=(replace(first, text=first.text[:40]),))
    return count_tokens(tiny) != read


def _remedy(needed: int) -> str:
    roomy_context = 2 ** (2 * needed).bit_length()
    return (
        f"Raise the context size (for Ollama, restart it with OLLAMA_CONTEXT_LENGTH={roomy_context}), then run again."
    )


def _as_read(request: Request) -> Request:
    """The request without the tools that the server rightly keeps out of the prompt."""
    tools = request.offered.tools
    if "defer_loading" not in wire_for(request.model).tool_fields or not any(tool.deferred for tool in tools):
        return request
    return replace(request, toolset=Toolset(tuple(tool for tool in tools if not tool.deferred)))


def _was_cut(request: Request, read: int, context: int | None) -> bool:
    """The fewer the signs of a cut, the further the count must fall short of the prompt."""
    if context and read >= context:
        return True
    count_looks_cut = _is_size_of_a_cut(read, context)
    server_cuts = bool(context) or request.model.host.cuts_prompts
    if count_looks_cut and server_cuts and token_estimates.likely_tokens(request) > _ESTIMATE_MARGIN * read:
        return True
    if count_looks_cut or server_cuts:
        return read < token_estimates.fewest_tokens(request)
    return False


def _is_size_of_a_cut(read: int, context: int | None) -> bool:
    """A cut leaves the whole context or half of it. A context that is not known is taken for a power of two."""
    power_of_two_below = 2 ** (read.bit_length() - 1)
    size_after_cut = context // 2 if context else power_of_two_below
    return size_after_cut <= read <= size_after_cut + _KEPT_FROM_START
