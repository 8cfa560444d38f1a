"""OpenAI Responses."""

import json
from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import SEARCH_TOOL, NamedTool, ToolChoice, Tools, Toolset
from toolselect.providers.finish_reasons import OUTAGES, STOPPED, ended_by, may_be_a_call
from toolselect.providers.reply import (
    Call,
    ErrorInside,
    FinishReason,
    Reply,
    Usage,
    call,
    charged,
    joined_text,
    object_list,
    objects_in,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.base import REPLY_SCHEMA_NAME, ProviderSearch, Wire
from toolselect.providers.wires.openai_schemas import explicit_parameters
from toolselect.providers.wires.params import Path, merge, replace_in_group, tier_name
from toolselect.providers.wires.turns import AnsweredCall, Turn, turns_of

_SETTING_PATHS: dict[str, Path] = {
    "max_tokens": ("max_output_tokens",),
    "top_p": ("top_p",),
    "service_tier": ("service_tier",),
    "reasoning_effort": ("reasoning", "effort"),
    "verbosity": ("text", "verbosity"),
}
# Calls by name. A custom tool's arguments are its `input`.
CALL_ITEMS = ("function_call", "custom_tool_call")
# These wait for the client to act, unless they say that the server did.
CLIENT_ITEMS = frozenset(
    {"tool_search_call", "computer_call", "local_shell_call", "shell_call", "apply_patch_call"}
    | {"mcp_approval_request", "video_metadata_call", "video_read_call"}
)
# These leave nothing for the client to do: words, reasoning, what the server ran itself, and results.
PASSIVE_ITEMS = frozenset(
    {"message", "reasoning", "reasoning_deadline", "current_time_reminder", "compaction", "configuration_update"}
    | {"file_search_call", "web_search_call", "code_interpreter_call", "image_generation_call", "clock_call"}
    | {"program", "additional_tools", "mcp_call", "mcp_list_tools", "mcp_approval_response"}
    | {"function_call_output", "custom_tool_call_output", "tool_search_output", "computer_call_output"}
    | {"local_shell_call_output", "shell_call_output", "apply_patch_call_output", "clock_call_output"}
    | {"program_output", "video_metadata_call_output", "video_read_call_output"}
)


class ResponsesWire(Wire):
    """OpenAI's Responses API."""

    display_name = "Responses"
    name_rule = NameRule(characters="A-Za-z0-9_-", max_length=64)
    tool_fields = ("strict", "defer_loading", "output_schema")
    unsupported_settings = ("seed", "stop", "top_k", "presence_penalty", "frequency_penalty")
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

    def setting_paths(self, model: Model) -> dict[str, Path]:
        return _SETTING_PATHS

    def build(self, request: Request) -> tuple[str, Json]:
        body: Json = {"model": request.model.id, "input": self._input(request), "store": False}
        if request.prompt:
            body["instructions"] = request.prompt
        if request.offered.tools:
            body["tools"] = self._tools(request.offered)
        if request.choice:
            body["tool_choice"] = self._tool_choice(request.choice)
        body = merge(body, self.settings(request.model))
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
                items.extend(self._written_items(turn, request))
            items.extend(map(self._output, turn.calls))
        return items

    def _written_items(self, turn: Turn, request: Request) -> list[Json]:
        items: list[Json] = []
        if turn.text:
            items.append({"role": turn.role, "content": turn.text})
        for answered in turn.calls:
            arguments = json.dumps(answered.arguments)
            item = {"type": "function_call", "call_id": answered.id, "name": answered.name, "arguments": arguments}
            tool = answered.tool and request.offered.by_name.get(answered.tool.name)
            if tool and tool.namespace:
                item |= {"name": self.tool_name(tool.bare_name), "namespace": tool.namespace.name}
            elif tool and tool.deferred:
                # The server puts each deferred function in a namespace of the same name.
                item["namespace"] = answered.name
            items.append(item)
        return items

    def _output(self, answered: AnsweredCall) -> Json:
        if answered.found is None:
            return {"type": "function_call_output", "call_id": answered.id, "output": answered.result.text}
        output = {"type": "tool_search_output", "call_id": answered.id, "execution": "client", "status": "completed"}
        return output | {"tools": self._functions(answered.found)}

    def _tools(self, toolset: Toolset) -> list[Json]:
        search = toolset.search_tool
        tools = self._functions(tuple(tool for tool in toolset.tools if not search or tool.name != search.name))
        if search:
            definition = {"description": search.description, "parameters": search.parameters}
            tools.append({"type": "tool_search", "execution": "client", **definition})
        elif toolset.deferred:
            tools.append({"type": "tool_search"})
        return tools

    def _functions(self, tools: Tools) -> list[Json]:
        """A namespace stands where its first tool would."""
        entries: list[Json] = []
        members: dict[str, list[Json]] = {}
        for tool in tools:
            declaration = self.declaration(tool, schema_key="parameters", schema=explicit_parameters(tool))
            # Left out, strict turns itself on and the server rewrites the schema.
            function = {"type": "function", **declaration, "strict": tool.strict}
            if tool.namespace is None:
                entries.append(function)
                continue
            name, description = tool.namespace
            if name not in members:
                members[name] = []
                entries.append({"type": "namespace", "name": name, "description": description, "tools": members[name]})
            members[name].append(function | {"name": self.tool_name(tool.bare_name)})
        return entries

    def _tool_choice(self, choice: ToolChoice) -> Json | str:
        if isinstance(choice, NamedTool):
            return {"type": "function", "name": self.tool_name(choice.name)}
        return choice

    def read(self, body: Json) -> Reply:
        items = _output_items(body)
        text, refusal = _read_messages(items, body)
        calls = _read_calls(items)
        if refusal:
            return Reply(calls=calls, text=refusal, finish_reason=FinishReason.REFUSED)
        has_unread_call = not calls and any(_waits_for_client(item) for item in items)
        return ended_by(_last_word(body), calls=calls, text=text, has_unread_call=has_unread_call)

    def provider_searches(self, body: Any) -> list[ProviderSearch]:
        searches = []
        for item in objects_in(at(body, "output")):
            if item.get("type") == "tool_search_call" and item.get("execution") == "server":
                searches.append(ProviderSearch(item.get("arguments"), tools=[]))
            elif item.get("type") == "tool_search_output" and searches:
                searches[-1].tools.extend(_found_names(item.get("tools")))
        return searches

    def search_calls(self, body: Any) -> list[Call]:
        return [
            call(name=SEARCH_TOOL, arguments=item.get("arguments"), call_id=item.get("call_id"))
            for item in objects_in(at(body, "output"))
            if item.get("type") == "tool_search_call" and item.get("execution") != "server"
        ]

    def reasoning(self, body: Any) -> str:
        text = ""
        for item in objects_in(at(body, "output")):
            if item.get("type") == "reasoning":
                text += joined_text(item.get("summary")) + joined_text(item.get("content"))
        return text

    def read_usage(self, body: Any) -> Usage:
        usage = at(body, "usage")
        prompt = tokens(usage, "input_tokens")
        return Usage(
            input=prompt,
            cached=min(prompt, tokens(usage, "input_tokens_details", "cached_tokens")),
            cache_written=tokens(usage, "input_tokens_details", "cache_write_tokens"),
            output=tokens(usage, "output_tokens"),
            cost=charged(usage),
            tier=tier_name(at(body, "service_tier")),
        )


def _found_names(entries: Any, namespace: str = "") -> list[tuple[str, str]]:
    names = []
    for entry in objects_in(entries):
        name = text_of(entry.get("name"))
        if entry.get("type") == "namespace":
            names += _found_names(entry.get("tools"), name)
        else:
            names.append((namespace, name))
    return names


def _recorded_items(body: Json, calls: list[AnsweredCall]) -> list[Json]:
    """The model's own items, reasoning included."""
    remaining_calls = iter(calls)
    items = []
    dropped_reasoning = False
    for item in body["output"]:
        if item.get("type") in CALL_ITEMS:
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
    status = text_of(body.get("status"))
    if status in OUTAGES:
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
        if item.get("type") in CALL_ITEMS:
            arguments = item.get("arguments") or item.get("input")
            calls.append(call(name=item.get("name"), arguments=arguments, call_id=item.get("call_id")))
            calls[-1].namespace = text_of(item.get("namespace"))
    return calls


def _waits_for_client(item: Json) -> bool:
    kind = text_of(item.get("type"))
    if kind in PASSIVE_ITEMS or item.get("execution") == "server":
        return False
    return kind in CLIENT_ITEMS or may_be_a_call(kind)


def _last_word(body: Json) -> str:
    """The reason why the response is incomplete, where that is a known one, or else its status."""
    reason = text_of(at(body, "incomplete_details", "reason"))
    if reason in STOPPED:
        return reason
    return text_of(body.get("status"))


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
