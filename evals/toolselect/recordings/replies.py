"""Reads the model's reply out of a stored answer."""

from typing import Any

from toolselect.providers import wires
from toolselect.providers.reply import NoAnswer, Reply
from toolselect.providers.request import Request
from toolselect.recordings.file_format import Record, damaged


def read_reply(request: Request, record: Record) -> tuple[Reply, Any]:
    """The reply, and the provider's own body. It is read anew each time, so a better reader rescores old runs."""
    body = record.body()
    try:
        return wires.read(request, record.status, body), body
    except NoAnswer as failure:
        raise damaged(record.location, "it holds no answer of the model's") from failure
