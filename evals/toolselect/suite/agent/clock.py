"""Finds the words in a line that a program took from the clock."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta

_MONTH = f"(?:{'|'.join(calendar.month_abbr[1:])})[a-z]*\\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE_IN_DIGITS = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
DATE = rf"(?:{_DATE_IN_DIGITS}|(?:{_MONTH} +{_DAY}|{_DAY} {_MONTH}),? \d{{4}})"
TIME = r"T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?"
WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"

# Opening hours may stand on the same line, so a time or a weekday belongs to a date only right beside it.
_JOINT = r"[ ,()]{0,3}(?:at |on )?"
_DETAIL = rf"(?:{WEEKDAY}|{TIME})"
_MOMENT = re.compile(rf"(?:{_DETAIL}{_JOINT}){{0,2}}(?P<date>{DATE})(?:{_JOINT}{_DETAIL}){{0,2}}|{TIME}")
_LEADING_CHARACTERS = 6
_MINUTES_TO_START = 3


def places_of_the_present(line: str, is_in_source: Callable[[str], bool]) -> set[int]:
    """The positions of the characters that tell today's date or the time just now."""
    places: set[int] = set()
    for moment in _MOMENT.finditer(line):
        is_present = _is_today(moment["date"]) if moment["date"] else _is_now(moment[0])
        # The words before it tell this date from the same one elsewhere, as in a changelog.
        quote = line[max(0, moment.start() - _LEADING_CHARACTERS) : moment.end()]
        if is_present and not is_in_source(quote):
            places.update(range(moment.start(), moment.end()))
    return places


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


def _is_now(written: str) -> bool:
    """In local time or in UTC, on a clock of 12 or 24 hours."""
    hour, minute = map(int, re.findall(r"\d+", written)[:2])
    for now in (datetime.now(), datetime.now(UTC)):
        minutes_ago = (now.hour - hour) * 60 + now.minute - minute
        if minutes_ago % (12 * 60) <= _MINUTES_TO_START:
            return True
    return False
