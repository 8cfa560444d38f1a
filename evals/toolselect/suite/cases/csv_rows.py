"""Reads cases from CSV, as spreadsheets save it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.cases.columns import Columns, normalize_column
from toolselect.suite.parsing.located import Entry
from toolselect.suite.parsing.problems import Problems
from toolselect.wording import excerpt, listing

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30
_KEYS_THAT_HOLD_LISTS = ("expect", "accept", "tags", "never")

_Rows = Iterator[tuple[list[str], Location]]


def read_csv(text: str, path: Path, columns: Columns, problems: Problems) -> Iterator[Entry]:
    header, rows = _find_header(text, path, columns)
    yield from read_table(header, rows, path, columns, problems)


def read_table(
    header: list[str], rows: Iterable[tuple[list[str], Location]], path: Path, columns: Columns, problems: Problems
) -> Iterator[Entry]:
    """A case for each row that is not empty."""
    _refuse_repeated_columns(header, path)
    width = _named_width(header)
    for cells, location in rows:
        if not any(cells) or cells == header:
            continue
        if any(cells[width:]):
            problems.add(location, "This row has more cells than the header. Quote text that holds a separator.")
            continue
        case = columns.to_case(_cells_by_column(header, cells), location)
        for key in _KEYS_THAT_HOLD_LISTS:
            if key in case:
                case[key] = _split_list(case[key])
        yield Entry(raw=case, location=location)


def _find_header(text: str, path: Path, columns: Columns) -> tuple[list[str], _Rows]:
    """The first row with the required columns, under whichever separator gives one, and the rows below it."""
    for separator in _SEPARATORS:
        rows = _parse_rows(text, path, separator)
        try:
            for cells, _ in itertools.islice(rows, _ROWS_SEARCHED_FOR_HEADER):
                if columns.is_header(cells):
                    return cells, rows
        except InputError:
            # Under the wrong separator, sound quoting can look broken.
            continue
    first_line = excerpt(text.strip().partition("\n")[0], 80)
    raise InputError(
        f"{display_path(path)} has no header with the columns {listing(columns.required)}; it starts: {first_line}. "
        "Name your own, as in {file: FILE, columns: {ask: Prompt, expect: Tool}}."
    )


def _parse_rows(text: str, path: Path, separator: str) -> _Rows:
    """Each row, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield [cell.strip() for cell in cells], Location(path, line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"This row is not valid CSV ({error}). Close its quotes, double those inside, "
            "and keep a cell under 128 KB.",
            location=Location(path, line),
        ) from error


def _refuse_repeated_columns(header: list[str], path: Path) -> None:
    names = [normalize_column(name) for name in header if name]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{display_path(path)} has two columns called {name}. Remove or rename one.")


def _named_width(header: list[str]) -> int:
    """The number of columns, without the nameless ones that a spreadsheet adds at the end."""
    width = len(header)
    while width > 0 and not header[width - 1]:
        width -= 1
    return width


def _cells_by_column(header: list[str], cells: list[str]) -> Json:
    row: Json = {}
    for column, cell in zip(header, cells, strict=False):
        if column:
            row[column] = cell or None
        elif cell:
            # It is reported as "The column with no name is not used."
            row["with no name"] = cell
    return row


def _split_list(cell: str) -> list[str]:
    # In Markdown, a name is often set as code.
    items = [item.strip().strip("`") for item in re.split("[,;|\n]", cell)]
    return [item for item in items if item]
