"""JSON with one row a line, so that a committed report gives a readable diff."""

import json
import re
from typing import Any

from toolselect.reports.data import report_data
from toolselect.reports.prose.document import Report
from toolselect.wording import UNPRINTABLE

_on_one_line = json.JSONEncoder(ensure_ascii=False).encode


def render(report: Report) -> str:
    return readable_json(report_data(report)) + "\n"


def readable_json(value: Any) -> str:
    """A line for each key of an object, and for each row in a list of objects. Unprintable characters are escaped."""
    return UNPRINTABLE.sub(_unicode_escape, _indented(value, indent=""))


def _unicode_escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def _indented(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        body = ",\n".join(f"{inner}{_on_one_line(key)}: {_indented(item, inner)}" for key, item in value.items())
        return f"{{\n{body}\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        body = ",\n".join(inner + _on_one_line(row) for row in value)
        return f"[\n{body}\n{indent}]"
    return _on_one_line(value)
