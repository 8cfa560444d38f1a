"""Wraps text and lays out tables in a fixed number of columns, and never breaks a name that fits on a line."""

import re
from itertools import zip_longest

WIDTH = 80
INDENT = "  "
_MARGIN = "   "
_GAP = "  "
_AFTER_PUNCTUATION = re.compile(r"(?<=[/:_.,-])")


def width_of(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    # Most reports are ASCII, and need not pay for this import.
    from rich.cells import cell_len

    return cell_len(text)


def wrap(text: str, first_indent: str = "", later_indent: str = "") -> list[str]:
    if len(first_indent) + width_of(text) <= WIDTH:
        return [first_indent + text]
    lines = []
    line = first_indent
    for word in text.split(" "):
        space = " " if line.strip() else ""
        for piece in _pieces(word, WIDTH - len(later_indent)):
            if width_of(line + space + piece) <= WIDTH:
                line += space + piece
            else:
                lines.append(line)
                line = later_indent + piece
            space = ""
    return [*lines, line]


def _pieces(word: str, room: int) -> list[str]:
    """A word that no line can hold may break after its punctuation or, where even that is too long, anywhere."""
    if width_of(word) <= room:
        return [word]
    pieces = []
    for part in _AFTER_PUNCTUATION.split(word):
        if width_of(part) <= room:
            pieces.append(part)
        else:
            pieces.extend(part)
    return pieces


def table_lines(header: list[str], rows: list[list[str]]) -> list[str]:
    """A cell may have several lines. A name that is too wide for the first column gets a line to itself."""
    columns = [_lines_of(column) for column in zip(header, *rows, strict=True)]
    widths = [max(map(width_of, column)) for column in columns]
    room = WIDTH - len(_MARGIN) - sum(len(_GAP) + width for width in widths[1:]) - 1
    if room < width_of(header[0]):
        return _stacked(header, rows)
    widths[0] = max(width for width in map(width_of, columns[0]) if width <= room)

    # Headings stand on the rule.
    height = max(heading.count("\n") for heading in header)
    lines = _row_lines(["\n" * (height - heading.count("\n")) + heading for heading in header], widths)
    lines.append(INDENT + "─" * (sum(widths) + len(_GAP) * len(widths)))
    for row in rows:
        lines += _row_lines(row, widths)
    return lines


def _lines_of(cells: tuple[str, ...]) -> list[str]:
    return "\n".join(cells).split("\n")


def _row_lines(row: list[str], widths: list[int]) -> list[str]:
    cells = [cell.split("\n") for cell in row]
    lines = []
    while any(width_of(name) > widths[0] for name in cells[0]):
        lines += wrap(cells[0].pop(0), _MARGIN, _MARGIN)
    for texts in zip_longest(*cells, fillvalue=""):
        padded = [text + " " * (width - width_of(text)) for text, width in zip(texts, widths, strict=True)]
        lines.append((_MARGIN + _GAP.join(padded)).rstrip())
    return lines


def _stacked(header: list[str], rows: list[list[str]]) -> list[str]:
    """For columns that cannot stand side by side: each row's name, and under it each cell after its heading."""
    lines = []
    for name, *cells in rows:
        lines += wrap(name.replace("\n", ", "), _MARGIN, _MARGIN)
        for heading, cell in zip(header[1:], cells, strict=True):
            if cell:
                text = heading.replace("\n", " ") + ": " + cell.replace("\n", ", ")
                lines += wrap(text, _MARGIN + INDENT, _MARGIN + INDENT * 2)
    return lines
