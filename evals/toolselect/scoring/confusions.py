"""Which tools are mistaken for which, and the precision and recall of each."""

from collections import Counter, defaultdict
from collections.abc import Collection
from operator import attrgetter

from msgspec import Struct

from toolselect.core.tools import Tool
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome
from toolselect.scoring.pick import Pick
from toolselect.scoring.tallies import points


class Confusion(Struct, frozen=True):
    """The answers that lost points by making one pick where another was wanted."""

    wanted: str
    pick: Pick
    answers: int
    out_of: int
    """The number of all answers to the cases that want this."""
    points: float
    tools: list[Tool]
    """The wanted tools and the picked one."""
    between_tools: tuple[str, Pick]
    """`wanted` and `pick`, without the arguments that select a job."""


class ToolScore(Struct, frozen=True):
    """How often a tool was wanted, how often it was picked, and how often both."""

    tool: str
    wanted: int
    picked: int
    right: int

    @property
    def precision(self) -> float | None:
        return _share(self.right, self.picked)

    @property
    def recall(self) -> float | None:
        return _share(self.right, self.wanted)

    @property
    def mistakes(self) -> int:
        false_positives = self.picked - self.right
        false_negatives = self.wanted - self.right
        return false_positives + false_negatives


def find_confusions(answers: list[Answer], *, by_job: bool = False) -> list[Confusion]:
    """The costliest first. `by_job` tells apart the jobs of one tool."""
    wanted_by = attrgetter("case.wanted_jobs" if by_job else "case.labels.wanted")
    times_wanted = Counter(map(wanted_by, answers))
    groups: defaultdict[tuple[str, Pick], list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.credit < 1:
            groups[wanted_by(answer), answer.job if by_job else answer.pick].append(answer)

    confusions = []
    for (wanted, pick), group in groups.items():
        confusion = Confusion(
            wanted=wanted,
            pick=pick,
            answers=len(group),
            out_of=times_wanted[wanted],
            points=round(len(group) - points(group), 9),
            tools=_tools_involved(group[0]),
            between_tools=(group[0].case.wanted, group[0].pick),
        )
        confusions.append(confusion)
    return sorted(confusions, key=lambda confusion: confusion.points, reverse=True)


def _tools_involved(answer: Answer) -> list[Tool]:
    names = list(answer.case.expected)
    if answer.picked:
        names.append(answer.picked)

    offered = answer.toolset.by_name
    return [offered[name] for name in dict.fromkeys(names) if name in offered]


def score_tools(answers: list[Answer], *, by_job: bool = False) -> list[ToolScore]:
    """The tool with the most mistakes first. A text answer counts as a pick of NO_TOOL."""
    wanted: defaultdict[str, int] = defaultdict(int)
    picked: defaultdict[str, int] = defaultdict(int)
    right: defaultdict[str, int] = defaultdict(int)
    for answer in answers:
        picks = _picked_names(answer, by_job=by_job)
        for tool in picks:
            picked[tool] += 1
        if answer.outcome is Outcome.BEST:
            # Where several tools are equally right, picking one is no miss for the others.
            for tool in picks:
                wanted[tool] += 1
                right[tool] += 1
        else:
            for tool in answer.case.expected_jobs if by_job else answer.case.expected:
                wanted[tool] += 1

    scores = []
    for tool in wanted.keys() | picked.keys():
        scores.append(ToolScore(tool=tool, wanted=wanted[tool], picked=picked[tool], right=right[tool]))
    return sorted(scores, key=lambda score: (-score.mistakes, score.tool))


def _picked_names(answer: Answer, *, by_job: bool) -> Collection[str]:
    if answer.case.labels.alls and (label := answer.all_met):
        return {answer.case.job_of(part.tool, part.pins) for part in label.parts} if by_job else label.tools
    pick = answer.job if by_job else answer.pick
    return (pick.name,) if pick.chosen else ()


def _share(part: int, whole: int) -> float | None:
    if not whole:
        return None
    return round(part / whole, 4)
