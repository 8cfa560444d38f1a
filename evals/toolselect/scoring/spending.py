"""The tokens, money and time behind a set of answers."""

import math
from statistics import median

from msgspec import Struct

from toolselect.core.arithmetic import sum_if_known
from toolselect.core.case import Case
from toolselect.providers.reply import CallStats, Usage
from toolselect.providers.token_estimates import tools_share
from toolselect.scoring.answer import Answer

_DIGITS = 10


class Spending(Struct, frozen=True):
    """What a set of answers took, later turns included. None stands for an amount that is not known."""

    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None
    cost_per_1000: float | None
    """For 1,000 first turns, with the later turns that follow them."""
    median_latency: float | None
    p95_latency: float | None
    tool_list_tokens: int | None
    """An estimate for one request, as is `tool_list_cost`."""
    tool_list_cost: float | None


def spending_of(answers: list[Answer]) -> Spending:
    """Cases that make the same request share its record, so each record is counted once."""
    distinct = list({answer.record.id: answer for answer in answers}.values())
    usages, call_stats = _all_turns(distinct, answers)
    tool_list_tokens, tool_list_cost = _tool_list_estimates(distinct)
    latencies = sorted([stats.latency for stats in call_stats])
    cost = sum_if_known([stats.cost for stats in call_stats], digits=_DIGITS)
    return Spending(
        input_tokens=sum([usage.input for usage in usages]),
        cached_tokens=sum([usage.cached for usage in usages]),
        output_tokens=sum([usage.output for usage in usages]),
        cost=cost,
        cost_per_1000=_cost_per_1000(cost, requests=len(distinct)),
        p95_latency=latencies[math.ceil(0.95 * len(latencies)) - 1] if latencies else None,
        median_latency=round(median(latencies), 3) if latencies else None,
        tool_list_tokens=tool_list_tokens,
        tool_list_cost=tool_list_cost,
    )


def _all_turns(distinct: list[Answer], answers: list[Answer]) -> tuple[list[Usage], list[CallStats]]:
    """Answers that share a record can still go on differently, so the other turns come from them all."""
    usages = [answer.reply.usage for answer in distinct]
    call_stats = [answer.record.stats for answer in distinct]
    for usage, stats in _other_turns(answers):
        usages.append(usage)
        call_stats.append(stats)
    return usages, call_stats


def _cost_per_1000(cost: float | None, *, requests: int) -> float | None:
    if cost is None or not requests:
        return None
    return round(1000 * cost / requests, 6)


def _other_turns(answers: list[Answer]) -> list[tuple[Usage, CallStats]]:
    by_record: dict[str, tuple[Usage, CallStats]] = {}
    for answer in answers:
        if answer.attempt:
            by_record.update(answer.attempt.later_turns)
        if answer.lead_in:
            by_record.update({turn.record.id: (turn.reply.usage, turn.record.stats) for turn in answer.lead_in.turns})
    return list(by_record.values())


def _tool_list_estimates(answers: list[Answer]) -> tuple[int | None, float | None]:
    """Its tokens and its cost, in one request."""
    shares: dict[Case, float] = {}
    tokens = []
    costs = []
    for answer in answers:
        share = shares.get(answer.case)
        if share is None:
            share = shares[answer.case] = _tool_list_share(answer)
        reply, record = answer.turns[0] if answer.lead_in else (answer.reply, answer.record)
        # Zero means that the provider gave no count.
        if reply.usage.input:
            tokens.append(reply.usage.input * share)
        if record.stats.input_cost is not None:
            costs.append(record.stats.input_cost * share)
    mean_tokens = _mean(tokens)
    mean_cost = _mean(costs) if len(costs) == len(answers) else None
    return None if mean_tokens is None else round(mean_tokens), mean_cost


def _tool_list_share(answer: Answer) -> float:
    """The part of its first request that is the tool list."""
    hidden = answer.lead_in is not None and answer.lead_in.first_request.hides_tools
    return tools_share(answer.toolset, answer.case, hidden=hidden)


def _mean(values: list[float]) -> float | None:
    if not values:
        return None
    total = round(math.fsum(values), _DIGITS)
    return round(total / len(values), _DIGITS)
