"""Finds the tools whose names and descriptions are most like one another's."""

import math
import re
from collections import Counter, defaultdict

from toolselect.core.near_copies import words_of
from toolselect.core.tools import Tool, Tools


def name_words(name: str) -> list[str]:
    """`getOrder`, `get_order` and `get.order` all give get and order."""
    return words_of(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name))


class LookAlikes:
    """Ranks tools by the cosine of their words, with rare words weighing most."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._words = {tool: sorted({*name_words(tool.name), *words_of(tool.description)}) for tool in tools}
        self._holders: defaultdict[str, list[Tool]] = defaultdict(list)
        for tool, words in self._words.items():
            for word in words:
                self._holders[word].append(tool)
        self._norms = {tool: math.sqrt(sum(map(self._weight, words))) or 1.0 for tool, words in self._words.items()}

    def of(self, tool: Tool, most: int) -> list[Tool]:
        """The nearest first."""
        shared: Counter[Tool] = Counter()
        for word in self._words[tool]:
            shared.update(dict.fromkeys(self._holders[word], self._weight(word)))
        others = [other for other in self._tools if other is not tool]
        return sorted(others, key=lambda other: -round(shared[other] / self._norms[other], 6))[:most]

    def _weight(self, word: str) -> int:
        """A whole number, so that sums are the same on every machine."""
        return round(100 * math.log(1 + len(self._tools) / len(self._holders[word])) ** 2)
