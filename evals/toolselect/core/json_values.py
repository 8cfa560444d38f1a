"""Reads JSON whose shape cannot be trusted."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def at(value: Any, *keys: str) -> Any:
    """What lies under these nested keys, or None if any of them is missing."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_of(value: Any) -> str:
    """The value if it is text, and otherwise an empty string."""
    return value if isinstance(value, str) else ""


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """JSON with each of its texts changed. Keys stay."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def text_length(value: Any) -> int:
    """The characters in all its keys and texts. Nothing is copied, so a text that YAML aliases repeat costs nothing."""
    if isinstance(value, dict):
        return text_length(list(value)) + text_length(list(value.values()))
    if isinstance(value, list):
        return sum(map(text_length, value))
    return len(value) if isinstance(value, str) else 0
