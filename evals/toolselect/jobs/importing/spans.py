"""Reads a span in the conventions of OpenTelemetry GenAI, OpenLLMetry or OpenInference."""

from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.jobs.importing.calls import LoggedCall, Reason, Unusable, decoded, first_of
from toolselect.jobs.importing.exchanges import read_messages
from toolselect.suite.traffic.turns import listed

_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion")
_ERROR_CODES = (2, "STATUS_CODE_ERROR", "ERROR", "Error")


def read_span(span: Json) -> LoggedCall:
    attributes = _attributes(span["attributes"])
    for event in listed(span.get("events")):
        attributes = _attributes(at(event, "attributes")) | attributes
    tree = _nested(attributes)
    _require_whole_call(span, tree)
    gen_ai = tree.get("gen_ai")
    llm = tree.get("llm")
    messages = _messages(at(gen_ai, "input", "messages"), at(llm, "input_messages") or at(gen_ai, "prompt"))
    if not messages:
        raise Unusable(Reason.NO_MESSAGES)
    # Several messages are several choices.
    reply = _messages(at(gen_ai, "output", "messages"), at(llm, "output_messages") or at(gen_ai, "completion"))
    if len(reply) > 1 and at(reply[0], "finish_reason"):
        reply = reply[:1]
    settings = decoded(at(llm, "invocation_parameters"))
    if at(settings, "previous_response_id"):
        raise Unusable(Reason.PARTIAL_HISTORY)
    return LoggedCall(
        turns=read_messages(messages),
        reply=read_messages(reply),
        tools=_tools(gen_ai, llm) or listed(at(settings, "tools")),
        tool_choice=at(settings, "tool_choice"),
        finish_reason=_finish_reason(tree, reply),
    )


def _is_model_call(span: Json, tree: Json) -> bool:
    kind = at(tree, "openinference", "span", "kind") or span.get("span_kind")
    operation = at(tree, "gen_ai", "operation", "name") or at(tree, "llm", "request", "type")
    has_messages = at(tree, "gen_ai", "input") or at(tree, "gen_ai", "prompt") or at(tree, "llm", "input_messages")
    if kind or operation:
        return kind == "LLM" or operation in _MODEL_OPERATIONS
    return bool(has_messages)


def _require_whole_call(span: Json, tree: Json) -> None:
    if not _is_model_call(span, tree):
        raise Unusable(Reason.NOT_A_CALL)
    if first_of(span, "droppedAttributesCount", "dropped_attributes_count", "dropped_attributes") not in (None, "0"):
        raise Unusable(Reason.DROPPED_ATTRIBUTES)
    if first_of(span.get("status"), "code", "status_code") in _ERROR_CODES:
        raise Unusable(Reason.FAILED)


def _finish_reason(tree: Json, reply: list[Any]) -> str:
    words = [at(message, "finish_reason") for message in reply]
    words += [at(tree, "llm", "finish_reason"), *listed(at(tree, "gen_ai", "response", "finish_reasons"))]
    return text_of(next(filter(None, words), ""))


def _tools(gen_ai: Any, llm: Any) -> list[Any]:
    tools = _numbered(at(gen_ai, "tool", "definitions") or at(llm, "request", "functions"))
    for tool in _numbered(at(llm, "tools")):
        tools.append(at(_nested(tool), "tool", "json_schema"))
    return [decoded(tool) for tool in tools]


def _messages(whole: Any, flattened: Any) -> list[Any]:
    if whole:
        messages = [decoded(message) for message in _numbered(whole)]
        if any(isinstance(message, str) for message in messages):
            raise Unusable(Reason.CUT_MESSAGES)
        return messages
    return [_flattened_message(_nested(item)) for item in _numbered(flattened)]


def _flattened_message(item: Json) -> Json:
    message = item["message"] if isinstance(item.get("message"), dict) else item
    blocks = [_nested(block).get("message_content") for block in _numbered(message.get("contents"))]
    calls = []
    for entry in _numbered(message.get("tool_calls")):
        call = _nested(entry)
        calls.append(call.get("tool_call") or {"id": call.get("id"), "function": call.get("function") or call})
    content = message.get("content") or blocks
    return message | {"content": content, "tool_calls": calls}


def _numbered(value: Any) -> list[Any]:
    """A list, also where its items were flattened to the keys 0, 1 and so on."""
    value = decoded(value)
    if isinstance(value, dict) and all(key.isdecimal() for key in value):
        return [value[key] for key in sorted(value, key=lambda key: (len(key), key))]
    return list(listed(value))


def _nested(attributes: Any) -> Json:
    """Turns {"a.b": 1} into {"a": {"b": 1}}."""
    tree: Json = {}
    if not isinstance(attributes, dict):
        return tree
    for key, value in attributes.items():
        *parents, last = key.split(".")
        branch = tree
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch.setdefault(last, value)
    return tree


def _attributes(written: Any) -> Json:
    """SDKs write a mapping. OTLP writes a list of keys and typed values."""
    written = decoded(written)
    if isinstance(written, dict):
        return written
    return {text_of(at(pair, "key")): _untyped(at(pair, "value")) for pair in listed(written)}


def _untyped(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kind, content = next(iter(value.items()), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_untyped(item) for item in listed(at(content, "values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(at(content, "values"))
    if kind in ("intValue", "int_value"):
        return at(decoded(f'{{"number": {content}}}'), "number")
    return content
