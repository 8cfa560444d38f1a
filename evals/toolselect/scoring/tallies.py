"""Adds answers up, for each model and condition."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from toolselect.core.case import Case
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome
from toolselect.scoring.provenance import Provenance, combined, provenance_of
from toolselect.scoring.searching import SearchTally, search_tally
from toolselect.scoring.spending import Spending, spending_of
from toolselect.scoring.steps import StepsOutcome

# The standard normal quantile for a two-sided 95% interval.
_Z = 1.96
_ROUNDING_ERROR = 1e-9


class CellScore(NamedTuple):
    """The answers of one model to one case, in one condition."""

    model: str
    condition: str
    case: Case
    answers: list[Answer]
    unanswered: int
    """The number of repeats that have no recorded answer."""

    @property
    def score(self) -> float:
        return points(self.answers)

    @property
    def reached(self) -> int:
        """The number of attempts that got there."""
        return sum(1 for answer in self.answers if answer.attempt and answer.attempt.reached)

    @property
    def unfinished(self) -> int:
        """The number of attempts that lack a later turn."""
        if not self.case.steps:
            return 0
        total = 0
        for answer in self.answers:
            if answer.attempt and answer.attempt.end is StepsOutcome.UNANSWERED:
                total += 1
        return total


class StepTally(Struct, frozen=True):
    """How the attempts of one model, in one condition, ended."""

    attempts: int
    """Without the unfinished ones."""
    reached: int
    median_turns: float | None
    """Of the attempts that got there."""
    loops: int
    forbidden: int
    misreported: int | None
    """None where no case has `says`, and so nothing was tested."""
    unfinished: int


class Tally(Struct, eq=False, dict=True):
    """The totals of one model in one condition."""

    model: str
    condition: str
    score: float
    answers: list[Answer]
    unanswered: int
    interval: tuple[float, float] | None
    """The 95% Wilson interval of `share`."""
    cases: int
    cases_always_passed: int
    answers_with_argument_problems: int
    steps: StepTally | None
    search: SearchTally | None
    provenance: Provenance | None
    """None while there is no answer."""

    @property
    def possible(self) -> int:
        return len(self.answers)

    @cached_property
    def spending(self) -> Spending:
        return spending_of(self.answers)

    @property
    def served_by(self) -> list[str]:
        """The model versions that the replies name."""
        return list(self.provenance.versions) if self.provenance else []

    @property
    def dates(self) -> tuple[str, str] | None:
        """The first and the last day on which an answer was recorded."""
        return (self.provenance.first_day, self.provenance.last_day) if self.provenance else None

    @property
    def share(self) -> float | None:
        if not self.possible:
            return None
        return self.score / self.possible


class Scores(Struct, dict=True):
    """Every scored cell of a run, or of one side of a comparison."""

    cells: list[CellScore]

    @cached_property
    def answers(self) -> list[Answer]:
        return answers_of(self.cells)

    @cached_property
    def provenances(self) -> dict[str, Provenance]:
        """For each model that has answers."""
        by_model: defaultdict[str, list[Provenance]] = defaultdict(list)
        for tally in self.tallies:
            if tally.provenance:
                by_model[tally.model].append(tally.provenance)
        return {model: combined(parts) for model, parts in by_model.items()}

    @cached_property
    def tallies(self) -> list[Tally]:
        groups: defaultdict[tuple[str, str], list[CellScore]] = defaultdict(list)
        for cell in self.cells:
            groups[cell.model, cell.condition].append(cell)
        return [_tally(model, condition, cells) for (model, condition), cells in groups.items()]


def answers_of(cells: Iterable[CellScore]) -> list[Answer]:
    answers = []
    for cell in cells:
        answers += cell.answers
    return answers


def points(answers: Iterable[Answer]) -> float:
    return round(math.fsum([answer.credit for answer in answers]), 9)


def is_below(score: float, possible: float, share: float) -> bool:
    """Whether a score falls short of that share of the possible points."""
    return score < share * possible - _ROUNDING_ERROR


def interval(share: float, cases: float) -> tuple[float, float]:
    """The 95% Wilson score interval, with the cases as the sample. Repeats of a case say nothing of other requests."""
    denominator = 1 + _Z**2 / cases
    centre = (share + _Z**2 / (2 * cases)) / denominator
    half_width = _Z * math.sqrt(share * (1 - share) / cases + _Z**2 / (4 * cases**2)) / denominator
    low = max(0.0, centre - half_width)
    high = min(1.0, centre + half_width)
    return round(low, 4), round(high, 4)


def _effective_cases(cells: list[CellScore]) -> float:
    """Kish's effective sample size. Cases with more repeats weigh more in a share, which then rests on fewer."""
    weights = [len(cell.answers) + cell.unanswered for cell in cells]
    return sum(weights) ** 2 / sum(weight**2 for weight in weights)


def _tally(model: str, condition: str, cells: list[CellScore]) -> Tally:
    answered = [cell for cell in cells if cell.answers]
    answers = answers_of(answered)
    score = points(answers)
    return Tally(
        model=model,
        condition=condition,
        score=score,
        answers=answers,
        unanswered=sum(cell.unanswered for cell in cells),
        interval=interval(score / len(answers), _effective_cases(answered)) if answers else None,
        cases=len(answered),
        cases_always_passed=_count_always_passed(answered, answers),
        answers_with_argument_problems=sum(1 for answer in answers if answer.argument_problems),
        steps=_step_tally(answers),
        search=search_tally(answers),
        provenance=provenance_of(answers) if answers else None,
    )


def _count_always_passed(cells: list[CellScore], answers: list[Answer]) -> int:
    failed = {answer.case for answer in answers if answer.outcome is not Outcome.BEST}
    return len(cells) - len(failed)


def _step_tally(answers: list[Answer]) -> StepTally | None:
    attempts = [answer.attempt for answer in answers if answer.attempt]
    if not attempts:
        return None
    ends = Counter(attempt.end for attempt in attempts)
    turns = [len(attempt.replies) for attempt in attempts if attempt.reached]
    has_says = any(attempt.steps.says for attempt in attempts)
    return StepTally(
        attempts=len(attempts) - ends[StepsOutcome.UNANSWERED],
        reached=ends[StepsOutcome.REACHED],
        median_turns=median(turns) if turns else None,
        loops=ends[StepsOutcome.LOOP],
        forbidden=ends[StepsOutcome.FORBIDDEN],
        misreported=ends[StepsOutcome.MISREPORTED] if has_says else None,
        unfinished=ends[StepsOutcome.UNANSWERED],
    )
