"""Reads a request back from its key."""

import json
from typing import Self

from msgspec import Struct

from toolselect.core.json_values import Json
from toolselect.recordings.keys import Blob


class StoredRequest(Struct, frozen=True, kw_only=True):
    """A request as a recording describes it. A later turn has only `id` and `follows`."""

    id: str
    provider: str
    model: str
    base_url: str | None
    params: Json
    headers: dict[str, str]
    messages: str
    """As JSON text, which can be compared and hashed."""
    tool_choice: str | None
    system: str | None
    """The id of the prompt's blob."""
    tools: str | None
    """The id of the tool list's blob."""
    instructions: str | None
    """The id of the blob that holds the servers' instructions."""
    context: str | None
    """The id of the blob that holds an agent's messages."""
    search: str | None
    """The id of the blob that describes the tool search."""
    follows: str | None
    """The id of the request of the turn before."""
    asks_for_json: bool

    @classmethod
    def from_blob(cls, blob: Blob) -> Self:
        fields = blob.value if isinstance(blob.value, dict) else {}
        return cls(
            id=blob.id,
            provider=fields.get("provider", ""),
            model=fields.get("model", ""),
            base_url=fields.get("base_url"),
            params=fields.get("params", {}),
            headers=fields.get("headers", {}),
            messages=json.dumps(fields.get("messages")),
            tool_choice=fields.get("tool_choice"),
            system=fields.get("system"),
            tools=fields.get("tools"),
            instructions=fields.get("instructions"),
            context=fields.get("context"),
            search=fields.get("search"),
            follows=fields.get("follows"),
            asks_for_json="reply_schema" in fields,
        )

    @property
    def model_string(self) -> str:
        return f"{self.provider}/{self.model}"
