"""Answers the requests without tools that come before an agent's own, such as those for a title or a route."""

import json
from typing import Any

from toolselect.core.json_values import Json, at, text_of

_WORDS = "OK"
_DEEPEST_SCHEMA = 8
_SCHEMA_PATHS = (
    ("response_format", "json_schema", "schema"),
    ("text", "format", "schema"),
    ("output_config", "format", "schema"),
    ("output_format", "schema"),
    ("generationConfig", "responseJsonSchema"),
    ("generationConfig", "responseSchema"),
)


def side_reply(path: str, body: Json) -> tuple[str, str]:
    """The content type and the text of a short reply, in the request's format, streamed if it asks for that."""
    text = _text_for(body)
    model = text_of(body.get("model"))
    if "contents" in body:
        reply, events = _gemini(text)
    elif "input" in body:
        reply, events = _responses(text, model)
    elif "/converse" in path:
        reply, events = _bedrock(text), []
    elif "/chat" in path:
        reply, events = _chat(text, model)
    else:
        reply, events = _anthropic(text, model)
    if not body.get("stream") and ":stream" not in path:
        return "application/json", json.dumps(reply)
    return "text/event-stream", "".join(map(_event, events))


def _event(event: Json | str) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _text_for(body: Json) -> str:
    for path in _SCHEMA_PATHS:
        if schema := at(body, *path):
            return json.dumps(_instance(schema, schema, depth=0))
    wants_json = "json" in json.dumps([body.get("response_format"), at(body, "generationConfig", "responseMimeType")])
    return "{}" if wants_json else _WORDS


def _instance(schema: Any, root: Any, *, depth: int) -> Any:
    """The plainest value that fits."""
    if not isinstance(schema, dict) or depth > _DEEPEST_SCHEMA:
        return None
    if "$ref" in schema:
        return _instance(at(root, *text_of(schema["$ref"]).split("/")[1:]), root, depth=depth + 1)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _instance(options[0], root, depth=depth + 1)
    if schema.get("enum") or "const" in schema:
        return schema.get("const", schema.get("enum", [None])[0])
    if "properties" in schema:
        return {name: _instance(field, root, depth=depth + 1) for name, field in schema["properties"].items()}
    number = schema.get("minimum", 1)
    plainest = {"string": _WORDS, "integer": number, "number": number, "boolean": False, "array": [], "object": {}}
    return plainest.get(text_of(schema.get("type")).lower())


def _chat(text: str, model: str) -> tuple[Json, list[Json | str]]:
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    common = {"id": "chatcmpl-0", "created": 1, "model": model, "usage": usage}
    choice = {"index": 0, "finish_reason": "stop"}
    reply = common | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return reply, [common | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}, "[DONE]"]


def _responses(text: str, model: str) -> tuple[Json, list[Json | str]]:
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": "msg_0", "role": "assistant", "status": "completed", "content": [part]}
    usage: Json = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    reply = {"id": "resp_0", "object": "response", "created_at": 1, "model": model, "status": "completed"}
    reply |= {"output": [item], "usage": usage}
    place = {"item_id": "msg_0", "output_index": 0, "content_index": 0}
    events: list[Json] = [
        {"type": "response.created", "response": reply | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}},
        {"type": "response.content_part.added", "part": part | {"text": ""}, **place},
        {"type": "response.output_text.delta", "delta": text, **place},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": reply},
    ]
    return reply, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _anthropic(text: str, model: str) -> tuple[Json, list[Json | str]]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": "msg_0", "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage}
    ending = {"stop_reason": "end_turn", "stop_sequence": None}
    events: list[Json | str] = [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]
    return start | ending | {"content": [{"type": "text", "text": text}]}, events


def _gemini(text: str) -> tuple[Json, list[Json | str]]:
    candidate = {"index": 0, "content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    reply = {"candidates": [candidate], "usageMetadata": usage}
    return reply, [reply]


def _bedrock(text: str) -> Json:
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
        "metrics": {"latencyMs": 1},
    }
