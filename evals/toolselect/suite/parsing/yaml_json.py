"""Parses YAML and JSON into values that remember their line, and leaves text as it was typed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import from_json

from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.suite.parsing.located import CutByComment, Map, Seq, Unquoted
from toolselect.suite.parsing.problems import Problems

MAX_DEPTH = 100
MAX_VALUES = 2_000_000
MAX_EXPANDED_TEXT = 128 << 20

# `#42`, `# 42`, `# of` and `the # sign` read as part of a sentence. Any other `# ` starts a real comment.
_CUT_SHORT = re.compile(r"[ \t]+#(\S| +\d| of\b)|(?:(?<= a)|(?<= an)|(?<= the)|(?<= my)|(?<= to)|(?<= in)) #")
_TOO_DEEP = f"This is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."


def parse(text: str, path: Path, problems: Problems) -> Any:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return [value for value, _ in json_lines(text, path)]
    if path.suffix.lower() == ".json":
        return parse_json(text, Location(path))
    try:
        return _Builder(text, path, problems).build()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", None) or getattr(error, "reason", "unreadable"))
        remedy = 'Use no tabs or no-break spaces, and quote text that holds ": " or starts with a symbol.'
        message = _TOO_DEEP if "nesting" in problem else f"This is not valid YAML ({problem}). {remedy}"
        raise InputError(f"{Location(path, mark and mark.line + 1)}: {message}") from error


def parse_json(text: str, location: Location) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value = dict(pairs)
        if len(value) < len(pairs):
            keys = [key for key, _ in pairs]
            repeated = next(key for key in value if keys.count(key) > 1)
            raise InputError(f"{location}: The key {repeated} is repeated in one object. Keep one of them.")
        return value

    try:
        # Of the two parsers, this one bounds the depth and refuses NaN and half characters.
        from_json(text, allow_inf_nan=False)
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        where = Location(location.file, location.line or (int(line[1]) if line else None))
        cause = re.sub(r"line \d+ ", "", str(error))
        form = (
            "JSON Lines has one whole object a line" if location.line else "JSON has no comments and no trailing commas"
        )
        problem = _TOO_DEEP if "recursion" in cause else f"This is not valid JSON ({cause}). {form}."
        raise InputError(f"{where}: {problem}") from error
    return json.loads(text, object_pairs_hook=without_repeats)


def json_lines(text: str, path: Path) -> Iterator[tuple[Any, Location]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield parse_json(line, Location(path, number)), Location(path, number)


@dataclass
class _Size:
    """What a value amounts to with its aliases written out."""

    values: int = 1
    characters: int = 0
    depth: int = 0


class _Builder:
    """Works from events because PyYAML's own composer has no limits and keeps the last of two equal keys."""

    def __init__(self, text: str, path: Path, problems: Problems) -> None:
        self._events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
        self._text = text
        self._path = path
        self._problems = problems
        self._anchors: dict[str, tuple[Any, _Size]] = {}
        self._unused_anchors: dict[str, Any] = {}
        self._values = self._characters = self._deepest = 0

    def build(self) -> Any:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, 0)) != "":
                if documents:
                    raise self._error(event, "A second YAML document starts here. Remove the --- and join them.")
                documents.append(value)
        for name, event in self._unused_anchors.items():
            raise self._error(event, f"YAML reads &{name} as an anchor, which nothing uses. If it is text, quote it.")
        return documents[0] if documents else Unquoted("")

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{Location(self._path, event.start_mark.line + 1)}: {problem}")

    def _grow(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, _TOO_DEEP)
        if self._values > MAX_VALUES or self._characters > MAX_EXPANDED_TEXT:
            raise self._error(
                event,
                f"With its aliases expanded, this file passes the limit of {MAX_VALUES:,} values "
                f"or {MAX_EXPANDED_TEXT >> 20} MB. Use fewer aliases, or split it.",
            )

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names no finished anchor. If it is text, quote it.")
            self._unused_anchors.pop(event.anchor, None)
            value, size = self._anchors[event.anchor]
            self._grow(event, size.values, size.characters, depth + size.depth)
            return value
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error(event, f"YAML reads {event.tag} as a tag. If it is text, quote it.")
        if event.anchor is None:
            return self._fresh(event, depth)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        value = self._fresh(event, depth)
        size = _Size(self._values - values, self._characters - characters, self._deepest - depth)
        self._anchors[event.anchor] = value, size
        if isinstance(value, Unquoted):
            self._unused_anchors[event.anchor] = event
        self._deepest = max(deepest, self._deepest)
        return value

    def _fresh(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent) and event.end_mark:
            self._grow(event, 1, len(event.value), depth)
            if event.style or event.tag:
                return event.value
            return (CutByComment if _CUT_SHORT.match(self._text, event.end_mark.index) else Unquoted)(event.value)
        self._grow(event, 1, 0, depth)
        location = Location(self._path, event.start_mark.line + 1)
        return (
            self._mapping(location, depth) if isinstance(event, yaml.MappingStartEvent) else self._list(location, depth)
        )

    def _list(self, location: Location, depth: int) -> Seq:
        items = Seq(location)
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines[len(items)] = event.start_mark.line + 1
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, location: Location, depth: int) -> Map:
        items = Map(location)
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth + 1)
            value = self._value(start := next(self._events), depth + 1)
            if isinstance(key, Unquoted) and ":" not in self._text[event.end_mark.index : start.start_mark.index]:
                problem = f"The key {key} has no value. If it belongs to the text before the comma, quote that text."
                self._problems.add(Location(self._path, event.start_mark.line + 1), problem)
                continue
            if not isinstance(key, str):
                raise self._error(event, "A key must be text. If the value starts with { or [, quote it.")
            line = event.start_mark.line + 1
            if isinstance(key, Unquoted) and key == "<<":
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise self._error(event, "<< merges mappings only. Give it an alias of one.")
                    items.update({name: item for name, item in merged.items() if name not in items})
            elif key in items.lines:
                problem = f"The key {key} is repeated (first on line {items.lines[key]}). Keep one of them."
                self._problems.add(Location(self._path, line), problem)
            else:
                items[str(key)] = value
                items.lines[str(key)] = line
        return items
