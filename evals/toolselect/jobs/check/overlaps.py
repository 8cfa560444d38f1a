"""Finds the tools that are easy to confuse, without comparing every pair.

A set of tools is an integer with one bit for each, so that one operation asks a question of thousands of them.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, combinations

from toolselect.core.tools import Tool, Tools
from toolselect.jobs.check.words import VERBS, keywords_in

# The Jaccard similarity of their keywords at which two descriptions overlap.
_OVERLAP_SIMILARITY = 0.75


def pairs_with_like_names(tools: Tools) -> Iterator[tuple[Tool, Tool]]:
    tools_by_keywords: defaultdict[frozenset[str], list[Tool]] = defaultdict(list)
    for tool in tools:
        tools_by_keywords[keywords_in(tool.name)].append(tool)
    for group in tools_by_keywords.values():
        yield from combinations(group, 2)


def pairs_with_like_descriptions(tools: Tools) -> Iterator[tuple[Tool, Tool]]:
    comparable = [tool for tool in tools if len(keywords_in(tool.description)) > 1]
    index = _Index(comparable)
    alike = [index.like(tool) for tool in comparable]
    for first, others in enumerate(alike):
        for second in _members(others):
            # Each tool has looked only at its own words, and the other's may still tell them apart.
            if second > first and alike[second] & (1 << first):
                yield comparable[first], comparable[second]


class _Index:
    """For each keyword, the set of tools that have it."""

    def __init__(self, tools: list[Tool]) -> None:
        self._all = (1 << len(tools)) - 1
        self._in_name: defaultdict[str, int] = defaultdict(int)
        self._in_description: defaultdict[str, int] = defaultdict(int)
        of_size: defaultdict[int, int] = defaultdict(int)
        for position, tool in enumerate(tools):
            bit = 1 << position
            keywords = keywords_in(tool.description)
            of_size[len(keywords)] |= bit
            for word in keywords:
                self._in_description[word] |= bit
            for word in keywords_in(tool.name):
                self._in_name[word] |= bit
        sizes = range(max(of_size, default=0) + 1)
        self._up_to_size = list(accumulate((of_size[size] for size in sizes), operator.or_))

    def like(self, tool: Tool) -> int:
        """The tools with much the same description, and which no word of this tool's tells from it."""
        keywords = keywords_in(tool.description)
        return self._similar(keywords, among=self._all & ~self._told_apart(keywords_in(tool.name), keywords))

    def _told_apart(self, name: frozenset[str], description: frozenset[str]) -> int:
        """Names that differ in a verb, or in a word in which the descriptions differ too, are difference enough."""
        found = 0
        for word in name | description:
            other_name = self._in_name[word]
            if word in name:
                other_name ^= self._all
            other_description = self._in_description[word]
            if word in description:
                other_description ^= self._all
            found |= other_name if word in VERBS else other_name & other_description
        return found

    def _similar(self, keywords: frozenset[str], *, among: int) -> int:
        most_lacking = math.floor(len(keywords) * (1 - _OVERLAP_SIMILARITY))
        # At position n, the tools that lack at most n of the keywords so far.
        lacking = [among] * (most_lacking + 1)
        for word in keywords:
            holders = self._in_description[word]
            for lacked in range(most_lacking, 0, -1):
                lacking[lacked] = (lacking[lacked] & holders) | lacking[lacked - 1]
            lacking[0] &= holders
        similar = 0
        for lacked, tools in enumerate(lacking):
            # Words of the other description's own lower the similarity too.
            most_words = math.floor((len(keywords) - lacked) / _OVERLAP_SIMILARITY) - lacked
            similar |= tools & self._up_to_size[min(most_words, len(self._up_to_size) - 1)]
        return similar


def _members(tools: int) -> Iterator[int]:
    """Their positions, in order."""
    while tools:
        lowest = tools & -tools
        yield lowest.bit_length() - 1
        tools ^= lowest
