"""Chat Completions: OpenAI's older format, and that of most other hosts."""

import json
import re
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, ToolChoice
from toolselect.providers import finish_reasons
from toolselect.providers.finish_reasons import ended_by
from toolselect.providers.reply import (
    Call,
    FinishReason,
    Reply,
    Usage,
    as_count,
    call,
    charged,
    joined_text,
    object_at,
    object_list,
    objects_in,
    unknown_shape,
)
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.anthropic import CACHE_MARK
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, Wire
from toolselect.providers.wires.chat_choices import last_word, only_choice
from toolselect.providers.wires.openai_schemas import explicit_parameters
from toolselect.providers.wires.params import Path, merge, tier_name
from toolselect.providers.wires.turns import AnsweredCall, Turn, turns_of

_SAME_NAME = ("stop", "top_p", "top_k", "presence_penalty", "frequency_penalty", "service_tier")
_SETTING_PATHS: dict[str, Path] = {name: (name,) for name in _SAME_NAME}
_OPENAIS_MODEL = re.compile(r"(ft:|openai/)?(gpt-\d|o\d|chatgpt)")
# Hugging Face's and Ollama's ways to write an id, and other makers' families.
_OTHER_MAKERS_MODEL = re.compile(
    "[/:]|llama|qwen|gemma|gemini|claude|stral|deepseek|phi-?\\d|glm|kimi|grok|granite|smollm|gpt-oss", re.IGNORECASE
)
_REASONING_KEYS = ("reasoning", "reasoning_content", "reasoning_text", "thinking")
# Other formats put calls among the content. Here, one must not pass for no call.
_CALL_PARTS = ("tool_use", "function_call", "tool_call")


class ChatWire(Wire):
    """OpenAI's Chat Completions API, with the quirks of the hosts that copy it."""

    display_name = "Chat"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    tool_fields = ("strict",)
    unrecorded_keys = ("prompt", "prompt_token_ids", "prompt_logprobs")

    def setting_paths(self, model: Model) -> dict[str, Path]:
        return _SETTING_PATHS | {"max_tokens": (_limit_name(model),), "seed": (model.host.seed_name,)}

    def marks_cache(self, model: Model) -> bool:
        return model.provider == "openrouter" and "claude" in model.id.lower()

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {"model": model.id, "messages": self._messages(request)}
        if request.offered.tools:
            body["tools"] = self._tools(request)
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        if self.marks_cache(model):
            _mark_cache(body, request)
        if model.provider == "openrouter" and (model.params or request.reply_schema):
            # Without this, OpenRouter may choose a host that ignores them.
            body["provider"] = {"require_parameters": True}
        body = merge(body, self.settings(model))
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
        for tool in request.offered.tools:
            function = self.declaration(tool, schema_key="parameters", schema=explicit_parameters(tool))
            tools.append({"type": "function", "function": function})
        return tools

    def _tool_choice(self, choice: ToolChoice) -> Json | str:
        if isinstance(choice, NamedTool):
            return {"type": "function", "function": {"name": self.tool_name(choice.name)}}
        return choice

    def read(self, body: Json) -> Reply:
        choice = only_choice(body)
        word = last_word(choice)
        message = choice.get("message")
        if not isinstance(message, dict):
            # Only a reply that was stopped may lack its message. `text` belongs to the older Completions format.
            if message is not None or word not in finish_reasons.STOPPED or "text" in choice:
                raise unknown_shape(body)
            message = {}
        text, refusal = _read_content(message, body)
        calls = _read_calls(message, body)
        if refusal:
            return Reply(calls=calls, text=refusal, finish_reason=FinishReason.REFUSED)
        return ended_by(word, calls=calls, text=text)

    def reasoning(self, body: Any) -> str:
        text = ""
        for choice in objects_in(at(body, "choices")):
            message = choice.get("message")
            for key in _REASONING_KEYS:
                text += text_of(at(message, key))
            # OpenRouter's and Mistral's forms.
            text += joined_text(at(message, "reasoning_details"))
            for part in objects_in(at(message, "content")):
                text += text_of(part.get("thinking")) + joined_text(part.get("thinking"))
        return text

    def read_usage(self, body: Any) -> Usage:
        usage = object_at(body, "usage")
        details = object_at(usage, "prompt_tokens_details")
        prompt = as_count(usage.get("prompt_tokens"))
        output = as_count(usage.get("completion_tokens"))
        if prompt:
            # xAI and Google leave reasoning out of the completion, but not out of the total.
            output = max(output, as_count(usage.get("total_tokens")) - prompt)
        cached = details.get("cached_tokens") or usage.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
        return Usage(
            input=prompt,
            cached=min(as_count(cached), prompt),
            cache_written=as_count(details.get("cache_write_tokens")),
            output=output,
            cost=charged(usage),
            tier=tier_name(at(body, "service_tier") or usage.get("service_tier")),
        )


def _limit_name(model: Model) -> str:
    """The name under which the server obeys a limit on output tokens. Where it may take two, the user's is kept."""
    names = model.host.limit_names
    if "max_tokens" not in names and _is_served_by_another(model):
        # OpenAI's reasoning models refuse max_tokens, but some other servers ignore its successor.
        names = ("max_tokens", "max_completion_tokens")
    if names[-1] in model.params:
        return names[-1]
    return names[0]


def _is_served_by_another(model: Model) -> bool:
    """Whether a model that is reached as OpenAI's or Azure's runs on some other software."""
    if _OPENAIS_MODEL.match(model.id):
        return False
    has_other_address = model.provider == "openai-chat" and model.base_url not in (None, model.host.url)
    return has_other_address or bool(_OTHER_MAKERS_MODEL.search(model.id))


def _mark_cache(body: Json, request: Request) -> None:
    # Tools come before the system prompt in Claude's prefix, so a mark on the prompt covers both.
    if request.prompt:
        body["messages"][0]["content"] = [{"type": "text", "text": request.prompt, **CACHE_MARK}]
    elif request.offered.tools:
        body["tools"][-1].update(CACHE_MARK)


def _assistant_message(turn: Turn, model: Model) -> Json:
    """A recorded turn keeps the fields that the host gave it, such as its reasoning."""
    recorded: Json = {}
    if turn.body:
        recorded = only_choice(turn.body)["message"]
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


def _read_content(message: Json, body: Json) -> tuple[str, str]:
    """The message's text and its refusal. The content is a string, or a list of parts."""
    content = message.get("content")
    refusal = text_of(message.get("refusal"))
    if content is None or isinstance(content, str):
        return content or "", refusal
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
        fields = function if isinstance(function, dict) else {}
        calls.append(call(name=fields.get("name"), arguments=fields.get("arguments"), call_id=item.get("id")))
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
