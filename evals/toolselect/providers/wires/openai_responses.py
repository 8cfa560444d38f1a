"""OpenAI Responses."""

import json

from toolselect.core.json_values import Json, at, text_of
from toolselect.providers.reply import (
    ErrorInside,
    FinishReason,
    Reply,
    Usage,
    call,
    charged,
    objects,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request, Turn, merged

ECHOES = (
    *("tools", "tool_choice", "instructions", "input", "input_messages", "prompt", "text", "metadata"),
    *("safety_identifier", "prompt_cache_key", "billing"),
)

_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}


def build(request: Request) -> tuple[str, Json]:
    items: list[Json] = []
    for turn in request.turns():
        items += _own_items(turn) if turn.body else _written_items(turn)
        items += [{"type": "function_call_output", "call_id": c.id, "output": c.result.text} for c in turn.calls]
    body: Json = {"model": request.model.id, "input": items, "store": False}
    if request.system:
        body["instructions"] = request.system
    if request.toolset.tools:
        # Left out, strict turns itself on and the server rewrites the schema.
        body["tools"] = [
            {"type": "function", **request.declaration(tool, "parameters"), "strict": tool.strict}
            for tool in request.toolset.tools
        ]
    if request.choice:
        name = request.forced_name
        body["tool_choice"] = {"type": "function", "name": name} if name else request.choice
    params = {_RENAMED.get(key, key): value for key, value in request.model.params.items()}
    if "reasoning_effort" in params:
        params = merged({"reasoning": {"effort": params.pop("reasoning_effort")}}, params)
    return "/responses", merged(body, params)


def _written_items(turn: Turn) -> list[Json]:
    said: list[Json] = [{"role": turn.role, "content": turn.text}] if turn.text else []
    return said + [
        {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": json.dumps(c.arguments)}
        for c in turn.calls
    ]


def _own_items(turn: Turn) -> list[Json]:
    ids = (made.id for made in turn.calls)
    items = [
        {**item, "call_id": next(ids)} if item.get("type") == "function_call" else item
        for item in at(turn.body, "output")
    ]
    # Nothing is stored, so the server cannot look up reasoning that came without its content, nor what refers to it.
    whole = [i for i in items if i.get("type") != "reasoning" or i.get("encrypted_content") or i.get("content")]
    if len(whole) == len(items):
        return items
    return [{key: value for key, value in item.items() if key != "id"} for item in whole]


def read(body: Json) -> Reply:
    status = body.get("status")
    if status in ("failed", "cancelled", "queued", "in_progress"):
        raise ErrorInside(f"The response is {status}.")
    if not isinstance(body.get("output"), list) and not (body.get("object") == "response" and "output" in body):
        raise unknown_shape(body)
    items = objects(body["output"], body)
    calls = [
        call(item.get("name"), item.get("arguments"), item.get("call_id"))
        for item in items
        if item.get("type") == "function_call"
    ]
    parts = [part for item in items if item.get("type") == "message" for part in objects(item.get("content"), body)]
    text = "".join(text_of(part.get("text")) for part in parts if part.get("type") in ("output_text", "text"))
    refusal = "".join(text_of(part.get("refusal")) for part in parts)
    if refusal or at(body, "incomplete_details", "reason") == "content_filter":
        finish_reason = FinishReason.REFUSED
    else:
        finish_reason = FinishReason.TRUNCATED if status == "incomplete" else FinishReason.FINISHED
    usage = body.get("usage")
    total = tokens(usage, "input_tokens")
    cached = min(total, tokens(usage, "input_tokens_details", "cached_tokens"))
    written = tokens(usage, "input_tokens_details", "cache_write_tokens")
    return Reply(
        calls,
        refusal or text,
        finish_reason,
        Usage(total, cached, written, tokens(usage, "output_tokens"), charged(usage)),
    )
