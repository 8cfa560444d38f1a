"""Chat Completions: OpenAI's older format, and that of most other hosts."""

import json

from toolselect.core.json_values import Json, at, text_of
from toolselect.providers.reply import (
    Call,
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
from toolselect.providers.wires.anthropic import CACHE_MARK

ECHOES = ("prompt", "prompt_token_ids", "prompt_logprobs")

_FINISH_REASONS = {
    "length": FinishReason.TRUNCATED,
    "model_length": FinishReason.TRUNCATED,
    "max_tokens": FinishReason.TRUNCATED,
    "max_output_tokens": FinishReason.TRUNCATED,
    "content_filter": FinishReason.REFUSED,
    "refusal": FinishReason.REFUSED,
    "malformed_function_call": FinishReason.MALFORMED,
    "unexpected_tool_call": FinishReason.MALFORMED,
}
_OUTAGES = ("error", "insufficient_system_resource", "abort", "aborted", "cancelled")


def build(request: Request) -> tuple[str, Json]:
    model = request.model
    is_openrouter = model.provider == "openrouter"
    tools = [
        {"type": "function", "function": request.declaration(tool, "parameters")} for tool in request.toolset.tools
    ]
    messages: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
    if is_openrouter and "claude" in model.id.lower():
        # Tools come before the system prompt in Claude's prefix, so a mark on the prompt covers both.
        if request.system:
            messages[0]["content"] = [{"type": "text", "text": request.system, **CACHE_MARK}]
        elif tools:
            tools[-1] |= CACHE_MARK
    for turn in request.turns():
        if turn.role == "assistant":
            messages.append(_assistant(turn, request))
            messages += [{"role": "tool", "tool_call_id": c.id, "content": c.result.text} for c in turn.calls]
            continue
        if model.provider == "mistral" and messages and messages[-1]["role"] == "tool":
            # Mistral refuses a user turn straight after a result.
            messages.append({"role": "assistant", "content": "."})
        messages.append({"role": "user", "content": turn.text})
    body: Json = {"model": model.id, "messages": messages}
    if tools:
        body["tools"] = tools
    if request.choice:
        name = request.forced_name
        body["tool_choice"] = {"type": "function", "function": {"name": name}} if name else request.choice
    if is_openrouter and model.params:
        body["provider"] = {"require_parameters": True}
    return "/chat/completions", merged(body, model.params)


def _assistant(turn: Turn, request: Request) -> Json:
    sent = turn.body["choices"][0]["message"] if turn.body else {}
    message: Json = {"role": "assistant", "content": turn.text or None}
    message |= {key: value for key, value in sent.items() if value not in (None, []) and key != "function_call"}
    if turn.calls:
        originals = sent.get("tool_calls") or [{}] * len(turn.calls)
        message["tool_calls"] = []
        for original, made in zip(originals, turn.calls, strict=True):
            arguments = at(original, "function", "arguments")
            # Local servers parse earlier arguments for their templates, and refuse broken ones.
            if not isinstance(arguments, str) or not arguments or (request.model.host.local and not made.arguments):
                arguments = json.dumps(made.arguments, ensure_ascii=False)
            function = {"name": made.name, "arguments": arguments}
            message["tool_calls"].append({**original, "id": made.id, "type": "function", "function": function})
        if request.model.provider == "deepseek":
            message.setdefault("reasoning_content", "")
    return message


def read(body: Json) -> Reply:
    if "choices" not in body:
        raise unknown_shape(body)
    choices = objects(body["choices"], body)
    if not choices:
        raise ErrorInside("The reply holds no choices.")
    choice = choices[0]
    finish, native = text_of(choice.get("finish_reason")).lower(), text_of(choice.get("native_finish_reason")).lower()
    finish_reason = _FINISH_REASONS.get(finish) or _FINISH_REASONS.get(native, FinishReason.FINISHED)
    if finish_reason is not FinishReason.MALFORMED and (choice.get("error") or finish in _OUTAGES):
        raise ErrorInside(choice.get("error") or f"The reply ended with {finish}.")
    message = choice.get("message")
    if not isinstance(message, dict) and (
        finish_reason is FinishReason.FINISHED or message is not None or "text" in choice
    ):
        raise unknown_shape(body)
    message = message or {}
    text, refusal = message.get("content"), text_of(message.get("refusal"))
    if not isinstance(text, str):
        parts = objects(text, body)
        if any(part.get("type") in ("tool_use", "function_call", "tool_call") for part in parts):
            raise unknown_shape(body)
        text = "".join(text_of(part.get("text")) for part in parts if part.get("type") == "text")
        refusal += "".join(text_of(part.get("refusal")) for part in parts)
    return Reply(
        _calls(message, body), refusal or text, FinishReason.REFUSED if refusal else finish_reason, _usage(body)
    )


def _calls(message: Json, body: Json) -> list[Call]:
    items = objects(message.get("tool_calls"), body)
    if not items and message.get("function_call"):
        items = [{"function": message["function_call"]}]
    if not items and any("call" in key.lower() and value for key, value in message.items()):
        raise unknown_shape(body)
    functions = [item.get("function") or item.get("custom") or item for item in items]
    return [
        call(at(function, "name"), at(function, "arguments"), item.get("id"))
        for item, function in zip(items, functions, strict=True)
    ]


def _usage(body: Json) -> Usage:
    usage = body.get("usage")
    prompt, completion = tokens(usage, "prompt_tokens"), tokens(usage, "completion_tokens")
    cached = (
        tokens(usage, "prompt_tokens_details", "cached_tokens")
        or tokens(usage, "cached_tokens")
        or tokens(usage, "prompt_cache_hit_tokens")
    )
    written = tokens(usage, "prompt_tokens_details", "cache_write_tokens")
    # xAI and Google leave reasoning out of the completion, but not out of the total.
    output = max(completion, tokens(usage, "total_tokens") - prompt) if prompt else completion
    return Usage(prompt, min(cached, prompt), written, output, charged(usage))
