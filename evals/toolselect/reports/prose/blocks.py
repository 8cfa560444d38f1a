"""A report as headings, sentences, tables and lists, from which the terminal, Markdown and HTML are drawn.

Inside a string, whatever a user or a model wrote is fenced by control characters. `quote` first spells out any
that the text holds, so it cannot close its own fence, and each format escapes what is inside in its own way.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from toolselect.wording import excerpt, listing, printable


class SpanKind(Enum):
    NAME = "\x01"
    WORDS = "\x02"
    REMOVED = "\x03"
    ADDED = "\x04"
    UNCHANGED = "\x05"


_FENCED = re.compile("([\x01-\x05])([^\x06]*)\x06")
_FENCES = {kind.value: kind for kind in SpanKind}


def span(text: str, kind: SpanKind = SpanKind.NAME, limit: int = 200) -> str:
    return f"{kind.value}{printable(excerpt(text, limit))}\x06"


def names(items: Iterable[str], most: int = 6) -> str:
    return listing(map(span, items), most=most)


def render_spans(text: str, fenced: Callable[[SpanKind, str], str]) -> str:
    return _FENCED.sub(lambda found: fenced(_FENCES[found[1]], found[2]), text)


class Tone(Enum):
    NEUTRAL = "neutral"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"


class Line(NamedTuple):
    text: str
    tone: Tone = Tone.NEUTRAL


class Item(NamedTuple):
    text: str
    children: "tuple[Item, ...]" = ()


@dataclass
class Items:
    items: list[Item]
    most: int | None = None

    def shown(self, most: int | None = None) -> list[Item]:
        limit = min(filter(None, (most, self.most)), default=len(self.items))
        rest = len(self.items) - limit
        return [*self.items[:limit], Item(f"and {rest:,} more, in the JSON report")] if rest > 0 else self.items


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    charted: bool = False
    """Whether a page draws it as a chart instead."""


Block = Line | Items | Table


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    folded: bool = False
    leads: bool = False
    """Whether a page puts it above the grid."""


def sections(*candidates: Section) -> list[Section]:
    """Without the empty blocks, and the sections that have nothing else."""
    for section in candidates:
        section.blocks = [
            block
            for block in section.blocks
            if (block.text if isinstance(block, Line) else block.items if isinstance(block, Items) else block.rows)
        ]
    return [section for section in candidates if section.blocks]
