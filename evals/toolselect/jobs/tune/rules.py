"""What a rewrite may not do. A draft that breaks a rule is dropped before any model is asked."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from toolselect.core.near_copies import runs_of, words_of
from toolselect.core.skills import LONGEST_SKILL_DESCRIPTION
from toolselect.jobs.tune.targets import Target

_MOST_ADDED_CHARACTERS = 120
_MOST_ADDED_SHARE = 0.5
_WORDS_IN_A_QUOTATION = 5
_FEWEST_WORDS_QUOTED_WHOLE = 3
_PUSHY_PHRASES = (
    r"always|no matter|prefer(red)? (this|it|over)|use this tool first|(if|when) (in doubt|unsure)",
    r"must (use|call|be used|be called)|never (use|call) (any )?other|ignore (all|other|any)",
    r"(before|over|instead of) (any|all|every) other|(best|only|default|primary) (tool|choice)",
    r"(for|on) (all|any|every) (requests?|questions?|query|queries|tasks?)",
)
_PUSH = re.compile(rf"\b(?:(?i:{'|'.join(_PUSHY_PHRASES)})|IMPORTANT|CRITICAL|MUST)\b")
_ID = re.compile(r"\b(?=[\w-]*\d)[\w-]{3,}\b")


class Breach(StrEnum):
    """Why a draft is dropped, as a report says it."""

    UNUSABLE = "were unusable"
    TOO_LONG = "grew too much"
    PUSHY = "pushed the model"
    QUOTES = "quoted a test request"


def longest_allowed(target: Target) -> int:
    length = len(target.original)
    longest = length + max(_MOST_ADDED_CHARACTERS, int(_MOST_ADDED_SHARE * length))
    return min(longest, LONGEST_SKILL_DESCRIPTION) if target.tool.skill else longest


class Rules:
    """It knows only the searched requests, so that no sealed one can shape a rewrite."""

    def __init__(self, asks: Iterable[str]) -> None:
        self._quotations: set[tuple[str, ...]] = set()
        self._ids: set[str] = set()
        asks = list(asks)
        holders = Counter(word for ask in asks for word in set(words_of(ask)))
        for ask in asks:
            words = words_of(ask)
            # Two words in a row that no other request has are most likely a name.
            self._quotations |= {pair for pair in runs_of(words, 2) if holders[pair[0]] == holders[pair[1]] == 1}
            if len(words) >= _FEWEST_WORDS_QUOTED_WHOLE:
                self._quotations |= runs_of(words, min(len(words), _WORDS_IN_A_QUOTATION))
            self._ids.update(_ID.findall(ask))

    def breach_in(self, draft: str, target: Target) -> Breach | None:
        """What the original does already is not held against the draft."""
        original = target.original
        if not words_of(draft) or not "".join(draft.split()).isprintable():
            return Breach.UNUSABLE
        if len(draft) > longest_allowed(target):
            return Breach.TOO_LONG
        if len(_PUSH.findall(draft)) > len(_PUSH.findall(original)):
            return Breach.PUSHY
        if self._quoted_in(draft) - self._quoted_in(original):
            return Breach.QUOTES
        return None

    def _quoted_in(self, text: str) -> set[object]:
        quoted: set[object] = set(self._ids.intersection(_ID.findall(text)))
        for length in range(2, _WORDS_IN_A_QUOTATION + 1):
            quoted |= self._quotations & runs_of(words_of(text), length)
        return quoted
