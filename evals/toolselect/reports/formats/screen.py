"""The default terminal report: as much as fits one screen, with a line on what does not."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from toolselect.reports.formats.terminal import coloured, draw_table, heading, item_lines, plain
from toolselect.reports.formats.text_layout import INDENT, WIDTH, width_of, wrap
from toolselect.reports.prose.blocks import Item, Line, Table
from toolselect.reports.prose.screens.parts import Entry, NextStep, Part, Screen
from toolselect.wording import count, listing, printable

# A screen has 45 lines. The others are for the notes on standard error, and for the prompt.
HEIGHT = 40
_ELLIPSIS = " ..."
_MOST_LINES_OF_A_COMMAND = 4


class _Shown(NamedTuple):
    """The first entries of a part, as they are drawn."""

    entries: tuple[Entry, ...] = ()
    text: str = ""


def draw(screen: Screen) -> str:
    """The parts take turns to add an entry. One whose next entry does not fit has no more turns."""
    parts = [part for part in screen.parts if part.total]
    ending = _next_step(screen.next_step)
    shown = dict.fromkeys(parts, _Shown())
    waiting = {part: iter(part.entries) for part in parts}
    for part in _turns(parts):
        if part not in waiting:
            continue
        entries = (*shown[part].entries, next(waiting[part]))
        trial = shown | {part: _Shown(entries=entries, text=_part(part, entries))}
        if _page(trial, ending).count("\n") <= HEIGHT:
            shown = trial
        else:
            del waiting[part]
    return _page(shown, ending)


def _turns(parts: list[Part]) -> Iterator[Part]:
    turns = []
    for position, part in enumerate(parts):
        for index in range(min(part.total, HEIGHT)):
            turns.append((part.priority + index / part.pace, position))
    for _, position in sorted(turns):
        yield parts[position]


def _page(shown: dict[Part, _Shown], ending: str) -> str:
    paragraphs: list[str] = []
    last_group = None
    for part, drawn in shown.items():
        if not drawn.entries:
            continue
        if part.group and part.group == last_group:
            paragraphs[-1] += f"\n{drawn.text}"
        else:
            paragraphs.append(drawn.text)
        last_group = part.group
    paragraphs.append("\n".join([*_left_out(shown), ending]))
    return "\n\n".join(paragraphs) + "\n"


def _left_out(shown: dict[Part, _Shown]) -> list[str]:
    names = []
    for part, drawn in shown.items():
        hidden = part.total - len(drawn.entries)
        if hidden and part.noun:
            names.append(count(hidden, part.noun, part.plural))
        elif hidden and part.topic:
            names.append(f"more {part.topic}" if drawn.entries else part.topic)
    if not names:
        return ["Add --full for the whole report."]
    names = list(dict.fromkeys(names))
    return wrap(f"Left out: {listing(names, most=len(names))}. Add --full for more.")


def _part(part: Part, entries: tuple[Entry, ...]) -> str:
    texts = [heading(part.title)] if part.title else []
    if part.intro:
        texts += wrap(plain(part.intro))
    rows = []
    for entry in entries:
        if isinstance(entry, Line):
            texts.append(coloured(_clipped(wrap(plain(entry.text)), part.most_lines), entry.tone))
        elif isinstance(entry, Item):
            texts.append(_item(entry, part.most_lines))
        else:
            rows.append(entry)
    if rows:
        texts.append(draw_table(Table(header=part.header, rows=rows)))
    return "\n".join(texts)


def _item(item: Item, most_lines: int) -> str:
    texts = []
    for depth, entry in [(1, item), *((2, child) for child in item.children)]:
        # A line for pasting is wrapped too, since the screen has no more columns.
        texts.append(_clipped(list(item_lines(Item(entry.text), depth)), most_lines))
    return "\n".join(texts)


def _clipped(lines: list[str], most: int) -> str:
    if len(lines) <= most:
        return "\n".join(lines)
    last = lines[most - 1]
    while width_of(last + _ELLIPSIS) > WIDTH:
        last = last.rpartition(" ")[0]
    return "\n".join([*lines[: most - 1], last + _ELLIPSIS])


def _next_step(step: NextStep) -> str:
    lines = wrap(plain(step.text))
    command = _command_lines(step.command)
    if len(command) > _MOST_LINES_OF_A_COMMAND:
        flags = [word for word in step.command if word in ("--live", "--save")]
        command = [f"{INDENT}{' '.join(step.command[:2] + flags)}, with the same suites and options"]
    return "\n".join(lines + command)


def _command_lines(words: list[str]) -> list[str]:
    """Each line but the last ends in a backslash, so that the command can still be pasted."""
    if not words:
        return []
    room = WIDTH - len(" \\")
    lines = [INDENT + words[0]]
    for word in map(printable, words[1:]):
        quoted = shlex.quote(word)
        if width_of(f"{lines[-1]} {quoted}") <= room:
            lines[-1] += f" {quoted}"
        elif width_of(INDENT * 2 + quoted) <= room:
            lines[-1] += " \\"
            lines.append(INDENT * 2 + quoted)
        else:
            lines[-1] += " \\"
            lines += _long_word_lines(word, room)
    return lines


def _long_word_lines(word: str, room: int) -> list[str]:
    """A shell joins the pieces again, as long as no space stands between them."""
    pieces = [""]
    for character in word:
        if width_of(shlex.quote(pieces[-1] + character)) > room:
            pieces.append("")
        pieces[-1] += character
    return "\\\n".join(map(shlex.quote, pieces)).split("\n")
