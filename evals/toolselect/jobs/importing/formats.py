"""Finds the model calls in a record, by its shape."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from toolselect.core.json_values import Json, at, text_of
from toolselect.jobs.importing.calls import LoggedCall, Reason, Unusable, decoded, first_of
from toolselect.jobs.importing.exchanges import read_exchange, read_messages
from toolselect.jobs.importing.spans import read_span
from toolselect.suite.traffic.requests import is_request, read_request
from toolselect.suite.traffic.turns import listed

# The lists in which OTLP and the pages of an export hold their records.
_OTLP_SPANS = ("resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans", "batches")
_OTLP_LOGS = ("resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records")
_WRAPPERS = (*_OTLP_SPANS, *_OTLP_LOGS, "spans", "observations", "runs", "data")
_REQUEST_KEYS = ("request", "request_body", "requestBody", "req", "input")
_RESPONSE_KEYS = ("response", "response_body", "responseBody", "res", "output")


def calls_in(record: Any) -> Iterator[LoggedCall | Reason]:
    waiting = [record]
    while waiting:
        item = waiting.pop()
        inner = item if isinstance(item, list) else first_of(item, *_WRAPPERS)
        if isinstance(inner, list):
            waiting += reversed(inner)
        elif isinstance(item, dict):
            waiting += reversed(listed(item.get("child_runs")))
            yield from _calls_in_object(item)
        else:
            yield item if isinstance(item, Reason) else Reason.NOT_A_CALL


def _calls_in_object(record: Json) -> Iterator[LoggedCall | Reason]:
    if "run_type" in record:
        yield _attempt(_langsmith_run, record)
    elif text_of(record.get("type")).upper() == "GENERATION":
        yield _attempt(_langfuse_generation, record)
    elif "attributes" in record:
        yield _attempt(read_span, record)
    elif first_of(record, "messages", "contents") and record.keys().isdisjoint(_RESPONSE_KEYS):
        yield from _fine_tuning_calls(record)
    else:
        yield _attempt(_plain_exchange, record)


def _attempt(read: Callable[[Json], LoggedCall], record: Json) -> LoggedCall | Reason:
    try:
        return read(record)
    except Unusable as unusable:
        return unusable.reason
    except RecursionError:
        return Reason.UNWRITABLE


def _plain_exchange(record: Json) -> LoggedCall:
    request = _body(first_of(record, *_REQUEST_KEYS))
    if not is_request(request):
        if not is_request(record) or "tools" not in record:
            raise Unusable(Reason.NOT_A_CALL)
        request = record
    response = first_of(record, *_RESPONSE_KEYS)
    status = first_of(record, "status", "status_code") or first_of(response, "status", "status_code")
    if record.get("error") or (isinstance(status, int) and status >= 400):
        raise Unusable(Reason.FAILED)
    return read_exchange(request, _body(response))


def _body(value: Any) -> Any:
    """Proxies, batch files and Bedrock's invocation logs put a body beside its headers."""
    value = decoded(value)
    return decoded(first_of(value, "body", "inputBodyJson", "outputBodyJson")) or value


def _langsmith_run(run: Json) -> LoggedCall:
    if run["run_type"] != "llm":
        raise Unusable(Reason.NOT_A_CALL)
    if run.get("error"):
        raise Unusable(Reason.FAILED)
    settings = at(decoded(run.get("extra")), "invocation_params")
    return read_exchange(decoded(run.get("inputs")), decoded(run.get("outputs")), settings=settings)


def _langfuse_generation(generation: Json) -> LoggedCall:
    if generation.get("level") == "ERROR":
        raise Unusable(Reason.FAILED)
    call = read_exchange(decoded(generation.get("input")), decoded(generation.get("output")))
    definitions = decoded(first_of(generation, "tool_definitions", "toolDefinitions"))
    if not call.tools and isinstance(definitions, dict):
        call = replace(call, tools=[{"name": name} for name in definitions])
    names = listed(first_of(generation, "tool_call_names", "toolCallNames"))
    if names and not any(turn.calls for turn in call.reply):
        named = read_messages({"role": "assistant", "tool_calls": [{"function": {"name": name}} for name in names]})
        call = replace(call, reply=named)
    return call


def _fine_tuning_calls(conversation: Json) -> Iterator[LoggedCall | Reason]:
    """Each turn of the assistant answers the turns before it."""
    messages = [item for item in listed(first_of(conversation, "messages", "contents")) if isinstance(item, dict)]
    places = [place for place, message in enumerate(messages) if message.get("role") in ("assistant", "model")]
    # A conversation that ends otherwise is a request, whose history an earlier request has given already.
    if not places or (places[-1] < len(messages) - 1 and "model" in conversation):
        yield Reason.NO_REPLY
        return
    request = read_request(conversation)
    for place in places:
        if messages[place].get("weight") == 0:
            yield Reason.NOT_A_LABEL
            continue
        reply = read_messages(messages[place])
        yield LoggedCall(turns=read_messages(messages[:place]), reply=reply, tools=request.tools)
