"""Asks a writer model for JSON. Its requests are budgeted, retried and recorded like any others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from pydantic_core import from_json

from toolselect.core.json_values import Json, at
from toolselect.core.messages import Message
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.core.tools import Toolset
from toolselect.errors import InputError
from toolselect.providers.reply import FinishReason, Reply
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.running.planned import PlannedRequest
from toolselect.suite.selection import find_models
from toolselect.wording import listing

_NO_TOOLS = Toolset(())


class Prompt(NamedTuple):
    """What a writer is asked."""

    system: str
    message: str
    subject: str
    """What messages call it."""


class Writer(Struct, frozen=True, kw_only=True):
    """A model that replies with an object of one field."""

    model: Model
    field: str
    field_schema: Json

    def plan(self, prompt: Prompt) -> PlannedRequest:
        schema = {"type": "object", "properties": {self.field: self.field_schema}, "required": [self.field]}
        request = Request(
            model=self.model,
            system=prompt.system,
            toolset=_NO_TOOLS,
            messages=(Message(role="user", text=prompt.message),),
            reply_schema=schema | {"additionalProperties": False},
        )
        return PlannedRequest(
            request=request, key=keys.first_turn(request), draw=Draw(number=1), subject=prompt.subject
        )

    def value_in(self, reply: Reply) -> Any:
        """None if the reply is no such object. Hosts without structured output may put a code fence round it."""
        if reply.finish_reason is not FinishReason.FINISHED:
            return None
        try:
            return at(from_json(reply.text[reply.text.find("{") : reply.text.rfind("}") + 1]), self.field)
        except ValueError:
            return None


def one_model(suite: Suite, name: str, *, option: str) -> Model:
    """A model of the suite, with its settings, or any provider/model."""
    try:
        models: Sequence[Model] = find_models(suite, name)
    except InputError as error:
        raise InputError(error.message.replace("--model", option)) from None
    if len(models) > 1:
        raise InputError(f"{option} {name} could be {listing((model.name for model in models), word='or')}. Name one.")
    return models[0]
