"""Markdown for GitHub. Outside text stands in code spans, the one place where GitHub links and mentions nothing."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, Tone, render_spans
from toolselect.reports.prose.document import Report, build_document

# GitHub refuses a comment of more than 65,536 characters. The action adds a few of its own.
COMMENT_LIMIT = 55_000
_SHORTER_LIST_LENGTHS = (30, 10, 3, 1)
_TABLE_ROWS_PER_LIST_ITEM = 10


def render(report: Report) -> str:
    sections = build_document(report)
    if isinstance(report, Comparison):
        return draw_within(sections, COMMENT_LIMIT)
    return draw(sections)


def draw(sections: list[Section], most: int | None = None) -> str:
    """`most` is the number of items to which each list is cut. Tables are cut in proportion."""
    return "\n\n".join(_section(section, most) for section in sections) + "\n"


def draw_within(sections: list[Section], limit: int) -> str:
    """Shortens the lists, and then drops the last blocks, until the text has at most `limit` bytes."""
    text = draw(sections)
    for most in _SHORTER_LIST_LENGTHS:
        if len(text.encode()) <= limit:
            return text
        text = draw(sections, most=most)
    while len(text.encode()) > limit:
        *others, last = sections
        sections = [*others, replace(last, blocks=last.blocks[:-1])] if len(last.blocks) > 1 else others
        text = draw([*sections, Section("", [Line("The rest is left out for length.")])], most=1)
    return text


def _section(section: Section, most: int | None) -> str:
    body = "\n\n".join(_block(block, most) for block in section.blocks)
    if section.folded:
        return f"<details><summary>{section.title}</summary>\n\n{body}\n\n</details>"
    if not section.blocks:
        return f"## {_inline(section.title)}"
    if section.title:
        return f"### {_inline(section.title)}\n\n{body}"
    return body


def _block(block: Block, most: int | None) -> str:
    if isinstance(block, Line):
        return _line(block)
    if isinstance(block, Items):
        return "\n".join(_item_lines(block.shown(most), depth=0))
    return _table(block, most)


def _line(line: Line) -> str:
    """In a line with a tone, the words before the colon are bold, as in "**Regressed:** ..."."""
    opening, colon, rest = line.text.partition(":")
    # Spans are marked by control characters, so a printable opening holds only our own words.
    if line.tone is not Tone.NEUTRAL and colon and opening.isprintable():
        return f"**{opening}:**{_inline(rest)}"
    return _inline(line.text)


def _item_lines(items: Iterable[Item], depth: int) -> Iterator[str]:
    indent = "  " * depth
    for item in items:
        yield f"{indent}- {_inline(item.text)}"
        if item.children:
            yield from _item_lines(item.children, depth + 1)


def _table(table: Table, most: int | None) -> str:
    rows = table.rows
    if most is not None:
        rows = rows[: most * _TABLE_ROWS_PER_LIST_ITEM]

    lines = [_table_row(table.header, line_break=" "), "|" + "---|" * len(table.header)]
    for row in rows:
        lines.append(_table_row(row, line_break=", "))
    if len(rows) < len(table.rows):
        lines.append(f"\nAnd {len(table.rows) - len(rows):,} more rows, in the JSON report.")
    return "\n".join(lines)


def _table_row(cells: list[str], line_break: str) -> str:
    drawn = []
    for cell in cells:
        # A bar ends a cell even inside a code span, and a backslash before it undoes its escape.
        text = _inline(cell).replace("|", "\N{BROKEN BAR}")
        drawn.append(text.replace("\n", line_break))
    return f"| {' | '.join(drawn)} |"


def _inline(text: str) -> str:
    return render_spans(text, _draw_span)


def _draw_span(kind: SpanKind, text: str) -> str:
    code = _code_span(text)
    if kind is SpanKind.REMOVED:
        return f"~~{code}~~"
    if kind is SpanKind.ADDED:
        return f"**{code}**"
    return code


def _code_span(text: str) -> str:
    if not text:
        return "` `"
    if "`" not in text:
        return f"`{text}`"
    # Only a longer run of backticks than any inside can delimit the text.
    longest_run = max(re.findall("`+", text), key=len)
    delimiter = longest_run + "`"
    return f"{delimiter} {text} {delimiter}"
