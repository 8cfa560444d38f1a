"""What a provider sent, in one form for all of them."""

import json
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from pydantic_core import from_json

from toolselect.core.json_values import Json, at, text_of
from toolselect.wording import excerpt


class FinishReason(Enum):
    FINISHED = "finished"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    MALFORMED = "malformed"


class Usage(NamedTuple):
    input: int = 0
    """All input tokens, those read from or written to a cache included."""
    cached: int = 0
    cache_written: int = 0
    output: int = 0
    """All output tokens, reasoning included."""
    cost: float | None = None


class CallStats(NamedTuple):
    latency: float
    cost: float | None
    input_cost: float | None
    """The part of the cost that paid for the prompt."""


@dataclass(slots=True)
class Call:
    name: str
    """The suite's name for the tool. Empty where none could be read."""
    wire_name: str
    id: str
    arguments: Json | None
    written: str = ""
    """The arguments as sent, kept only where they are no JSON object."""


@dataclass(slots=True)
class Reply:
    calls: list[Call]
    text: str
    finish_reason: FinishReason
    usage: Usage = Usage()  # noqa: RUF009


class Fault(Enum):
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
        self.charge: float | None = 0.0
        """What the failure cost. None where it may have been billed for a sum that is not known."""


class ErrorInside(Exception):
    """An error object inside a reply whose status says that all is well."""

    def __init__(self, error: Any) -> None:
        self.error = error


def unknown_shape(body: Any) -> NoAnswer:
    return NoAnswer(
        Fault.REQUEST,
        f"The reply has a shape that toolselect does not know: {excerpt(json.dumps(body))} "
        "Check that the address speaks this provider's wire format.",
    )


def call(name: Any, arguments: Any, call_id: Any) -> Call:
    name = name if isinstance(name, str) and name.strip() else ""
    parsed = arguments
    if isinstance(arguments, str):
        try:
            parsed = from_json(arguments, allow_inf_nan=False) if arguments.strip() else None
        except ValueError:
            return Call(name, name, text_of(call_id), None, arguments)
    if parsed is None or isinstance(parsed, dict):
        return Call(name, name, text_of(call_id), parsed or {})
    return Call(name, name, text_of(call_id), None, json.dumps(parsed, ensure_ascii=False))


def tokens(value: Any, *keys: str) -> int:
    for key in keys:
        value = value.get(key) if type(value) is dict else None
    return int(value) if type(value) in (int, float) and 0 < value < 1e12 else 0


def objects(value: Any, body: Json) -> list[Json]:
    """A list of objects that may be missing or null. Anything else could hide a call."""
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise unknown_shape(body)
    return value


def charged(usage: Any) -> float | None:
    """What the host says that it charged, where it does: OpenRouter in dollars, xAI in ticks."""
    if ticks := tokens(usage, "cost_in_usd_ticks"):
        return ticks / 1e10
    cost, upstream = at(usage, "cost"), at(usage, "cost_details", "upstream_inference_cost")
    if not isinstance(cost, int | float) or not 0 <= cost < 1e6:
        return None
    return float(cost + upstream if at(usage, "is_byok") and isinstance(upstream, float) else cost)
