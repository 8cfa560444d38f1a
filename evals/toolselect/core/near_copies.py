"""Tells whether two requests are the same but for a number, a word or their punctuation."""

import math
import re
from collections import defaultdict

# The share of their words that two near copies have in common (their Jaccard index).
_LEAST_OVERLAP = 0.75
# Scripts that are written without spaces count each pair of characters as a word.
WORD = re.compile(r"(?=([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2}))|([^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+)")


def words_of(text: str) -> list[str]:
    """In lower case, with every number as 0."""
    return [pair or word for pair, word in WORD.findall(re.sub(r"\d+", "0", text.casefold()))]


class NearCopies:
    """A growing set of texts, in which the near copies of another can be found quickly."""

    def __init__(self) -> None:
        self._words: list[frozenset[str]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, text: str) -> int:
        """Returns its number, from 0."""
        words = _word_set(text)
        for word in _telling_words(words):
            self._holders[word].append(len(self._words))
        self._words.append(words)
        return len(self._words) - 1

    def copies_of(self, text: str) -> list[int]:
        """The numbers of the texts that it nearly copies."""
        words = _word_set(text)
        candidates = {number for word in _telling_words(words) for number in self._holders.get(word, ())}
        return [number for number in sorted(candidates) if _overlap(words, self._words[number]) >= _LEAST_OVERLAP]


def _word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text) or [text])


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second)


def _telling_words(words: frozenset[str]) -> list[str]:
    """Any near copy shares one of these (prefix filtering). Long words come first, since they are rare."""
    enough = len(words) - math.ceil(_LEAST_OVERLAP * len(words)) + 1
    return sorted(words, key=lambda word: (-len(word), word))[:enough]


def runs_of(words: list[str], length: int) -> set[tuple[str, ...]]:
    """Every run of this many words in a row."""
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}
