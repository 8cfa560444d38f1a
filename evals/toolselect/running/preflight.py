"""What can be known about a set of requests before any is sent."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from toolselect.core.arithmetic import sum_if_known
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers import limits, token_estimates
from toolselect.providers.limits import LimitViolation
from toolselect.providers.prices import cost_of
from toolselect.providers.reply import Usage
from toolselect.running.planned import PlannedRequest

_TYPICAL_OUTPUT_TOKENS = 150
_SHORTEST_CACHED_PREFIX = 1024


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What one model's requests should take."""

    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """With prompt caching at work."""
    cost_uncached: float | None


def limit_violations(requests: Iterable[PlannedRequest]) -> list[LimitViolation]:
    """What the providers would refuse or ignore, each thing once."""
    by_text: dict[str, LimitViolation] = {}
    checked: set[tuple[str, Toolset]] = set()
    for planned in requests:
        model, toolset = planned.request.model, planned.request.toolset
        for violation in limits.choice_violations(planned.request):
            by_text.setdefault(violation.text, violation._replace(location=planned.location or model.location))
        if (model.provider, toolset) not in checked:
            checked.add((model.provider, toolset))
            for violation in limits.toolset_violations(model, toolset):
                by_text.setdefault(violation.text, violation._replace(location=violation.location or model.location))
    return list(by_text.values())


def estimate(requests: Iterable[PlannedRequest]) -> list[Estimate]:
    usages: defaultdict[str, list[tuple[Model, Usage]]] = defaultdict(list)
    cached_prefixes = set()
    for planned in requests:
        request = planned.request
        prefix = (request.model, request.system, request.toolset)
        prefix_tokens = token_estimates.prefix_tokens(request)
        usage = Usage(
            input=token_estimates.request_tokens(request),
            cached=prefix_tokens if prefix in cached_prefixes else 0,
            output=_TYPICAL_OUTPUT_TOKENS,
        )
        usages[request.model.name].append((request.model, usage))
        if prefix_tokens >= _SHORTEST_CACHED_PREFIX:
            cached_prefixes.add(prefix)
    return [_add_up(name, of_model) for name, of_model in usages.items()]


def _add_up(name: str, usages: list[tuple[Model, Usage]]) -> Estimate:
    return Estimate(
        model=name,
        requests=len(usages),
        input_tokens=sum(usage.input for _, usage in usages),
        output_tokens=sum(usage.output for _, usage in usages),
        cost=sum_if_known((cost_of(model, usage) for model, usage in usages), digits=6),
        cost_uncached=sum_if_known((cost_of(model, usage._replace(cached=0)) for model, usage in usages), digits=6),
    )
