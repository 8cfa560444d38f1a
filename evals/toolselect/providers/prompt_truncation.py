"""Notices when a local server has cut the prompt to fit its context and answered as if all were well."""

from typing import Any
from urllib.parse import urlsplit

from toolselect.core.json_values import at
from toolselect.providers import token_estimates
from toolselect.providers.endpoint import OLLAMA_PORT, Endpoint
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.providers.request import Request

# No server runs with a smaller context, so a lower count is a server that does not really count.
_SMALLEST_CONTEXT = 128


def may_be_ollama(endpoint: Endpoint, body: Any, read: int) -> bool:
    """Over Responses and Messages it does not name itself, so a count the size of a context is a sign too."""
    is_round = endpoint.is_custom and read > 0 and read % 512 == 0 and not at(body, "choices")
    return at(body, "system_fingerprint") == "fp_ollama" or urlsplit(endpoint.base).port == OLLAMA_PORT or is_round


def context_size(running: Any, model_id: str) -> int | None:
    """From Ollama's /api/ps."""
    entries = at(running, "models")
    for entry in entries if isinstance(entries, list) else []:
        size = at(entry, "context_length")
        if str(at(entry, "name")).lower() in (model_id.lower(), f"{model_id.lower()}:latest") and isinstance(size, int):
            return size
    return None


def require_whole(request: Request, endpoint: Endpoint, read: int, context: int | None) -> None:
    """`read` is the number of prompt tokens that the server reports."""
    if read < _SMALLEST_CONTEXT or not (endpoint.is_custom or endpoint.is_local):
        return
    # A cut leaves the whole context or half of it, give or take the few tokens kept from the start.
    mark = context // 2 if context else 1 << (read.bit_length() - 1)
    looks_cut = 0 <= read - mark <= 4
    is_known_to_cut = bool(context) or request.model.host.cuts_prompts
    if (
        (context and read >= context)
        or (looks_cut and is_known_to_cut and token_estimates.shown_tokens(request) > 1.5 * read)
        or ((looks_cut or is_known_to_cut) and read < token_estimates.fewest_tokens(request))
    ):
        needed = max(token_estimates.request_tokens(request), read)
        raise NoAnswer(
            Fault.MODEL,
            f"The server cut the prompt to fit its context: it read {read:,} tokens of about {needed:,} or more, "
            f"so its answers are not scored. Raise the context size (for Ollama, restart it with "
            f"OLLAMA_CONTEXT_LENGTH={1 << (2 * needed).bit_length()}), then run again.",
        )
