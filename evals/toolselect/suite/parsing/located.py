"""Parsed values that remember where and how they were written."""

import math
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from toolselect.core.json_values import Json
from toolselect.core.location import Location

CUT_SHORT = "YAML reads the rest of this line, from the #, as a comment. Put the text in quotes."

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Unquoted(str):
    """An unquoted scalar. It is text until a field that wants JSON calls `typed`."""

    __slots__ = ()


class CutByComment(Unquoted):
    """An unquoted scalar followed by a `#` that seems meant as part of it."""

    __slots__ = ()


class LocatedDict(dict[str, Any]):
    """A YAML mapping that knows where it starts, and the line of each key."""

    __slots__ = ("lines", "location")

    def __init__(self, location: Location) -> None:
        self.location = location
        self.lines: dict[Any, int] = {}


class LocatedList(list[Any]):
    """A YAML list that knows where it starts, and the line of each index."""

    __slots__ = ("lines", "location")

    def __init__(self, location: Location) -> None:
        self.location = location
        self.lines: dict[Any, int] = {}


_LOCATED = (LocatedDict, LocatedList)


class Entry(NamedTuple):
    """A suite or a case as it was written, before validation."""

    raw: Json
    location: Location

    def locate(self, *path: str | int) -> Location:
        """The line of a key, or that of the entry if the key has none."""
        return locate(self.raw, self.location, *path)


def locate(value: Any, fallback: Location, *path: str | int) -> Location:
    """The line of what lies at `path` inside `value`, or the nearest known line above it."""
    if not isinstance(value, _LOCATED):
        return fallback
    location = value.location
    for step in path:
        if isinstance(value, _LOCATED) and step in value.lines:
            location = Location(value.location.file, value.lines[step])
            value = value[step]  # type: ignore[index]
    return location


def as_list(value: Any) -> list[Any]:
    """Wherever a suite takes a list, a lone value is a list of one and a blank is an empty list."""
    if isinstance(value, list):
        return value
    if is_blank(value):
        return []
    return [value]


def located_items(value: Any, location: Location) -> list[tuple[Any, Location]]:
    """The items of `as_list(value)`, each with its location."""
    items = as_list(value)
    return [(item, locate(items, location, index)) for index, item in enumerate(items)]


def is_blank(value: Any) -> bool:
    """Whether a value is missing, or is one of YAML's ways to write null."""
    return value is None or (type(value) is Unquoted and value in ("", "~", "null"))


def typed(value: Any) -> Any:
    """Plain JSON. Only JSON's own words and numbers change type, so `no`, `007` and dates stay text."""
    if isinstance(value, Unquoted):
        return _typed_scalar(value)
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return value


def _typed_scalar(text: Unquoted) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        return str(text)
    if text.lstrip("+-").isdigit():
        return int(text)
    return float(text)


def find_cut_text(value: Any, *, skip_keys: Container[str | int] = ()) -> tuple[str | int, ...] | None:
    """The path to the first text inside `value` that a `#` cut short. Scalars under `skip_keys` do not count."""
    children: Iterable[tuple[str | int, Any]]
    if isinstance(value, CutByComment):
        return ()
    if isinstance(value, LocatedDict):
        children = value.items()
    elif isinstance(value, LocatedList):
        children = enumerate(value)
    else:
        return None
    for step, child in children:
        if isinstance(child, str) and step in skip_keys:
            continue
        path = find_cut_text(child, skip_keys=skip_keys)
        if path is not None:
            return (step, *path)
    return None
