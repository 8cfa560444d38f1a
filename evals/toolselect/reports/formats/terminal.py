"""Plain text in 80 columns. Colours only add to it: the command strips them unless a terminal wants them."""

from collections.abc import Iterable, Iterator

import click

from toolselect.reports.formats.text_layout import INDENT, table_lines, wrap
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, Tone, render_spans
from toolselect.reports.prose.document import Report, build_document

_COLOURS = {Tone.GOOD: "green", Tone.WARNING: "yellow", Tone.BAD: "red"}
_SPAN_TEMPLATES = {SpanKind.WORDS: '"{}"', SpanKind.REMOVED: "[-{}-]", SpanKind.ADDED: "{{+{}+}}"}


def render(report: Report) -> str:
    """The whole report. `screen.py` draws the default one."""
    return draw(build_document(report))


def draw(sections: Iterable[Section]) -> str:
    return "\n".join(_section(section) + "\n" for section in sections)


def plain(text: str) -> str:
    """The text with its spans drawn in plain characters."""
    return render_spans(text, _draw_span)


def item_lines(item: Item, depth: int) -> Iterator[str]:
    """An item and its children, each wrapped and indented."""
    if item.is_for_pasting:
        yield INDENT * depth + plain(item.text)
    else:
        # Wrapped lines go two levels in, so that they cannot be taken for children.
        yield from wrap(plain(item.text), first_indent=INDENT * depth, later_indent=INDENT * (depth + 2))
    for child in item.children:
        yield from item_lines(child, depth + 1)


def heading(title: str) -> str:
    return click.style("\n".join(wrap(plain(title))), bold=True)


def coloured(text: str, tone: Tone) -> str:
    if tone in _COLOURS:
        return click.style(text, fg=_COLOURS[tone])
    return text


def draw_table(table: Table) -> str:
    rows = [list(map(plain, row)) for row in table.rows]
    return "\n".join(table_lines(list(map(plain, table.header)), rows))


def _draw_span(kind: SpanKind, text: str) -> str:
    if kind in _SPAN_TEMPLATES:
        return _SPAN_TEMPLATES[kind].format(text)
    return text


def _section(section: Section) -> str:
    parts = ["\n\n".join(_block(block) for block in section.blocks)]
    if section.title:
        parts.insert(0, heading(section.title))
    return "\n".join(filter(None, parts))


def _block(block: Block) -> str:
    if isinstance(block, Line):
        return coloured("\n".join(wrap(plain(block.text))), block.tone)
    if isinstance(block, Items):
        return _items(block)
    return draw_table(block)


def _items(items: Items) -> str:
    drawn = ["\n".join(item_lines(item, depth=1)) for item in items.shown()]
    # A full list of headings, each with details under it, reads better with blank lines.
    if items.most is None and all(item.children for item in items.items):
        return "\n\n".join(drawn)
    return "\n".join(drawn)
