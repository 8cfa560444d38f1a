"""What one answer earns."""

from collections.abc import Sequence
from enum import StrEnum

from toolselect.core.assignment import can_assign_all
from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL, Label
from toolselect.core.matchers import matches
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Call, FinishReason, Reply


class Outcome(StrEnum):
    """How a reply stands against its case's labels. Only the first two earn credit."""

    BEST = "best"
    SECOND_CHOICE = "second_choice"
    WRONG_TOOL = "wrong_tool"
    DISTRACTOR = "distractor"
    UNKNOWN_TOOL = "unknown_tool"
    WRONG_ARGUMENTS = "wrong_arguments"
    INCOMPLETE = "incomplete"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    NO_CALL = "no_call"
    MALFORMED = "malformed"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"


def is_finished_text(reply: Reply) -> bool:
    """Whether the model answered in words alone, and came to their end."""
    return not reply.calls and reply.finish_reason is FinishReason.FINISHED and bool(reply.text)


def score_reply(reply: Reply, case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    """The outcome of a reply, and its credit. Only the first call counts, except for `all` and `never`."""
    if reply.calls:
        if case.never and not case.steps and forbidden_tools(reply, case):
            return Outcome.FORBIDDEN, 0.0
        if case.labels.alls:
            return _score_several_calls(reply.calls, case, toolset)
        return _score_call(reply.calls[0], case, toolset)
    if is_finished_text(reply):
        return _score_text(case)
    if reply.finish_reason is FinishReason.FINISHED:
        return Outcome.EMPTY, 0.0
    return Outcome(reply.finish_reason.value), 0.0


def forbidden_tools(reply: Reply, case: Case) -> list[str]:
    return [call.name for call in reply.calls if call.name in case.never]


def labels_met(call: Call, case: Case) -> list[Label]:
    """The labels, and the parts of an `all`, that name this call's tool, and whose pins it has. The best is first."""
    return [label for label in case.labels.by_tool.get(call.name, ()) if _meets(call, label)]


def _meets(call: Call, label: Label) -> bool:
    # That label asks for a text answer, so a call of a tool named "none" does not meet it.
    if call.name != label.tool or call.name == NO_TOOL or call.is_hidden:
        return False
    return not label.pins or matches(call.arguments, label.pins)


def holds_calls_for(label: Label, calls: Sequence[Call]) -> bool:
    """Whether each call that the label asks for is met by a different one of these."""
    fits = []
    for part in label.calls:
        fits.append([index for index, call in enumerate(calls) if _meets(call, part)])
    return can_assign_all(fits)


def best_label_met(calls: Sequence[Call], case: Case, toolset: Toolset) -> Label | None:
    """An `all` may be met anywhere in the reply, and any other label only by the first call."""
    met = []
    for label in case.labels:
        counted = calls if label.parts else calls[:1]
        if label.tools <= toolset.by_name.keys() and holds_calls_for(label, counted):
            met.append(label)
    return max(met, key=lambda label: label.rank, default=None)


def _score_several_calls(calls: Sequence[Call], case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    best = best_label_met(calls, case, toolset)
    if best:
        return _score_of(best)
    offered_calls = [call for call in calls if call.name in toolset.by_name]
    for label in case.labels.alls:
        if any(holds_calls_for(part, offered_calls) for part in label.parts):
            return Outcome.INCOMPLETE, 0.0
    return _score_call(calls[0], case, toolset)


def _score_call(call: Call, case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    if not call.name:
        return Outcome.MALFORMED, 0.0
    if call.name not in toolset.by_name or call.is_hidden:
        return Outcome.UNKNOWN_TOOL, 0.0
    if labels := case.labels.by_tool.get(call.name):
        for label in labels:
            if _meets(call, label):
                return _score_of(label)
        return Outcome.WRONG_ARGUMENTS, 0.0
    if call.name in toolset.distractors:
        return Outcome.DISTRACTOR, 0.0
    return Outcome.WRONG_TOOL, 0.0


def _score_text(case: Case) -> tuple[Outcome, float]:
    met = case.labels.by_tool.get(NO_TOOL)
    if met:
        return _score_of(met[0])
    return Outcome.NO_CALL, 0.0


def _score_of(best: Label) -> tuple[Outcome, float]:
    if best.expected:
        return Outcome.BEST, best.credit
    return Outcome.SECOND_CHOICE, best.credit
