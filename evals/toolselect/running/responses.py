"""Turns an HTTP response into a recorded answer, or into the reason why it is none."""

from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from pydantic_core import to_json

from toolselect.core.json_values import at
from toolselect.errors import InputError
from toolselect.providers import prompt_truncation, token_estimates, wires
from toolselect.providers.endpoint import Endpoint
from toolselect.providers.prices import cost_of
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import CallStats, Fault, NoAnswer, Reply, Usage, charged
from toolselect.providers.request import Request
from toolselect.running import output_limits
from toolselect.running.budget import Budget
from toolselect.running.connection import TOO_DEEP, Response
from toolselect.running.queues import QueuedRequest
from toolselect.running.rate_limit import wait_hint
from toolselect.running.transport import WorkerPool
from toolselect.wording import excerpt

# A gateway stopped waiting, and the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (504, 524)


class Receipt(NamedTuple):
    """A reply of the model's, and what it cost."""

    reply: Reply
    cost: float | None
    """None where the price or a count of tokens is not known."""
    was_cut: bool
    """Whether our own output limit cut it short. Then it is no answer, and was not recorded."""


def record_response(
    queued: QueuedRequest,
    response: Response,
    *,
    sent: bytes,
    limit: int | None,
    workers: WorkerPool,
    redactor: Redactor,
    budget: Budget,
) -> Receipt:
    """Records the answer, unless `limit`, our own, cut it short. Raises NoAnswer where the response holds none."""
    planned = queued.planned
    request = planned.request
    body = redactor.body(request.model, response.json(), sent)
    reply = _read(request, response, body)
    stats = _call_stats(request, reply.usage, response.latency)
    cost = stats.cost if _is_counted(reply) else None
    try:
        _require_whole_prompt(queued, body, reply.usage.input, workers, budget)
        if limit and output_limits.was_cut(request.model, reply, limit):
            return Receipt(reply=reply, cost=cost, was_cut=True)
        _record(queued, response.status, body, stats)
    except NoAnswer as failure:
        failure.charge = cost
        raise
    return Receipt(reply=reply, cost=cost, was_cut=False)


def _record(queued: QueuedRequest, status: int, body: object, stats: CallStats) -> None:
    planned = queued.planned
    try:
        queued.writer.add(planned.request, planned.key, planned.draw, status=status, body=body, stats=stats)
    except InputError:
        raise NoAnswer(Fault.REQUEST, TOO_DEEP) from None


def _is_counted(reply: Reply) -> bool:
    """Whether the reply's usage tells all that it cost."""
    usage = reply.usage
    if usage.cost is not None:
        return True
    is_empty = not reply.calls and not reply.text
    return bool(usage.input and (usage.output or is_empty))


def _read(request: Request, response: Response, body: object) -> Reply:
    try:
        if response.status == 200 and isinstance(body, str):
            raise NoAnswer(Fault.OUTAGE, f"HTTP 200, but not JSON: {excerpt(body, 100)}")
        return wires.read(request, response.status, body)
    except NoAnswer as failure:
        failure.wait = wait_hint(response.headers) or failure.wait
        failure.fault = _fault_by_headers(failure, response)
        usage = at(body, "usage") or at(body, "usageMetadata")
        if usage:
            failure.charge = charged(usage)
        elif _may_be_billed(failure, response):
            failure.charge = None
        raise


def _may_be_billed(failure: NoAnswer, response: Response) -> bool:
    if 200 <= response.status < 300:
        # These two are refusals at the door, even inside a 200.
        return failure.fault not in (Fault.RATE_LIMIT, Fault.MODEL)
    return response.status in _GATEWAY_TIMEOUTS


def _fault_by_headers(failure: NoAnswer, response: Response) -> Fault:
    """A provider's own advice on retrying overrules what the status and the body suggest."""
    if response.status == 402 and failure.wait:
        # OpenRouter, while credit is only held by requests in flight.
        return Fault.RATE_LIMIT
    retryable = failure.fault in (Fault.OUTAGE, Fault.RATE_LIMIT)
    advice = response.headers.get("x-should-retry")
    if advice == "true" and not retryable:
        return Fault.OUTAGE
    if advice == "false" and retryable:
        return Fault.REQUEST
    return failure.fault


def _require_whole_prompt(
    queued: QueuedRequest, body: object, tokens_read: int, workers: WorkerPool, budget: Budget
) -> None:
    request, queue = queued.planned.request, queued.queue
    if not queue.has_asked_context_size and prompt_truncation.may_be_ollama(queue.endpoint, body, tokens_read):
        queue.has_asked_context_size = True
        queue.context_size = prompt_truncation.context_size(workers.get("/api/ps"), request.model.id)
    prompt_truncation.require_whole(request, queue.endpoint, tokens_read, queue.context_size)
    if queue.context_size and request not in queue.read_whole:
        count_tokens = partial(_count_tokens, queue.endpoint, workers, budget)
        prompt_truncation.require_whole_history(request, tokens_read, queue.context_size, count_tokens)
        queue.read_whole.add(request)


def _count_tokens(endpoint: Endpoint, workers: WorkerPool, budget: Budget, request: Request) -> int:
    """How many tokens of the prompt the server reads, or 0 if it may not be asked. Its reply is not recorded."""
    if not budget.count_probe():
        return 0
    path, body = wires.build(request)
    reply = workers.fetch(workers.prepare("POST", endpoint.url(path), endpoint.headers, to_json(body)))
    return wires.wire_for(request.model).read_usage(reply).input


def _call_stats(request: Request, usage: Usage, latency: float) -> CallStats:
    if not usage.input and usage.cost is None:
        usage = replace(usage, input=token_estimates.request_tokens(request))
    cost = cost_of(request.model, usage)
    if not cost:
        return CallStats(latency=latency, cost=cost, input_cost=cost)
    input_cost = cost_of(request.model, replace(usage, output=0, cost=None))
    if input_cost is not None:
        # The host's own charge can be below the list price of the prompt alone.
        input_cost = min(input_cost, cost)
    return CallStats(latency=latency, cost=cost, input_cost=input_cost)
