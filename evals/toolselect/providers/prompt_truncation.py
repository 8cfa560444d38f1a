"""Notices when a local server has cut the prompt to fit its context and answered as if all were well.

Throughout, `read` is the number of prompt tokens that the server reports.
"""

from typing import Any
from urllib.parse import urlsplit

from toolselect.core.json_values import at
from toolselect.providers import token_estimates
from toolselect.providers.endpoint import OLLAMA_PORT, Endpoint
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.providers.request import Request

# No server runs with a smaller context, so a lower count is a server that does not really count.
_SMALLEST_CONTEXT = 128
# A cut keeps up to this many tokens from the start of the prompt.
_KEPT_FROM_START = 4
# How far above the server's count an estimate must lie before the estimate is believed.
_ESTIMATE_MARGIN = 1.5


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
    if not is_users_server or read < _SMALLEST_CONTEXT or not _was_cut(request, read, context):
        return
    needed = max(token_estimates.request_tokens(request), read)
    roomy_context = 2 ** (2 * needed).bit_length()
    raise NoAnswer(
        Fault.MODEL,
        f"The server cut the prompt to fit its context: it read {read:,} tokens of about {needed:,} or more, "
        f"so its answers are not scored. Raise the context size (for Ollama, restart it with "
        f"OLLAMA_CONTEXT_LENGTH={roomy_context}), then run again.",
    )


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
