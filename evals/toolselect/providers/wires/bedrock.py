"""AWS Bedrock Converse."""

import re
from urllib.parse import quote

from toolselect.core.json_values import Json, at, text_of
from toolselect.providers.reply import FinishReason, Reply, Usage, call, objects, tokens, unknown_shape
from toolselect.providers.request import Request, Turn, alternating, merged, nested

# A guardrail's trace holds the account's id and parts of the prompt.
ECHOES = ("trace",)

_CACHE_POINT = {"cachePoint": {"type": "default"}}
# Older Claude models refuse a cache point.
_CACHES = re.compile(r"claude-(?!v2|instant|3-(haiku|sonnet|opus|5-sonnet))")
_SETTINGS = {name: name for name in ("temperature", "topP", "maxTokens", "stopSequences")} | {
    "top_p": "topP",
    "max_tokens": "maxTokens",
    "stop": "stopSequences",
}
_FINISH_REASONS = {
    "max_tokens": FinishReason.TRUNCATED,
    "model_context_window_exceeded": FinishReason.TRUNCATED,
    "guardrail_intervened": FinishReason.REFUSED,
    "content_filtered": FinishReason.REFUSED,
    "refusal": FinishReason.REFUSED,
    "malformed_tool_use": FinishReason.MALFORMED,
    "malformed_model_output": FinishReason.MALFORMED,
}


def build(request: Request) -> tuple[str, Json]:
    model = request.model
    cache_points = [_CACHE_POINT] if _CACHES.search(model.id) else []
    turns = []
    for turn in request.turns():
        results = [
            {"toolUseId": made.id, "content": [{"text": made.result.text}]}
            # Only these families take a status.
            | ({"status": "error"} if made.result.is_error and re.search("claude|nova", model.id) else {})
            for made in turn.calls
        ]
        turns += [(turn.role, _blocks(turn)), ("user", [{"toolResult": result} for result in results])]
    body: Json = {"messages": alternating(turns)}
    if request.system:
        body["system"] = [{"text": request.system}, *cache_points]
    if request.toolset.tools:
        specs = [request.declaration(tool, "inputSchema", {"json": tool.parameters}) for tool in request.toolset.tools]
        body["toolConfig"] = {"tools": [*({"toolSpec": spec} for spec in specs), *cache_points]}
    if request.choice:
        name = request.forced_name
        body["toolConfig"]["toolChoice"] = {"tool": {"name": name}} if name else {"any": {}}
    settings = nested(model.params, "inferenceConfig", _SETTINGS)
    settings = nested(settings, "additionalModelRequestFields", {"thinking": "thinking", "top_k": "top_k"})
    return f"/model/{quote(model.id, safe='')}/converse", merged(body, settings)


def _blocks(turn: Turn) -> list[Json]:
    if turn.body:
        return [block for block in turn.body["output"]["message"]["content"] if block.get("text") != ""]
    said: list[Json] = [{"text": turn.text}] if turn.text else []
    return said + [{"toolUse": {"toolUseId": c.id, "name": c.name, "input": c.arguments}} for c in turn.calls]


def read(body: Json) -> Reply:
    finish_reason = _FINISH_REASONS.get(text_of(body.get("stopReason")), FinishReason.FINISHED)
    if not isinstance(at(body, "output", "message"), dict) and finish_reason is FinishReason.FINISHED:
        raise unknown_shape(body)
    blocks = objects(at(body, "output", "message", "content"), body)
    uses = [block["toolUse"] for block in blocks if block.get("toolUse") is not None]
    calls = [
        call(at(use, "name"), at(use, "input"), at(use, "toolUseId"))
        for use in uses
        if at(use, "type") != "server_tool_use"
    ]
    pieces = [piece for b in blocks for piece in (b, *objects(at(b, "citationsContent", "content"), body))]
    usage = body.get("usage")
    cached, written = tokens(usage, "cacheReadInputTokens"), tokens(usage, "cacheWriteInputTokens")
    return Reply(
        calls,
        "".join(text_of(piece.get("text")) for piece in pieces),
        finish_reason,
        Usage(tokens(usage, "inputTokens") + cached + written, cached, written, tokens(usage, "outputTokens")),
    )
