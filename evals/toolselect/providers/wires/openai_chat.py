"""Chat Completions: OpenAI's older format, and that of most other hosts."""

import json
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, ToolChoice
from toolselect.providers.reply import (
    Call,
    ErrorInside,
    FinishReason,
    Reply,
    Usage,
    call,
    charged,
    object_list,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.anthropic import CACHE_MARK
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, Wire
from toolselect.providers.wires.params import merge
from toolselect.providers.wires.turns import AnsweredCall, Turn, turns_of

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
# These finish reasons mean that the server gave up, and not that the model stopped.
_OUTAGES = ("error", "insufficient_system_resource", "abort", "aborted", "cancelled")
# Other formats put calls among the content. Here, one must not pass for no call.
_CALL_PARTS = ("tool_use", "function_call", "tool_call")


class ChatWire(Wire):
    """OpenAI's Chat Completions API, with the quirks of the hosts that copy it."""

    display_name = "Chat"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    output_limit_keys = ("max_tokens", "max_completion_tokens")
    unrecorded_keys = ("prompt", "prompt_token_ids", "prompt_logprobs")

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {"model": model.id, "messages": self._messages(request)}
        if request.toolset.tools:
            body["tools"] = self._tools(request)
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        if model.provider == "openrouter":
            _adapt_to_openrouter(body, request)
        body = merge(body, model.params)
        if request.reply_schema:
            definition = {"name": REPLY_SCHEMA_NAME, "schema": request.reply_schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": definition}
        return "/chat/completions", body

    def _messages(self, request: Request) -> list[Json]:
        messages: list[Json] = []
        if request.prompt:
            messages.append({"role": "system", "content": request.prompt})
        for turn in turns_of(request, self.name_rule):
            if turn.role == "assistant":
                messages.append(_assistant_message(turn, request.model))
                for answered in turn.calls:
                    messages.append({"role": "tool", "tool_call_id": answered.id, "content": answered.result.text})
            else:
                # Mistral refuses a user turn straight after a result.
                if request.model.provider == "mistral" and messages and messages[-1]["role"] == "tool":
                    messages.append({"role": "assistant", "content": "."})
                messages.append({"role": "user", "content": turn.text})
        return messages

    def _tools(self, request: Request) -> list[Json]:
        tools = []
        for tool in request.toolset.tools:
            tools.append({"type": "function", "function": self.declaration(tool, schema_key="parameters")})
        return tools

    def _tool_choice(self, choice: ToolChoice) -> Json | str:
        if isinstance(choice, NamedTool):
            return {"type": "function", "function": {"name": self.tool_name(choice.name)}}
        return choice

    def read(self, body: Json) -> Reply:
        choice = _first_choice(body)
        finish_reason = _read_finish_reason(choice)
        message = choice.get("message")
        if not isinstance(message, dict):
            # Only a reply that was stopped may lack its message. `text` belongs to the older Completions format.
            if message is not None or finish_reason is FinishReason.FINISHED or "text" in choice:
                raise unknown_shape(body)
            message = {}
        text, refusal = _read_content(message, body)
        if refusal:
            text = refusal
            finish_reason = FinishReason.REFUSED
        return Reply(
            calls=_read_calls(message, body),
            text=text,
            finish_reason=finish_reason,
            usage=_read_usage(body.get("usage")),
        )


def _adapt_to_openrouter(body: Json, request: Request) -> None:
    if "claude" in request.model.id.lower():
        # Tools come before the system prompt in Claude's prefix, so a mark on the prompt covers both.
        if request.prompt:
            body["messages"][0]["content"] = [{"type": "text", "text": request.prompt, **CACHE_MARK}]
        elif request.toolset.tools:
            body["tools"][-1].update(CACHE_MARK)
    if request.model.params or request.reply_schema:
        # Without this, OpenRouter may choose a host that ignores them.
        body["provider"] = {"require_parameters": True}


def _assistant_message(turn: Turn, model: Model) -> Json:
    """A recorded turn keeps the fields that the host gave it, such as its reasoning."""
    recorded: Json = {}
    if turn.body:
        recorded = turn.body["choices"][0]["message"]
    message: Json = {"role": "assistant", "content": turn.text or None}
    for key, value in recorded.items():
        if key != "function_call" and value not in (None, []):
            message[key] = value
    if turn.calls:
        message["tool_calls"] = _tool_calls(turn.calls, recorded, model)
        # DeepSeek refuses an earlier call that lacks this field.
        if model.provider == "deepseek":
            message.setdefault("reasoning_content", "")
    return message


def _tool_calls(calls: list[AnsweredCall], recorded_message: Json, model: Model) -> list[Json]:
    originals = recorded_message.get("tool_calls") or [{}] * len(calls)
    items = []
    for answered, original in zip(calls, originals, strict=True):
        arguments = text_of(at(original, "function", "arguments"))
        # Local servers parse earlier arguments for their templates, and refuse broken ones.
        if not arguments or (model.host.local and not answered.arguments):
            arguments = json.dumps(answered.arguments, ensure_ascii=False)
        function = {"name": answered.name, "arguments": arguments}
        items.append({**original, "id": answered.id, "type": "function", "function": function})
    return items


def _first_choice(body: Json) -> Json:
    if "choices" not in body:
        raise unknown_shape(body)
    choices = object_list(body["choices"], body)
    if not choices:
        raise ErrorInside("The reply holds no choices.")
    return choices[0]


def _read_finish_reason(choice: Json) -> FinishReason:
    """Raises ErrorInside where it was the server that stopped."""
    finish = text_of(choice.get("finish_reason")).lower()
    finish_reason = _FINISH_REASONS.get(finish)
    if finish_reason is None:
        # OpenRouter passes on the reason that the host behind it gave.
        native = text_of(choice.get("native_finish_reason")).lower()
        finish_reason = _FINISH_REASONS.get(native, FinishReason.FINISHED)
    error = choice.get("error")
    # A malformed call can come marked as an error, but it is the model's answer.
    if (error or finish in _OUTAGES) and finish_reason is not FinishReason.MALFORMED:
        raise ErrorInside(error or f"The reply ended with {finish}.")
    return finish_reason


def _read_content(message: Json, body: Json) -> tuple[str, str]:
    """The message's text and its refusal. The content is a string, or a list of parts."""
    content = message.get("content")
    refusal = text_of(message.get("refusal"))
    if isinstance(content, str):
        return content, refusal
    text = ""
    for part in object_list(content, body):
        if part.get("type") in _CALL_PARTS:
            raise unknown_shape(body)
        if part.get("type") == "text":
            text += text_of(part.get("text"))
        refusal += text_of(part.get("refusal"))
    return text, refusal


def _read_calls(message: Json, body: Json) -> list[Call]:
    calls = []
    for item in object_list(message.get("tool_calls"), body) or _legacy_calls(message, body):
        function = item.get("function") or item.get("custom") or item
        calls.append(call(name=at(function, "name"), arguments=at(function, "arguments"), call_id=item.get("id")))
    return calls


def _legacy_calls(message: Json, body: Json) -> list[Json]:
    """The call in the `function_call` field, which came before `tool_calls`, if there is one."""
    if message.get("function_call"):
        return [{"function": message["function_call"]}]
    for key, value in message.items():
        # A call under some other key must not pass for no call.
        if value and "call" in key.lower():
            raise unknown_shape(body)
    return []


def _read_usage(usage: Any) -> Usage:
    prompt = tokens(usage, "prompt_tokens")
    output = tokens(usage, "completion_tokens")
    if prompt:
        # xAI and Google leave reasoning out of the completion, but not out of the total.
        output = max(output, tokens(usage, "total_tokens") - prompt)
    cached = (
        tokens(usage, "prompt_tokens_details", "cached_tokens")
        or tokens(usage, "cached_tokens")
        or tokens(usage, "prompt_cache_hit_tokens")
    )
    return Usage(
        input=prompt,
        cached=min(cached, prompt),
        cache_written=tokens(usage, "prompt_tokens_details", "cache_write_tokens"),
        output=output,
        cost=charged(usage),
    )
