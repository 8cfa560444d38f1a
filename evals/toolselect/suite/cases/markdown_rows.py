"""Reads cases from the tables of a Markdown file."""

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.cases.columns import Columns
from toolselect.suite.cases.csv_rows import read_table
from toolselect.suite.parsing.located import Entry
from toolselect.suite.parsing.problems import Problems
from toolselect.wording import listing

# Without emphasis, links and inline HTML, a request keeps its `*`, its addresses and its <placeholders>.
_RULES = ["table", "heading", "lheading", "hr", "list", "blockquote", "code", "fence", "html_block"]
_INLINE_RULES = ["escape", "entity", "backticks"]
_CELL_BORDER = re.compile(r"(?<!\\)\|")

# The parser takes over a kilobyte for each.
_MAX_LINES_AND_BARS = 200_000

_Table = list[tuple[list[str], Location]]


def read_markdown(text: str, path: Path, columns: Columns, problems: Problems) -> Iterator[Entry]:
    """The rows of every table that has the required columns."""
    has_cases = False
    for (cells, location), *rows in _tables(text, path, problems):
        header = [cell.strip("*_`") for cell in cells]
        if columns.is_header(header):
            has_cases = True
            yield from read_table(header, rows, path, columns, problems)
        elif columns.is_part_of_header(header):
            problems.add(location, f"This table needs the columns {listing(columns.required)}. Correct its header.")
        else:
            problems.note(location, f"This table is not used. It lacks the columns {listing(columns.required)}.")
    if not has_cases:
        raise InputError(
            f"{display_path(path)} has no table with the columns {listing(columns.required)}. "
            "Name your own, as in {file: FILE, columns: {ask: Prompt, expect: Tool}}."
        )


def _tables(text: str, path: Path, problems: Problems) -> list[_Table]:
    if text.count("\n") + text.count("|") > _MAX_LINES_AND_BARS:
        raise InputError(
            f"{display_path(path)} passes the limit of {_MAX_LINES_AND_BARS:,} lines and | marks together. "
            "Split it, or save its tables as CSV."
        )
    lines = text.split("\n")
    tables: list[_Table] = []
    parent = ""
    for token in MarkdownIt("zero", {"html": True}).enable(_RULES + _INLINE_RULES).parse(text):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append(([], _location(token, path)))
        elif token.type == "tr_close":
            _check_width(tables[-1], lines, problems)
        elif parent in ("th_open", "td_open"):
            cells, _ = tables[-1][-1]
            cells.append(_cell_text(token))
        elif _has_stray_row(token):
            problem = "These rows are in no table. Remove the gap above them, or give them a header and its |---| line."
            problems.add(_location(token, path), problem)
        parent = token.type
    return tables


def _location(token: Token, path: Path) -> Location:
    return Location(path, token.map[0] + 1 if token.map else 1)


def _has_stray_row(token: Token) -> bool:
    """Rows that Markdown shows as prose would be lost in silence. Those in a comment are meant to be."""
    if token.type not in ("inline", "html_block", "code_block"):
        return False
    uncommented = re.sub(r"(?s)<!--.*?(-->|\Z)", "", token.content)
    return any(line.lstrip().startswith("|") for line in uncommented.split("\n"))


def _check_width(table: _Table, lines: list[str], problems: Problems) -> None:
    """Markdown drops the cells that pass the header's last column."""
    cells, location = table[-1]
    line = lines[(location.line or 1) - 1].lstrip("> \t").removeprefix("|")
    if "".join(_CELL_BORDER.split(line)[len(cells) :]).strip():
        problems.add(location, "This row has more cells than the header. Write a | inside a cell as \\|.")


def _cell_text(token: Token) -> str:
    parts = []
    for child in token.children or []:
        quote = child.markup if child.type == "code_inline" else ""
        parts.append(f"{quote}{child.content}{quote}")
    return "".join(parts).strip()
