"""The limit on a reply's length that toolselect sends to keep within a cap. It is no part of a request's key."""

import re
from enum import Enum

from msgspec.structs import replace

from toolselect.core.model import Model
from toolselect.providers import prices, wires
from toolselect.providers.reply import FinishReason, Reply, tokens
from toolselect.providers.request import Request

USUAL_NAME = "max_tokens"
NEWER_NAME = "max_completion_tokens"

# The highest limit that each family of models accepts. The first pattern that matches counts.
_HIGHEST_LIMITS = (
    (re.compile(r"gpt-4o"), 16_384),
    (re.compile(r"gpt-4\.1"), 32_768),
    (re.compile(r"\bo[134]\b"), 100_000),
    (re.compile(r"gpt-5(?!.*pro)"), 128_000),
    (re.compile(r"gemini-(2\.5|3)"), 65_536),
)
_LONGEST_REPLY_OF_THOSE = 128_000
_LONGEST_REPLY_OF_ANY = 1 << 20

_NAMES_THE_LIMIT = re.compile(r"max.{0,20}tokens|output.{0,12}(tokens|limit|length)", re.IGNORECASE)
_WAS_REACHED = re.compile(r"(limit|tokens) (was )?reached|higher max_", re.IGNORECASE)
_NOT_SUPPORTED = re.compile(r"unsupported param|not supported with|unrecognized|unknown (field|param)|extra.inputs")
_WITH_THE_PROMPT = re.compile(r"context|input|prompt|too large|credit", re.IGNORECASE)
_TOO_LARGE = re.compile(r"request too large|context (length|window|size)", re.IGNORECASE)


class Objection(Enum):
    """What an error says about the limit."""

    REACHED = "the reply was cut short"
    TOO_HIGH = "the model cannot write so much"
    NO_ROOM = "with this prompt, it is too much for the context, the rate limit or the account"
    MISNAMED = "the model wants it as max_completion_tokens"
    UNSUPPORTED = "the server takes no limit"


def own_limit(request: Request) -> int | None:
    """The limit that the request has without ours: the user's, or else the wire format's default."""
    _, body = wires.build(request)
    return wires.wire_for(request.model).output_limit(body)


def highest_limit(model: Model) -> int | None:
    """The highest limit that the model accepts, where that is known."""
    for pattern, limit in _HIGHEST_LIMITS:
        if pattern.search(model.id):
            return limit
    return None


def longest_possible_reply(model: Model) -> int:
    """A length that no reply passes even with no limit. It errs on the high side, since a cap rests on it."""
    if highest_limit(model):
        return _LONGEST_REPLY_OF_THOSE
    return prices.context_window(model) or _LONGEST_REPLY_OF_ANY


def thinking_budget(model: Model) -> int:
    """Providers refuse a limit that does not exceed this."""
    return max(
        tokens(model.params, "thinking", "budget_tokens"),
        tokens(model.params, "additionalModelRequestFields", "thinking", "budget_tokens"),
        tokens(model.params, "reasoning", "max_tokens"),
    )


def with_limit(request: Request, limit: int, *, name: str) -> Request:
    """The wire format sends the lowest limit in `params`, under the name that the host wants."""
    model = request.model
    return replace(request, model=replace(model, params=model.params | {name: limit}))


def was_cut(model: Model, reply: Reply, limit: int) -> bool:
    """Whether it was our limit that ended the reply, and not the model or a lower limit of the provider's."""
    is_truncated = reply.finish_reason is FinishReason.TRUNCATED
    # Some hosts give a cut reply an ordinary finish reason, or call it malformed.
    ends_before_any_call = not reply.calls and reply.usage.output == limit
    if not (is_truncated or ends_before_any_call or _is_broken(reply)):
        return False
    if limit == highest_limit(model):
        return False
    if not reply.usage.output:
        return is_truncated or reply_length(reply) >= limit
    # A count can fall a little short of the limit that ended it.
    return reply.usage.output >= 0.9 * limit - 8


def _is_broken(reply: Reply) -> bool:
    if reply.finish_reason is FinishReason.REFUSED:
        return False
    if reply.finish_reason is FinishReason.MALFORMED or not (reply.calls or reply.text):
        return True
    return any(call.arguments is None for call in reply.calls)


def reply_length(reply: Reply) -> int:
    """In tokens. Where the provider gave no count, the most that the visible text can be."""
    if reply.usage.output:
        return reply.usage.output
    return len(reply.text.encode()) + sum(len(call.written.encode()) for call in reply.calls)


def objection(status: int, message: str) -> Objection | None:
    """None where an error has nothing to do with the limit."""
    if not 400 <= status < 500:
        return None
    if status == 429 or not _NAMES_THE_LIMIT.search(message):
        return Objection.NO_ROOM if _TOO_LARGE.search(message) else None
    if _WAS_REACHED.search(message):
        return Objection.REACHED
    if _NOT_SUPPORTED.search(message.lower()):
        return Objection.MISNAMED if NEWER_NAME in message else Objection.UNSUPPORTED
    if status not in (400, 422) or _WITH_THE_PROMPT.search(message):
        return Objection.NO_ROOM
    return Objection.TOO_HIGH
