"""Turns lost points into things to fix. Every report format shows these same figures."""

from collections import Counter, defaultdict

from msgspec import Struct

from toolselect.core.labels import NO_TOOL
from toolselect.scoring.answer import Answer
from toolselect.scoring.arguments import validator_of
from toolselect.scoring.confusions import Confusion, ToolScore, find_confusions, score_tools
from toolselect.scoring.credit import Outcome
from toolselect.scoring.incidents import (
    Incident,
    best_tool_called_later,
    doubtful_answers,
    find_incidents,
    picked_distractor,
    risky_tools,
)
from toolselect.scoring.lead_in import SearchFailure
from toolselect.scoring.searching import SearchMiss, cases_by_failure, search_misses
from toolselect.scoring.tallies import CellScore, answers_of, points


class ArgumentProblem(Struct, frozen=True):
    """One violation of a tool's schema, and the number of first calls that have it."""

    tool: str
    problem: str
    count: int


class TagScore(Struct, frozen=True):
    """The score of one model, in one condition, on the cases that have a tag."""

    tag: str
    model: str
    condition: str
    score: float
    possible: int


class Diagnosis(Struct, frozen=True):
    """The patterns in a run's answers that point at something to fix."""

    risky: list[Incident]
    """Wrong calls of tools that have side effects."""
    confusions: list[Confusion]
    tools: list[ToolScore]
    job_confusions: list[Confusion]
    """As `confusions`, with a row for each job of a tool that does several."""
    jobs: list[ToolScore]
    search_failures: dict[SearchFailure, list[str]]
    """The cases that failed in each way."""
    search_misses: list[SearchMiss]
    taken_by_distractors: list[Incident]
    never_best: list[str]
    """The cases on which no model ever picked an expected tool."""
    best_but_later: list[Incident]
    """Replies that call an expected tool, but not first."""
    unsteady: list[str]
    """The cases on which a model's pick changed between repeats."""
    steady_share: float | None
    """The share of model, case and condition cells that gave one pick on every repeat."""
    argument_problems: list[ArgumentProblem]
    unchecked_tools: list[str]
    """Those that were called, and whose schemas are too broken to check arguments against."""
    tags: list[TagScore]
    never_calls: list[str]
    """The models that called no tool at all, although a case wanted one."""


def diagnose(cells: list[CellScore]) -> Diagnosis:
    answers = answers_of(cells)
    unsteady, steady_share = _steadiness(cells)

    doubtful = doubtful_answers(answers)
    confusions = find_confusions(answers)
    tools = score_tools(answers)
    has_jobs = any(cell.case.selectors for cell in cells)
    return Diagnosis(
        risky=find_incidents(doubtful, risky_tools),
        confusions=confusions,
        tools=tools,
        job_confusions=find_confusions(answers, by_job=True) if has_jobs else confusions,
        jobs=score_tools(answers, by_job=True) if has_jobs else tools,
        search_failures=cases_by_failure(doubtful),
        search_misses=search_misses(doubtful),
        taken_by_distractors=find_incidents(doubtful, picked_distractor),
        never_best=_cases_never_best(answers),
        best_but_later=find_incidents(doubtful, best_tool_called_later),
        unsteady=unsteady,
        steady_share=steady_share,
        argument_problems=_argument_problems(answers),
        unchecked_tools=_unchecked_tools(answers),
        tags=_tag_scores(cells),
        never_calls=models_that_never_call(answers),
    )


def _steadiness(cells: list[CellScore]) -> tuple[list[str], float | None]:
    """The unsteady cases, and the share of repeated cells that are steady."""
    repeated = [cell for cell in cells if len(cell.answers) > 1]
    if not repeated:
        return [], None
    unsteady = [cell for cell in repeated if not _is_steady(cell)]
    return _cases_by_frequency(unsteady), round(1 - len(unsteady) / len(repeated), 4)


def _is_steady(cell: CellScore) -> bool:
    first = cell.answers[0]
    for answer in cell.answers:
        is_alike = answer.picked == first.picked and answer.outcome is first.outcome and not answer.case.labels.alls
        if not is_alike and answer.pick != first.pick:
            return False
    return True


def _cases_by_frequency(cells: list[CellScore]) -> list[str]:
    counts = Counter(cell.case.id for cell in cells)
    return [case for case, _ in counts.most_common()]


def _cases_never_best(answers: list[Answer]) -> list[str]:
    solved = {answer.case for answer in answers if answer.outcome is Outcome.BEST}
    unsolved = [answer.case.id for answer in answers if answer.case not in solved]
    return list(dict.fromkeys(unsolved))


def _argument_problems(answers: list[Answer]) -> list[ArgumentProblem]:
    """The most frequent first."""
    counts: Counter[tuple[str, str]] = Counter()
    for answer in answers:
        for violation in answer.argument_problems:
            counts[str(answer.picked), str(violation)] += 1

    problems = []
    for (tool, problem), count in counts.most_common():
        problems.append(ArgumentProblem(tool=tool, problem=problem, count=count))
    return problems


def _unchecked_tools(answers: list[Answer]) -> list[str]:
    picks = {(answer.toolset, answer.picked) for answer in answers}
    called = {toolset.by_name.get(picked) for toolset, picked in picks if picked}
    unchecked = set()
    for tool in called:
        if tool and isinstance(validator_of(tool), str):
            unchecked.add(tool.name)
    return sorted(unchecked)


def _tag_scores(cells: list[CellScore]) -> list[TagScore]:
    groups: defaultdict[tuple[str, str, str], list[Answer]] = defaultdict(list)
    for cell in cells:
        for tag in cell.case.tags:
            groups[tag, cell.model, cell.condition] += cell.answers

    scores = []
    for (tag, model, condition), answers in groups.items():
        if answers:
            score = TagScore(tag=tag, model=model, condition=condition, score=points(answers), possible=len(answers))
            scores.append(score)
    return sorted(scores, key=lambda score: score.tag)


def models_that_never_call(answers: list[Answer]) -> list[str]:
    callers = {
        answer.model for answer in answers if answer.reply.calls or (answer.lead_in and answer.lead_in.has_acted)
    }
    silent = [answer for answer in answers if answer.model not in callers]
    return list(dict.fromkeys(answer.model for answer in silent if NO_TOOL not in answer.case.expected))
