"""What one answer earns."""

from enum import StrEnum
from typing import Any

from toolselect.core.case import NO_TOOL, Case, Label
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
    NO_CALL = "no_call"
    MALFORMED = "malformed"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"


def is_finished_text(reply: Reply) -> bool:
    """Whether the model answered in words alone, and came to their end."""
    return not reply.calls and reply.finish_reason is FinishReason.FINISHED and bool(reply.text)


def score_reply(reply: Reply, case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    """The outcome of a reply, and its credit. Only the first call counts."""
    if reply.calls:
        return _score_call(reply.calls[0], case, toolset)
    if is_finished_text(reply):
        return _score_text(case)
    if reply.finish_reason is FinishReason.FINISHED:
        return Outcome.EMPTY, 0.0
    return Outcome(reply.finish_reason.value), 0.0


def labels_met(call: Call, case: Case) -> list[Label]:
    """The labels that name this call's tool, and whose pinned arguments it has."""
    # That label asks for a text answer, so a call of a tool named "none" does not meet it.
    if call.name == NO_TOOL:
        return []
    met = []
    for label in case.labels:
        if label.tool != call.name:
            continue
        if not label.pins or _matches(call.arguments, label.pins):
            met.append(label)
    return met


def _score_call(call: Call, case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    if not call.name:
        return Outcome.MALFORMED, 0.0
    if call.name not in toolset.by_name:
        return Outcome.UNKNOWN_TOOL, 0.0
    met = labels_met(call, case)
    if met:
        return _score_best_label(met)
    if any(label.tool == call.name for label in case.labels):
        return Outcome.WRONG_ARGUMENTS, 0.0
    if call.name in toolset.distractors:
        return Outcome.DISTRACTOR, 0.0
    return Outcome.WRONG_TOOL, 0.0


def _score_text(case: Case) -> tuple[Outcome, float]:
    met = [label for label in case.labels if label.tool == NO_TOOL]
    if met:
        return _score_best_label(met)
    return Outcome.NO_CALL, 0.0


def _score_best_label(labels: list[Label]) -> tuple[Outcome, float]:
    best = max(labels, key=lambda label: (label.expected, label.credit))
    if best.expected:
        return Outcome.BEST, best.credit
    return Outcome.SECOND_CHOICE, best.credit


def _matches(value: Any, pinned: Any) -> bool:
    """Objects may have more fields than are pinned. Everything else must be equal."""
    if isinstance(pinned, dict):
        if not isinstance(value, dict):
            return False
        return all(name in value and _matches(value[name], pinned[name]) for name in pinned)
    if isinstance(pinned, list):
        if not isinstance(value, list) or len(value) != len(pinned):
            return False
        return all(map(_matches, value, pinned))
    # Python holds that True == 1, and JSON does not.
    if isinstance(value, bool) != isinstance(pinned, bool):
        return False
    return bool(value == pinned)
