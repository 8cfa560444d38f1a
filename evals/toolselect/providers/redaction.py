"""Keeps keys, account ids and echoes of the request out of recordings and messages."""

import json
import re
from collections.abc import Iterable
from typing import Any

from toolselect.core.headers import VARIABLE, without_scheme
from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.core.secrets import SHORTEST_KEY, secret_values, secret_variables, without_placeholders
from toolselect.providers.error_fields import unwrapped
from toolselect.providers.request_headers import ACCOUNT_VARIABLES
from toolselect.providers.wires import wire_for

REMOVED = "[removed]"

_ACCOUNT_FIELDS = ("user", "user_id", "organization", "organization_id", "account_id", "project_id")
_MAX_ERROR_DEPTH = 10
_LOOKS_SECRET = re.compile(
    r"""
      \b(sk|gsk|xai|csk)[-_][\w*-]{8,}      # a key of OpenAI, Anthropic, Groq, xAI or Cerebras
    | \bAIza[\w-]{8,}                       # a key of Google
    | (?<![\w*-])[\w-]*+\*{4,}[\w-]*        # any key with its middle masked
    | \b(org|proj)[-_][A-Za-z0-9]{8,}       # an OpenAI organization or project
    | (?<=:)\d{12}(?=:)                     # the account in an AWS ARN
    | (?<=organization[ ])[0-9a-f-]{36}     # an Anthropic organization
    | (?<=Signature=)[0-9a-f]{64}           # an AWS request's signature
    | (?<=projects/)\d+                     # a Google Cloud project
    """,
    re.VERBOSE,
)


class Redactor:
    """Removes secrets from what providers send. It knows the usual key variables, and those of each model added."""

    def __init__(self, models: Iterable[Model] = ()) -> None:
        self._secrets: list[str] = []
        self.learn(secret_values(secret_variables(ACCOUNT_VARIABLES.values())))
        for model in models:
            self.add(model)

    def add(self, model: Model) -> None:
        """Learns the model's own key and secret headers. Call it before the model's first request is sent."""
        self.learn(secret_values(model.key_variables))
        self.learn(value for value in model.secret_headers.values() if not VARIABLE.search(value))

    def learn(self, values: Iterable[str]) -> None:
        # Only the bare secret: its first characters stand for it below, and those of a scheme would match prose.
        secrets = {without_scheme(value) for value in without_placeholders(values)}
        if not secrets.issubset(self._secrets):
            # Longest first, because one secret may contain another.
            self._secrets = sorted(secrets.union(self._secrets), key=len, reverse=True)

    def message(self, text: str) -> str:
        """The text without the known secrets, and without anything that looks like a key or an account id."""
        for secret in self._secrets:
            text = text.replace(secret, REMOVED)
            # Messages are cut to length, which can leave the start of a key.
            text = re.sub(re.escape(secret[:SHORTEST_KEY]) + r"[\w./+=-]*", REMOVED, text)
        return _LOOKS_SECRET.sub(REMOVED, text)

    def body(self, model: Model, body: Any, request: bytes) -> Any:
        """The reply as it is recorded. `request` is the body that was sent."""
        if isinstance(body, str):
            return self.message(body)
        body = unwrapped(body)
        if not isinstance(body, dict):
            return body
        dropped = _ACCOUNT_FIELDS + wire_for(model).unrecorded_keys
        kept = {}
        for key, value in body.items():
            if key in ("error", "message", "detail"):
                value = self._clean_error(value)
            if key not in dropped:
                kept[key] = value
        return self._without_secrets(kept, request)

    def _clean_error(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.message(value)
        if depth >= _MAX_ERROR_DEPTH:
            return value
        if isinstance(value, list):
            return [self._clean_error(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        cleaned = {}
        for key, item in value.items():
            if key == "failed_generation":
                # What the model wrote must stay exactly as it is, because it is scored.
                cleaned[key] = item
            elif key not in _ACCOUNT_FIELDS and key != "flagged_input":
                cleaned[key] = self._clean_error(item, depth + 1)
        return cleaned

    def _without_secrets(self, body: Json, request: bytes) -> Any:
        """The body without the known secrets, wherever in it they are."""
        if not self._secrets:
            return body
        original = json.dumps(body)
        text = original
        for secret in self._secrets:
            escaped = json.dumps(secret)[1:-1]
            # A "key" that the suite itself contains is a placeholder, and removing it could change a tool's name.
            if escaped in original and secret.encode() not in request:
                text = text.replace(escaped, REMOVED)
        if text == original:
            return body
        return json.loads(text)
