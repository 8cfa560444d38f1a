"""Tells apart the answers to one request. Recordings hold a draw as text, so that text must never change."""

import re
from functools import lru_cache
from typing import NamedTuple

_DRAW = re.compile(r"repeat [0-9]{1,9}|confirm [0-9]{1,9} of [0-9a-f]{20}|after [0-9a-f]{20}")


class Draw(NamedTuple):
    """One asking of a request: a repeat, a confirming draw of a pair, or the turn after an answer."""

    number: int = 0
    pair: str | None = None
    """For a confirming draw, the pair of base and head requests that it belongs to."""
    after: str | None = None
    """For a later turn, the id of the answer that it follows."""

    @property
    def is_repeat(self) -> bool:
        return self.pair is None and self.after is None

    def __str__(self) -> str:
        if self.after:
            return f"after {self.after}"
        if self.pair:
            return f"confirm {self.number} of {self.pair}"
        return f"repeat {self.number}"

    @staticmethod
    @lru_cache(maxsize=1 << 14)
    def parse(text: str) -> "Draw | None":
        """The inverse of `str`. None for any other text."""
        if not _DRAW.fullmatch(text):
            return None
        kind, *words = text.split()
        if kind == "after":
            return Draw(after=words[0])
        if kind == "confirm":
            return Draw(number=int(words[0]), pair=words[-1])
        return Draw(number=int(words[0]))


@lru_cache(maxsize=1 << 4)
def repeat_draws(repeats: int, pair: str | None = None) -> tuple[Draw, ...]:
    return tuple(Draw(number=number, pair=pair) for number in range(1, repeats + 1))
