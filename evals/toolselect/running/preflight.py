"""What can be known about a set of requests before any is sent."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.evaluation.plan import PlannedRequest
from toolselect.providers import limits, token_estimates
from toolselect.providers.limits import LimitViolation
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


def limit_violations(asks: Iterable[PlannedRequest]) -> list[LimitViolation]:
    found: dict[str, LimitViolation] = {}
    seen: set[tuple[str, Toolset]] = set()
    for ask in asks:
        request = ask.request
        here = [violation._replace(location=ask.case.location) for violation in limits.choice_violations(request)]
        if (request.model.provider, request.toolset) not in seen:
            seen.add((request.model.provider, request.toolset))
            here += limits.toolset_violations(request.model, request.toolset)
        for violation in here:
            found.setdefault(violation.text, violation._replace(location=violation.location or request.model.location))
    return list(found.values())


def estimate(asks: Iterable[PlannedRequest]) -> list[Estimate]:
    usages: defaultdict[str, list[tuple[Model, Usage]]] = defaultdict(list)
    seen = set()
    for ask in asks:
        request = ask.request
        prefix = token_estimates.prefix_tokens(request)
        is_warm = (request.model, request.system, request.toolset) in seen and prefix >= _SHORTEST_CACHED_PREFIX
        seen.add((request.model, request.system, request.toolset))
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
