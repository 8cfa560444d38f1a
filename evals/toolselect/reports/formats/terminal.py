"""Plain text in 80 columns. Colours only add to it: the command strips them unless a terminal wants them."""

import io
import textwrap
from collections.abc import Iterable, Iterator

import click
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, Tone, render_spans
from toolselect.reports.prose.document import Report, build_document

WIDTH = 80
_INDENT = "  "
_COLOURS = {Tone.GOOD: "green", Tone.WARNING: "yellow", Tone.BAD: "red"}
_SPAN_TEMPLATES = {SpanKind.WORDS: '"{}"', SpanKind.REMOVED: "[-{}-]", SpanKind.ADDED: "{{+{}+}}"}

# Only long names fold, so that a score stays on one line. A table with many columns has no room for that rule.
_WIDEST_UNFOLDED_COLUMN = 14
_MOST_UNFOLDED_COLUMNS = 6


def render(report: Report) -> str:
    return draw(build_document(report))


def draw(sections: Iterable[Section]) -> str:
    return "\n".join(_section(section) + "\n" for section in sections)


def plain(text: str) -> str:
    """The text with its spans drawn in plain characters."""
    return render_spans(text, _draw_span)


def item_lines(item: Item, depth: int) -> Iterator[str]:
    """An item and its children, each wrapped and indented."""
    if item.is_for_pasting:
        yield _INDENT * depth + plain(item.text)
    else:
        # Wrapped lines go two levels in, so that they cannot be taken for children.
        yield _wrap(item.text, first_indent=_INDENT * depth, later_indent=_INDENT * (depth + 2))
    for child in item.children:
        yield from item_lines(child, depth + 1)


def _draw_span(kind: SpanKind, text: str) -> str:
    if kind in _SPAN_TEMPLATES:
        return _SPAN_TEMPLATES[kind].format(text)
    return text


def _section(section: Section) -> str:
    body = "\n\n".join(_block(block) for block in section.blocks)
    if not section.title:
        return body
    heading = click.style(_wrap(section.title), bold=True)
    return f"{heading}\n{body}"


def _block(block: Block) -> str:
    if isinstance(block, Line):
        return _line(block)
    if isinstance(block, Items):
        return _items(block)
    return _table(block)


def _line(line: Line) -> str:
    text = _wrap(line.text)
    if line.tone in _COLOURS:
        return click.style(text, fg=_COLOURS[line.tone])
    return text


def _items(items: Items) -> str:
    drawn = ["\n".join(item_lines(item, depth=1)) for item in items.shown()]
    # A full list of headings, each with details under it, reads better with blank lines.
    if items.most is None and all(item.children for item in items.items):
        return "\n\n".join(drawn)
    return "\n".join(drawn)


def _wrap(text: str, first_indent: str = "", later_indent: str = "") -> str:
    text = plain(text)
    if text.isascii():
        if len(first_indent) + len(text) <= WIDTH:
            return first_indent + text
        return textwrap.fill(
            text, WIDTH, initial_indent=first_indent, subsequent_indent=later_indent, break_on_hyphens=False
        )

    # Rich knows how wide each character is, at five times the cost.
    lines = []
    indent = first_indent
    for line in Text(text).wrap(Console(), WIDTH - len(later_indent), overflow="fold"):
        lines.append(indent + line.plain.rstrip())
        indent = later_indent
    return "\n".join(lines)


def _table(table: Table) -> str:
    output = io.StringIO()
    console = Console(
        file=output, width=WIDTH - len(_INDENT), color_system=None, force_jupyter=False, legacy_windows=False
    )
    console.print(_rich_table(table))
    lines = [(_INDENT + line).rstrip() for line in output.getvalue().splitlines()]
    return "\n".join(lines)


def _rich_table(table: Table) -> RichTable:
    header = _rich_cells(table.header)
    rows = [_rich_cells(row) for row in table.rows]

    rich_table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1), collapse_padding=True)
    for index, heading in enumerate(header):
        width = max(_width(row[index]) for row in [header, *rows])
        no_wrap = width <= _WIDEST_UNFOLDED_COLUMN and len(header) <= _MOST_UNFOLDED_COLUMNS
        rich_table.add_column(heading, overflow="fold", no_wrap=no_wrap)
    for row in rows:
        rich_table.add_row(*row)
    return rich_table


def _rich_cells(cells: list[str]) -> list[Text]:
    """As Text, because Rich would read a str as markup."""
    return [Text(plain(cell)) for cell in cells]


def _width(cell: Text) -> int:
    return max(line.cell_len for line in cell.split(allow_blank=True))
