"""Lists every lost point, and every attempt that did not get there."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from toolselect.core.case import Case
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome
from toolselect.scoring.steps import StepsOutcome
from toolselect.scoring.tallies import CellScore


@dataclass(frozen=True)
class Loss:
    """The answers of one model, in one condition, that lost points in the same way."""

    model: str
    condition: str
    picked: str | None
    outcome: Outcome
    count: int
    points: float
    words: list[str]
    """What the model wrote when it called nothing, each text once."""


@dataclass(frozen=True)
class CaseLosses:
    case: Case
    points: float
    possible: int
    losses: list[Loss]


@dataclass(frozen=True)
class FailedPath:
    case: str
    model: str
    condition: str
    path: tuple[str, ...]
    end: StepsOutcome
    lacking: str | None
    count: int


def losses_of(marks: CellScore) -> list[Loss]:
    groups: dict[tuple[str | None, Outcome], list[Answer]] = {}
    for answer in marks.answers:
        if answer.credit < 1:
            groups.setdefault((answer.picked, answer.outcome), []).append(answer)
    losses = [
        Loss(
            *(marks.model, marks.condition, picked, outcome),
            count=len(answers),
            points=round(math.fsum(1 - answer.credit for answer in answers), 9),
            words=[] if picked else list(dict.fromkeys(answer.reply.text for answer in answers if answer.reply.text)),
        )
        for (picked, outcome), answers in groups.items()
    ]
    return sorted(losses, key=lambda loss: -loss.points)


def lost_points(marks: Iterable[CellScore]) -> list[CaseLosses]:
    """Worst case first."""
    groups: dict[Case, list[CellScore]] = {}
    for one in marks:
        groups.setdefault(one.case, []).append(one)
    found = []
    for case, group in groups.items():
        if losses := [loss for one in group for loss in losses_of(one)]:
            total = round(math.fsum(loss.points for loss in losses), 9)
            found.append(CaseLosses(case, total, sum(len(one.answers) for one in group), losses))
    return sorted(found, key=lambda item: -item.points)


def failed_paths(answers: Iterable[Answer]) -> list[FailedPath]:
    counts = Counter(
        (answer.case.id, answer.model, answer.condition, tuple(attempt.path), attempt.end, attempt.lacking)
        for answer in answers
        if (attempt := answer.attempt) and attempt.end not in (StepsOutcome.REACHED, StepsOutcome.UNANSWERED)
    )
    return [FailedPath(*key, count=number) for key, number in counts.items()]
