"""AWS Bedrock Converse."""

import json
import re
from typing import Any
from urllib.parse import quote

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.tools import NamedTool
from toolselect.providers.reply import Call, FinishReason, Reply, Usage, call, object_list, tokens, unknown_shape
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, Wire
from toolselect.providers.wires.params import merge, move_into_group, replace_in_group
from toolselect.providers.wires.turns import AnsweredCall, Turn, add_blocks, turns_of

_CACHE_POINT = {"cachePoint": {"type": "default"}}
# Older Claude models refuse a cache point.
_TAKES_CACHE_POINTS = re.compile(r"claude-(?!v2|instant|3-(haiku|sonnet|opus|5-sonnet))")
_TAKES_RESULT_STATUS = re.compile("claude|nova")
_INFERENCE_CONFIG = {
    "temperature": "temperature",
    "top_p": "topP",
    "topP": "topP",
    "max_tokens": "maxTokens",
    "maxTokens": "maxTokens",
    "stop": "stopSequences",
    "stopSequences": "stopSequences",
}
_ADDITIONAL_FIELDS = {"thinking": "thinking", "top_k": "top_k"}
_FINISH_REASONS = {
    "max_tokens": FinishReason.TRUNCATED,
    "model_context_window_exceeded": FinishReason.TRUNCATED,
    "guardrail_intervened": FinishReason.REFUSED,
    "content_filtered": FinishReason.REFUSED,
    "refusal": FinishReason.REFUSED,
    "malformed_tool_use": FinishReason.MALFORMED,
    "malformed_model_output": FinishReason.MALFORMED,
}


class BedrockWire(Wire):
    """AWS Bedrock's Converse API."""

    display_name = "Converse"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    output_limit_keys = ("maxTokens", "max_tokens")
    # A guardrail's trace holds the account's id and parts of the prompt.
    unrecorded_keys = ("trace",)
    unsupported_choices = ("none",)

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {"messages": self._messages(request)}
        if request.prompt:
            body["system"] = _with_cache_point([{"text": request.prompt}], model.id)
        if request.toolset.tools:
            body["toolConfig"] = self._tool_config(request)
        params = move_into_group(model.params, "inferenceConfig", _INFERENCE_CONFIG)
        params = move_into_group(params, "additionalModelRequestFields", _ADDITIONAL_FIELDS)
        body = merge(body, params)
        if request.reply_schema:
            body = replace_in_group(body, "outputConfig", {"textFormat": _text_format(request.reply_schema)})
        return f"/model/{quote(model.id, safe='')}/converse", body

    def _messages(self, request: Request) -> list[Json]:
        messages: list[Json] = []
        for turn in turns_of(request, self.name_rule):
            if turn.body:
                add_blocks(messages, turn.role, _recorded_blocks(turn.body))
            else:
                add_blocks(messages, turn.role, _written_blocks(turn))
            add_blocks(messages, "user", [_result_block(answered, request.model.id) for answered in turn.calls])
        return messages

    def _tool_config(self, request: Request) -> Json:
        tools = []
        for tool in request.toolset.tools:
            spec = self.declaration(tool, schema_key="inputSchema")
            spec["inputSchema"] = {"json": tool.parameters}
            tools.append({"toolSpec": spec})
        config: Json = {"tools": _with_cache_point(tools, request.model.id)}
        if isinstance(request.choice, NamedTool):
            config["toolChoice"] = {"tool": {"name": self.tool_name(request.choice.name)}}
        elif request.choice:
            config["toolChoice"] = {"any": {}}
        return config

    def read(self, body: Json) -> Reply:
        finish_reason = _FINISH_REASONS.get(text_of(body.get("stopReason")), FinishReason.FINISHED)
        message = at(body, "output", "message")
        if finish_reason is FinishReason.FINISHED and not isinstance(message, dict):
            raise unknown_shape(body)
        blocks = object_list(at(message, "content"), body)
        return Reply(
            calls=_read_calls(blocks),
            text=_read_text(blocks, body),
            finish_reason=finish_reason,
            usage=_read_usage(body.get("usage")),
        )


def _with_cache_point(blocks: list[Json], model_id: str) -> list[Json]:
    if _TAKES_CACHE_POINTS.search(model_id):
        return [*blocks, _CACHE_POINT]
    return blocks


def _text_format(schema: Json) -> Json:
    # Unlike a tool's schema, this one goes as a string.
    definition = {"name": REPLY_SCHEMA_NAME, "schema": json.dumps(schema, ensure_ascii=False)}
    return {"type": "json_schema", "structure": {"jsonSchema": definition}}


def _written_blocks(turn: Turn) -> list[Json]:
    blocks: list[Json] = []
    if turn.text:
        blocks.append({"text": turn.text})
    for answered in turn.calls:
        blocks.append({"toolUse": {"toolUseId": answered.id, "name": answered.name, "input": answered.arguments}})
    return blocks


def _recorded_blocks(body: Json) -> list[Json]:
    """The model's own blocks, reasoning included, but without the empty text that the API would refuse."""
    return [block for block in body["output"]["message"]["content"] if block.get("text") != ""]


def _result_block(answered: AnsweredCall, model_id: str) -> Json:
    result: Json = {"toolUseId": answered.id, "content": [{"text": answered.result.text}]}
    if answered.result.is_error and _TAKES_RESULT_STATUS.search(model_id):
        result["status"] = "error"
    return {"toolResult": result}


def _read_calls(blocks: list[Json]) -> list[Call]:
    calls = []
    for block in blocks:
        use = block.get("toolUse")
        if use is not None and at(use, "type") != "server_tool_use":
            calls.append(call(name=at(use, "name"), arguments=at(use, "input"), call_id=at(use, "toolUseId")))
    return calls


def _read_text(blocks: list[Json], body: Json) -> str:
    text = ""
    for block in blocks:
        text += text_of(block.get("text"))
        for cited in object_list(at(block, "citationsContent", "content"), body):
            text += text_of(cited.get("text"))
    return text


def _read_usage(usage: Any) -> Usage:
    cached = tokens(usage, "cacheReadInputTokens")
    cache_written = tokens(usage, "cacheWriteInputTokens")
    return Usage(
        input=tokens(usage, "inputTokens") + cached + cache_written,
        cached=cached,
        cache_written=cache_written,
        output=tokens(usage, "outputTokens"),
    )
