"""Maps a file's own column names to the keys of a case."""

import re
from collections.abc import Iterable
from pathlib import Path

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import CaseSpec
from toolselect.wording import keyword_meant

# A table may well have a column with one of these names that means something else.
_KEYS_READ_ONLY_IF_MAPPED = frozenset({"sample", "repeats", "says", "preamble"})
# In a file with its own column names, System or Steps may mean anything, and must not reach the model.
_KEYS_READ_BESIDE_A_MAPPING = {"ask", "expect", "accept", "id", "note", "tags"}
# A misspelling of one of these would change the score. Any other unknown column is the user's own.
_KEYS_CHECKED_FOR_TYPOS = frozenset({"accept", "history", "system", "tool_choice"})


def normalize_column(name: str) -> str:
    """The form in which column names are compared: `Tool choice` and `tool-choice` are both `tool_choice`."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


class Columns:
    """The columns of one file of cases, and the key of a case that each stands for."""

    def __init__(self, mapping: dict[str, str], path: Path, problems: Problems) -> None:
        """`mapping` is the suite's `columns`: the file's own column for each key."""
        self._path = path
        self._problems = problems
        self._reported: set[str] = set()
        columns_by_key = {"ask": "ask", "expect": "expect"} | mapping
        self.required = list(columns_by_key.values())

        keys_read_by_name = CaseSpec.KEYS.keys() - _KEYS_READ_ONLY_IF_MAPPED
        if mapping.keys() - _KEYS_READ_ONLY_IF_MAPPED:
            keys_read_by_name = _KEYS_READ_BESIDE_A_MAPPING
        self._keys_by_column = {key: key for key in keys_read_by_name if key not in mapping}
        for key, column in mapping.items():
            self._keys_by_column[normalize_column(column)] = key

    def is_header(self, cells: Iterable[str]) -> bool:
        names = set(map(normalize_column, cells))
        return names.issuperset(map(normalize_column, self.required))

    def is_part_of_header(self, cells: Iterable[str]) -> bool:
        names = set(map(normalize_column, cells))
        return not names.isdisjoint(map(normalize_column, self.required))

    def has_expect(self, row: Json) -> bool:
        return any(self._keys_by_column.get(normalize_column(column)) == "expect" for column in row)

    def to_case(self, row: Json, location: Location) -> Json:
        """The row under the keys of a case, without its empty cells and unknown columns."""
        case: Json = {}
        for column, value in row.items():
            key = self._keys_by_column.get(normalize_column(column))
            if key is None:
                self._report_unknown(column, location)
            elif key in case:
                raise InputError(f"Two columns stand for {key}. Remove or rename one.", location=location)
            elif value is not None:
                case[key] = value
        return case

    def _report_unknown(self, column: str, location: Location) -> None:
        if column in self._reported:
            return
        self._reported.add(column)
        intended = keyword_meant(column, _KEYS_CHECKED_FOR_TYPOS.intersection(self._keys_by_column))
        if intended:
            self._problems.add(location, f"Unknown column {column}. Did you mean {intended}?")
        else:
            self._problems.note(Location(self._path), f"The column {column} is not used.")
