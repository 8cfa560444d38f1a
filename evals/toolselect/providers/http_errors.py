"""Tells what an error that holds no answer means: an outage, a request at fault, or a reason to stop."""

import json
import re
from typing import Any

from toolselect.core.json_values import at, text_of
from toolselect.providers.error_fields import fields_of, message_of
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.wording import excerpt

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
_THIS_REQUEST_ONLY = re.compile("tool_choice|guardrail|moderation|flagged", re.IGNORECASE)
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(\.\d+)?)s"')
_DAILY_LIMIT = re.compile(r"per[ _-]?day|daily (\w+ )?(limit|quota)", re.IGNORECASE)
_LIMIT_AND_REQUESTED = re.compile(r"Limit:? (\d{1,12}),(?: Used:? \d+,)? Requested:? ~?(\d{1,12})")
# Groq's flex tier answers 498 when it has no capacity.
_RATE_LIMIT_STATUSES = (429, 498)
_OUTAGE_STATUSES = (408, 409, 424, 425, 499)
_LONGEST_CODES = 20_000

STATUS_OF_CODE = {
    "invalid_prompt": 400,
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "memory_precondition_failed_error": 400,
    "memory_path_conflict_error": 400,
    "invalid_image": 400,
    "invalid_image_format": 400,
    "invalid_image_mode": 400,
    "invalid_image_url": 400,
    "invalid_base64_image": 400,
    "image_too_large": 400,
    "image_too_small": 400,
    "image_parse_error": 400,
    "image_file_too_large": 400,
    "image_file_not_found": 400,
    "unsupported_image_media_type": 400,
    "empty_image_file": 400,
    "failed_to_download_image": 400,
    "invalid_api_key": 401,
    "authentication_error": 401,
    "permission_error": 401,
    "billing_error": 402,
    "data_residency_mismatch": 403,
    "model_not_found": 404,
    "not_found_error": 404,
    "conflict_error": 409,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "server_error": 500,
    "api_error": 500,
    "timeout_error": 504,
    "vector_store_timeout": 504,
    "overloaded_error": 529,
}


def status_inside(error: Any) -> int:
    """The status that an error inside a 200 stands for. One that is not known counts as an outage."""
    code = at(error, "code") or at(error, "type")
    if isinstance(code, int | str) and re.fullmatch("[45][0-9][0-9]", str(code)):
        return int(code)
    return STATUS_OF_CODE.get(text_of(code)) or STATUS_OF_CODE.get(text_of(at(error, "type")), 502)


def failure(status: int, body: Any) -> NoAnswer:
    """What an error that holds no answer means for the run. The first test that fits decides."""
    error = _HttpError(status, body)
    quoted = f"HTTP {status}: {excerpt(error.message, 400)}"
    refused = NoAnswer(Fault.REQUEST, f"The request was refused. {quoted}")
    if error.is_out_of_credit():
        return NoAnswer(Fault.MODEL, f"The account's credit or quota is spent. Add to it, or wait. {quoted}")
    if error.is_rate_limit():
        return NoAnswer(Fault.RATE_LIMIT, quoted, wait=error.retry_delay())
    if error.is_about_this_request_only():
        return refused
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
        fields = fields_of(body)
        self.status = status
        self.message = message_of(body)
        # The parts that are meant for programs, as one text to search.
        self.codes = json.dumps([at(fields, "code"), at(fields, "type"), at(fields, "details")])[:_LONGEST_CODES]

    def is_out_of_credit(self) -> bool:
        if self.status == 402 or _NO_CREDIT_CODE.search(self.codes):
            return True
        # Gemini's limit per minute uses the same sentence as OpenAI's empty account, so that does not count.
        if self.status == 429:
            return self._is_daily_quota()
        return self.status == 400 and bool(_NO_CREDIT_TEXT.search(self.message))

    def _is_daily_quota(self) -> bool:
        if "PerDay" in self.codes:
            return True
        # OpenAI's and Groq's daily limits refill all the time, and say when there will be room.
        has_wait = "try again in" in self.message or self.retry_delay() is not None
        return bool(_DAILY_LIMIT.search(self.message)) and not has_wait

    def is_rate_limit(self) -> bool:
        """Whether waiting will help. It will not if this one request is larger than the whole allowance."""
        sizes = _LIMIT_AND_REQUESTED.search(self.message)
        if sizes and self.status in (413, 429):
            return int(sizes[2]) <= int(sizes[1])
        return self.status in _RATE_LIMIT_STATUSES and "request too large" not in self.message.lower()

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
        if self.status in _OUTAGE_STATUSES:
            return True
        # Some local servers answer a prompt that is too long with a 500, and no retry will cure that.
        return self.status >= 500 and not _TOO_LONG.search(self.message)

    def retry_delay(self) -> float | None:
        """The seconds to wait, which Gemini gives in the body."""
        found = _RETRY_DELAY.search(self.codes)
        if found is None:
            return None
        return float(found[1])

    def _mentions(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.codes + self.message))
