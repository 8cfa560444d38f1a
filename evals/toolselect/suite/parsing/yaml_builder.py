"""Builds values that know their line from YAML, and leaves text as it was typed."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.suite.parsing.located import CutByComment, LocatedDict, LocatedList, Unquoted
from toolselect.suite.parsing.problems import Problems

MAX_DEPTH = 100
MAX_VALUES = 2_000_000
MAX_EXPANDED_TEXT = 128 << 20

TOO_DEEP = f"This is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
_TOO_LARGE = (
    f"With its aliases expanded, this file passes the limit of {MAX_VALUES:,} values "
    f"or {MAX_EXPANDED_TEXT >> 20} MB. Use fewer aliases, or split it."
)

# `#42`, `# 42`, `# of` and `the # sign` read as part of a sentence. Any other `# ` starts a real comment.
_HASH_IN_SENTENCE = re.compile(r"[ \t]+#(\S| +\d| of\b)|(?:(?<= a)|(?<= an)|(?<= the)|(?<= my)|(?<= to)|(?<= in)) #")


class _Anchor(NamedTuple):
    """An anchored value, and what each alias of it adds to the size of the document."""

    value: Any
    value_count: int
    character_count: int
    depth: int


class YamlBuilder:
    """Builds one document from PyYAML's events. Its own composer has no limits, and hides a repeated key."""

    def __init__(self, text: str, path: Path, problems: Problems) -> None:
        self._events: Iterator[Any] = iter(yaml.CSafeLoader(text).get_event, None)
        self._text = text
        self._path = path
        self._problems = problems
        self._anchors: dict[str, _Anchor] = {}
        # An anchor on plain text that no alias uses was probably meant as text, as in `&nbsp shows`.
        self._unused_anchors: dict[str, Any] = {}
        # The size of the document so far, as if its aliases were written out.
        self._value_count = 0
        self._character_count = 0
        self._deepest = 0

    def build(self) -> Any:
        document: Any = Unquoted("")
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._node(event, depth=0)
            if value == "":
                continue
            if document != "":
                raise self._error(event, "A second YAML document starts here. Remove the --- and join them.")
            document = value
        if self._unused_anchors:
            name, event = next(iter(self._unused_anchors.items()))
            raise self._error(event, f"YAML reads &{name} as an anchor, which nothing uses. If it is text, quote it.")
        return document

    def _node(self, event: Any, depth: int) -> Any:
        """The whole value that starts with this event."""
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error(event, f"YAML reads {event.tag} as a tag. If it is text, quote it.")
        if event.anchor is not None:
            return self._anchored(event, depth)
        return self._content(event, depth)

    def _alias(self, event: Any, depth: int) -> Any:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            raise self._error(event, f"*{event.anchor} names no finished anchor. If it is text, quote it.")
        self._unused_anchors.pop(event.anchor, None)
        self._add_size(event, values=anchor.value_count, characters=anchor.character_count, depth=depth + anchor.depth)
        return anchor.value

    def _anchored(self, event: Any, depth: int) -> Any:
        """Build a value, and measure it by how much the document grows meanwhile."""
        values_before = self._value_count
        characters_before = self._character_count
        deepest_before = self._deepest
        self._deepest = depth
        value = self._content(event, depth)
        self._anchors[event.anchor] = _Anchor(
            value=value,
            value_count=self._value_count - values_before,
            character_count=self._character_count - characters_before,
            depth=self._deepest - depth,
        )
        self._deepest = max(deepest_before, self._deepest)
        if isinstance(value, Unquoted):
            self._unused_anchors[event.anchor] = event
        return value

    def _content(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.ScalarEvent:
            self._add_size(event, 1, len(event.value), depth)
            if event.style or event.tag:
                return event.value
            if _HASH_IN_SENTENCE.match(self._text, event.end_mark.index):  # type: ignore[union-attr]
                return CutByComment(event.value)
            return Unquoted(event.value)
        self._add_size(event, 1, 0, depth)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(self._location(event), depth)
        return self._list(self._location(event), depth)

    def _list(self, location: Location, depth: int) -> LocatedList:
        items = LocatedList(location)
        for event in self._events:
            if isinstance(event, yaml.SequenceEndEvent):
                break
            items.lines[len(items)] = _line(event)
            items.append(self._node(event, depth + 1))
        return items

    def _mapping(self, location: Location, depth: int) -> LocatedDict:
        mapping = LocatedDict(location)
        for key_event in self._events:
            if isinstance(key_event, yaml.MappingEndEvent):
                break
            key = self._node(key_event, depth + 1)
            value_event = next(self._events)
            value = self._node(value_event, depth + 1)
            if not isinstance(key, str):
                raise self._error(key_event, "A key must be text. If the value starts with { or [, quote it.")
            is_unquoted = isinstance(key, Unquoted)
            if is_unquoted and ":" not in self._text[key_event.end_mark.index : value_event.start_mark.index]:
                # In `{ask: Hi, there}`, YAML reads `there` as a key.
                problem = f"The key {key} has no value. If it belongs to the text before the comma, quote that text."
                self._problems.add(self._location(key_event), problem)
            elif is_unquoted and key == "<<":
                self._merge(mapping, value, key_event)
            elif key in mapping.lines:
                problem = f"The key {key} is repeated (first on line {mapping.lines[key]}). Keep one of them."
                self._problems.add(self._location(key_event), problem)
            else:
                key = sys.intern(str(key))
                mapping[key] = value
                mapping.lines[key] = _line(key_event)
        return mapping

    def _merge(self, mapping: LocatedDict, value: Any, event: Any) -> None:
        """Apply YAML's merge key, `<<`. Keys that the mapping already has win."""
        sources = value if isinstance(value, list) else [value]
        for source in sources:
            if not isinstance(source, dict):
                raise self._error(event, "<< merges mappings only. Give it an alias of one.")
            for key, item in source.items():
                mapping.setdefault(key, item)

    def _add_size(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._value_count += values
        self._character_count += characters
        if depth > self._deepest:
            self._deepest = depth
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if self._value_count > MAX_VALUES or self._character_count > MAX_EXPANDED_TEXT:
            raise self._error(event, _TOO_LARGE)

    def _location(self, event: Any) -> Location:
        return Location(self._path, _line(event))

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(message, location=self._location(event))


def _line(event: Any) -> int:
    """PyYAML counts lines from 0."""
    line: int = event.start_mark.line
    return line + 1
