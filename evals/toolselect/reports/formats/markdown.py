"""Markdown for GitHub. Outside text stands in code spans, the one place where GitHub links and mentions nothing."""

import re
from collections.abc import Iterator

from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, Tone, render_spans
from toolselect.reports.prose.document import Report, build_document

# GitHub refuses a comment of more than 65,536 characters. The action adds a few of its own.
COMMENT_LIMIT = 55_000
_MARKS = {SpanKind.REMOVED: "~~{}~~", SpanKind.ADDED: "**{}**"}


def render(report: Report) -> str:
    sections = build_document(report)
    text = draw(sections)
    if isinstance(report, Comparison):
        for most in (30, 10, 3, 1):
            if len(text.encode()) > COMMENT_LIMIT:
                text = draw(sections, most)
        while len(text.encode()) > COMMENT_LIMIT:
            sections = sections[:-1]
            text = draw(sections, 1)
    return text


def draw(sections: list[Section], most: int | None = None) -> str:
    parts = []
    for section in sections:
        body = "\n\n".join(_block(block, most) for block in section.blocks)
        if section.folded:
            parts.append(f"<details><summary>{section.title}</summary>\n\n{body}\n\n</details>")
        else:
            parts.append(f"### {_inline(section.title)}\n\n{body}" if section.title else body)
    return "\n\n".join(parts) + "\n"


def _block(block: Block, most: int | None) -> str:
    if isinstance(block, Line):
        opening, colon, rest = block.text.partition(":")
        stressed = block.tone is not Tone.NEUTRAL and colon and opening.isprintable()
        return f"**{opening}:**{_inline(rest)}" if stressed else _inline(block.text)
    if isinstance(block, Items):
        return "\n".join(line for item in block.shown(most) for line in _item(item, 0))
    return _table(block, most and most * 10)


def _item(item: Item, depth: int) -> Iterator[str]:
    yield f"{'  ' * depth}- {_inline(item.text)}"
    for child in item.children:
        yield from _item(child, depth + 1)


def _table(table: Table, most: int | None) -> str:
    def row(cells: list[str], joint: str) -> str:
        # A bar ends a cell even inside a code span, and a backslash before it undoes its escape.
        drawn = (_inline(cell).replace("|", "\u00a6").replace("\n", joint) for cell in cells)
        return f"| {' | '.join(drawn)} |"

    rows = [row(cells, ", ") for cells in table.rows[:most]]
    return "\n".join([row(table.header, " "), "|" + "---|" * len(table.header), *rows])


def _inline(text: str) -> str:
    return render_spans(text, lambda kind, inside: _MARKS.get(kind, "{}").format(_code(inside)))


def _code(text: str) -> str:
    if "`" not in text:
        return f"`{text or ' '}`"
    ticks = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{ticks} {text} {ticks}"
