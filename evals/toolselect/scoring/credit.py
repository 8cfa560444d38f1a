"""What one answer earns."""

from enum import StrEnum
from typing import Any

from toolselect.core.case import NO_TOOL, Case, Label
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Call, FinishReason, Reply


class Outcome(StrEnum):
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
    return not reply.calls and reply.finish_reason is FinishReason.FINISHED and bool(reply.text)


def score_reply(reply: Reply, case: Case, toolset: Toolset) -> tuple[Outcome, float]:
    if not reply.calls:
        if not is_finished_text(reply):
            return Outcome.EMPTY if reply.finish_reason is FinishReason.FINISHED else Outcome(
                reply.finish_reason.value
            ), 0.0
        return _earned([label for label in case.labels if label.tool == NO_TOOL]) or (Outcome.NO_CALL, 0.0)
    call = reply.calls[0]
    if not call.name:
        return Outcome.MALFORMED, 0.0
    if call.name not in toolset.by_name:
        return Outcome.UNKNOWN_TOOL, 0.0
    if earned := _earned(labels_met(call, case)):
        return earned
    if any(label.tool == call.name for label in case.labels):
        return Outcome.WRONG_ARGUMENTS, 0.0
    return Outcome.DISTRACTOR if call.name in toolset.distractors else Outcome.WRONG_TOOL, 0.0


def labels_met(call: Call, case: Case) -> list[Label]:
    return [
        label
        for label in case.labels
        if label.tool == call.name != NO_TOOL and (not label.pins or _holds(call.arguments, label.pins))
    ]


def _earned(labels: list[Label]) -> tuple[Outcome, float] | None:
    if not labels:
        return None
    best = max(labels, key=lambda label: (label.expected, label.credit))
    return Outcome.BEST if best.expected else Outcome.SECOND_CHOICE, best.credit


def _holds(value: Any, pinned: Any) -> bool:
    """Objects may have more fields than are pinned. Everything else must be equal, and true is not 1."""
    if isinstance(pinned, dict):
        return isinstance(value, dict) and all(name in value and _holds(value[name], pinned[name]) for name in pinned)
    if isinstance(pinned, list):
        return isinstance(value, list) and len(value) == len(pinned) and all(map(_holds, value, pinned))
    return bool(value == pinned) and isinstance(value, bool) == isinstance(pinned, bool)
