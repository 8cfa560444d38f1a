"""Drops the drafted requests that would flatter a tool, or add nothing."""

import re
from collections.abc import Iterable
from enum import StrEnum

from toolselect.core.look_alikes import name_words
from toolselect.core.near_copies import NearCopies, runs_of, words_of
from toolselect.core.tools import Tool, Tools

_LONGEST_REQUEST = 2000
_WORDS_IN_AN_ECHO = 4
_ECHOED_SHARE = 0.75
_SHORTEST_TELLING_WORD = 4
# Persian, the scripts of India and emoji are written with these.
_JOINERS = re.compile("[\\u200c\\u200d]")
_NAME = r"\w+(?:[.-]\w+)*"


class Flaw(StrEnum):
    """Why a request is dropped, as a report says it."""

    UNUSABLE = "blank, garbled or too long"
    NAMES_A_TOOL = "named a tool"
    ECHOES = "echoed the description"
    NEAR_COPY = "nearly copied another"


class Screen:
    """Judges requests one by one, and remembers those that it let through."""

    def __init__(self, tools: Tools, existing: Iterable[str]) -> None:
        names = {name for tool in tools for name in (tool.name, tool.bare_name)}
        self._names = {name.casefold() for name in names if len(name_words(name)) > 1}
        self._seen = NearCopies()
        for ask in existing:
            self.remember(ask)

    def remember(self, ask: str) -> None:
        self._seen.add(ask)

    def flaw_in(self, ask: str, tool: Tool | None) -> Flaw | None:
        if not words_of(ask) or len(ask) > _LONGEST_REQUEST or not _JOINERS.sub("", ask).isprintable():
            return Flaw.UNUSABLE
        if self._holds_a_name(ask) or (tool and _names_in_words(ask, tool)):
            return Flaw.NAMES_A_TOOL
        if tool and _echoes(words_of(ask), words_of(tool.description)):
            return Flaw.ECHOES
        if self._seen.copies_of(ask):
            return Flaw.NEAR_COPY
        return None

    def _holds_a_name(self, ask: str) -> bool:
        text = ask.casefold()
        # In Japanese, no space parts a name from the words around it.
        tokens = re.findall(_NAME, text) + re.findall(_NAME, text, re.ASCII)
        # Writers also make up names that begin with a real one, such as git_reset_staged.
        starts = [token[: match.start()] for token in tokens for match in re.finditer("_", token)]
        return not self._names.isdisjoint(tokens + starts)


def _names_in_words(ask: str, tool: Tool) -> bool:
    name = name_words(tool.bare_name)
    if len(name) > 1:
        return tuple(name) in runs_of(words_of(ask), len(name))
    # Nobody can ask for the weather without that word.
    word = re.escape(tool.bare_name)
    return re.search(rf"(?i)`{word}`|\b{word}( tool| function|\()|\b(use|call|tool) {word}\b", ask) is not None


def _echoes(ask: list[str], description: list[str]) -> bool:
    if len(description) < _WORDS_IN_AN_ECHO:
        return len(description) > 1 and tuple(description) in runs_of(ask, len(description))
    if not runs_of(ask, _WORDS_IN_AN_ECHO + 2).isdisjoint(runs_of(description, _WORDS_IN_AN_ECHO + 2)):
        return True
    for run in runs_of(ask, _WORDS_IN_AN_ECHO) & runs_of(description, _WORDS_IN_AN_ECHO):
        if len(_telling(run)) > 1:
            return True
    own = _telling(ask)
    return len(own) > 2 and len(own.intersection(description)) >= _ECHOED_SHARE * len(own)


def _telling(words: Iterable[str]) -> set[str]:
    return {word for word in words if len(word) >= _SHORTEST_TELLING_WORD}
