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
_BAD_KEY = re.compile(
    r"API_KEY_INVALID|invalid_api_key|(incorrect|invalid) api key|api key (not valid|expired)", re.IGNORECASE
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|invalid_model|not a valid model|(invalid|unknown) model|model identifier is"
    r"|model\b.{0,80}\b(not found|not exist)|supported API model names|on-demand throughput",
    re.IGNORECASE,
)
_UNSUPPORTED = re.compile(
    r"does not support tools|tool calling.? is not supported|--jinja|--enable-auto-tool-choice|unsupported_parameter",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context size|context length", re.IGNORECASE)
_THIS_REQUEST_ONLY = re.compile("tool_choice|guardrail|moderation|flagged|request too large", re.IGNORECASE)
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(\.\d+)?)s"')

# Where providers put the message of an error, in the order in which to look.
_MESSAGE_PATHS = (("error", "message"), ("error",), ("message", "detail"), ("message",), ("Message",), ("detail",))
_STATUS_OF_CODE = {
    "invalid_prompt": 400,
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "invalid_api_key": 401,
    "authentication_error": 401,
    "permission_error": 401,
    "model_not_found": 404,
    "not_found_error": 404,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
}


def status_inside(error: Any) -> int:
    """The status that an error inside a 200 stands for. One that is not known counts as an outage."""
    code = at(error, "code") or at(error, "type")
    if isinstance(code, int | str) and re.fullmatch("[45][0-9][0-9]", str(code)):
        return int(code)
    return _STATUS_OF_CODE.get(text_of(code), 502)


def model_mistake(status: int, body: Any) -> Reply | None:
    """The answer inside a rejection, if there is one. Retrying these until they succeed would inflate the score."""
    with suppress(ValueError):
        upstream_reply = model_mistake(status, from_json(_upstream_error(body)))
        if upstream_reply:
            return upstream_reply
    code = at(body, "error", "code")
    message = _message_of(body)
    if code in ("tool_use_failed", "output_parse_failed"):
        return _read_failed_generation(text_of(at(body, "error", "failed_generation")), message)
    is_moderated = status == 403 and at(body, "error", "metadata", "reasons")
    if code == "content_filter" or is_moderated:
        return Reply(calls=[], text=message, finish_reason=FinishReason.REFUSED)
    if status in (424, 500) and _BROKEN_CALL.search(message):
        return Reply(calls=[], text=message, finish_reason=FinishReason.MALFORMED)
    return None


def _read_failed_generation(generation: str, message: str) -> Reply:
    """Groq rejects a call that fails its checks, and quotes what the model wrote."""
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


def failure(status: int, body: Any) -> NoAnswer:
    """What an error that holds no answer means for the run. The first test that fits decides."""
    error = _HttpError(status, body)
    quoted = f"HTTP {status}: {excerpt(error.message, 400)}"
    refused = NoAnswer(Fault.REQUEST, f"The request was refused. {quoted}")
    if error.is_out_of_credit():
        return NoAnswer(Fault.MODEL, f"The account's credit or quota is spent. Add to it, or wait. {quoted}")
    if error.is_about_this_request_only():
        return refused
    if status == 429:
        return NoAnswer(Fault.RATE_LIMIT, quoted, wait=error.retry_delay())
    if error.is_bad_key():
        return NoAnswer(Fault.MODEL, f"The key was refused. Check it and its rights. {quoted}")
    if error.is_unknown_model():
        return NoAnswer(Fault.MODEL, f"The model is unknown at this address. Check its name. {quoted}")
    if 300 <= status < 400:
        return NoAnswer(Fault.MODEL, f"The address redirects (HTTP {status}), which is never followed. Correct it.")
    if error.is_unsupported():
        problem = "The model or its server cannot take these requests. Check its settings."
        return NoAnswer(Fault.MODEL, f"{problem} {quoted}")
    if error.is_outage():
        return NoAnswer(Fault.OUTAGE, quoted, wait=error.retry_delay())
    return refused


class _HttpError:
    """An error response, and the tests that tell its kind."""

    def __init__(self, status: int, body: Any) -> None:
        fields = at(body, "error")
        if not isinstance(fields, dict):
            fields = body
        self.status = status
        self.message = _message_of(body)
        self.details = at(fields, "details")
        # The parts that are meant for programs, as one text to search.
        self.codes = json.dumps([at(fields, "code"), at(fields, "type"), self.details])

    def is_out_of_credit(self) -> bool:
        if self.status == 402 or _NO_CREDIT_CODE.search(self.codes):
            return True
        # Gemini's limit per minute uses the same sentence as OpenAI's empty account, so only codes count at 429.
        if self.status == 429:
            return "PerDay" in self.codes
        return self.status == 400 and bool(_NO_CREDIT_TEXT.search(self.message))

    def is_about_this_request_only(self) -> bool:
        """Statuses that usually condemn the whole model are also used for one request's own faults."""
        return 400 <= self.status < 500 and bool(_THIS_REQUEST_ONLY.search(self.message))

    def is_bad_key(self) -> bool:
        return self.status in (401, 403) or (self.status == 400 and self._mentions(_BAD_KEY))

    def is_unknown_model(self) -> bool:
        return self.status == 404 or (self.status == 400 and self._mentions(_UNKNOWN_MODEL))

    def is_unsupported(self) -> bool:
        return self._mentions(_UNSUPPORTED)

    def is_outage(self) -> bool:
        if self.status in (408, 409, 424):
            return True
        # Some local servers answer a prompt that is too long with a 500, and no retry will cure that.
        return self.status >= 500 and not _TOO_LONG.search(self.message)

    def retry_delay(self) -> float | None:
        """The seconds to wait, which Gemini gives in the body."""
        found = _RETRY_DELAY.search(json.dumps(self.details))
        if found is None:
            return None
        return float(found[1])

    def _mentions(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.codes + self.message))


def _message_of(body: Any) -> str:
    """The words of an error, wherever the provider put them."""
    if isinstance(body, str):
        return excerpt(body, 4000)
    if not isinstance(body, dict):
        return excerpt(json.dumps(body), 4000)
    for path in _MESSAGE_PATHS:
        found = at(body, *path)
        if found and not isinstance(found, dict):
            return f"{_message_of(found)} {_upstream_error(body)}".strip()
    return json.dumps(body)


def _upstream_error(body: Any) -> str:
    """OpenRouter passes on the rejection of the host behind it, as text."""
    return text_of(at(body, "error", "metadata", "raw"))
