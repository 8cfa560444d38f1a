"""Anthropic Messages."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar
from urllib.parse import quote

from toolselect.core import json_schema
from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, Search, Tool, ToolChoice, Toolset
from toolselect.providers.finish_reasons import ended_by, may_be_a_call
from toolselect.providers.reply import (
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
from toolselect.providers.wires.base import ProviderSearch, Wire
from toolselect.providers.wires.params import Path, merge, replace_in_group, tier_name
from toolselect.providers.wires.turns import AnsweredCall, Turn, add_blocks, turns_of

CACHE_MARK = {"cache_control": {"type": "ephemeral"}}

# The format requires a limit. Thinking spends it too, and a tight one would pass for a model that calls nothing.
_DEFAULT_MAX_TOKENS = 8192
_MAX_STRICT_TOOLS = 20
# Vertex's name for the version in `fixed_headers`.
_VERTEX_VERSION = "vertex-2023-10-16"
_ARGUMENT_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_SEARCH_TOOL = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
_SETTING_PATHS: dict[str, Path] = {
    "max_tokens": ("max_tokens",),
    "stop": ("stop_sequences",),
    "top_p": ("top_p",),
    "top_k": ("top_k",),
    "service_tier": ("service_tier",),
    "reasoning_effort": ("output_config", "effort"),
}
# The blocks that leave nothing for the client to do: reasoning, and what the server ran itself.
PASSIVE_BLOCKS = frozenset(
    {"thinking", "redacted_thinking", "compaction", "fallback", "container_upload"}
    | {"server_tool_use", "mcp_tool_use", "mcp_tool_listing", "mcp_tool_result", "advisor_tool_result"}
    | {"tool_search_tool_result", "web_search_tool_result", "web_fetch_tool_result", "code_execution_tool_result"}
    | {"bash_code_execution_tool_result", "text_editor_code_execution_tool_result"}
)


class AnthropicWire(Wire):
    """Anthropic's Messages API."""

    display_name = "Messages"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=128)
    tool_fields = ("strict", "input_examples", "defer_loading")
    unsupported_settings = ("seed", "presence_penalty", "frequency_penalty", "parallel_tool_calls")
    # The newer version refuses temperature on every model, and changes nothing about tools.
    fixed_headers: ClassVar[dict[str, str]] = {"anthropic-version": "2023-06-01"}

    def auth_headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}

    def toolset_errors(self, toolset: Toolset) -> Iterator[str]:
        strict_tools = [tool for tool in toolset.tools if tool.strict]
        if len(strict_tools) > _MAX_STRICT_TOOLS:
            yield f"anthropic takes at most {_MAX_STRICT_TOOLS} strict tools. Mark fewer as strict."
        if _SEARCH_TOOL["name"] in toolset.by_name and any(tool.deferred for tool in toolset.tools):
            yield f"anthropic finds deferred tools with a tool of its own called {_SEARCH_TOOL['name']}. Rename yours."

    def schema_warnings(self, provider: str, tool: Tool) -> Iterator[str]:
        yield from super().schema_warnings(provider, tool)
        for name in json_schema.properties(tool.parameters):
            if not _ARGUMENT_NAME.fullmatch(name):
                yield f"anthropic may refuse the argument name {name} of {tool.name}. Use letters, digits and _."

    def setting_paths(self, model: Model) -> dict[str, Path]:
        return _SETTING_PATHS

    def marks_cache(self, model: Model) -> bool:
        return True

    def build(self, request: Request) -> tuple[str, Json]:
        model = request.model
        body: Json = {
            "model": model.id,
            "max_tokens": default_max_tokens(model.params),
            "messages": self._messages(request),
        }
        if request.prompt:
            body["system"] = [{"type": "text", "text": request.prompt, **CACHE_MARK}]
        if request.offered.tools:
            body["tools"] = self._tools(request.offered)
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        body = merge(body, self.settings(model))
        if request.reply_schema:
            output_format = {"type": "json_schema", "schema": request.reply_schema}
            body = replace_in_group(body, "output_config", {"format": output_format})
        if model.host.is_vertex:
            del body["model"]
            path = f"/publishers/anthropic/models/{quote(model.id, safe='@')}:rawPredict"
            return path, {"anthropic_version": _VERTEX_VERSION, **body}
        return "/v1/messages", body

    def _messages(self, request: Request) -> list[Json]:
        messages: list[Json] = []
        for turn in turns_of(request, self.name_rule):
            if turn.body:
                add_blocks(messages, turn.role, _recorded_blocks(turn.body, turn.calls))
            else:
                add_blocks(messages, turn.role, _written_blocks(turn))
            add_blocks(messages, "user", [self._result_block(answered) for answered in turn.calls])
        return messages

    def _tools(self, toolset: Toolset) -> list[Json]:
        tools = [self.declaration(tool, schema_key="input_schema", schema=tool.parameters) for tool in toolset.tools]
        if toolset.deferred and not toolset.search_tool:
            tools.append(_search_tool(toolset.search))
        # A deferred tool cannot take the cache mark. There is always a search tool that can.
        next(tool for tool in reversed(tools) if "defer_loading" not in tool).update(CACHE_MARK)
        return tools

    def _result_block(self, answered: AnsweredCall) -> Json:
        block: Json = {"type": "tool_result", "tool_use_id": answered.id, "content": answered.result.text}
        if answered.found:
            names = [self.tool_name(tool.name) for tool in answered.found]
            block["content"] = [{"type": "tool_reference", "tool_name": name} for name in names]
        if answered.result.is_error:
            block["is_error"] = True
        return block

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
        has_unread_call = False
        for block in object_list(body["content"], body):
            kind = text_of(block.get("type"))
            if kind == "tool_use":
                calls.append(call(name=block.get("name"), arguments=block.get("input"), call_id=block.get("id")))
            elif kind == "text":
                text += text_of(block.get("text"))
            elif kind not in PASSIVE_BLOCKS and may_be_a_call(kind):
                has_unread_call = True
        return ended_by(text_of(body.get("stop_reason")), calls=calls, text=text, has_unread_call=has_unread_call)

    def provider_searches(self, body: Any) -> list[ProviderSearch]:
        blocks = objects_in(at(body, "content"))
        inputs = {text_of(block.get("id")): block.get("input") for block in blocks}
        searches = []
        for block in blocks:
            if block.get("type") == "tool_search_tool_result":
                references = objects_in(at(block, "content", "tool_references"))
                tools = [("", text_of(reference.get("tool_name"))) for reference in references]
                searches.append(ProviderSearch(inputs.get(text_of(block.get("tool_use_id"))), tools))
        return searches

    def reasoning(self, body: Any) -> str:
        return joined_text(at(body, "content"), "thinking")

    def read_usage(self, body: Any) -> Usage:
        usage = at(body, "usage")
        cached = tokens(usage, "cache_read_input_tokens")
        cache_written = tokens(usage, "cache_creation_input_tokens")
        return Usage(
            input=tokens(usage, "input_tokens") + cached + cache_written,
            cached=cached,
            cache_written=cache_written,
            output=tokens(usage, "output_tokens"),
            tier=tier_name(at(usage, "service_tier")),
        )


def default_max_tokens(claude_settings: Any) -> int:
    """The limit for a Claude model that is given none, with room for its budget of thinking."""
    return _DEFAULT_MAX_TOKENS + tokens(claude_settings, "thinking", "budget_tokens")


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


def _search_tool(search: Search | None) -> Json:
    if search and search.anthropic_type:
        return {"type": search.anthropic_type, "name": re.sub(r"_\d{8}$", "", search.anthropic_type)}
    return dict(_SEARCH_TOOL)
