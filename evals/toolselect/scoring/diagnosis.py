"""Turns lost points into things to fix. Every report format shows these same figures."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from toolselect.core.case import NO_TOOL
from toolselect.core.location import Location
from toolselect.scoring.answer import Answer
from toolselect.scoring.arguments import validator_of
from toolselect.scoring.credit import Outcome, labels_met
from toolselect.scoring.tallies import CellScore, points


@dataclass(frozen=True)
class Confusion:
    wanted: str
    picked: str
    answers: int
    of: int
    points: float
    places: list[Location]
    """Where the two descriptions are."""


@dataclass(frozen=True)
class ToolScore:
    tool: str
    wanted: int
    picked: int
    right: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Incident:
    """Something that happened in `count` answers to one case."""

    case: str
    tool: str
    count: int
    models: list[str]


@dataclass(frozen=True)
class ArgumentProblem:
    tool: str
    problem: str
    count: int


@dataclass(frozen=True)
class TagScore:
    tag: str
    model: str
    condition: str
    score: float
    possible: int


@dataclass(frozen=True)
class Diagnosis:
    risky: list[Incident]
    confusions: list[Confusion]
    tools: list[ToolScore]
    taken_by_distractors: list[Incident]
    never_best: list[str]
    best_but_later: list[Incident]
    unsteady: list[str]
    steady_share: float | None
    """The share of model, case and condition cells that gave one pick on every repeat."""
    argument_problems: list[ArgumentProblem]
    unchecked_tools: list[str]
    """Those that were called, and whose schemas are too broken to check arguments against."""
    tags: list[TagScore]
    never_calls: list[str]


def diagnose(marks: list[CellScore]) -> Diagnosis:
    answers = [answer for one in marks for answer in one.answers]
    repeated = [one for one in marks if len(one.answers) > 1]
    unsteady = [one for one in repeated if len({answer.choice for answer in one.answers}) > 1]
    solved = {answer.case for answer in answers if answer.outcome is Outcome.BEST}
    callers = {answer.model for answer in answers if answer.reply.calls}
    problems = Counter((a.picked or "", str(problem)) for a in answers for problem in a.argument_problems)
    called = {answer.toolset.by_name.get(answer.picked or "") for answer in answers}
    return Diagnosis(
        risky=_incidents([(answer, tool) for answer in answers for tool in _risky_tools(answer)]),
        confusions=_confusions(answers),
        tools=_tool_scores(answers),
        taken_by_distractors=_incidents([(a, a.choice) for a in answers if a.outcome is Outcome.DISTRACTOR]),
        never_best=list(dict.fromkeys(one.case.id for one in marks if one.answers and one.case not in solved)),
        best_but_later=_incidents([(answer, tool) for answer in answers if (tool := _later_best(answer))]),
        unsteady=[case for case, _ in Counter(one.case.id for one in unsteady).most_common()],
        steady_share=round(1 - len(unsteady) / len(repeated), 4) if repeated else None,
        argument_problems=[ArgumentProblem(*key, number) for key, number in problems.most_common()],
        unchecked_tools=sorted({tool.name for tool in called if tool and isinstance(validator_of(tool), str)}),
        tags=_tag_scores(marks),
        never_calls=list(
            dict.fromkeys(a.model for a in answers if a.model not in callers and NO_TOOL not in a.case.expected)
        ),
    )


def _risky_tools(answer: Answer) -> list[str]:
    """The wrong calls, anywhere in the reply, of tools that have side effects."""
    calls = answer.reply.calls[answer.credit == 1 :]
    tools = ((answer.toolset.by_name.get(call.name), call) for call in calls)
    return sorted(
        {tool.name for tool, call in tools if tool and not tool.read_only and not labels_met(call, answer.case)}
    )


def _later_best(answer: Answer) -> str | None:
    if answer.outcome is Outcome.BEST:
        return None
    met = (label for call in answer.reply.calls[1:] for label in labels_met(call, answer.case))
    return next((label.tool for label in met if label.expected), None)


def _incidents(events: list[tuple[Answer, str]]) -> list[Incident]:
    models: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for answer, tool in events:
        models[answer.case.id, tool].append(answer.model)
    found = [Incident(case, tool, len(names), list(dict.fromkeys(names))) for (case, tool), names in models.items()]
    return sorted(found, key=lambda incident: -incident.count)


def _confusions(answers: list[Answer]) -> list[Confusion]:
    meant = Counter(answer.case.wanted for answer in answers)
    groups: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.credit < 1:
            groups[answer.case.wanted, answer.choice].append(answer)
    found = []
    for (wanted, picked), group in groups.items():
        tools = (group[0].toolset.by_name.get(name or "") for name in (*group[0].case.expected, group[0].picked))
        places = list(dict.fromkeys(tool.location for tool in tools if tool))
        found.append(Confusion(wanted, picked, len(group), meant[wanted], round(len(group) - points(group), 9), places))
    return sorted(found, key=lambda confusion: -confusion.points)


def _tool_scores(answers: list[Answer]) -> list[ToolScore]:
    choices = [answer.choice if answer.picked is None else answer.picked for answer in answers]
    picked = Counter(choice for choice in choices if not choice.startswith("("))
    right = Counter(choice for choice, a in zip(choices, answers, strict=True) if a.outcome is Outcome.BEST)
    # Where several tools are equally right, picking one is no miss for the others.
    wanted = right + Counter(tool for a in answers if a.outcome is not Outcome.BEST for tool in a.case.expected)

    def share(part: int, whole: int) -> float | None:
        return round(part / whole, 4) if whole else None

    return [
        ToolScore(t, wanted[t], picked[t], right[t], share(right[t], picked[t]), share(right[t], wanted[t]))
        for t in sorted(wanted | picked, key=lambda tool: (2 * right[tool] - wanted[tool] - picked[tool], tool))
    ]


def _tag_scores(marks: list[CellScore]) -> list[TagScore]:
    groups: defaultdict[tuple[str, str, str], list[Answer]] = defaultdict(list)
    for one in marks:
        for tag in one.case.tags:
            groups[tag, one.model, one.condition] += one.answers
    found = [TagScore(*key, points(answers), len(answers)) for key, answers in groups.items() if answers]
    return sorted(found, key=lambda score: score.tag)
