"""What a model picked, including the ways of picking nothing."""

from functools import lru_cache
from typing import NamedTuple

from toolselect.core.labels import NO_TOOL
from toolselect.scoring.credit import Outcome

_NOTHING_CHOSEN = frozenset({Outcome.MALFORMED, Outcome.TRUNCATED, Outcome.REFUSED, Outcome.EMPTY})
_FAULTS = {
    Outcome.WRONG_ARGUMENTS: "wrong arguments",
    Outcome.INCOMPLETE: "incomplete",
    Outcome.FORBIDDEN: "forbidden call",
}


class Pick(NamedTuple):
    """What the model did, in a word or two. str() gives it as reports show it."""

    name: str
    """The tool that was called, NO_TOOL for a text answer, or else the way in which the reply failed."""
    chosen: bool = True
    """Whether the model chose anything. Answering in text is a choice, and a broken or empty reply is not."""
    fault: str = ""
    """What is wrong with the reply, where the tool's name does not show it."""

    def __str__(self) -> str:
        if not self.chosen:
            return f"({self.name})"
        if self.fault:
            return f"{self.name} ({self.fault})"
        return self.name


# A run has many answers and few distinct picks.
@lru_cache(maxsize=1 << 12)
def pick_of(tool: str | None, outcome: Outcome) -> Pick:
    """The pick of an answer, from the name in its first call, if it has one, and its outcome."""
    if outcome is Outcome.NOT_FOUND:
        return Pick(name=outcome.value, chosen=False)
    if tool:
        return Pick(name=tool, fault=_FAULTS.get(outcome, ""))
    if outcome in _NOTHING_CHOSEN:
        return Pick(name=outcome.value, chosen=False)
    return Pick(name=NO_TOOL)
