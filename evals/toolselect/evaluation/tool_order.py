"""Decides the order in which tools are offered. Recordings depend on it, so it must never change."""

import hashlib
from functools import lru_cache

from toolselect.core.case import Case
from toolselect.core.tools import Search, Tools, Toolset


@lru_cache(maxsize=1 << 16)
def _position(seed: str) -> float:
    """A number from 0 to 1 that is the same on every machine."""
    return int.from_bytes(hashlib.sha256(seed.encode()).digest()[:6]) / (1 << 48)


def toolset_for(case: Case, condition: str, shuffle: int | None) -> Toolset:
    """`shuffle` is the number of the draw in a shuffled suite."""
    return _arrange(case.tools, case.distractors.get(condition, ()), shuffle, case.search)


@lru_cache(maxsize=1 << 14)
def _arrange(tools: Tools, distractors: Tools, shuffle: int | None, search: Search | None) -> Toolset:
    if shuffle is None:
        # Each distractor falls into one of the gaps round the real tools, which keep their order.
        positions = {tool: index + 1.0 for index, tool in enumerate(tools)}
        positions |= {tool: _position(tool.name) * (len(tools) + 1) for tool in distractors}
    else:
        positions = {tool: _position(f"{shuffle} {tool.name}") for tool in (*tools, *distractors)}
    ordered = tuple(sorted(positions, key=positions.__getitem__))
    return Toolset(ordered, distractors=frozenset(tool.name for tool in distractors), search=search)
