"""Builds requests for the tests that need no suite."""

from toolselect.core.messages import Message
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers.request import Request


def request_to(provider, *, params=None, reply_schema=None):
    return Request(
        model=Model(provider=provider, id="m", name="m", params=params or {}),
        system="",
        toolset=Toolset(()),
        messages=(Message(role="user", text="Hi"),),
        reply_schema=reply_schema,
    )
