"""A report as headings, sentences, tables and lists, from which the terminal, Markdown and HTML are drawn.

Whatever a user or a model wrote stands in a span: a part of a string between two control characters. The first one
gives the SpanKind. `span` spells out any control characters in the text, so that it cannot end its own span. Each
format then calls `render_spans`, and escapes what is inside in its own way.
"""

import re
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.wording import excerpt, listing, printable


class SpanKind(Enum):
    """What a span holds. The value is the character that starts it."""

    NAME = "\x01"
    WORDS = "\x02"
    """A quotation."""
    REMOVED = "\x03"
    ADDED = "\x04"
    UNCHANGED = "\x05"
    """Text that gets no marks of its own, in a diff or elsewhere."""


_SPAN_END = "\x06"
_SPAN = re.compile(f"([\x01-\x05])([^{_SPAN_END}]*){_SPAN_END}")
_KIND_BY_START = {kind.value: kind for kind in SpanKind}


def span(text: str, kind: SpanKind = SpanKind.NAME, limit: int = 200) -> str:
    """Marks text as coming from outside. It is put on one line, and cut to `limit` characters."""
    return f"{kind.value}{printable(excerpt(text, limit))}{_SPAN_END}"


def span_list(names: Iterable[str], most: int = 6) -> str:
    """Names as "a, b and c", each in a span."""
    return listing(map(span, names), most=most)


def render_spans(text: str, draw_span: Callable[[SpanKind, str], str]) -> str:
    """Replaces each span with what `draw_span` makes of its kind and its text."""

    def draw_match(match: re.Match[str]) -> str:
        start, inside = match.groups()
        return draw_span(_KIND_BY_START[start], inside)

    return _SPAN.sub(draw_match, text)


class Tone(Enum):
    """Whether a line is good or bad news, which a format may show by colour or weight."""

    NEUTRAL = "neutral"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"


class Line(NamedTuple):
    """A paragraph."""

    text: str
    tone: Tone = Tone.NEUTRAL


class Item(NamedTuple):
    """An entry of a list, with the entries that are nested under it."""

    text: str
    children: "tuple[Item, ...]" = ()
    is_for_pasting: bool = False
    """Whether it must stay on one line."""


class Items(Struct):
    """A list, of which only the first `most` entries are shown."""

    items: list[Item]
    most: int | None = None

    def shown(self, most: int | None = None) -> list[Item]:
        """The entries to draw, with a last one that counts the rest. A format may set a lower limit of its own."""
        limit = len(self.items)
        if self.most:
            limit = min(limit, self.most)
        if most:
            limit = min(limit, most)

        hidden = len(self.items) - limit
        if not hidden:
            return self.items
        return [*self.items[:limit], Item(f"and {hidden:,} more, in the JSON report")]


class Table(Struct):
    """Rows of text under a header. A cell may have several lines."""

    header: list[str]
    rows: list[list[str]]
    charted: bool = False
    """Whether the HTML page draws it as a chart instead."""


Block = Line | Items | Table


class Section(Struct):
    """Blocks under a title, which may be empty."""

    title: str
    blocks: list[Block] = field(default_factory=list)
    folded: bool = False
    """Whether Markdown hides it until it is clicked."""
    leads: bool = False
    """Whether the HTML page puts it above the grid."""


def drop_empty(sections: list[Section]) -> list[Section]:
    """The sections without their empty blocks, and without those that have nothing else."""
    kept = []
    for section in sections:
        blocks = [block for block in section.blocks if not _is_empty(block)]
        if blocks:
            kept.append(replace(section, blocks=blocks))
    return kept


def _is_empty(block: Block) -> bool:
    if isinstance(block, Line):
        return not block.text
    if isinstance(block, Items):
        return not block.items
    return not block.rows
