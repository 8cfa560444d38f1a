"""Keeps keys, account ids and echoes of the request out of recordings and messages."""

import json
import re
from collections.abc import Iterable
from typing import Any

from toolselect.core.model import Model
from toolselect.core.secrets import SHORTEST_KEY, secret_values, secret_variables
from toolselect.providers.endpoint import ACCOUNT_VARIABLES
from toolselect.providers.wires import WIRES

REMOVED = "[removed]"
_ACCOUNT_KEYS = ("user", "user_id", "organization", "organization_id", "account_id", "project_id")
_IN_ERRORS = re.compile(
    r"\b(sk|gsk|xai|csk)[-_][\w*-]{8,}|\bAIza[\w-]{8,}|(?<![\w*-])[\w-]*+\*{4,}[\w-]*|\b(org|proj)[-_][A-Za-z0-9]{8,}"
    r"|(?<=:)\d{12}(?=:)|(?<=organization )[0-9a-f-]{36}|(?<=projects/)\d+"
)


class Redactor:
    def __init__(self, models: Iterable[Model]) -> None:
        variables = secret_variables(model.api_key_env for model in models if model.api_key_env)
        keys = secret_values([*variables, *ACCOUNT_VARIABLES.values()])
        self._keys = sorted(keys, key=len, reverse=True)

    def message(self, text: str) -> str:
        for key in self._keys:
            # Messages are cut to length, which can leave the start of a key.
            text = re.sub(re.escape(key[:SHORTEST_KEY]) + r"[\w./+=-]*", REMOVED, text.replace(key, REMOVED))
        return _IN_ERRORS.sub(REMOVED, text)

    def body(self, model: Model, body: Any, request: bytes) -> Any:
        """The reply as it is recorded."""
        if not isinstance(body, dict):
            return self.message(body) if isinstance(body, str) else body
        dropped = (*_ACCOUNT_KEYS, *WIRES[model.host.wire].ECHOES)
        body = {key: value for key, value in body.items() if key not in dropped}
        body |= {key: self._error(body[key]) for key in ("error", "message") if key in body}
        text = json.dumps(body) if self._keys else ""
        # A "key" that the suite itself contains is a placeholder, and removing it could change a tool's name.
        echoed = [key for key in self._keys if json.dumps(key)[1:-1] in text and key.encode() not in request]
        for key in echoed:
            text = text.replace(json.dumps(key)[1:-1], REMOVED)
        return json.loads(text) if echoed else body

    def _error(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, dict) and depth < 10:
            # What the model wrote must stay exactly as it is, because it is scored.
            return {
                key: item if key == "failed_generation" else self._error(item, depth + 1)
                for key, item in value.items()
                if key not in (*_ACCOUNT_KEYS, "flagged_input")
            }
        if isinstance(value, list) and depth < 10:
            return [self._error(item, depth + 1) for item in value]
        return self.message(value) if isinstance(value, str) else value
