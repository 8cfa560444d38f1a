"""What can be known about a set of requests before any is sent."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from toolselect.core.model import Model
from toolselect.core.tools import Offer
from toolselect.evaluation.plan import Ask
from toolselect.providers import limits, token_estimates
from toolselect.providers.limits import Obstacle
from toolselect.providers.prices import cost_of
from toolselect.providers.reply import Usage

_TYPICAL_OUTPUT = 150
_SHORTEST_CACHED_PREFIX = 1024


@dataclass(frozen=True)
class Estimate:
    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """With prompt caching at work."""
    cost_uncached: float | None


def obstacles(asks: Iterable[Ask]) -> list[Obstacle]:
    found: dict[str, Obstacle] = {}
    seen: set[tuple[str, Offer]] = set()
    for ask in asks:
        request = ask.request
        here = [obstacle._replace(place=ask.case.place) for obstacle in limits.choice_obstacles(request)]
        if (request.model.provider, request.offer) not in seen:
            seen.add((request.model.provider, request.offer))
            here += limits.offer_obstacles(request.model, request.offer)
        for obstacle in here:
            found.setdefault(obstacle.text, obstacle._replace(place=obstacle.place or request.model.place))
    return list(found.values())


def estimate(asks: Iterable[Ask]) -> list[Estimate]:
    usages: defaultdict[str, list[tuple[Model, Usage]]] = defaultdict(list)
    seen = set()
    for ask in asks:
        request = ask.request
        prefix = token_estimates.prefix_tokens(request)
        is_warm = (request.model, request.system, request.offer) in seen and prefix >= _SHORTEST_CACHED_PREFIX
        seen.add((request.model, request.system, request.offer))
        usage = Usage(token_estimates.request_tokens(request), prefix if is_warm else 0, 0, _TYPICAL_OUTPUT)
        usages[request.model.name].append((request.model, usage))
    return [
        Estimate(
            name,
            len(items),
            sum(usage.input for _, usage in items),
            sum(usage.output for _, usage in items),
            _total(cost_of(model, usage) for model, usage in items),
            _total(cost_of(model, usage._replace(cached=0)) for model, usage in items),
        )
        for name, items in usages.items()
    ]


def _total(costs: Iterable[float | None]) -> float | None:
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return round(total, 6)
