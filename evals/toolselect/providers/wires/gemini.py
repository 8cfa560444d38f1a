"""Google Gemini generateContent."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, Tool, ToolChoice
from toolselect.providers.finish_reasons import ended_by
from toolselect.providers.reply import (
    Call,
    ErrorInside,
    FinishReason,
    Reply,
    Usage,
    call,
    object_list,
    objects_in,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule
from toolselect.providers.wires.base import Wire
from toolselect.providers.wires.params import Path, merge, replace_in_group, tier_name
from toolselect.providers.wires.turns import AnsweredCall, Turn, turns_of

# Gemini 3 refuses an earlier call without a signature. This is the documented stand-in for written history.
_STAND_IN_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="
_ROLES = {"user": "user", "assistant": "model"}
_SETTING_PATHS: dict[str, Path] = {
    "max_tokens": ("generationConfig", "maxOutputTokens"),
    "temperature": ("generationConfig", "temperature"),
    "seed": ("generationConfig", "seed"),
    "top_p": ("generationConfig", "topP"),
    "top_k": ("generationConfig", "topK"),
    "stop": ("generationConfig", "stopSequences"),
    "presence_penalty": ("generationConfig", "presencePenalty"),
    "frequency_penalty": ("generationConfig", "frequencyPenalty"),
    "thinking_config": ("generationConfig", "thinkingConfig"),
    "reasoning_effort": ("generationConfig", "thinkingConfig", "thinkingLevel"),
    # The format takes either spelling, but not both in one request.
    "generation_config": ("generationConfig",),
    "service_tier": ("serviceTier",),
}
_VERTEX_TIER_HEADER = "x-vertex-ai-llm-shared-request-type"
# Every reply has at least one of these.
_REPLY_KEYS = frozenset({"candidates", "promptFeedback", "usageMetadata"})


class GeminiWire(Wire):
    """Google's generateContent API."""

    display_name = "generateContent"
    version_key = "modelVersion"
    name_rule = NameRule(characters="A-Za-z0-9_.:-", first_characters="A-Za-z_", max_length=128)
    tool_fields = ("output_schema",)
    setting_groups = ("generationConfig", "generation_config")
    unsupported_settings = ("parallel_tool_calls",)

    def auth_headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def schema_warnings(self, provider: str, tool: Tool) -> Iterator[str]:
        """None: `parametersJsonSchema` does not need a plain object at its root."""
        yield from ()

    def setting_paths(self, model: Model) -> dict[str, Path]:
        return _SETTING_PATHS

    def requested_tier(self, model: Model) -> str:
        return tier_name(model.headers.get(_VERTEX_TIER_HEADER)) or super().requested_tier(model)

    def build(self, request: Request) -> tuple[str, Json]:
        body: Json = {"contents": self._contents(request)}
        if request.prompt:
            body["systemInstruction"] = {"parts": [{"text": request.prompt}]}
        if request.offered.tools:
            body["tools"] = [{"functionDeclarations": [self._function(tool) for tool in request.offered.tools]}]
        if request.choice:
            body["toolConfig"] = {"functionCallingConfig": self._calling_config(request.choice)}
        body = merge(body, self.settings(request.model))
        if request.reply_schema:
            fields = {"responseMimeType": "application/json", "responseJsonSchema": request.reply_schema}
            body = replace_in_group(body, "generationConfig", fields)
        model_id = quote(request.model.id.removeprefix("models/"), safe="")
        if request.model.host.is_vertex:
            return f"/publishers/google/models/{model_id}:generateContent", body
        return f"/v1beta/models/{model_id}:generateContent", body

    def _contents(self, request: Request) -> list[Json]:
        contents = []
        for turn in turns_of(request, self.name_rule):
            parts = _recorded_parts(turn.body) if turn.body else _written_parts(turn)
            contents.append({"role": _ROLES[turn.role], "parts": parts})
            results = _result_parts(turn.calls, parts)
            if results:
                contents.append({"role": "user", "parts": results})
        return contents

    def _function(self, tool: Tool) -> Json:
        function = self.declaration(tool, schema_key="parametersJsonSchema", schema=tool.parameters)
        if "output_schema" in function:
            function["responseJsonSchema"] = function.pop("output_schema")
        return function

    def _calling_config(self, choice: ToolChoice) -> Json:
        if isinstance(choice, NamedTool):
            return {"mode": "ANY", "allowedFunctionNames": [self.tool_name(choice.name)]}
        if choice == "required":
            return {"mode": "ANY"}
        return {"mode": "NONE"}

    def read(self, body: Json) -> Reply:
        candidate = _candidate(body)
        calls, text = _read_parts(candidate, body)
        # Whatever the reason, the prompt was blocked.
        if at(body, "promptFeedback", "blockReason"):
            return Reply(calls=calls, text=text, finish_reason=FinishReason.REFUSED)
        finish = text_of(candidate.get("finishReason"))
        finish_message = text_of(candidate.get("finishMessage"))
        if not calls and finish == "OTHER" and "internal error" in finish_message:
            raise ErrorInside(finish_message)
        reply = ended_by(finish, calls=calls, text=text)
        if not text and reply.finish_reason is FinishReason.MALFORMED:
            # The message quotes the broken call.
            reply.text = finish_message
        return reply

    def reasoning(self, body: Any) -> str:
        """Gemini also leaves calls in code that it means to run."""
        text = ""
        for candidate in objects_in(at(body, "candidates")):
            for part in objects_in(at(candidate, "content", "parts")):
                if part.get("thought"):
                    text += text_of(part.get("text"))
                text += text_of(at(part, "executableCode", "code"))
        return text

    def read_usage(self, body: Any) -> Usage:
        usage = at(body, "usageMetadata")
        prompt = tokens(usage, "promptTokenCount")
        return Usage(
            input=prompt,
            cached=min(prompt, tokens(usage, "cachedContentTokenCount")),
            output=tokens(usage, "candidatesTokenCount") + tokens(usage, "thoughtsTokenCount"),
            tier=tier_name(at(usage, "serviceTier") or at(usage, "trafficType")),
        )


