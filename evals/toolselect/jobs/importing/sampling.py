"""Merges repeats, and picks an even sample of each tool's calls without holding them all."""

import hashlib
import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from toolselect.core.messages import Message, conversation_key
from toolselect.core.near_copies import NearCopies
from toolselect.jobs.importing.calls import Reason
from toolselect.jobs.importing.labelling import Labelled

# Near copies are found only among the calls that are held, so more are held than are wanted.
_HELD_FOR_EACH_WANTED = 3
_NUMBER_OR_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+|\d+")


class Sampler:
    """Prefers calls by a hash of their text, so that the same logs give the same sample."""

    def __init__(self, count: int, passed_over: Counter[Reason]) -> None:
        self._count = count
        self._passed_over = passed_over
        self._seen: set[int] = set()
        self._votes: Counter[tuple[int, tuple[str, ...]]] = Counter()
        self._labels: set[tuple[str, ...]] = set()
        self._heaps: defaultdict[str, list[tuple[int, Labelled]]] = defaultdict(list)
        self._held = 0

    def add(self, case: Labelled) -> None:
        text = conversation_key(case.messages)
        self._votes[_hash(text), case.expect] += 1
        self._labels.add(case.expect)
        rank = _hash(f"{case.expect}{outline(text)}")
        if rank in self._seen:
            self._passed_over[Reason.REPEAT] += 1
            return
        self._seen.add(rank)
        heapq.heappush(self._heaps[case.expect[0]], (rank, case))
        if self._held < self._count * _HELD_FOR_EACH_WANTED:
            self._held += 1
        else:
            heapq.heappop(max(self._heaps.values(), key=len))
            self._passed_over[Reason.OVER_COUNT] += 1

    def sample(self) -> list[Labelled]:
        """The tools take turns, so a rare one keeps all that it has."""
        queues = [self._distinct(self._heaps[tool]) for tool in sorted(self._heaps)]
        cases = [case for one_of_each in zip_longest(*queues) for case in one_of_each if case]
        self._passed_over[Reason.OVER_COUNT] += len(cases[self._count :])
        return cases[: self._count]

    def _distinct(self, heap: list[tuple[int, Labelled]]) -> list[Labelled]:
        kept = []
        similar = SimilarCases()
        for _, case in sorted(heap, reverse=True):
            if self._is_outvoted(case):
                self._passed_over[Reason.OUTVOTED] += 1
            elif similar.has(case):
                self._passed_over[Reason.REPEAT] += 1
            else:
                similar.add(case)
                kept.append(case)
        return kept

    def _is_outvoted(self, case: Labelled) -> bool:
        """Two cases that differ only in their labels could never both pass."""
        conversation = _hash(conversation_key(case.messages))
        return case.expect != max(self._labels, key=lambda label: (self._votes[conversation, label], label))


class SimilarCases:
    """Finds near copies: cases with the same label and calls, and nearly the same ask and earlier words."""

    def __init__(self) -> None:
        self._groups: defaultdict[str, tuple[NearCopies, NearCopies]] = defaultdict(
            lambda: (NearCopies(), NearCopies())
        )

    def add(self, case: Labelled) -> None:
        for index, text in zip(self._groups[_shape(case)], _ask_and_rest(case.messages), strict=True):
            index.add(text)

    def has(self, case: Labelled) -> bool:
        asks, rests = self._groups[_shape(case)]
        ask, rest = _ask_and_rest(case.messages)
        copies = set(asks.copies_of(ask))
        return bool(copies) and not copies.isdisjoint(rests.copies_of(rest))


def outline(text: str) -> str:
    """Equal for texts that differ only in letter case, numbers and e-mail addresses."""
    return _NUMBER_OR_ADDRESS.sub("0", text.casefold())


def _shape(case: Labelled) -> str:
    calls = [(call.name, call.result.is_error) for message in case.messages for call in message.calls]
    return repr((case.expect, calls))


def _ask_and_rest(messages: Sequence[Message]) -> tuple[str, str]:
    """Apart, since a long history would hide that two asks differ."""
    last = max(place for place, message in enumerate(messages) if message.role == "user")
    rest = [message.text for place, message in enumerate(messages) if place != last]
    rest += [call.result.text for message in messages[last:] for call in message.calls]
    return outline(messages[last].text), outline(" ".join(rest))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
