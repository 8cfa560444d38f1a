"""Keeps what changes between starts, such as a date or an id, from looking like an edit.

A line keeps its old text if it differs only in such words. They are those that differ between two starts just now, and
today's date with any time of day beside it. Any other date may be the user's own edit.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from toolselect.core.json_values import map_texts

_MONTH = f"(?:{'|'.join(calendar.month_abbr[1:])})[a-z]*\\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE_IN_DIGITS = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
_DATE = rf"(?:{_DATE_IN_DIGITS}|(?:{_MONTH} +{_DAY}|{_DAY} {_MONTH}),? \d{{4}})"
_TIME = r"T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?"
_WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
_WORD = r"[\w-]+"
_TOKEN = re.compile(rf"(?P<date>{_DATE})|(?P<time>{_TIME})|(?P<weekday>{_WEEKDAY})|(?P<word>{_WORD})|.")
_PATTERNS = {"date": _DATE, "time": _TIME, "weekday": _WEEKDAY, "word": _WORD}


def keep_steady(old: Any, new: Any, again: Any) -> Any:
    """`new`, with the old text of each line that has not really changed. `again` is from a second start."""
    old_lines = dict.fromkeys(_lines_of(old))
    lines = _lines_of(new)
    second_lines = _lines_of(again)
    seconds = dict(zip(lines, second_lines, strict=True)) if len(lines) == len(second_lines) else {}

    def steady(line: str) -> str:
        if line in old_lines:
            return line
        pattern = _pattern(line, seconds.get(line, line))
        return next(filter(re.compile(pattern).fullmatch, old_lines), line) if pattern else line

    return _with_lines(new, steady)


def _pattern(line: str, again: str) -> str | None:
    """Matches the line, whatever its changing words are. None if it has none."""
    tokens = list(_TOKEN.finditer(line))
    second = [token[0] for token in _TOKEN.finditer(again)]
    if len(second) != len(tokens):
        second = [token[0] for token in tokens]
    is_about_now = any(token["date"] and _is_today(token[0]) for token in tokens)
    parts = []
    for token, other in zip(tokens, second, strict=True):
        if token.lastgroup and (token[0] != other or _tells_the_time(token, is_about_now=is_about_now)):
            parts.append(_PATTERNS[token.lastgroup])
        else:
            parts.append(re.escape(token[0]))
    return "".join(parts) if not set(parts).isdisjoint(_PATTERNS.values()) else None


def _tells_the_time(token: re.Match[str], *, is_about_now: bool) -> bool:
    if token["date"]:
        return _is_today(token[0])
    # Opening hours may stand on the same line, so a time or a weekday counts only beside the date.
    nearby = token.string[max(0, token.start() - 26) : token.end() + 22]
    is_beside_a_date = is_about_now and re.search(_DATE, nearby) is not None
    return is_beside_a_date and bool(token["time"] or token["weekday"])


def _is_today(written: str) -> bool:
    """In any time zone."""
    numbers = sorted(map(int, re.findall(r"\d+", written)))
    for offset in (-1, 0, 1):
        day = date.today() + timedelta(days=offset)
        if numbers == sorted([day.year, day.month, day.day]):
            return True
        if numbers == sorted([day.year, day.day]) and calendar.month_abbr[day.month] in written:
            return True
    return False


def _lines_of(value: Any) -> list[str]:
    lines: list[str] = []

    def note(line: str) -> str:
        lines.append(line)
        return line

    _with_lines(value, note)
    return lines


def _with_lines(value: Any, change: Callable[[str], str]) -> Any:
    return map_texts(value, lambda text: "\n".join(map(change, text.split("\n"))))
