"""The line that a command prints before it sends."""

from collections.abc import Sequence

from msgspec import Struct

from toolselect.core.model import Model
from toolselect.running import preflight
from toolselect.running.options import SendOptions
from toolselect.running.planned import PlannedRequest
from toolselect.running.preflight import Estimate, ExtraDraws
from toolselect.wording import count, dollars, listing


class Forecast(Struct, frozen=True, kw_only=True):
    """The requests that a command is about to send, and those that may follow."""

    requests: Sequence[PlannedRequest]
    confirming: ExtraDraws | None = None
    later_turns: ExtraDraws | None = None

    @property
    def models(self) -> list[Model]:
        requests = list(self.requests)
        for extra in (self.confirming, self.later_turns):
            if extra and extra.most:
                requests += extra.pool
        return list(dict.fromkeys(planned.request.model for planned in requests))

    def line(self, options: SendOptions) -> str:
        estimates = preflight.estimate(self.requests, self.confirming, self.later_turns)
        return f"Estimate: {self._requests()}, {_cost(estimates)}. {_cap(estimates, options)}".rstrip()

    def _requests(self) -> str:
        parts = [count(len(self.requests), "request")]
        if self.later_turns and self.later_turns.most:
            parts.append(f"about {count(self.later_turns.usual, 'later turn')}")
        if self.confirming and self.confirming.most:
            parts.append(f"about {count(self.confirming.usual, 'confirming draw')} (at most {self.confirming.most:,})")
        return listing(parts)


def _known_cost(estimates: list[Estimate]) -> float:
    return sum(estimate.cost or 0 for estimate in estimates)


def _cost(estimates: list[Estimate]) -> str:
    unpriced = [estimate.model for estimate in estimates if estimate.cost is None]
    if len(unpriced) == len(estimates):
        return f"at no known price for {listing(unpriced)}"
    cost = f"for about {dollars(_known_cost(estimates))}"
    if any(estimate.model in unpriced for estimate in estimates if estimate.cost is not None):
        return f"{cost} without {listing(unpriced)} where no price is known"
    if unpriced:
        return f"{cost} without {listing(unpriced)}, for which no price is known"
    return cost


def _cap(estimates: list[Estimate], options: SendOptions) -> str:
    cap = f"${options.cap:,.10g}"
    if _known_cost(estimates) > options.cap:
        return f"That is over the cap of {cap}, so the command may stop early. Raise it with --max-cost."
    if all(estimate.cost is None for estimate in estimates):
        return f"The cap of {cap} counts only what the host says that it charged."
    if options.max_cost is None:
        return f"The cap is {cap}, and --max-cost changes it."
    return f"The cap is {cap}."
