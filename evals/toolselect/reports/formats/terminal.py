"""Plain text in 80 columns. Colours only add to it: the command strips them unless a terminal wants them."""

import io
import textwrap
from collections.abc import Iterable, Iterator

import click
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from toolselect.reports.prose.blocks import Item, Items, Line, Section, SpanKind, Table, Tone, render_spans
from toolselect.reports.prose.document import Report, build_document

WIDTH = 80
_COLOURS = {Tone.GOOD: "green", Tone.WARNING: "yellow", Tone.BAD: "red"}
_MARKS = {SpanKind.WORDS: '"{}"', SpanKind.REMOVED: "[-{}-]", SpanKind.ADDED: "{{+{}+}}"}


def render(report: Report) -> str:
    return draw(build_document(report))


def draw(sections: Iterable[Section]) -> str:
    paragraphs = []
    for section in sections:
        blocks: list[str] = []
        for block in section.blocks:
            if isinstance(block, Line):
                text = _wrapped(block.text, "", "")
                blocks.append(click.style(text, fg=_COLOURS[block.tone]) if block.tone in _COLOURS else text)
            elif isinstance(block, Items):
                spaced = block.most is None and all(item.children for item in block.items)
                blocks.append(("\n\n" if spaced else "\n").join("\n".join(item_lines(i, 1)) for i in block.shown()))
            else:
                blocks.append(_table(block))
        heading = click.style(_wrapped(section.title, "", ""), bold=True) + "\n" if section.title else ""
        paragraphs.append(heading + "\n\n".join(blocks))
    return "\n\n".join(paragraphs) + "\n" * bool(paragraphs)


def plain(text: str) -> str:
    return render_spans(text, lambda kind, inside: _MARKS[kind].format(inside) if kind in _MARKS else inside)


def _wrapped(text: str, first: str, rest: str) -> str:
    text = plain(text)
    if text.isascii():
        if len(first) + len(text) <= WIDTH:
            return first + text
        return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    # Rich knows how wide each character is, at five times the cost.
    lines = Text(text).wrap(Console(), WIDTH - len(rest), overflow="fold")
    return "\n".join((rest if index else first) + line.plain.rstrip() for index, line in enumerate(lines))


def item_lines(item: Item, depth: int) -> Iterator[str]:
    yield _wrapped(item.text, "  " * depth, "  " * (depth + 2))
    for child in item.children:
        yield from item_lines(child, depth + 1)


def _table(table: Table) -> str:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1), collapse_padding=True)
    rows = [[Text(plain(cell)) for cell in row] for row in (table.header, *table.rows)]
    for index, heading in enumerate(rows[0]):
        widest = max(line.cell_len for row in rows for line in row[index].split(allow_blank=True))
        # Only long names fold. A score stays on one line.
        drawn.add_column(heading, overflow="fold", no_wrap=widest <= 14 and len(rows[0]) <= 6)
    for row in rows[1:]:
        drawn.add_row(*row)
    output = io.StringIO()
    Console(file=output, width=WIDTH - 2, color_system=None, force_jupyter=False, legacy_windows=False).print(drawn)
    return "\n".join(f"  {line}".rstrip() for line in output.getvalue().splitlines())
