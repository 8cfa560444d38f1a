"""Reads cases from CSV, and maps a file's own column names to the keys of a case."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import CaseSpec
from toolselect.wording import excerpt, listing, nearest

_ROWS_ABOVE_HEADER = 30
_LISTS = ("expect", "accept", "tags", "never")


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


class Columns:
    def __init__(self, mapping: dict[str, str], path: Path, problems: Problems) -> None:
        self._mapping = mapping
        # In a file with its own column names, System or Steps may mean anything, and must not reach the model.
        by_name = ("ask", "expect", "accept", "id", "note", "tags") if mapping else CaseSpec.model_fields
        self._keys = {key: key for key in by_name if key not in mapping}
        self._keys |= {_folded(column): key for key, column in mapping.items()}
        self._path = path
        self._seen: set[str] = set()
        self.problems = problems

    def needed(self) -> list[str]:
        return list(({"ask": "ask", "expect": "expect"} | self._mapping).values())

    def is_header(self, names: Iterable[str]) -> bool:
        return {_folded(name) for name in names} >= {_folded(name) for name in self.needed()}

    def rename(self, row: Json, location: Location) -> Json:
        case: Json = {}
        for column, value in row.items():
            if (key := self._keys.get(_folded(column))) is None:
                self._pass_over(column, location)
            elif key in case:
                raise InputError(f"{location}: Two columns stand for {key}. Remove or rename one.")
            elif value is not None:
                case[key] = value
        return case

    def _pass_over(self, column: str, location: Location) -> None:
        if column in self._seen:
            return
        self._seen.add(column)
        # A misspelt label would change the score. Other columns are the user's own.
        if meant := nearest(column, {"accept", "history", "system", "tool_choice"} & self._keys.keys(), 0.8):
            self.problems.add(location, f"Unknown column {column}. Did you mean {meant}?")
        else:
            self.problems.note(Location(self._path), f"The column {column} is not used.")


def read_table(text: str, path: Path, columns: Columns) -> Iterator[tuple[Json, Location]]:
    header, rows = _find_header(text, path, columns)
    names = [_folded(name) for name in header if name]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{display_path(path)} has two columns called {repeated[0]}. Remove or rename one.")
    for cells, location in rows:
        if not any(cells) or cells == header:
            continue
        if any(cells[max(index for index, name in enumerate(header) if name) + 1 :]):
            columns.problems.add(
                location, "This row has more cells than the header. Quote text that holds a separator."
            )
            continue
        case = columns.rename(
            {name or "with no name": cell or None for name, cell in zip(header, cells, strict=False) if name or cell},
            location,
        )
        for key in case.keys() & set(_LISTS):
            case[key] = [item.strip() for item in re.split("[,;|\n]", case[key]) if item.strip()]
        yield case, location


def _find_header(text: str, path: Path, columns: Columns) -> tuple[list[str], Iterator[tuple[list[str], Location]]]:
    """The header is the first row with the needed columns, under whichever separator gives one."""
    for separator in ",;\t|":
        rows = _rows(text, path, separator)
        try:
            for cells, _ in itertools.islice(rows, _ROWS_ABOVE_HEADER):
                if columns.is_header(cells):
                    return cells, rows
        except InputError:
            continue
    first_line = excerpt(text.strip().partition("\n")[0], 80)
    raise InputError(
        f"{display_path(path)} has no header with the columns {listing(columns.needed())}; it starts: {first_line}. "
        "Name your own, as in {file: FILE, columns: {ask: Prompt, expect: Tool}}."
    )


def _rows(text: str, path: Path, separator: str) -> Iterator[tuple[list[str], Location]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield [cell.strip() for cell in cells], Location(path, line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{Location(path, line)}: This row is not valid CSV ({error}). Close its quotes, double those inside, "
            "and keep a cell under 128 KB."
        ) from error
