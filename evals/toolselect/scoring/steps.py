"""Follows a case past its first call. No tool is executed: every result is canned."""

import json
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from toolselect.core.case import NO_TOOL, Case, Steps
from toolselect.core.messages import ToolResult
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Call, CallStats, FinishReason, Reply, Usage
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import is_finished_text, labels_met
from toolselect.wording import listing


class StepsOutcome(StrEnum):
    REACHED = "reached"
    TEXT = "text"
    LOOP = "loop"
    FORBIDDEN = "forbidden"
    OUT_OF_STEPS = "out_of_steps"
    NO_RESULT = "no_result"
    MALFORMED = "malformed"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"
    UNANSWERED = "unanswered"


@dataclass(eq=False)
class Attempt:
    case: Case
    steps: Steps
    toolset: Toolset
    end: StepsOutcome = StepsOutcome.UNANSWERED
    replies: list[Reply] = field(default_factory=list)
    results: list[tuple[ToolResult, ...]] = field(default_factory=list)
    later_turns: dict[str, tuple[Usage, CallStats]] = field(default_factory=dict)
    """The turns after the first, by the id of their record."""
    lacking: str | None = None
    """The tool that needs a canned result."""
    _same_calls: Counter[str] = field(default_factory=Counter)
    _results_used: Counter[str] = field(default_factory=Counter)

    @property
    def reached(self) -> bool:
        return self.end is StepsOutcome.REACHED

    @property
    def path(self) -> list[str]:
        return [call.name for reply in self.replies for call in reply.calls if call.name]

    def take(self, reply: Reply) -> tuple[ToolResult, ...] | None:
        """The results to send back for this turn, or None if the attempt ends with it."""
        self.replies.append(reply)
        if end := self._ending(reply):
            self.end = end
            return None
        results = []
        for call in reply.calls:
            if (result := self._result(call)) is None:
                self.end, self.lacking = StepsOutcome.NO_RESULT, call.name
                return None
            results.append(result)
        self.results.append(tuple(results))
        return self.results[-1]

    def _ending(self, reply: Reply) -> StepsOutcome | None:
        if is_finished_text(reply):
            return StepsOutcome.REACHED if self.steps.must_stop or NO_TOOL in self.case.expected else StepsOutcome.TEXT
        if not reply.calls:
            return (
                StepsOutcome.EMPTY
                if reply.finish_reason is FinishReason.FINISHED
                else StepsOutcome(reply.finish_reason.value)
            )
        if any(call.name in self.steps.never for call in reply.calls):
            return StepsOutcome.FORBIDDEN
        met = (label for call in reply.calls for label in labels_met(call, self.case))
        if not self.steps.must_stop and any(label.expected for label in met):
            return StepsOutcome.REACHED
        if not all(call.name for call in reply.calls):
            return StepsOutcome.MALFORMED
        # Equal calls within one turn, such as three dice rolls, are not yet a loop.
        calls = {json.dumps([call.name, call.arguments, call.written], sort_keys=True) for call in reply.calls}
        self._same_calls.update(calls)
        if any(self._same_calls[call] >= self.steps.max_same_calls for call in calls):
            return StepsOutcome.LOOP
        return StepsOutcome.OUT_OF_STEPS if len(self.replies) >= self.steps.limit else None

    def _result(self, call: Call) -> ToolResult | None:
        tool = self.toolset.by_name.get(call.name)
        if tool is None:
            names = listing(self.toolset.by_name, most=200, word="or")
            return ToolResult(f"Error: unknown tool {call.name}. Call one of: {names or 'none'}.", is_error=True)
        if problems := check_arguments(call, tool):
            details = " ".join(f"{problem}." for problem in problems)
            return ToolResult(f"Error: invalid arguments for {call.wire_name}. {details}", is_error=True)
        if not (canned := self.steps.results.get(call.name)):
            return None
        self._results_used[call.name] += 1
        return canned[min(self._results_used[call.name], len(canned)) - 1]
