"""Reduces the names and descriptions of tools to words that can be compared."""

import re
from functools import lru_cache

VERBS = frozenset({"get", "list", "create", "update", "delete", "add", "set", "search", "calculate"})

_STOP_WORDS = frozenset(
    {"a", "an", "the", "of", "for", "to", "in", "on", "by", "and", "or", "with", "from", "this", "that", "is", "it"}
    | {"up", "look", "some", "about", "use", "used", "tool", "thing", "stuff", "various", "related"}
)
_SYNONYMS = {"find": "search", "lookup": "search", "fetch": "get", "read": "get", "retrieve": "get", "remove": "delete"}
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=1 << 14)
def words_in(text: str) -> tuple[str, ...]:
    """The words in lower case and without a plural s: `listIssues` and `list_issue` both give list and issue."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", text)
    words = []
    for word in re.findall(r"[^\W_]+", spaced.lower()):
        if len(word) > 3:
            word = word.removesuffix("s")
        words.append(word)
    return tuple(words)


@lru_cache(maxsize=1 << 14)
def keywords_in(text: str) -> frozenset[str]:
    """The words that carry meaning, with synonyms made the same."""
    return frozenset(_SYNONYMS.get(word, word) for word in words_in(text) if word not in _STOP_WORDS)
