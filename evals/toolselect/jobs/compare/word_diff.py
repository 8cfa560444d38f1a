"""Compares two texts word by word."""

from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_CONTEXT_WORDS = 8
# Past this, difflib may ignore very common words, which keeps it quick.
_MOST_WORDS_MATCHED_EXACTLY = 3000


class Words(NamedTuple):
    """A run of words that stayed, went or came."""

    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> list[Words]:
    old, new = before.split(), after.split()
    if before == after:
        return []
    if old == new:
        return [Words("same", "(only white space changed)")]
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) + len(new) > _MOST_WORDS_MATCHED_EXACTLY)
    runs = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            is_last = old_end == len(old) and new_end == len(new)
            runs.append(Words("same", _shortened(old[old_start:old_end], is_first=old_start == 0, is_last=is_last)))
        else:
            runs.append(Words("removed", " ".join(old[old_start:old_end])))
            runs.append(Words("added", " ".join(new[new_start:new_end])))
    return [run for run in runs if run.text]


def _shortened(words: list[str], *, is_first: bool, is_last: bool) -> str:
    """Only the words next to a change."""
    if len(words) <= 2 * _CONTEXT_WORDS + 2:
        return " ".join(words)
    opening = [] if is_first else words[:_CONTEXT_WORDS]
    ending = [] if is_last else words[-_CONTEXT_WORDS:]
    return " ".join([*opening, "...", *ending])
