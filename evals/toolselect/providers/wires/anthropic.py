"""Anthropic Messages."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from toolselect.core import json_schema
from toolselect.core.json_values import Json, text_of
from toolselect.core.tools import NamedTool, Tool, ToolChoice, Toolset
from toolselect.providers.reply import FinishReason, Reply, Usage, call, object_list, tokens, unknown_shape
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.base import Wire
from toolselect.providers.wires.params import merge, replace_in_group
from toolselect.providers.wires.turns import AnsweredCall, Turn, add_blocks, turns_of

CACHE_MARK = {"cache_control": {"type": "ephemeral"}}

# The format requires a limit. Thinking spends it too, and a tight one would pass for a model that calls nothing.
_DEFAULT_MAX_TOKENS = 8192
_MAX_STRICT_TOOLS = 20
_ARGUMENT_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_FINISH_REASONS = {
    "max_tokens": FinishReason.TRUNCATED,
    "model_context_window_exceeded": FinishReason.TRUNCATED,
    "pause_turn": FinishReason.TRUNCATED,
    "refusal": FinishReason.REFUSED,
    "schema_enforcement_failed": FinishReason.MALFORMED,
}


class AnthropicWire(Wire):
    """Anthropic's Messages API."""

    display_name = "Messages"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=128)
    output_limit_keys = ("max_tokens",)
    # The newer version refuses temperature on every model, and changes nothing about tools.
    fixed_headers: ClassVar[dict[str, str]] = {"anthropic-version": "2023-06-01"}

    def auth_headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}

    def toolset_errors(self, toolset: Toolset) -> Iterator[str]:
        strict_tools = [tool for tool in toolset.tools if tool.strict]
        if len(strict_tools) > _MAX_STRICT_TOOLS:
            yield f"anthropic takes at most {_MAX_STRICT_TOOLS} strict tools. Mark fewer as strict."

    def schema_warnings(self, provider: str, tool: Tool) -> Iterator[str]:
        yield from super().schema_warnings(provider, tool)
        for name in json_schema.properties(tool.parameters):
            if not _ARGUMENT_NAME.fullmatch(name):
                yield f"anthropic may refuse the argument name {name} of {tool.name}. Use letters, digits and _."

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {
            "model": model.id,
            "max_tokens": _DEFAULT_MAX_TOKENS + tokens(model.params, "thinking", "budget_tokens"),
            "messages": self._messages(request),
        }
        if request.prompt:
            body["system"] = [{"type": "text", "text": request.prompt, **CACHE_MARK}]
        if request.toolset.tools:
            body["tools"] = [self.declaration(tool, schema_key="input_schema") for tool in request.toolset.tools]
            body["tools"][-1].update(CACHE_MARK)
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        body = merge(body, model.params)
        if request.reply_schema:
            output_format = {"type": "json_schema", "schema": request.reply_schema}
            body = replace_in_group(body, "output_config", {"format": output_format})
        return "/v1/messages", body

    def _messages(self, request: Request) -> list[Json]:
        messages: list[Json] = []
        for turn in turns_of(request, self.name_rule):
            if turn.body:
                add_blocks(messages, turn.role, _recorded_blocks(turn.body, turn.calls))
            else:
                add_blocks(messages, turn.role, _written_blocks(turn))
            add_blocks(messages, "user", [_result_block(answered) for answered in turn.calls])
        return messages

    def _tool_choice(self, choice: ToolChoice) -> Json:
        if isinstance(choice, NamedTool):
            return {"type": "tool", "name": self.tool_name(choice.name)}
        if choice == "required":
            return {"type": "any"}
        return {"type": "none"}

    def read(self, body: Json) -> Reply:
        is_message = body.get("type") == "message" or "stop_reason" in body
        if not is_message or "content" not in body:
            raise unknown_shape(body)
        calls = []
        text = ""
        for block in object_list(body["content"], body):
            kind = block.get("type")
            if kind == "tool_use":
                calls.append(call(name=block.get("name"), arguments=block.get("input"), call_id=block.get("id")))
            elif kind == "text":
                text += text_of(block.get("text"))
        finish_reason = _FINISH_REASONS.get(text_of(body.get("stop_reason")), FinishReason.FINISHED)
        return Reply(calls=calls, text=text, finish_reason=finish_reason, usage=_read_usage(body.get("usage")))


def _written_blocks(turn: Turn) -> list[Json]:
    blocks: list[Json] = []
    if turn.text:
        blocks.append({"type": "text", "text": turn.text})
    for answered in turn.calls:
        blocks.append({"type": "tool_use", "id": answered.id, "name": answered.name, "input": answered.arguments})
    return blocks


def _recorded_blocks(body: Json, calls: list[AnsweredCall]) -> list[Json]:
    """The model's own blocks, thinking included, but without the empty text that the API would refuse."""
    remaining_calls = iter(calls)
    blocks = []
    for block in body["content"]:
        if block.get("type") == "tool_use":
            blocks.append({**block, "id": next(remaining_calls).id})
        elif block.get("type") != "text" or block.get("text"):
            blocks.append(block)
    return blocks


def _result_block(answered: AnsweredCall) -> Json:
    block: Json = {"type": "tool_result", "tool_use_id": answered.id, "content": answered.result.text}
    if answered.result.is_error:
        block["is_error"] = True
    return block


def _read_usage(usage: Any) -> Usage:
    cached = tokens(usage, "cache_read_input_tokens")
    cache_written = tokens(usage, "cache_creation_input_tokens")
    return Usage(
        input=tokens(usage, "input_tokens") + cached + cache_written,
        cached=cached,
        cache_written=cache_written,
        output=tokens(usage, "output_tokens"),
    )
