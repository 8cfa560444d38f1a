"""Finds the model's answer inside an error. Retrying such errors until they pass would inflate the score."""

import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from toolselect.core.json_values import at, text_of
from toolselect.core.model import Model
from toolselect.providers.error_fields import fields_of, message_of, unwrapped, upstream_error
from toolselect.providers.reply import FinishReason, Reply, call

REFUSAL_CODES = frozenset(
    {"content_filter", "content_policy_violation", "image_content_policy_violation", "moderation_blocked"}
    | {"bio_policy", "cyber_policy", "misalignment_policy_violation", "data_inspection_failed"}
)
_BROKEN_CALL_CODES = ("tool_use_failed", "output_parse_failed")
# OpenAI's invalid_prompt is a refusal only in these words. Otherwise the request is at fault.
_FLAGGED = re.compile("flagged|usage polic|safety reasons", re.IGNORECASE)
# The filters of Anthropic, DeepSeek and xAI have no code of their own.
_FILTERED = re.compile("blocked by content filtering|Content Exists Risk|Content violates usage", re.IGNORECASE)
_BROKEN_CALL = re.compile(
    "|".join(
        [
            # Bedrock and Gemini
            "invalid sequence as part of ToolUse",
            "MALFORMED_FUNCTION_CALL",
            # Ollama
            "error parsing tool call",
            "tool call parsing failed",
            "XML syntax error on line",
            "failed to parse XML",
            "expected element type <",
            # llama.cpp and LM Studio
            "Failed to parse (the )?tool call",
            "Failed to parse input at pos",
            "model produced output that does not match",
            "Failed to generate (a valid )?tool.call",
            # gpt-oss on vLLM and others
            "unexpected tokens remaining in message header",
            "while expecting start token",
            "Unexpected EOS while waiting for message header",
        ]
    ),
    re.IGNORECASE,
)
# Ollama passes on its parsers' errors bare. From a hosted gateway, the same words tell of a broken upstream.
_BARE_PARSER_ERROR = re.compile(
    r"failed to parse JSON|unexpected end of JSON input|invalid character '(?!<' looking)|json: cannot unmarshal"
    r"|tool '[^']*' not found|empty (function|tool) name|(invalid|malformed) (\w+ )?tool call|invalid format$"
)


def rejected_answer(model: Model, status: int, body: Any) -> Reply | None:
    """The answer that the provider turned into this error, if there is one."""
    with suppress(ValueError):
        upstream_reply = rejected_answer(model, status, unwrapped(from_json(upstream_error(body))))
        if upstream_reply:
            return upstream_reply
    fields = fields_of(body)
    message = message_of(body)
    generation = text_of(at(fields, "failed_generation"))
    if generation or at(fields, "code") in _BROKEN_CALL_CODES:
        return _read_failed_generation(generation, message)
    if _is_refusal(status, fields, message):
        return Reply(calls=[], text=message, finish_reason=FinishReason.REFUSED)
    if _is_broken_call(model, status, message):
        return Reply(calls=[], text=message, finish_reason=FinishReason.MALFORMED)
    return None


def _is_refusal(status: int, fields: Any, message: str) -> bool:
    code = text_of(at(fields, "code"))
    if code in REFUSAL_CODES or _FILTERED.search(message):
        return True
    if code == "invalid_prompt":
        return bool(_FLAGGED.search(message))
    # OpenRouter's moderation.
    return status == 403 and bool(at(fields, "metadata", "reasons"))


def _is_broken_call(model: Model, status: int, message: str) -> bool:
    if _BROKEN_CALL.search(message):
        return True
    is_users_server = model.host.local or model.base_url is not None
    # With a 400, it is the request that could not be parsed.
    return is_users_server and status >= 500 and bool(_BARE_PARSER_ERROR.match(message))


def _read_failed_generation(generation: str, message: str) -> Reply:
    """Groq and Cerebras reject a call that fails their checks, and quote what the model wrote."""
    try:
        items = from_json(generation, allow_inf_nan=False)
    except ValueError:
        items = []
    if not isinstance(items, list):
        items = [items]
    calls = []
    for item in items:
        arguments = at(item, "arguments") or at(item, "parameters")
        calls.append(call(name=at(item, "name"), arguments=arguments, call_id=None))
    if calls and calls[0].name:
        return Reply(calls=calls, text="", finish_reason=FinishReason.FINISHED)
    # Under tool_choice: required, Groq rejects the plain words that other hosts would return.
    if "did not call a tool" in message:
        return Reply(calls=[], text=generation, finish_reason=FinishReason.FINISHED)
    return Reply(calls=[], text=generation, finish_reason=FinishReason.MALFORMED)
