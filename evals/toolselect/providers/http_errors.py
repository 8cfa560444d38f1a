"""Tells what an error from a provider means: the model's own mistake, an outage, or a reason to stop."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from toolselect.core.json_values import at, text_of
from toolselect.providers.reply import Fault, FinishReason, NoAnswer, Reply, call
from toolselect.wording import excerpt

_BROKEN_CALL = re.compile(
    "invalid sequence as part of ToolUse|error parsing tool call|Failed to parse tool call arguments", re.IGNORECASE
)
_NO_CREDIT_CODE = re.compile("insufficient_quota|credit_balance|spend_limit|usage_limit_exceeded|billing_error")
_NO_CREDIT_TEXT = re.compile("credit balance|usage limits", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|(incorrect|invalid) api key|api key (not valid|expired)", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|invalid_model|not a valid model|(invalid|unknown) model|model identifier is"
    r"|model\b.{0,80}\b(not found|not exist)|supported API model names|on-demand throughput",
    re.IGNORECASE,
)
_UNUSABLE = re.compile(
    r"does not support tools|tool calling.? is not supported|--jinja|--enable-auto-tool-choice|unsupported_parameter",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context size|context length", re.IGNORECASE)
# Statuses that usually condemn the whole model are also used for one request's own faults.
_THIS_REQUEST = re.compile("tool_choice|guardrail|moderation|flagged|request too large", re.IGNORECASE)
_STATUS_OF_CODE = {
    **dict.fromkeys(("rate_limit_exceeded", "rate_limit_error"), 429),
    **dict.fromkeys(("invalid_api_key", "authentication_error", "permission_error"), 401),
    **dict.fromkeys(("model_not_found", "not_found_error"), 404),
    **dict.fromkeys(("invalid_prompt", "invalid_request_error", "context_length_exceeded"), 400),
}


def message_of(body: Any) -> str:
    if not isinstance(body, dict):
        return excerpt(body if isinstance(body, str) else json.dumps(body), 4000)
    for path in (("error", "message"), ("error",), ("message", "detail"), ("message",), ("Message",), ("detail",)):
        if (found := at(body, *path)) and not isinstance(found, dict):
            return f"{message_of(found)} {text_of(at(body, 'error', 'metadata', 'raw'))}".strip()
    return json.dumps(body)


def model_mistake(status: int, body: Any) -> Reply | None:
    """The answer inside a rejection. Retrying these until they succeed would inflate the score."""
    with suppress(ValueError):
        # OpenRouter passes on the rejection of the host behind it.
        if reply := model_mistake(status, from_json(text_of(at(body, "error", "metadata", "raw")))):
            return reply
    code, message = at(body, "error", "code"), message_of(body)
    if code in ("tool_use_failed", "output_parse_failed"):
        return _failed_generation(text_of(at(body, "error", "failed_generation")), message)
    if code == "content_filter" or (status == 403 and at(body, "error", "metadata", "reasons")):
        return Reply([], message, FinishReason.REFUSED)
    if status in (424, 500) and _BROKEN_CALL.search(message):
        return Reply([], message, FinishReason.MALFORMED)
    return None


def _failed_generation(attempt: str, message: str) -> Reply:
    try:
        parsed = from_json(attempt, allow_inf_nan=False)
    except ValueError:
        parsed = None
    items = parsed if isinstance(parsed, list) else [parsed]
    calls = [call(at(item, "name"), at(item, "arguments") or at(item, "parameters"), None) for item in items]
    if calls and calls[0].name:
        return Reply(calls, "", FinishReason.FINISHED)
    # Under tool_choice: required, Groq rejects the plain words that other hosts would return.
    return Reply([], attempt, FinishReason.FINISHED if "did not call a tool" in message else FinishReason.MALFORMED)


def status_inside(error: Any) -> int:
    """The status that an error inside a 200 stands for."""
    code = at(error, "code") or at(error, "type")
    if isinstance(code, int | str) and re.fullmatch("[45][0-9][0-9]", str(code)):
        return int(code)
    return _STATUS_OF_CODE.get(text_of(code), 502)


def failure(status: int, body: Any) -> NoAnswer:
    message = message_of(body)
    said = f"HTTP {status}: {excerpt(message, 400)}"
    error = at(body, "error") if isinstance(at(body, "error"), dict) else body
    signs = json.dumps([at(error, key) for key in ("code", "type", "details")])
    # Gemini's limit per minute uses the same sentence as OpenAI's empty account, so only codes count at 429.
    spent = _NO_CREDIT_CODE.search(signs) or (status == 429 and "PerDay" in signs)
    if status == 402 or spent or (status == 400 and _NO_CREDIT_TEXT.search(message)):
        return NoAnswer(Fault.MODEL, f"The account's credit or quota is spent. Add to it, or wait. {said}")
    if _THIS_REQUEST.search(message) and 400 <= status < 500:
        return NoAnswer(Fault.REQUEST, f"The request was refused. {said}")
    if status == 429:
        return NoAnswer(Fault.RATE_LIMIT, said, _retry_delay(error))
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(signs + message)):
        return NoAnswer(Fault.MODEL, f"The key was refused. Check it and its rights. {said}")
    if status == 404 or (status == 400 and _NO_MODEL.search(signs + message)):
        return NoAnswer(Fault.MODEL, f"The model is unknown at this address. Check its name. {said}")
    if 300 <= status < 400:
        return NoAnswer(Fault.MODEL, f"The address redirects (HTTP {status}), which is never followed. Correct it.")
    if _UNUSABLE.search(signs + message):
        return NoAnswer(Fault.MODEL, f"The model or its server cannot take these requests. Check its settings. {said}")
    if status in (408, 409, 424) or (status >= 500 and not _TOO_LONG.search(message)):
        return NoAnswer(Fault.OUTAGE, said, _retry_delay(error))
    return NoAnswer(Fault.REQUEST, f"The request was refused. {said}")


def _retry_delay(error: Any) -> float | None:
    """Gemini gives its wait hint in the body."""
    found = re.search(r'"retryDelay": "(\d+(\.\d+)?)s"', json.dumps(at(error, "details")))
    return float(found[1]) if found else None
