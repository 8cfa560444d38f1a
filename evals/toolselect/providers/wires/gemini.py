"""Google Gemini generateContent."""

from urllib.parse import quote

from toolselect.core.json_values import Json, at, text_of
from toolselect.providers.reply import (
    ErrorInside,
    Fault,
    FinishReason,
    NoAnswer,
    Reply,
    Usage,
    call,
    objects,
    tokens,
    unknown_shape,
)
from toolselect.providers.request import Request, Turn, merged, nested

ECHOES = ()

# Gemini 3 refuses an earlier call without a signature. This is the documented stand-in for written history.
_NO_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="
_SETTINGS = {
    name: name for name in ("temperature", "seed", "topP", "topK", "maxOutputTokens", "stopSequences", "thinkingConfig")
} | {
    "top_p": "topP",
    "top_k": "topK",
    "max_tokens": "maxOutputTokens",
    "max_output_tokens": "maxOutputTokens",
    "stop": "stopSequences",
    "thinking_config": "thinkingConfig",
}
_FINISH_REASONS = {
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), FinishReason.TRUNCATED),
    **dict.fromkeys(
        ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "IMAGE_SAFETY"),
        FinishReason.REFUSED,
    ),
    **dict.fromkeys(
        ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE"),
        FinishReason.MALFORMED,
    ),
}


def build(request: Request) -> tuple[str, Json]:
    body: Json = {"contents": [content for turn in request.turns() for content in _contents(turn)]}
    if request.system:
        body["systemInstruction"] = {"parts": [{"text": request.system}]}
    if request.toolset.tools:
        declarations = [request.declaration(tool, "parametersJsonSchema") for tool in request.toolset.tools]
        for declaration in declarations:
            declaration.pop("strict", None)
        body["tools"] = [{"functionDeclarations": declarations}]
    if request.choice:
        config: Json = {"mode": "NONE" if request.choice == "none" else "ANY"}
        if request.forced_name:
            config["allowedFunctionNames"] = [request.forced_name]
        body["toolConfig"] = {"functionCallingConfig": config}
    model = quote(request.model.id.removeprefix("models/"), safe="")
    settings = nested(request.model.params, "generationConfig", _SETTINGS)
    return f"/v1beta/models/{model}:generateContent", merged(body, settings)


def _contents(turn: Turn) -> list[Json]:
    parts: list[Json]
    if turn.body:
        parts = turn.body["candidates"][0]["content"]["parts"]
    else:
        parts = [{"functionCall": {"name": made.name, "args": made.arguments}} for made in turn.calls]
        if parts:
            parts[0]["thoughtSignature"] = _NO_SIGNATURE
        parts = [{"text": turn.text}, *parts] if turn.text else parts
    ids = [at(part, "functionCall", "id") for part in parts if part.get("functionCall") is not None]
    results = [
        {"name": made.name, "response": {"error" if made.result.is_error else "output": made.result.text}}
        | ({"id": call_id} if call_id else {})
        for made, call_id in zip(turn.calls, ids, strict=True)
    ]
    said = {"role": "user" if turn.role == "user" else "model", "parts": parts}
    return [said, {"role": "user", "parts": [{"functionResponse": item} for item in results]}] if results else [said]


def read(body: Json) -> Reply:
    if not body.keys() & {"candidates", "promptFeedback", "usageMetadata"}:
        raise unknown_shape(body)
    candidate = next(iter(objects(body.get("candidates"), body)), {})
    if not isinstance(candidate.get("content"), dict | None):
        raise unknown_shape(body)
    parts = objects(at(candidate, "content", "parts"), body)
    if any("function_call" in part for part in parts):
        raise unknown_shape(body)
    functions = [part["functionCall"] for part in parts if part.get("functionCall") is not None]
    calls = [call(at(function, "name"), at(function, "args"), at(function, "id")) for function in functions]
    text = "".join(text_of(part.get("text")) for part in parts if not part.get("thought"))
    finish, detail = text_of(candidate.get("finishReason")), text_of(candidate.get("finishMessage"))
    if not calls and finish == "OTHER" and "internal error" in detail:
        raise ErrorInside(detail)
    if not calls and finish == "MISSING_THOUGHT_SIGNATURE":
        raise NoAnswer(Fault.REQUEST, "Gemini wants a thought signature that this history lacks. Shorten the history.")
    finish_reason = (
        FinishReason.REFUSED
        if at(body, "promptFeedback", "blockReason")
        else _FINISH_REASONS.get(finish, FinishReason.FINISHED)
    )
    if text and finish == "OTHER":
        finish_reason = FinishReason.TRUNCATED
    usage = body.get("usageMetadata")
    total = tokens(usage, "promptTokenCount")
    output = tokens(usage, "candidatesTokenCount") + tokens(usage, "thoughtsTokenCount")
    return Reply(
        calls,
        text or (detail if finish_reason is FinishReason.MALFORMED else ""),
        finish_reason,
        Usage(total, min(total, tokens(usage, "cachedContentTokenCount")), 0, output),
    )