def _written_parts(turn: Turn) -> list[Json]:
    parts: list[Json] = []
    if turn.text:
        parts.append({"text": turn.text})
    for index, answered in enumerate(turn.calls):
        part: Json = {"functionCall": {"name": answered.name, "args": answered.arguments}}
        if index == 0:
            part["thoughtSignature"] = _STAND_IN_SIGNATURE
        parts.append(part)
    return parts


def _recorded_parts(body: Json) -> list[Json]:
    """The model's own parts, with their signatures."""
    parts: list[Json] = _candidate(body)["content"]["parts"]
    return parts


def _result_parts(calls: list[AnsweredCall], turn_parts: list[Json]) -> list[Json]:
    """A result for each call. It carries an id only where Gemini gave the call one."""
    functions = [part["functionCall"] for part in turn_parts if part.get("functionCall") is not None]
    results = []
    for answered, function in zip(calls, functions, strict=True):
        key = "error" if answered.result.is_error else "output"
        response: Json = {"name": answered.name, "response": {key: answered.result.text}}
        if at(function, "id"):
            response["id"] = function["id"]
        results.append({"functionResponse": response})
    return results


def _candidate(body: Json) -> Json:
    """The first that holds a call, or else the first. Empty where there is none, as when the prompt was blocked."""
    if _REPLY_KEYS.isdisjoint(body):
        raise unknown_shape(body)
    candidates = object_list(body.get("candidates"), body)
    if not candidates:
        return {}
    if len(candidates) > 1:
        for candidate in candidates:
            calls, _ = _read_parts(candidate, body)
            if calls:
                return candidate
    return candidates[0]


def _read_parts(candidate: Json, body: Json) -> tuple[list[Call], str]:
    """The candidate's calls, and its text without the thoughts."""
    content = candidate.get("content")
    if content is not None and not isinstance(content, dict):
        raise unknown_shape(body)
    calls = []
    text = ""
    for part in object_list(at(content, "parts"), body):
        # A call under another spelling must not pass for no call.
        if "function_call" in part:
            raise unknown_shape(body)
        function = part.get("functionCall")
        if function is not None:
            calls.append(call(name=at(function, "name"), arguments=at(function, "args"), call_id=at(function, "id")))
        if not part.get("thought"):
            text += text_of(part.get("text"))
    return calls, text
