"""JSON with one row a line, so that a committed report gives a readable diff."""

import json
from typing import Any

from toolselect.reports.data import report_data
from toolselect.reports.prose.document import Report
from toolselect.wording import UNPRINTABLE

_compact = json.JSONEncoder(ensure_ascii=False).encode


def render(report: Report) -> str:
    return row_a_line(report_data(report)) + "\n"


def row_a_line(value: Any) -> str:
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", _written(value, ""))


def _written(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_compact(key)}: {_written(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _compact(row) for row in value) + f"\n{indent}]"
    return _compact(value)
