"""OpenAI Responses."""

import json
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.tools import NamedTool, Tool, ToolChoice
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
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, Wire
from toolselect.providers.wires.params import merge, replace_in_group
from toolselect.providers.wires.turns import AnsweredCall, Turn, turns_of

_RENAMED_PARAMS = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}
_STATUSES_WITHOUT_ANSWER = ("failed", "cancelled", "queued", "in_progress")


class ResponsesWire(Wire):
    """OpenAI's Responses API."""

    display_name = "Responses"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    output_limit_keys = ("max_output_tokens", "max_tokens", "max_completion_tokens")
    unrecorded_keys = (
        "tools",
        "tool_choice",
        "instructions",
        "input",
        "input_messages",
        "prompt",
        "text",
        "metadata",
        "safety_identifier",
        "prompt_cache_key",
        "billing",
    )

    def build(self, request: Request) -> tuple[str, Json]:
        body: Json = {"model": request.model.id, "input": self._input(request), "store": False}
        if request.prompt:
            body["instructions"] = request.prompt
        if request.toolset.tools:
            body["tools"] = [self._tool(tool) for tool in request.toolset.tools]
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        body = merge(body, _translate_params(request.model.params))
        if request.reply_schema:
            text_format = {
                "type": "json_schema",
                "name": REPLY_SCHEMA_NAME,
                "schema": request.reply_schema,
                "strict": True,
            }
            body = replace_in_group(body, "text", {"format": text_format})
        return "/responses", body

    def _input(self, request: Request) -> list[Json]:
        items: list[Json] = []
        for turn in turns_of(request, self.name_rule):
            if turn.body:
                items.extend(_recorded_items(turn.body, turn.calls))
            else:
                items.extend(_written_items(turn))
            for answered in turn.calls:
                items.append({"type": "function_call_output", "call_id": answered.id, "output": answered.result.text})
        return items

    def _tool(self, tool: Tool) -> Json:
        # Left out, strict turns itself on and the server rewrites the schema.
        return {"type": "function", **self.declaration(tool, schema_key="parameters"), "strict": tool.strict}

    def _tool_choice(self, choice: ToolChoice) -> Json | str:
        if isinstance(choice, NamedTool):
            return {"type": "function", "name": self.tool_name(choice.name)}
        return choice

    def read(self, body: Json) -> Reply:
        items = _output_items(body)
        text, refusal = _read_messages(items, body)
        if refusal or at(body, "incomplete_details", "reason") == "content_filter":
            finish_reason = FinishReason.REFUSED
        elif body.get("status") == "incomplete":
            finish_reason = FinishReason.TRUNCATED
        else:
            finish_reason = FinishReason.FINISHED
        return Reply(
            calls=_read_calls(items),
            text=refusal or text,
            finish_reason=finish_reason,
            usage=_read_usage(body.get("usage")),
        )


def _translate_params(params: Json) -> Json:
    """Gives the settings of Chat Completions the names and places that they have here."""
    translated = {_RENAMED_PARAMS.get(key, key): value for key, value in params.items()}
    if "reasoning_effort" not in translated:
        return translated
    effort = translated.pop("reasoning_effort")
    return merge({"reasoning": {"effort": effort}}, translated)


def _written_items(turn: Turn) -> list[Json]:
    items: list[Json] = []
    if turn.text:
        items.append({"role": turn.role, "content": turn.text})
    for answered in turn.calls:
        arguments = json.dumps(answered.arguments)
        items.append({"type": "function_call", "call_id": answered.id, "name": answered.name, "arguments": arguments})
    return items


def _recorded_items(body: Json, calls: list[AnsweredCall]) -> list[Json]:
    """The model's own items, reasoning included."""
    remaining_calls = iter(calls)
    items = []
    dropped_reasoning = False
    for item in body["output"]:
        if item.get("type") == "function_call":
            items.append({**item, "call_id": next(remaining_calls).id})
        elif _is_empty_reasoning(item):
            dropped_reasoning = True
        else:
            items.append(dict(item))
    # Nothing is stored, so the server cannot look up reasoning that came without its content, nor what refers to it.
    if dropped_reasoning:
        for item in items:
            item.pop("id", None)
    return items


def _is_empty_reasoning(item: Json) -> bool:
    return item.get("type") == "reasoning" and not item.get("encrypted_content") and not item.get("content")


def _output_items(body: Json) -> list[Json]:
    status = body.get("status")
    if status in _STATUSES_WITHOUT_ANSWER:
        raise ErrorInside(f"The response is {status}.")
    if "output" not in body:
        raise unknown_shape(body)
    # A null output counts as an empty one only in a body that says that it is a response.
    if body["output"] is None and body.get("object") != "response":
        raise unknown_shape(body)
    return object_list(body["output"], body)


def _read_calls(items: list[Json]) -> list[Call]:
    calls = []
    for item in items:
        if item.get("type") == "function_call":
            calls.append(call(name=item.get("name"), arguments=item.get("arguments"), call_id=item.get("call_id")))
    return calls


def _read_messages(items: list[Json], body: Json) -> tuple[str, str]:
    """The text and the refusal of all the messages among the items."""
    text = ""
    refusal = ""
    for item in items:
        if item.get("type") != "message":
            continue
        for part in object_list(item.get("content"), body):
            if part.get("type") in ("output_text", "text"):
                text += text_of(part.get("text"))
            refusal += text_of(part.get("refusal"))
    return text, refusal


def _read_usage(usage: Any) -> Usage:
    prompt = tokens(usage, "input_tokens")
    return Usage(
        input=prompt,
        cached=min(prompt, tokens(usage, "input_tokens_details", "cached_tokens")),
        cache_written=tokens(usage, "input_tokens_details", "cache_write_tokens"),
        output=tokens(usage, "output_tokens"),
        cost=charged(usage),
    )
