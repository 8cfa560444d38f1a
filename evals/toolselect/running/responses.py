"""Turns an HTTP response into a recorded answer, or into the reason why it is none."""

from toolselect.core.json_values import at
from toolselect.errors import InputError
from toolselect.providers import prompt_truncation, token_estimates, wires
from toolselect.providers.prices import cost_of
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import CallStats, Fault, NoAnswer, Reply, charged
from toolselect.recordings.writer import Writer
from toolselect.running.queues import QueuedRequest
from toolselect.running.rate_limit import wait_hint
from toolselect.running.transport import Response, WorkerPool
from toolselect.wording import excerpt


def record_response(
    job: QueuedRequest, sent: bytes, response: Response, workers: WorkerPool, redactor: Redactor, writer: Writer
) -> float | None:
    """Records the answer and returns its cost. Raises NoAnswer otherwise."""
    request, queue = job.ask.request, job.queue
    body = redactor.body(request.model, response.json(), sent)
    reply = _read(job, response, body)
    if not queue.asked_context and prompt_truncation.may_be_ollama(queue.endpoint, body, reply.usage.input):
        queue.asked_context = True
        queue.context = prompt_truncation.context_size(workers.get("/api/ps"), request.model.id)
    prompt_truncation.require_whole(request, queue.endpoint, reply.usage.input, queue.context)
    usage = reply.usage
    if not usage.input and usage.cost is None:
        usage = usage._replace(input=token_estimates.request_tokens(request))
    cost = cost_of(request.model, usage)
    input_cost = cost and cost_of(request.model, usage._replace(output=0, cost=None))
    stats = CallStats(response.latency, cost, input_cost and cost and min(input_cost, cost))
    try:
        writer.add(request, job.ask.key, job.ask.draw, status=response.status, body=body, stats=stats)
    except InputError:
        raise NoAnswer(Fault.REQUEST, "The reply is nested too deeply to store. Set max_tokens.") from None
    return cost


def _read(job: QueuedRequest, response: Response, body: object) -> Reply:
    request = job.ask.request
    try:
        if response.status == 200 and isinstance(body, str):
            raise NoAnswer(Fault.OUTAGE, f"HTTP 200, but not JSON: {excerpt(body, 100)}")
        return wires.read(request.model, request.toolset, response.status, body)
    except NoAnswer as failure:
        failure.wait = wait_hint(response.headers) or failure.wait
        if at(body, "usage"):
            failure.charge = charged(at(body, "usage"))
        retryable = failure.fault in (Fault.OUTAGE, Fault.RATE_LIMIT)
        advice = response.headers.get("x-should-retry")
        if response.status == 402 and failure.wait:
            # OpenRouter, while credit is only held by requests in flight.
            failure.fault = Fault.RATE_LIMIT
        elif advice == "true" and not retryable:
            failure.fault = Fault.OUTAGE
        elif advice == "false" and retryable:
            failure.fault = Fault.REQUEST
        raise
