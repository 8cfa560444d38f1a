"""Holds a command to --max-requests and --max-cost."""

from collections import defaultdict
from collections.abc import Iterable

from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.providers import token_estimates
from toolselect.providers.prices import cost_of
from toolselect.providers.reply import Usage
from toolselect.providers.request import Request
from toolselect.providers.wires import wire_for
from toolselect.running.options import SendOptions
from toolselect.wording import dollars

_USUAL_REPLY_TOKENS = 1024
_LONG_REPLY_TOKENS = 8192
# Token counts are estimates, and providers add a preamble of their own.
_MARGIN = 1.5


class Budget:
    """Counts requests and dollars, and reserves each request's worst case while it is in flight."""

    def __init__(self, options: SendOptions) -> None:
        self.requests = 0
        self.spent = 0.0
        self.refusal: str | None = None
        """Why the last request that did not fit was refused."""
        self._max_requests = options.max_requests
        self._max_cost = options.max_cost
        self._reserved = 0.0
        self._in_flight = 0
        self._dearest_answer: defaultdict[Model, float] = defaultdict(float)

    @property
    def limits_cost(self) -> bool:
        return self._max_cost is not None

    def require_prices(self, models: Iterable[Model]) -> None:
        for model in models:
            if self.limits_cost and cost_of(model, Usage(input=1, output=1)) is None:
                raise InputError(
                    f"--max-cost cannot be kept, because no price is known for {model.name}. Give it one in the "
                    "suite (price: {input: 0.5, output: 2}, in dollars for a million tokens), or use --max-requests."
                )

    def reserve(self, request: Request, body: Json) -> float | None:
        """Sets aside the most that a request should cost, and returns that sum. None if it does not fit just now."""
        if self._max_requests is not None and self.requests >= self._max_requests:
            self.refusal = f"The budget of --max-requests {self._max_requests} is spent."
            return None
        worst_case = 0.0
        if self._max_cost is not None:
            wire = wire_for(request.model)
            worst_case = self._cost_at(request, wire.output_limit(body) or _LONG_REPLY_TOKENS)
            needed = worst_case
            if not self._in_flight:
                # Alone, a request need only fit at a usual length, or a small budget could pay for nothing at all.
                needed = self._cost_at(request, wire.output_limit(request.model.params) or _USUAL_REPLY_TOKENS)
            if self.spent + self._reserved + needed > self._max_cost + 1e-12:
                self.refusal = (
                    f"The budget of --max-cost {self._max_cost:g} is spent: {dollars(self.spent)} is used, "
                    f"and one more request could cost {dollars(needed)}."
                )
                return None
        self.requests += 1
        self._in_flight += 1
        self._reserved += worst_case
        return worst_case

    def settle(self, model: Model, *, reserved: float, cost: float) -> None:
        self._in_flight -= 1
        self._reserved -= reserved
        self.spent += cost
        self._dearest_answer[model] = max(self._dearest_answer[model], cost)

    def _cost_at(self, request: Request, output_tokens: int) -> float:
        size = int(token_estimates.request_tokens(request) * _MARGIN)
        cost = cost_of(request.model, Usage(input=size, cache_written=size, output=output_tokens))
        return max(cost or 0.0, self._dearest_answer[request.model])
