"""Whether a value is what a label asks for. A wanted value is JSON that may hold matchers."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from toolselect.core.assignment import can_assign_all
from toolselect.core.json_values import Json
from toolselect.core.regex import is_found

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")

ABSENT = object()
"""Stands for an argument that a call leaves out."""


@dataclass(frozen=True)
class Matcher:
    """Tests that a value must all pass, such as `{"$contains": "Rom"}`."""

    operands: Json
    has_right_type: Callable[[Any], bool] | None = field(default=None, compare=False)
    """Set where a value of another type than the schema's would pass, as the text "true" would pass `$not: true`."""

    def accepts(self, value: Any) -> bool:
        if self.has_right_type and _present(value, True) and not self.has_right_type(value):
            return False
        return all(TESTS[name](value, operand) for name, operand in self.operands.items())


def as_written(wanted: Any) -> str:
    return json.dumps(wanted, ensure_ascii=False, default=lambda matcher: matcher.operands)


def matches(value: Any, wanted: Any) -> bool:
    """Objects may have more fields than are wanted. Everything else must be equal, or pass its matcher."""
    if isinstance(wanted, Matcher):
        return wanted.accepts(value)
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(_has_field(value, name, wanted[name]) for name in wanted)
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(matches, value, wanted))
    # Python holds that True == 1, and JSON does not.
    if isinstance(value, bool) != isinstance(wanted, bool):
        return False
    return bool(value == wanted)


def _has_field(fields: Json, name: str, wanted: Any) -> bool:
    value = fields.get(name, ABSENT)
    if isinstance(wanted, dict) and wanted and _present(value, False):
        # With an object, all its fields are left out.
        value = {}
    return matches(value, wanted)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _contains(value: Any, part: Any) -> bool:
    if isinstance(value, list):
        return any(matches(item, part) for item in value)
    return isinstance(value, str) and (part if isinstance(part, str) else as_written(part)) in value


def _regex(value: Any, pattern: str) -> bool:
    return isinstance(value, str) and is_found(pattern, value)


def _ignore_case(value: Any, text: str) -> bool:
    return isinstance(value, str) and value.casefold() == text.casefold()


def _any_order(value: Any, items: list[Any]) -> bool:
    if not isinstance(value, list) or len(value) != len(items):
        return False
    fits = []
    for wanted in items:
        fits.append([index for index, item in enumerate(value) if matches(item, wanted)])
    return can_assign_all(fits)


def _between(value: Any, ends: list[Any]) -> bool:
    low, high = ends
    if not _is_comparable(value, high if low is None else low):
        return False
    return (low is None or low <= value) and (high is None or value <= high)


def _is_comparable(value: Any, end: Any) -> bool:
    if not isinstance(end, str):
        return is_number(value)
    # As text, "tomorrow" would come after every date.
    return isinstance(value, str) and (not _ISO_DATE.match(end) or _ISO_DATE.match(value) is not None)


def _present(value: Any, wanted: bool) -> bool:
    # Under a strict schema, null is the only way to leave an argument out.
    return (value is not ABSENT and value is not None) == wanted


def _not(value: Any, unwanted: Any) -> bool:
    return not matches(value, unwanted)


TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "$contains": _contains,
    "$regex": _regex,
    "$ignore_case": _ignore_case,
    "$any_order": _any_order,
    "$between": _between,
    "$present": _present,
    "$not": _not,
    "$literal": matches,
}
