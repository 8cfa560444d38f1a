"""The parts of a screen, which compete for its lines."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from msgspec import Struct, field

from toolselect.reports.prose.blocks import Block, Item, Line, Table
from toolselect.reports.prose.failures import problem_line

Entry = Line | Item | list[str]
"""A list is a row of a table."""


class Priority(IntEnum):
    """The round in which a part gets its first turn to add an entry."""

    VERDICT = -3
    CAVEAT = -2
    ESSENTIAL = 0
    USEFUL = 1
    MINOR = 6


class Part(Struct, frozen=True, eq=False, kw_only=True):
    """Entries of one kind, the most important first. An entry is built only when its turn comes."""

    entries: Iterable[Entry]
    total: int
    title: str = ""
    intro: str = ""
    """A sentence that is shown only with an entry."""
    header: list[str] = field(default_factory=list)
    noun: str = ""
    """What an entry is called, where those that are left out are counted."""
    plural: str | None = None
    topic: str = ""
    """What all its entries are called, where a count would say nothing."""
    priority: Priority = Priority.ESSENTIAL
    pace: float = 1
    """How many turns it gets in a round."""
    most_lines: int = 3
    """Longer texts are cut short."""
    group: str = ""
    """Parts of one group have no blank line between them."""


class NextStep(NamedTuple):
    """What to do now, and the words of the command that does it."""

    text: str
    command: list[str]


class Screen(NamedTuple):
    """All that a screen could show, in the order in which it would."""

    parts: list[Part]
    next_step: NextStep


def part_of(entries: Sequence[Entry], **settings: Any) -> Part:
    """A part whose entries are already built. The settings are Part's."""
    return Part(entries=entries, total=len(entries), **settings)


def table_part(table: Table, **settings: Any) -> Part:
    return part_of(table.rows, header=table.header, **settings)


def table_and_note(blocks: list[Block], *, title: str, noun: str) -> list[Part]:
    """The parts for a table and the lines that sum it up."""
    tables = [table_part(block, title=title, noun=noun, pace=8) for block in blocks if isinstance(block, Table)]
    lines = [block for block in blocks if isinstance(block, Line) and block.text]
    return [*tables, part_of(lines, noun="note", pace=4)]


def problems_part(problems: list[str]) -> Part:
    return Part(
        entries=map(problem_line, problems),
        total=len(problems),
        noun="failure",
        priority=Priority.VERDICT,
        pace=0.5,
        most_lines=5,
        group="opening",
    )
