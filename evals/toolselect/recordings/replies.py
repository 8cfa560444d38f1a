"""Finds a stored answer, and reads the model's reply out of it."""

from typing import Any

from msgspec import Struct

from toolselect.providers import wires
from toolselect.providers.reply import Fault, NoAnswer, Reply
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import Record, damaged
from toolselect.recordings.store import Answers


class RecordedReply(Struct, frozen=True, gc=False):
    """A stored answer, with its reply read."""

    record: Record
    reply: Reply
    body: Any
    """The provider's own form of it."""


def find_reply(answers: Answers, request: Request, request_id: str, draw: Draw) -> RecordedReply | None:
    """A reply is read anew each time, so a better reader rescores old runs."""
    while record := answers.find(request_id, draw):
        body = record.body()
        try:
            return RecordedReply(record, wires.read(request, record.status, body), body)
        except NoAnswer as failure:
            if failure.fault is Fault.REQUEST:
                raise damaged(record.location, "it holds no answer of the model's") from failure
            # An earlier release took a failure for an answer. It counts as missing, unless another store has one.
            record.is_void = True
    return None
