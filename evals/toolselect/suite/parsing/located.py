"""Parsed values that remember where and how they were written."""

import math
import re
from collections.abc import Container
from typing import Any

from toolselect.core.location import Location

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
CUT_SHORT = "YAML reads the rest of this line, from the #, as a comment. Put the text in quotes."


class Unquoted(str):
    """An unquoted scalar. It is text until a field that wants JSON calls `typed`."""

    __slots__ = ()


class CutByComment(Unquoted):
    """An unquoted scalar followed by a `#` that seems meant as part of it."""

    __slots__ = ()


class Map(dict[str, Any]):
    def __init__(self, location: Location, items: dict[str, Any] | None = None) -> None:
        super().__init__(items or {})
        self.location = location
        self.lines: dict[Any, int] = {}


class Seq(list[Any]):
    def __init__(self, location: Location) -> None:
        super().__init__()
        self.location = location
        self.lines: dict[Any, int] = {}


def locate(value: Any, fallback: Location, *path: str | int) -> Location:
    """The line of what lies at `path` inside `value`, or the nearest known line above it."""
    location = value.location if isinstance(value, Map | Seq) else fallback
    for step in path:
        if isinstance(value, Map | Seq) and step in value.lines:
            location, value = Location(value.location.file, value.lines[step]), value[step]  # type: ignore[index]
    return location


def located_items(value: Any, location: Location) -> list[tuple[Any, Location]]:
    """The items of a list with their places. A lone value is a list of one."""
    if not isinstance(value, list):
        return [] if is_blank(value) else [(value, location)]
    return [(item, locate(value, location, index)) for index, item in enumerate(value)]


def is_blank(value: Any) -> bool:
    return value is None or (type(value) is Unquoted and value in ("", "~", "null"))


def typed(value: Any) -> Any:
    """Plain JSON. Only JSON's own words and numbers change type, so `no`, `007` and dates stay text."""
    if isinstance(value, Unquoted):
        if value.lower() in _WORDS:
            return _WORDS[value.lower()]
        if _NUMBER.fullmatch(value) and math.isfinite(float(value)):
            return int(value) if value.lstrip("+-").isdigit() else float(value)
        return str(value)
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return value


def cut_path(value: Any, *, besides: Container[str | int] = ()) -> tuple[str | int, ...] | None:
    """The path to the first text inside `value` that a `#` cut short, apart from scalars under some keys."""
    if isinstance(value, CutByComment):
        return ()
    if isinstance(value, Map | Seq):
        for step, item in value.items() if isinstance(value, Map) else enumerate(value):
            if (rest := cut_path(item, besides=besides)) is not None and (rest or step not in besides):
                return (step, *rest)
    return None
