"""Calls that deserve a look, whatever they scored."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome, labels_met


class Incident(Struct, frozen=True):
    """Something that happened with one tool, in `count` answers to one case."""

    case: str
    tool: str
    count: int
    models: list[str]


def doubtful_answers(answers: list[Answer]) -> list[Answer]:
    """One right call is no incident of any kind."""
    return [answer for answer in answers if answer.outcome is not Outcome.BEST or len(answer.reply.calls) > 1]


def find_incidents(answers: list[Answer], tools_of: Callable[[Answer], Iterable[str]]) -> list[Incident]:
    """Counts the tools that `tools_of`, one of the functions below, finds in the answers. The most frequent first."""
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for answer in answers:
        for tool in tools_of(answer):
            groups[answer.case.id, tool].append(answer.model)

    incidents = []
    for (case, tool), models in groups.items():
        incidents.append(Incident(case=case, tool=tool, count=len(models), models=list(dict.fromkeys(models))))
    return sorted(incidents, key=lambda incident: incident.count, reverse=True)


def risky_tools(answer: Answer) -> list[str]:
    """The tools with side effects that were wrongly called, anywhere in the reply."""
    calls = answer.reply.calls
    # A first call that earned the whole point is known to be right.
    if answer.credit == 1 and not answer.case.labels.alls:
        calls = calls[1:]

    risky = set()
    for call in calls:
        tool = answer.toolset.by_name.get(call.name)
        if tool and not tool.read_only and not call.is_hidden and not labels_met(call, answer.case):
            risky.add(tool.name)
    return sorted(risky)


def picked_distractor(answer: Answer) -> list[str]:
    """The distractor that was picked, if one was."""
    if answer.outcome is Outcome.DISTRACTOR:
        return [answer.pick.name]
    return []


def best_tool_called_later(answer: Answer) -> list[str]:
    """The expected tool, if the reply calls it, but not first."""
    if answer.outcome in (Outcome.BEST, Outcome.INCOMPLETE, Outcome.FORBIDDEN):
        return []
    for call in answer.reply.calls[1:]:
        for label in labels_met(call, answer.case):
            if label.expected:
                return [label.tool]
    return []
