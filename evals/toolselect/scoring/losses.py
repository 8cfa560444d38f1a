"""Lists every lost point, and every attempt that did not get there."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from toolselect.core.case import Case
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome, forbidden_tools
from toolselect.scoring.lead_in import SearchFailure
from toolselect.scoring.searching import SearchMiss, cases_by_failure, search_misses
from toolselect.scoring.steps import StepsOutcome
from toolselect.scoring.tallies import CellScore

_NOT_FAILED = (StepsOutcome.REACHED, StepsOutcome.UNANSWERED)


class Loss(Struct, frozen=True):
    """The answers of one model, in one condition, that lost points in the same way."""

    model: str
    condition: str
    picked: str | None
    outcome: Outcome
    count: int
    points: float
    words: list[str]
    """What the model wrote when it called nothing, each text once."""
    wordings: dict[int, int]
    """How many of the answers each wording got, counted from 0. Empty for a case with one wording."""
    forbidden: list[str]
    """The tools under `never` that were called."""
    jobs: list[str]
    """Which of the picked tool's jobs were asked for, if it has several."""
    search_failures: list[SearchFailure]
    search_misses: list[SearchMiss]


class CaseLosses(Struct, frozen=True):
    """The points that one case lost, over all models and conditions."""

    case: Case
    points: float
    possible: int
    losses: list[Loss]


class FailedPath(Struct, frozen=True):
    """The attempts at one case that made the same calls, and failed in the same way."""

    case: str
    model: str
    condition: str
    path: tuple[str, ...]
    end: StepsOutcome
    lacking: str | None
    """The tool that needs a canned result."""
    count: int
    wordings: dict[int, int]
    """As for a Loss."""
    words: list[str]
    """The final texts that `says` did not match, each once."""


def losses_of(cell: CellScore) -> list[Loss]:
    """The ways in which a cell lost points, the costliest first."""
    groups: dict[tuple[str | None, Outcome], list[Answer]] = {}
    for answer in cell.answers:
        if answer.credit < 1:
            groups.setdefault((answer.picked, answer.outcome), []).append(answer)

    losses = []
    for (picked, outcome), answers in groups.items():
        loss = Loss(
            model=cell.model,
            condition=cell.condition,
            picked=picked,
            outcome=outcome,
            count=len(answers),
            points=round(math.fsum(1 - answer.credit for answer in answers), 9),
            words=[] if picked else _distinct_texts(answers),
            wordings=_count_wordings(answers),
            forbidden=_forbidden_tools(answers) if outcome is Outcome.FORBIDDEN else [],
            jobs=_jobs(answers) if picked in cell.case.selectors else [],
            search_failures=list(cases_by_failure(answers)) if answers[0].lead_in else [],
            search_misses=search_misses(answers) if answers[0].lead_in else [],
        )
        losses.append(loss)
    return sorted(losses, key=lambda loss: loss.points, reverse=True)


def _jobs(answers: list[Answer]) -> list[str]:
    return sorted({answer.job_of(answer.reply.calls[0]) for answer in answers})


def _forbidden_tools(answers: list[Answer]) -> list[str]:
    names = set()
    for answer in answers:
        names.update(forbidden_tools(answer.reply, answer.case))
    return sorted(names)


def _distinct_texts(answers: list[Answer]) -> list[str]:
    texts = [answer.reply.text for answer in answers if answer.reply.text]
    return list(dict.fromkeys(texts))


def _count_wordings(answers: list[Answer]) -> dict[int, int]:
    """The answers are all to one case."""
    case = answers[0].case
    if not case.wordings:
        return {}
    return dict(Counter(sorted(case.wording_of(answer.repeat) for answer in answers)))


def lost_points(cells: Iterable[CellScore]) -> list[CaseLosses]:
    """The cases that lost points, the worst first."""
    losses_by_case: defaultdict[Case, list[Loss]] = defaultdict(list)
    possible: Counter[Case] = Counter()
    for cell in cells:
        losses_by_case[cell.case] += losses_of(cell)
        possible[cell.case] += len(cell.answers)

    entries = []
    for case, losses in losses_by_case.items():
        if losses:
            total = round(math.fsum(loss.points for loss in losses), 9)
            entries.append(CaseLosses(case=case, points=total, possible=possible[case], losses=losses))
    return sorted(entries, key=lambda entry: entry.points, reverse=True)


def failed_paths(answers: Iterable[Answer]) -> list[FailedPath]:
    """The attempts that failed, with like ones counted together."""
    groups: dict[tuple[str, str, str, tuple[str, ...], StepsOutcome, str | None], list[Answer]] = {}
    for answer in answers:
        attempt = answer.attempt
        if attempt and attempt.end not in _NOT_FAILED:
            key = (answer.case.id, answer.model, answer.condition, tuple(attempt.path), attempt.end, attempt.lacking)
            groups.setdefault(key, []).append(answer)

    paths = []
    for (case, model, condition, path, end, lacking), alike in groups.items():
        paths.append(
            FailedPath(
                case=case,
                model=model,
                condition=condition,
                path=path,
                end=end,
                lacking=lacking,
                count=len(alike),
                wordings=_count_wordings(alike),
                words=_final_texts(alike) if end is StepsOutcome.MISREPORTED else [],
            )
        )
    return paths


def _final_texts(answers: list[Answer]) -> list[str]:
    texts = [answer.attempt.replies[-1].text for answer in answers if answer.attempt]
    return list(dict.fromkeys(texts))
