"""Keeps what changes between starts, such as a date or an id, from looking like an edit.

A line keeps its old text if it differs only in such words. They are those that differ between two starts just now, and
those that tell the present date or time. A listing of the project's files keeps its old text too.
"""

import re
from collections.abc import Callable
from typing import Any

from toolselect.core.json_values import map_texts
from toolselect.suite.agent.clock import DATE, TIME, WEEKDAY, places_of_the_present
from toolselect.suite.agent.local_paths import PROJECT

_PATTERNS = {"date": DATE, "time": TIME, "weekday": WEEKDAY, "word": r"[\w-]+"}
_TOKEN = re.compile("".join(f"(?P<{kind}>{pattern})|" for kind, pattern in _PATTERNS.items()) + ".")
_FILE_LISTING = re.compile(rf"^{PROJECT}/?(?:\n[│\s]*?[├└].*)+", re.MULTILINE)


def keep_steady(old: Any, new: Any, again: Any, *, is_in_source: Callable[[str], bool]) -> Any:
    """`new`, with the old text of each line that has not really changed. `again` is from a second start.

    `is_in_source` tells whether the user wrote a text, which then comes from no clock.
    """
    old_lines = dict.fromkeys(_lines_of(old))
    new = _with_old_listing(new, old)
    lines = _lines_of(new)
    counterparts = _counterparts(lines, _lines_of(_with_old_listing(again, old)))
    kept_lines = set(lines)
    lost_lines = [line for line in old_lines if line not in kept_lines]

    def steady(line: str) -> str:
        if line in old_lines:
            return line
        pattern = _pattern(line, counterparts.get(line, line), is_in_source)
        for lost in lost_lines:
            if re.fullmatch(pattern, lost):
                lost_lines.remove(lost)
                return lost
        return line

    replacements = {line: steady(line) for line in dict.fromkeys(lines)}
    return _with_lines(new, replacements.__getitem__)


def _with_old_listing(new: Any, old: Any) -> Any:
    """Every run adds recordings to the project, so its answers would be stale at once."""
    listing = _FILE_LISTING.search("\n".join(_lines_of(old)))
    if listing is None:
        return new
    return map_texts(new, lambda text: _FILE_LISTING.sub(lambda _: listing[0], text))


def _counterparts(lines: list[str], second_lines: list[str]) -> dict[str, str]:
    """What the second start has in place of each line that it lacks. A line that only moved has not changed."""
    if len(lines) != len(second_lines):
        return {}
    repeated = set(second_lines)
    return {line: second for line, second in zip(lines, second_lines, strict=True) if line not in repeated}


def _pattern(line: str, again: str, is_in_source: Callable[[str], bool]) -> str:
    """Matches the line, whatever its changing words are."""
    tokens = list(_TOKEN.finditer(line))
    second = [token[0] for token in _TOKEN.finditer(again)]
    if len(second) != len(tokens):
        second = [token[0] for token in tokens]
    present = places_of_the_present(line, is_in_source)
    parts = []
    for token, other in zip(tokens, second, strict=True):
        tells_the_time = token.start() in present and token.lastgroup != "word"
        if token.lastgroup and (token[0] != other or tells_the_time):
            parts.append(_PATTERNS[token.lastgroup])
        else:
            parts.append(re.escape(token[0]))
    if parts == [_PATTERNS["word"]]:
        # With no words around it, only its length tells an id from a tool's name.
        return rf"[\w-]{{{len(line)}}}"
    return "".join(parts)


def _lines_of(value: Any) -> list[str]:
    lines: list[str] = []

    def note(line: str) -> str:
        lines.append(line)
        return line

    _with_lines(value, note)
    return lines


def _with_lines(value: Any, change: Callable[[str], str]) -> Any:
    return map_texts(value, lambda text: "\n".join(map(change, text.split("\n"))))
