"""Answers a model's tool search."""

import re
from collections.abc import Iterator
from functools import lru_cache

import bm25s
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from toolselect.core import json_schema
from toolselect.core.json_values import text_of
from toolselect.core.near_copies import WORD
from toolselect.core.tools import Tool, Tools

LONGEST_RANKING = 200

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_NAME = re.compile(r"[\w.-]*\w")
_STOP_WORDS = frozenset(STOPWORDS_EN)
_LONGEST_QUERY = 2000


def rank(query: str, tools: Tools) -> tuple[str, ...]:
    """The names of the tools that share a word with the query, the best match first."""
    return _index(tools).rank(query[:_LONGEST_QUERY]) if tools else ()


class _Index:
    def __init__(self, tools: frozenset[Tool]) -> None:
        # Sorted, so that the order in which they are offered breaks no tie.
        ordered = sorted(tools, key=lambda tool: tool.name)
        self._names = [tool.name for tool in ordered]
        self._known = frozenset(self._names)
        self._bm25 = bm25s.BM25()
        # The library cannot weigh a text with no words.
        self._bm25.index([_terms(" ".join(_texts_of(tool))) or [" "] for tool in ordered], show_progress=False)

    def rank(self, query: str) -> tuple[str, ...]:
        names = [name for name in _NAME.findall(query) if name in self._known and not name.isalpha()]
        if terms := _terms(query):
            scores = self._bm25.get_scores(terms)
            best = (-scores).argsort(kind="stable")[:LONGEST_RANKING]
            names += [self._names[index] for index in best[scores[best] > 0].tolist()]
        return tuple(dict.fromkeys(names))[:LONGEST_RANKING]


@lru_cache(maxsize=1 << 8)
def _index(tools: Tools) -> _Index:
    return _index_in_any_order(frozenset(tools))


_index_in_any_order = lru_cache(maxsize=1 << 4)(_Index)


def _texts_of(tool: Tool) -> Iterator[str]:
    yield tool.name
    yield tool.description
    if tool.namespace:
        yield tool.namespace.name
    for name, schema in json_schema.properties(tool.parameters).items():
        yield name
        if isinstance(schema, dict):
            yield text_of(schema.get("description"))


def _terms(text: str) -> list[str]:
    words = [pair or word for pair, word in WORD.findall(_WORD_BREAK.sub(" ", text).casefold())]
    # A stemmer may not be shared between threads.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords([word for word in words if word not in _STOP_WORDS])
    return stems
