"""Finds the tools whose names and descriptions are most like one another's."""

import math
import re
from collections import defaultdict

import numpy as np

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
        self._positions = {tool: position for position, tool in enumerate(tools)}
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for position, tool in enumerate(tools):
            for word in self._words[tool]:
                holders[word].append(position)
        self._holders = {word: np.array(positions) for word, positions in holders.items()}
        self._norms = np.array([math.sqrt(sum(map(self._weight, self._words[tool]))) or 1.0 for tool in tools])

    def of(self, tool: Tool, most: int) -> list[Tool]:
        """The nearest first."""
        shared = np.zeros(len(self._tools))
        for word in self._words[tool]:
            shared[self._holders[word]] += self._weight(word)
        order = np.argsort(-np.round(shared / self._norms, 6), kind="stable")
        others = order[order != self._positions[tool]]
        return [self._tools[position] for position in others[:most]]

    def _weight(self, word: str) -> int:
        """A whole number, so that sums are the same on every machine."""
        return round(100 * math.log(1 + len(self._tools) / len(self._holders[word])) ** 2)
