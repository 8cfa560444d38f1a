"""What can be known about a set of requests before any is sent."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.arithmetic import sum_if_known
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers import limits, token_estimates
from toolselect.providers.caching import cache_rule
from toolselect.providers.limits import LimitViolation
from toolselect.providers.prices import cost_of
from toolselect.providers.reply import Usage
from toolselect.providers.request import Request
from toolselect.providers.wires import wire_for
from toolselect.recordings.sizes import TOO_LARGE, SizeCheck
from toolselect.running.planned import PlannedRequest

_TYPICAL_OUTPUT_TOKENS = 150
# What the calls and results before a later turn add to its prompt.
_TYPICAL_EARLIER_TURNS_TOKENS = 100


class ExtraDraws(Struct, frozen=True):
    """Requests that may follow, such as confirming draws or later turns. They are spread evenly over `pool`."""

    pool: list[PlannedRequest]
    usual: int
    most: int

    def __add__(self, other: "ExtraDraws") -> "ExtraDraws":
        return ExtraDraws(pool=self.pool + other.pool, usual=self.usual + other.usual, most=self.most + other.most)


class Estimate(Struct, frozen=True, kw_only=True):
    """What one model's requests should take."""

    model: str
    requests: int
    """Those that are sure to be sent. The tokens and costs include the usual number of those that may follow."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """With prompt caching at work."""
    cost_uncached: float | None
    confirming_draws: int
    most_confirming_draws: int
    later_turns: int
    most_cost: float | None
    """With the most confirming draws and later turns."""


class _Account(NamedTuple):
    """Whose requests are added up. Two suites can have a model of one name, and only one of them its price."""

    name: str
    is_priced: bool


def limit_violations(requests: Iterable[PlannedRequest]) -> list[LimitViolation]:
    """What the providers would refuse or ignore, each thing once."""
    by_text: dict[str, LimitViolation] = {}
    checked: set[tuple[Model, Toolset]] = set()
    sizes = SizeCheck()
    for planned in requests:
        model, toolset = planned.request.model, planned.request.toolset
        if sizes.adds_too_large_a_part(planned.request, planned.key):
            by_text.setdefault(TOO_LARGE, LimitViolation(text=TOO_LARGE, blocks=True, location=planned.location))
        for violation in limits.choice_violations(planned.request):
            by_text.setdefault(violation.text, violation._replace(location=planned.location or model.location))
        if (model, toolset) not in checked:
            checked.add((model, toolset))
            for violation in limits.toolset_violations(model, toolset):
                by_text.setdefault(violation.text, violation._replace(location=violation.location or model.location))
    return list(by_text.values())


def estimate(
    requests: Iterable[PlannedRequest], confirming: ExtraDraws | None = None, later_turns: ExtraDraws | None = None
) -> list[Estimate]:
    """One estimate for each model that is, or may be, asked."""
    bills: defaultdict[_Account, _Bill] = defaultdict(_Bill)
    for request, times in Counter(planned.request for planned in requests).items():
        bills[_account_of(request)].add(request, times)
    sure = {account: bill.requests for account, bill in bills.items()}
    confirming = _or_nothing(confirming)
    later_turns = _or_nothing(later_turns)
    most = defaultdict(_Bill, {account: bill.copy() for account, bill in bills.items()})

    usual_draws = _spread(bills, confirming.pool, confirming.usual)
    usual_turns = _spread(bills, later_turns.pool, later_turns.usual, is_later_turn=True)
    most_draws = _spread(most, confirming.pool, confirming.most)
    _spread(most, later_turns.pool, later_turns.most, is_later_turn=True)
    return [
        Estimate(
            model=account.name,
            requests=round(sure.get(account, 0)),
            input_tokens=bills[account].input_tokens,
            output_tokens=bills[account].output_tokens,
            cost=bills[account].cost(cached=True),
            cost_uncached=bills[account].cost(cached=False),
            confirming_draws=round(usual_draws[account]),
            most_confirming_draws=round(most_draws[account]),
            later_turns=round(usual_turns[account]),
            most_cost=most[account].cost(cached=True),
        )
        for account in most
    ]


def _account_of(request: Request) -> _Account:
    model = request.model
    return _Account(name=model.name, is_priced=cost_of(model, Usage(input=1, output=1)) is not None)


def _or_nothing(extra: ExtraDraws | None) -> ExtraDraws:
    if extra and extra.most:
        return extra
    return ExtraDraws(pool=[], usual=0, most=0)


class _Bill(Struct):
    """One model's requests. One that may not be sent counts as a fraction."""

    usages: defaultdict[tuple[Model, Usage], float] = field(default_factory=lambda: defaultdict(float))
    """How often each usage is expected."""
    sent: defaultdict[Hashable, float] = field(default_factory=lambda: defaultdict(float))
    """How often each prefix has been sent."""

    def copy(self) -> "_Bill":
        return _Bill(usages=self.usages.copy(), sent=self.sent.copy())

    @property
    def requests(self) -> float:
        return sum(self.usages.values())

    @property
    def input_tokens(self) -> int:
        return round(sum(usage.input * times for (_, usage), times in self.usages.items()))

    @property
    def output_tokens(self) -> int:
        return round(sum(usage.output * times for (_, usage), times in self.usages.items()))

    def cost(self, *, cached: bool) -> float | None:
        costs = []
        for (model, usage), times in self.usages.items():
            cost = cost_of(model, usage if cached else replace(usage, cached=0, cache_written=0))
            costs.append(None if cost is None else cost * times)
        return sum_if_known(costs, digits=6)

    def add(self, request: Request, times: float, *, longer_by: int = 0) -> None:
        model = request.model
        users_limit = wire_for(model).output_limit(model.params)
        usage = Usage(
            input=token_estimates.request_tokens(request) + longer_by,
            output=min(_TYPICAL_OUTPUT_TOKENS, users_limit or _TYPICAL_OUTPUT_TOKENS),
        )
        rule = cache_rule(model)
        if rule is None:
            self.usages[model, usage] += times
            return
        prefix = (model, request.offered, request.system)
        tools = (model, request.offered)
        cacheable = rule.cacheable(token_estimates.prefix_tokens(request))
        # The first request with a prefix fills the cache, and the others read it.
        first = min(times, max(1 - self.sent[prefix], 0))
        if first:
            read = 0
            if rule.caches_tools_alone and self.sent[tools] >= 1:
                read = rule.cacheable(token_estimates.toolset_tokens(request.offered))
            written = cacheable - read if rule.bills_writes else 0
            self.usages[model, replace(usage, cached=read, cache_written=written)] += first
        self.usages[model, replace(usage, cached=cacheable)] += times - first
        self.sent[prefix] += times
        self.sent[tools] += times


def _added_in_later_turns(request: Request) -> int:
    toolset = request.toolset
    if toolset.search is None or toolset.search_tool is None or not toolset.deferred:
        return _TYPICAL_EARLIER_TURNS_TOKENS
    share_found = min(1, toolset.search.limit / len(toolset.deferred))
    found = share_found * token_estimates.toolset_tokens(toolset, deferred_only=True)
    return _TYPICAL_EARLIER_TURNS_TOKENS + round(found)


def _spread(
    bills: defaultdict[_Account, _Bill], pool: list[PlannedRequest], total: int, *, is_later_turn: bool = False
) -> defaultdict[_Account, float]:
    """Adds `total` requests like those of the pool, and returns how many of them go to each model."""
    by_model: defaultdict[_Account, float] = defaultdict(float)
    for request, in_pool in Counter(planned.request for planned in pool).items():
        times = total * in_pool / len(pool)
        bills[_account_of(request)].add(
            request, times, longer_by=_added_in_later_turns(request) if is_later_turn else 0
        )
        by_model[_account_of(request)] += times
    return by_model
