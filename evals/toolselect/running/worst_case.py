"""The most that a model's next request can cost, given all that its replies have shown."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from toolselect.core.tools import Tool, Toolset
from toolselect.providers import prices, token_estimates
from toolselect.providers.caching import cache_rule
from toolselect.providers.reply import Reply, Usage
from toolselect.providers.request import Request
from toolselect.providers.wires import wire_for
from toolselect.running import output_limits
from toolselect.running.output_limits import Objection
from toolselect.running.queues import QueuedRequest

# A count differs by a few tokens with the order of the tools, or with a setting.
_SLACK_TOKENS = 32
# A charge further above the list price than this is a fee for each request, which `dearest` covers.
_HIGHEST_MARKUP = 5.0
# A request that has no room even with this limit has a fault of its own.
_SMALL_LIMIT = 1024


class Quote(NamedTuple):
    """The most that one request can cost, in US dollars."""

    prompt: float
    per_output_token: float

    def cost(self, output_tokens: int) -> float:
        return self.prompt + output_tokens * self.per_output_token

    def tokens_for(self, dollars: float) -> int:
        """The longest reply that this sum pays for, after the prompt."""
        return int((dollars - self.prompt) / self.per_output_token)


class WorstCase:
    """Bounds on the prompts, replies and prices of one model."""

    def __init__(self, request: Request) -> None:
        model = request.model
        self.model = model
        self.in_flight = 0
        self.dearest = 0.0
        """The highest cost so far. A provider may ignore a limit, so no less is ever reserved."""
        self.has_answered = False
        self.longest_answer = 0
        self.longest_cut = 0
        """The highest limit of ours that has cut a reply short."""
        self.most_output = output_limits.own_limit(request) or output_limits.longest_possible_reply(model)
        """The longest that a reply can be with no limit of ours."""
        self.highest_limit = output_limits.highest_limit(model) or self.most_output
        self.thinking_budget = output_limits.thinking_budget(model)
        self.takes_limit = True
        requested = wire_for(model).requested_tier(model)
        # A provider with no capacity in the tier that was asked for may serve the standard one.
        self._tiers = {prices.STANDARD, prices.PRIORITY if requested == "auto" else requested}
        # With no tier named, OpenAI uses the one in the project's settings. The first reply shows which.
        self._may_be_priority = not requested and model.host.prices == "openai" and not model.price
        rule = cache_rule(model)
        self._bills_writes = rule is not None and rule.bills_writes
        self._markup = 1.0
        self._cut_subjects: dict[str, int] = {}
        self._prompt_tokens: dict[Request, int] = {}
        self._prefix_tokens: dict[Hashable, int] = {}

    def quote(self, prompt_tokens: int) -> Quote:
        """At the dearest rates that can apply, and with no help from the cache."""
        tiers = self._tiers | {prices.PRIORITY} if self._may_be_priority else self._tiers
        prompt = 0.0
        per_output_token = 0.0
        for tier in tiers:
            price_list = prices.price_list(self.model, tier)
            if price_list:
                rates = price_list.rates_for(prompt_tokens)
                input_rate = max(rates.input, rates.cache_write) if self._bills_writes else rates.input
                prompt = max(prompt, rates.request + prompt_tokens * input_rate)
                per_output_token = max(per_output_token, rates.output)
        return Quote(prompt=prompt * self._markup, per_output_token=per_output_token * self._markup)

    def prompt_tokens(self, request: Request, size: int) -> int:
        """The tightest bound on a prompt whose body has `size` bytes. The provider's own counts tighten it."""
        by_size = token_estimates.most_tokens(self.model, size)
        # There the provider adds whatever tools are found, so one count says nothing of the next.
        if request.provider_searches or request.offered.search:
            return by_size
        if request in self._prompt_tokens:
            return self._prompt_tokens[request] + _SLACK_TOKENS
        prefix = self._prefix_tokens.get(_prefix_of(request))
        if prefix is None:
            return by_size
        return min(by_size, prefix + token_estimates.most_tokens_after_prefix(request) + _SLACK_TOKENS)

    def note_answer(self, queued: QueuedRequest, reply: Reply, cost: float | None) -> None:
        self._cut_subjects.pop(queued.planned.subject, None)
        self.has_answered = True
        self.longest_answer = max(self.longest_answer, output_limits.reply_length(reply))
        self.note_cost(cost)

    def note_cost(self, cost: float | None) -> None:
        self.dearest = max(self.dearest, cost or 0.0)

    def note_cut(self, queued: QueuedRequest) -> None:
        self.longest_cut = max(self.longest_cut, queued.cut_at)
        self._cut_subjects[queued.planned.subject] = queued.cut_at

    def may_run_long(self, queued: QueuedRequest) -> bool:
        """Whether a reply to it, or to another draw of its case, was cut at a length that no answer has had."""
        return max(queued.cut_at, self._cut_subjects.get(queued.planned.subject, 0)) > self.longest_answer

    def note_objection(self, objection: Objection, queued: QueuedRequest, limit: int) -> bool:
        """Learns from the refusal of our limit. Returns whether the request is now worth another try."""
        if objection in (Objection.MISNAMED, Objection.UNSUPPORTED):
            self.takes_limit = False
            return True
        if objection is Objection.TOO_HIGH:
            # The model cannot write that much even with no limit.
            self.most_output = min(self.most_output, limit)
        elif limit <= self.thinking_budget + _SMALL_LIMIT:
            return False
        queued.highest_limit = self.thinking_budget + (limit - self.thinking_budget) // 4
        return True

    def note_usage(self, request: Request, usage: Usage) -> None:
        self._may_be_priority = False
        self._tiers.add(usage.tier)
        if usage.cache_written:
            self._bills_writes = True
        if not usage.input:
            return
        self._prompt_tokens[request] = usage.input
        self._prefix_tokens.setdefault(_prefix_of(request), usage.input)
        if usage.cost:
            # A router may choose a host that is dearer than the list says.
            listed = prices.cost_of(self.model, replace(usage, cost=None))
            if listed:
                self._markup = max(self._markup, min(usage.cost / listed, _HIGHEST_MARKUP))


def _prefix_of(request: Request) -> Hashable:
    return request.system, _in_any_order(request.offered), request.choice


@lru_cache(maxsize=1 << 12)
def _in_any_order(toolset: Toolset) -> frozenset[Tool]:
    return frozenset(toolset.tools)
