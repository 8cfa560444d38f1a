"""Guesses from words alone which drafts are worth asking about, and which cases they put at risk. It costs nothing."""

import math
from collections import Counter
from collections.abc import Iterable

from toolselect.core.case import Case
from toolselect.core.near_copies import words_of

# A word in more of the requests than this tells none of them apart.
_COMMON_SHARE = 0.25
_WEIGHT_OF_CHANGED_WORDS = 3


class Relevance:
    """The words of the searched requests."""

    def __init__(self, cases: list[Case]) -> None:
        self._words = {case: frozenset(words_of(case.ask)) for case in cases}
        self._holders = Counter(word for words in self._words.values() for word in words)

    def promise(self, before: str, after: str, failing: Iterable[Case]) -> int:
        """High for a draft that changes words which recur in the failing requests, and adds few others."""
        old, new = set(words_of(before)), set(words_of(after))
        in_failing = Counter(word for case in failing for word in self._words[case])
        # A word of one request alone is more likely a name than a meaning.
        telling = [word for word in old ^ new if 1 < self._holders[word] < _COMMON_SHARE * len(self._words)]
        return sum(in_failing[word] for word in telling) - len(new - old - in_failing.keys())

    def risks(self, before: str, after: str, cases: Iterable[Case]) -> dict[Case, float]:
        """High for a case that shares rare words with the description, and above all with what changed in it."""
        old, new = set(words_of(before)), set(words_of(after))
        return {
            case: _WEIGHT_OF_CHANGED_WORDS * self._rarity(self._words[case] & (old ^ new))
            + self._rarity(self._words[case] & old & new)
            for case in cases
        }

    def _rarity(self, words: frozenset[str]) -> float:
        # Rounded, so that the order of a sum cannot change what is asked.
        return sum(round(64 * math.log(len(self._words) / self._holders[word])) for word in words) / 64
