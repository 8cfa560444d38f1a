"""Holds a run to --max-requests and --max-cost."""

from collections import defaultdict
from collections.abc import Iterable

from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.providers import token_estimates
from toolselect.providers.prices import cost_of
from toolselect.providers.reply import Usage, tokens
from toolselect.providers.request import Request
from toolselect.running.options import SendOptions
from toolselect.wording import dollars

_USUAL_REPLY, _LONG_REPLY = 1024, 8192
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens")
# Token counts are estimates, and providers add a preamble of their own.
_MARGIN = 1.5


class Budget:
    def __init__(self, live: SendOptions) -> None:
        self._live = live
        self._held = 0.0
        self._in_flight = 0
        self._dearest: defaultdict[Model, float] = defaultdict(float)
        self.requests = 0
        self.spent = 0.0
        self.refusal: str | None = None

    @property
    def limits_cost(self) -> bool:
        return self._live.max_cost is not None

    def require_prices(self, models: Iterable[Model]) -> None:
        for model in models:
            if self.limits_cost and cost_of(model, Usage(input=1, output=1)) is None:
                raise InputError(
                    f"--max-cost cannot be kept, because no price is known for {model.name}. Give it one in the "
                    "suite (price: {input: 0.5, output: 2}, in dollars for a million tokens), or use --max-requests."
                )

    def hold(self, request: Request, body: Json) -> float | None:
        """Sets aside the most that a request should cost. None if it does not fit just now."""
        if self._live.max_requests is not None and self.requests >= self._live.max_requests:
            self.refusal = f"The budget of --max-requests {self._live.max_requests} is spent."
            return None
        most = 0.0
        if self._live.max_cost is not None:
            dearest = self._dearest[request.model]
            most = needed = max(dearest, _cost(request, _output_limit(body) or _LONG_REPLY))
            if not self._in_flight:
                # Alone, a request need only fit at a usual length, or a small budget could buy nothing at all.
                needed = max(dearest, _cost(request, _output_limit(request.model.params) or _USUAL_REPLY))
            if self.spent + self._held + needed > self._live.max_cost + 1e-12:
                self.refusal = (
                    f"The budget of --max-cost {self._live.max_cost:g} is spent: {dollars(self.spent)} is used, "
                    f"and one more request could cost {dollars(needed)}."
                )
                return None
        self.requests += 1
        self._in_flight += 1
        self._held += most
        return most

    def settle(self, model: Model, held: float, cost: float) -> None:
        self._in_flight -= 1
        self._held -= held
        self.spent += cost
        self._dearest[model] = max(self._dearest[model], cost)


def _output_limit(settings: Json) -> int:
    return max(tokens(group, name) for group in (settings, *settings.values()) for name in _LIMIT_NAMES)


def _cost(request: Request, output: int) -> float:
    size = int(token_estimates.request_tokens(request) * _MARGIN)
    return cost_of(request.model, Usage(size, 0, size, output)) or 0.0
