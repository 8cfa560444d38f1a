"""AWS Bedrock Converse."""

import json
import re
from typing import Any
from urllib.parse import quote

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool
from toolselect.providers.finish_reasons import STOPPED, ended_by, may_be_a_call
from toolselect.providers.reply import (
    Call,
    Reply,
    Usage,
    call,
    joined_text,
    object_list,
    objects_in,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.anthropic import default_max_tokens
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, Wire
from toolselect.providers.wires.params import Path, merge, replace_in_group, tier_name
from toolselect.providers.wires.turns import AnsweredCall, Turn, add_blocks, turns_of

_CACHE_POINT = {"cachePoint": {"type": "default"}}
# Older Claude models refuse a cache point, and Nova refuses one on its tools.
_TAKES_CACHE_POINTS = re.compile(r"claude-(?!v2|instant|3-(haiku|sonnet|opus|5-sonnet))")
_TAKES_RESULT_STATUS = re.compile("claude|nova")
# Without a limit these stop at 4,096 tokens. Older Claude models can write no more than that.
_NEEDS_MAX_TOKENS = re.compile(r"claude-(?!v2|instant|3-(haiku|sonnet|opus|5-sonnet-20240620))")
_MODEL_FIELDS = "additionalModelRequestFields"
# Converse ignores a setting that it does not know. Among the model's own fields, it is obeyed or refused.
_SETTING_PATHS: dict[str, Path] = {
    "max_tokens": ("inferenceConfig", "maxTokens"),
    "temperature": ("inferenceConfig", "temperature"),
    "top_p": ("inferenceConfig", "topP"),
    "stop": ("inferenceConfig", "stopSequences"),
    "service_tier": ("serviceTier", "type"),
    "top_k": (_MODEL_FIELDS, "top_k"),
    "seed": (_MODEL_FIELDS, "seed"),
    "presence_penalty": (_MODEL_FIELDS, "presence_penalty"),
    "frequency_penalty": (_MODEL_FIELDS, "frequency_penalty"),
    "thinking": (_MODEL_FIELDS, "thinking"),
    "reasoning_effort": (_MODEL_FIELDS, "reasoning_effort"),
}
_CLAUDE_SETTING_PATHS = _SETTING_PATHS | {"reasoning_effort": (_MODEL_FIELDS, "output_config", "effort")}
_NOVA_SETTING_PATHS = _SETTING_PATHS | {"top_k": (_MODEL_FIELDS, "inferenceConfig", "topK")}
# The blocks that hold no call for the client.
PASSIVE_BLOCKS = frozenset(
    {"text", "citationsContent", "reasoningContent", "guardContent", "cachePoint", "searchResult"}
    | {"image", "document", "video", "audio", "toolResult", "toolAddition", "toolRemoval"}
)


class BedrockWire(Wire):
    """AWS Bedrock's Converse API."""

    display_name = "Converse"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    tool_fields = ("strict",)
    setting_groups = ("inferenceConfig", _MODEL_FIELDS)
    unsupported_settings = ("parallel_tool_calls",)
    # A guardrail's trace holds the account's id and parts of the prompt.
    unrecorded_keys = ("trace",)
    unsupported_choices = ("none",)

    def setting_paths(self, model: Model) -> dict[str, Path]:
        if "claude" in model.id:
            return _CLAUDE_SETTING_PATHS
        if "nova" in model.id:
            return _NOVA_SETTING_PATHS
        return _SETTING_PATHS

    def marks_cache(self, model: Model) -> bool:
        return bool(_TAKES_CACHE_POINTS.search(model.id))

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {"messages": self._messages(request)}
        if request.prompt:
            body["system"] = _with_cache_point([{"text": request.prompt}], model.id)
        if request.offered.tools:
            body["toolConfig"] = self._tool_config(request)
        settings = self.settings(model)
        if _NEEDS_MAX_TOKENS.search(model.id):
            body["inferenceConfig"] = {"maxTokens": default_max_tokens(settings.get(_MODEL_FIELDS))}
        body = merge(body, settings)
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
        for tool in request.offered.tools:
            spec = self.declaration(tool, schema_key="inputSchema", schema={"json": tool.parameters})
            tools.append({"toolSpec": spec})
        config: Json = {"tools": _with_cache_point(tools, request.model.id)}
        if isinstance(request.choice, NamedTool):
            config["toolChoice"] = {"tool": {"name": self.tool_name(request.choice.name)}}
        elif request.choice:
            config["toolChoice"] = {"any": {}}
        return config

    def read(self, body: Json) -> Reply:
        stop_reason = text_of(body.get("stopReason"))
        message = at(body, "output", "message")
        if stop_reason not in STOPPED and not isinstance(message, dict):
            raise unknown_shape(body)
        blocks = object_list(at(message, "content"), body)
        return ended_by(
            stop_reason,
            calls=_read_calls(blocks),
            text=_read_text(blocks, body),
            has_unread_call=_has_unread_call(blocks),
        )

    def reasoning(self, body: Any) -> str:
        blocks = objects_in(at(body, "output", "message", "content"))
        return joined_text([at(block, "reasoningContent", "reasoningText") for block in blocks])

    def read_usage(self, body: Any) -> Usage:
        usage = at(body, "usage")
        cached = tokens(usage, "cacheReadInputTokens")
        cache_written = tokens(usage, "cacheWriteInputTokens")
        return Usage(
            input=tokens(usage, "inputTokens") + cached + cache_written,
            cached=cached,
            cache_written=cache_written,
            output=tokens(usage, "outputTokens"),
            tier=tier_name(at(body, "serviceTier")),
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


def _has_unread_call(blocks: list[Json]) -> bool:
    for block in blocks:
        for kind, value in block.items():
            if kind != "toolUse" and kind not in PASSIVE_BLOCKS and value and may_be_a_call(kind):
                return True
    return False
