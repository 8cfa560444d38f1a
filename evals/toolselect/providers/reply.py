"""What a provider sent, in one form for all of them, and the helpers that read it from untrusted JSON."""

import json
import sys
from enum import Enum
from typing import Any, NamedTuple

from msgspec import Struct
from pydantic_core import from_json

from toolselect.core.json_values import Json, at, text_of
from toolselect.wording import excerpt

_TICKS_PER_DOLLAR = 1e10


class FinishReason(Enum):
    """Why the model stopped writing."""

    FINISHED = "finished"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    MALFORMED = "malformed"


class Usage(Struct, frozen=True, gc=False):
    """The tokens of one request and its reply."""

    input: int = 0
    """All input tokens, those read from or written to a cache included."""
    cached: int = 0
    cache_written: int = 0
    output: int = 0
    """All output tokens, reasoning included."""
    cost: float | None = None
    """In US dollars, where the host says what it charged."""
    tier: str = ""
    """The service tier that the reply names, in lower case, such as flex or priority."""


class CallStats(Struct, frozen=True, gc=False):
    """How long one request to a provider took, in seconds, and what it cost, in US dollars."""

    latency: float
    cost: float | None
    input_cost: float | None
    """The part of the cost that paid for the prompt."""


class Call(Struct, gc=False):
    """A tool call that the model made."""

    name: str
    """The suite's name for the tool. Empty where none could be read."""
    wire_name: str
    """The name as the model wrote it."""
    id: str
    arguments: Json | None
    """None where they are no JSON object."""
    written: str = ""
    """The arguments as sent, kept only where they are no JSON object."""
    namespace: str = ""
    is_search: bool = False
    """Whether it calls the search tool that toolselect answers."""
    is_hidden: bool = False
    """Whether it names a deferred tool that no search has found, and which therefore cannot be called."""


class SearchResult(NamedTuple):
    """One tool search."""

    query: str
    found: tuple[str, ...]
    """The names of the tools that it gave the model."""
    ranking: tuple[str, ...] | None = None
    """Those that matched at all, the best first. None where the provider searched."""

    def rank_of(self, tool: str) -> int | None:
        """From 1."""
        return self.ranking.index(tool) + 1 if self.ranking and tool in self.ranking else None


def query_in(arguments: Any) -> str:
    """The words of a search. Search tools call them query, queries, pattern or paths."""
    if isinstance(arguments, dict):
        arguments = arguments.get("query") or list(arguments.values())
    if isinstance(arguments, list):
        return " ".join(filter(None, map(query_in, arguments)))
    return text_of(arguments)


class Reply(Struct, gc=False):
    """One answer of the model's: its calls, its text, and why it stopped."""

    calls: list[Call]
    text: str
    finish_reason: FinishReason
    usage: Usage = Usage()
    served_by: str = ""
    """The version of the model that the reply names, if it names one."""
    searches: tuple[SearchResult, ...] = ()
    """Those that the provider ran while the model wrote this reply."""


class Fault(Enum):
    """What a failure to get an answer means for the next try."""

    OUTAGE = "worth another try"
    RATE_LIMIT = "worth another try, more slowly"
    REQUEST = "this request cannot succeed"
    MODEL = "no request to this model can succeed"


class NoAnswer(Exception):
    """The provider gave no answer of the model's. It is never recorded or scored."""

    def __init__(self, fault: Fault, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.wait = wait
        """The seconds that the provider asks us to wait before another try."""
        self.charge: float | None = 0.0
        """What the failure cost. None where it may have been billed for a sum that is not known."""


class ErrorInside(Exception):
    """An error object inside a reply whose status says that all is well."""

    def __init__(self, error: Any) -> None:
        self.error = error


def unknown_shape(body: Any) -> NoAnswer:
    """The failure for a reply that cannot be read, which must never pass for a decision to use no tool."""
    return NoAnswer(
        Fault.REQUEST,
        f"The reply has a shape that toolselect does not know: {excerpt(json.dumps(body))} "
        "Check that the address speaks this provider's wire format.",
    )


def call(name: Any, arguments: Any, call_id: Any) -> Call:
    """Reads a tool call from its three fields, whatever they hold."""
    if not isinstance(name, str) or not name.strip():
        name = ""
    name = sys.intern(name)
    parsed, written = _read_arguments(arguments)
    return Call(name=name, wire_name=name, id=text_of(call_id), arguments=parsed, written=written)


def _read_arguments(arguments: Any) -> tuple[Json | None, str]:
    """The arguments as an object, or else None and the text that stood in their place."""
    if isinstance(arguments, str):
        if not arguments.strip():
            return {}, ""
        try:
            arguments = from_json(arguments, allow_inf_nan=False, cache_strings="keys")
        except ValueError:
            return None, arguments
    if isinstance(arguments, dict):
        return arguments, ""
    if arguments is None:
        return {}, ""
    return None, json.dumps(arguments, ensure_ascii=False)


def tokens(value: Any, *keys: str) -> int:
    """The count under these nested keys. Zero where it is missing or cannot be a count."""
    for key in keys:
        if type(value) is not dict:
            return 0
        value = value.get(key)
    return as_count(value)


def as_count(value: Any) -> int:
    # isinstance would let a boolean pass for a number.
    if value and type(value) in (int, float) and 0 < value < 1e12:
        return int(value)
    return 0


def object_at(value: Any, key: str) -> Json:
    """The object under this key, or else an empty one."""
    found = value.get(key) if type(value) is dict else None
    return found if type(found) is dict else {}


def object_list(value: Any, body: Json) -> list[Json]:
    """A list of objects in `body` that may be missing or null. Anything else could hide a call, and is refused."""
    if value is None:
        return []
    if not isinstance(value, list):
        raise unknown_shape(body)
    for item in value:
        if not isinstance(item, dict):
            raise unknown_shape(body)
    return value


def objects_in(value: Any) -> list[Json]:
    """The objects in what should be a list. For the parts of a reply that cannot hide a call."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def joined_text(parts: Any, key: str = "text") -> str:
    """The text under this key in each object of a list."""
    return "".join(text_of(part.get(key)) for part in objects_in(parts))


def charged(usage: Any) -> float | None:
    """What the host says that it charged, where it does: OpenRouter in dollars, xAI in ticks."""
    if not isinstance(usage, dict) or usage.keys().isdisjoint(("cost", "cost_in_usd_ticks")):
        return None
    ticks = tokens(usage, "cost_in_usd_ticks")
    if ticks:
        return ticks / _TICKS_PER_DOLLAR
    cost = at(usage, "cost")
    if not isinstance(cost, int | float) or not 0 <= cost < 1e6:
        return None
    # With the user's own key, the host behind OpenRouter bills its part separately.
    upstream_cost = at(usage, "cost_details", "upstream_inference_cost")
    if at(usage, "is_byok") and isinstance(upstream_cost, float):
        return cost + upstream_cost
    return float(cost)
