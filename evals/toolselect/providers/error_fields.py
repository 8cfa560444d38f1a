"""Finds the parts of an error response, wherever a provider puts them."""

import json
from typing import Any

from toolselect.core.json_values import at, text_of
from toolselect.wording import excerpt

# No more of a message is searched or kept.
_LONGEST_MESSAGE = 4000
# In the order in which to look.
_MESSAGE_PATHS = (("error", "message"), ("error",), ("message", "detail"), ("message",), ("Message",), ("detail",))


def unwrapped(body: Any) -> Any:
    """Google sends some errors inside a list."""
    if isinstance(body, list) and body and at(body[0], "error"):
        return body[0]
    return body


def fields_of(body: Any) -> Any:
    """The object that holds the error's code. Some hosts have it at the top of the body."""
    error = at(body, "error")
    return error if isinstance(error, dict) else body


def message_of(body: Any) -> str:
    """The words of an error, with those of the host behind a gateway."""
    if isinstance(body, str):
        return excerpt(body, _LONGEST_MESSAGE)
    for path in _MESSAGE_PATHS:
        found = at(body, *path)
        if found and not isinstance(found, dict):
            return f"{message_of(found)} {upstream_error(body)[:_LONGEST_MESSAGE]}".strip()
    return excerpt(json.dumps(body), _LONGEST_MESSAGE)


def upstream_error(body: Any) -> str:
    """OpenRouter passes on the rejection of the host behind it, as text."""
    return text_of(at(body, "error", "metadata", "raw"))
