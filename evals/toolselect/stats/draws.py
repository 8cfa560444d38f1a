"""How a test asks for more answers, without sending anything itself.

A test that needs them is a generator. It yields a round of `NeededDraw`s, and is sent back an observation for each,
in the same order, or None for one that cannot be had. A live run, a replay and a simulation differ only in who
answers.
"""

from collections.abc import Callable, Generator
from enum import Enum
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from toolselect.stats.paired import Observation, PairedSamples
from toolselect.stats.verdict import Decision


class Side(Enum):
    """The old or the new version in a comparison."""

    BASE = "base"
    HEAD = "head"


class NeededDraw(NamedTuple):
    """One confirming draw that a test asks for."""

    samples: PairedSamples
    side: Side
    number: int
    """From 1, for each pair and side."""

    def add(self, observation: Observation) -> None:
        """Adds what was drawn to the samples."""
        confirming = self.samples.confirming_base if self.side is Side.BASE else self.samples.confirming_head
        confirming.append(observation)


T = TypeVar("T")
Observed = list[Observation | None]
Procedure = Generator[list[NeededDraw], Observed, T]


def run_procedure(procedure: Procedure[T], observe: Callable[[list[NeededDraw]], Observed]) -> T:
    """Answers each round with `observe`, and returns the procedure's result."""
    try:
        needed = next(procedure)
        while True:
            needed = procedure.send(observe(needed))
    except StopIteration as finished:
        result: T = finished.value
        return result


def draw_pairs(pairs: dict[PairedSamples, int], decision: Decision) -> Procedure[bool]:
    """One round, of this many more pairs for each of the samples. If any is missing, the decision is unfinished."""
    needed = _next_draws(pairs)
    observed = (yield needed) if needed else []
    drawn = [(draw, observation) for draw, observation in zip(needed, observed, strict=True) if observation]
    has_begun = decision.asked_base or bool(drawn)
    decision.asked_base |= any(draw.side is Side.BASE for draw, _ in drawn)
    # A round counts whole or not at all, since which answers are missing may not be random.
    if len(drawn) < len(needed):
        decision.finished = False
        decision.cut_short |= has_begun
        return False
    for draw, observation in drawn:
        draw.add(observation)
    return True


def _next_draws(pairs: dict[PairedSamples, int]) -> list[NeededDraw]:
    needed = []
    for samples, more in pairs.items():
        first = len(samples.confirming_head) + 1
        for number in range(first, first + more):
            needed += [NeededDraw(samples, side, number) for side in Side]
    return needed


def in_lockstep(procedures: list[Procedure[T]]) -> Procedure[list[T]]:
    """Runs several procedures side by side, so that their rounds go out together."""
    results: dict[int, T] = {}
    waiting: dict[int, list[NeededDraw]] = {}

    def advance(index: int, observed: Observed | None) -> None:
        procedure = procedures[index]
        try:
            waiting[index] = next(procedure) if observed is None else procedure.send(observed)
        except StopIteration as finished:
            results[index] = finished.value
            waiting.pop(index, None)

    for index in range(len(procedures)):
        advance(index, None)
    while waiting:
        observed = iter((yield list(chain.from_iterable(waiting.values()))))
        for index, needed in list(waiting.items()):
            advance(index, list(islice(observed, len(needed))))
    return [results[index] for index in range(len(procedures))]
