"""How many output tokens a request gets, when the cap cannot cover every request's longest possible reply.

A low limit lets many requests be in flight, but whatever it cuts short is paid for in vain. So a limit is only a
part of the room that is reserved for it, and a sudden turn to long replies wastes only that part of the cap.
"""

from enum import Enum
from typing import NamedTuple

from toolselect.running.queues import QueuedRequest
from toolselect.running.worst_case import WorstCase

_ROOM_PER_LIMIT = 4
_FIRST_LIMIT = 8192
_FRUGAL_LIMIT = 512
# The Responses API refuses less.
_LOWEST_LIMIT = 16


class Refusal(Enum):
    """Why a request does not go now."""

    WAIT = "it may fit once others are answered"
    POSTPONE = "it could use up the cap, so the others go first"
    SKIP = "it will never fit, but others may"
    STOP = "the budget is spent"


class Allowance(NamedTuple):
    """What a request may spend on its reply, in tokens."""

    limit: int | None
    """The limit of ours to send, if any."""
    reserved: int


class Funds(NamedTuple):
    """What is left of the cap, as the length of a reply to one request."""

    remaining: int
    half: int
    """Half of what remains."""
    free: int
    """What remains, less what is reserved for requests in flight."""
    share: int
    """What is free, split between the requests that could go now."""


def usual(worst: WorstCase, funds: Funds, *, least_room: int) -> Allowance:
    """An equal share of the cap, and ample room for replies like those so far."""
    room = max(funds.share, worst.thinking_budget + least_room, _ROOM_PER_LIMIT * worst.longest_answer)
    limit = max(
        _round_down(funds.share // _ROOM_PER_LIMIT),
        worst.thinking_budget + least_room // _ROOM_PER_LIMIT,
        2 * worst.longest_answer,
    )
    if not worst.has_answered and not worst.in_flight:
        limit = max(limit, min(funds.free // 2, _FIRST_LIMIT))
    room = max(room, limit)
    if room >= worst.most_output:
        return unlimited(worst)
    return Allowance(limit=limit, reserved=room)


def frugal(worst: WorstCase) -> Allowance:
    """A request that fails may be billed up to its limit. Where many fail, a tight limit makes the cap last."""
    limit = max(worst.thinking_budget + _FRUGAL_LIMIT, 2 * worst.longest_answer)
    if limit >= worst.most_output:
        return unlimited(worst)
    return Allowance(limit=limit, reserved=min(_ROOM_PER_LIMIT * limit, worst.most_output))


def after_a_cut(worst: WorstCase, funds: Funds, *, is_last: bool) -> Allowance | Refusal:
    """For a reply that is longer than any answer so far. It may never end, so it gets only half while others wait."""
    stake = funds.remaining if is_last else funds.half
    if stake >= worst.most_output:
        return unlimited(worst)
    if worst.in_flight:
        return Refusal.WAIT
    if not is_last and stake < 2 * worst.longest_cut:
        return Refusal.POSTPONE
    return Allowance(limit=stake, reserved=stake)


def unlimited(worst: WorstCase) -> Allowance:
    return Allowance(limit=None, reserved=worst.most_output)


def squeezed(wanted: Allowance, funds: Funds) -> Allowance:
    """For a request that goes alone, when what it wants is more than is left."""
    return Allowance(limit=min(wanted.limit or funds.free, funds.free), reserved=funds.free)


def acceptable(wanted: Allowance, worst: WorstCase, queued: QueuedRequest) -> Allowance | None:
    """With a limit that the provider will take. None if it takes none that could bring an answer."""
    if wanted.limit is None:
        return wanted
    limit = min(wanted.limit, worst.highest_limit, queued.highest_limit or wanted.limit)
    if not worst.takes_limit or limit < worst.thinking_budget + _LOWEST_LIMIT or limit <= queued.cut_at:
        return None
    return Allowance(limit=limit, reserved=wanted.reserved)


def _round_down(tokens: int) -> int:
    """To three binary digits, so that requests in a row get the same limit and need not be built again."""
    dropped = max(tokens.bit_length() - 3, 0)
    return tokens >> dropped << dropped
