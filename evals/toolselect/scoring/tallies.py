"""Adds answers up, for each model and condition."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from toolselect.core.arithmetic import sum_if_known
from toolselect.core.case import Case
from toolselect.providers.token_estimates import tools_share
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome
from toolselect.scoring.steps import Attempt, StepsOutcome

_Z = 1.96


class CellScore(NamedTuple):
    """The answers of one model to one case, in one condition."""

    model: str
    condition: str
    case: Case
    answers: list[Answer]
    unanswered: int

    @property
    def score(self) -> float:
        return points(self.answers)

    @property
    def unfinished(self) -> int:
        return sum(
            answer.attempt is not None and answer.attempt.end is StepsOutcome.UNANSWERED for answer in self.answers
        )


@dataclass(frozen=True)
class StepTally:
    attempts: int
    reached: int
    median_turns: float | None
    """Of the attempts that got there."""
    loops: int
    forbidden: int
    unfinished: int


@dataclass(frozen=True)
class Tally:
    model: str
    condition: str
    score: float
    possible: int
    unanswered: int
    interval: tuple[float, float] | None
    cases: int
    cases_always_passed: int
    answers_with_argument_problems: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None
    median_latency: float | None
    tool_list_tokens: int | None
    tool_list_cost: float | None
    steps: StepTally | None

    @property
    def share(self) -> float | None:
        return self.score / self.possible if self.possible else None


@dataclass
class Scores:
    cells: list[CellScore]

    @cached_property
    def answers(self) -> list[Answer]:
        return [answer for one in self.cells for answer in one.answers]

    @cached_property
    def tallies(self) -> list[Tally]:
        return _tally_all(self.cells)


def points(answers: Iterable[Answer]) -> float:
    return round(math.fsum(answer.credit for answer in answers), 9)


def is_below(score: float, possible: float, share: float) -> bool:
    return score < share * possible - 1e-9


def interval(share: float, cases: int) -> tuple[float, float]:
    """Wilson's 95% interval with the cases as the sample. Repeats of a case say nothing of other requests."""
    shrink = 1 + _Z**2 / cases
    centre = (share + _Z**2 / (2 * cases)) / shrink
    half = _Z * math.sqrt(share * (1 - share) / cases + _Z**2 / (4 * cases**2)) / shrink
    return round(max(0.0, centre - half), 4), round(min(1.0, centre + half), 4)


def _tally_all(marks: Iterable[CellScore]) -> list[Tally]:
    groups: dict[tuple[str, str], list[CellScore]] = {}
    for one in marks:
        groups.setdefault((one.model, one.condition), []).append(one)
    return [_tally(model, condition, group) for (model, condition), group in groups.items()]


def _tally(model: str, condition: str, group: list[CellScore]) -> Tally:
    answered = [one for one in group if one.answers]
    answers = [answer for one in answered for answer in one.answers]
    # Cases that make the same request share its answers, which were paid for once.
    bought = list({answer.record_id: answer for answer in answers}.values())
    attempts = [answer.attempt for answer in answers if answer.attempt]
    later = {record_id: turn for attempt in attempts for record_id, turn in attempt.later_turns.items()}.values()
    usages = [answer.reply.usage for answer in bought] + [usage for usage, _ in later]
    call_stats = [answer.stats for answer in bought] + [stats for _, stats in later]
    shares = {one.case: tools_share(one.answers[0].toolset, one.case) for one in answered}
    counted = [answer for answer in bought if answer.reply.usage.input]
    list_tokens = _mean([shares[answer.case] * answer.reply.usage.input for answer in counted])
    score = points(answers)
    return Tally(
        model=model,
        condition=condition,
        score=score,
        possible=len(answers),
        unanswered=sum(one.unanswered for one in group),
        interval=interval(score / len(answers), len(answered)) if answers else None,
        cases=len(answered),
        cases_always_passed=sum(all(answer.outcome is Outcome.BEST for answer in one.answers) for one in answered),
        answers_with_argument_problems=sum(bool(answer.argument_problems) for answer in answers),
        input_tokens=sum(usage.input for usage in usages),
        cached_tokens=sum(usage.cached for usage in usages),
        output_tokens=sum(usage.output for usage in usages),
        cost=sum_if_known((stats.cost for stats in call_stats), digits=10),
        median_latency=round(median(stats.latency for stats in call_stats), 3) if call_stats else None,
        tool_list_tokens=None if list_tokens is None else round(list_tokens),
        tool_list_cost=_mean([a.stats.input_cost and a.stats.input_cost * shares[a.case] for a in bought]),
        steps=_step_tally(attempts) if attempts else None,
    )


def _step_tally(attempts: list[Attempt]) -> StepTally:
    ends = Counter(attempt.end for attempt in attempts)
    turns = [len(attempt.replies) for attempt in attempts if attempt.reached]
    return StepTally(
        attempts=len(attempts) - ends[StepsOutcome.UNANSWERED],
        reached=ends[StepsOutcome.REACHED],
        median_turns=median(turns) if turns else None,
        loops=ends[StepsOutcome.LOOP],
        forbidden=ends[StepsOutcome.FORBIDDEN],
        unfinished=ends[StepsOutcome.UNANSWERED],
    )


def _mean(values: Sequence[float | None]) -> float | None:
    total = sum_if_known(values, digits=10)
    return round(total / len(values), 10) if values and total is not None else None
