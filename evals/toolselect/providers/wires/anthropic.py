"""Anthropic Messages."""

from toolselect.core.json_values import Json, text_of
from toolselect.providers.reply import FinishReason, Reply, Usage, call, objects, tokens, unknown_shape
from toolselect.providers.request import Request, Turn, alternating, merged

ECHOES = ()
# The newer version refuses temperature on every model, and changes nothing about tools.
HEADERS = {"anthropic-version": "2023-06-01"}
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}

# Thinking spends the limit too, and a tight one would pass for a model that calls nothing.
_GENEROUS_LIMIT = 8192
_CHOICES = {"required": "any", "none": "none"}
_FINISH_REASONS = {
    "max_tokens": FinishReason.TRUNCATED,
    "model_context_window_exceeded": FinishReason.TRUNCATED,
    "pause_turn": FinishReason.TRUNCATED,
    "refusal": FinishReason.REFUSED,
    "schema_enforcement_failed": FinishReason.MALFORMED,
}


def build(request: Request) -> tuple[str, Json]:
    params = request.model.params
    turns = []
    for turn in request.turns():
        results = [
            {"type": "tool_result", "tool_use_id": made.id, "content": made.result.text}
            | ({"is_error": True} if made.result.is_error else {})
            for made in turn.calls
        ]
        turns += [(turn.role, _blocks(turn)), ("user", results)]
    limit = _GENEROUS_LIMIT + tokens(params, "thinking", "budget_tokens")
    body: Json = {"model": request.model.id, "max_tokens": limit, "messages": alternating(turns)}
    if request.system:
        body["system"] = [{"type": "text", "text": request.system, **CACHE_MARK}]
    if request.toolset.tools:
        body["tools"] = [request.declaration(tool, "input_schema") for tool in request.toolset.tools]
        body["tools"][-1] |= CACHE_MARK
    if request.choice:
        name = request.forced_name
        body["tool_choice"] = {"type": "tool", "name": name} if name else {"type": _CHOICES[str(request.choice)]}
    return "/v1/messages", merged(body, params)


def _blocks(turn: Turn) -> list[Json]:
    if turn.body:
        ids = (made.id for made in turn.calls)
        blocks = [block for block in turn.body["content"] if block.get("type") != "text" or block.get("text")]
        return [{**block, "id": next(ids)} if block.get("type") == "tool_use" else block for block in blocks]
    said: list[Json] = [{"type": "text", "text": turn.text}] if turn.text else []
    return said + [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in turn.calls]


def read(body: Json) -> Reply:
    if "content" not in body or not (body.get("type") == "message" or "stop_reason" in body):
        raise unknown_shape(body)
    blocks = objects(body["content"], body)
    calls = [call(b.get("name"), b.get("input"), b.get("id")) for b in blocks if b.get("type") == "tool_use"]
    text = "".join(text_of(block.get("text")) for block in blocks if block.get("type") == "text")
    usage = body.get("usage")
    cached, written = tokens(usage, "cache_read_input_tokens"), tokens(usage, "cache_creation_input_tokens")
    return Reply(
        calls,
        text,
        _FINISH_REASONS.get(text_of(body.get("stop_reason")), FinishReason.FINISHED),
        Usage(tokens(usage, "input_tokens") + cached + written, cached, written, tokens(usage, "output_tokens")),
    )
