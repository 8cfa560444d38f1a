"""Reads JSON whose shape cannot be trusted."""

from typing import Any

Json = dict[str, Any]


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else ""
