"""Follows a case past its first call. No tool is executed: every result is canned.

The error texts here go back to the model, and so are part of the keys of recordings. Rewording one makes them stale.
"""

import json
from collections import Counter
from enum import StrEnum

from msgspec import Struct, field

from toolselect.core.case import Case, Steps
from toolselect.core.labels import NO_TOOL
from toolselect.core.messages import ToolResult
from toolselect.core.tools import Toolset
from toolselect.providers.reply import Call, CallStats, FinishReason, Reply, Usage
from toolselect.scoring.arguments import check_arguments
from toolselect.scoring.credit import holds_calls_for, is_finished_text
from toolselect.wording import listing

SEARCHED = ToolResult("(what the search found)")
"""Stands for a search's result in a key, so that no key depends on the search library."""


class StepsOutcome(StrEnum):
    """How an attempt ended."""

    REACHED = "reached"
    TEXT = "text"
    MISREPORTED = "misreported"
    LOOP = "loop"
    FORBIDDEN = "forbidden"
    OUT_OF_STEPS = "out_of_steps"
    NO_RESULT = "no_result"
    MALFORMED = "malformed"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"
    UNANSWERED = "unanswered"


class Attempt(Struct, eq=False):
    """One conversation with a model, taken turn by turn until it reaches the case's goal or fails."""

    case: Case
    steps: Steps
    toolset: Toolset
    end: StepsOutcome = StepsOutcome.UNANSWERED
    replies: list[Reply] = field(default_factory=list)
    results: list[tuple[ToolResult, ...]] = field(default_factory=list)
    """What was sent back after each reply."""
    later_turns: dict[str, tuple[Usage, CallStats]] = field(default_factory=dict)
    """The turns after the first, by the id of their record."""
    lacking: str | None = None
    """The tool that needs a canned result."""
    _valid_calls: list[Call] = field(default_factory=list)
    _turns_with_call: Counter[str] = field(default_factory=Counter)
    _results_used: Counter[str] = field(default_factory=Counter)

    @property
    def reached(self) -> bool:
        return self.end is StepsOutcome.REACHED

    @property
    def path(self) -> list[str]:
        """The tools that were called, in order."""
        path = []
        for reply in self.replies:
            for call in reply.calls:
                if call.name:
                    path.append(call.name)
        return path

    def take(self, reply: Reply, offered: Toolset) -> tuple[ToolResult, ...] | None:
        """The results to send back for this turn, or None if the attempt ends with it."""
        self.replies.append(reply)
        end = self._end_after_calls(reply.calls) if reply.calls else self._end_without_calls(reply)
        if end is not None:
            self.end = end
            return None

        results = []
        for call in reply.calls:
            result = self._result_of(call, offered)
            if result is None:
                self.end = StepsOutcome.NO_RESULT
                self.lacking = call.name
                return None
            results.append(result)
        self.results.append(tuple(results))
        return self.results[-1]

    def _end_without_calls(self, reply: Reply) -> StepsOutcome:
        if is_finished_text(reply):
            if self.steps.says and not self.steps.says.accepts(reply.text):
                return StepsOutcome.MISREPORTED
            if self.steps.must_stop or NO_TOOL in self.case.expected:
                return StepsOutcome.REACHED
            return StepsOutcome.TEXT
        if reply.finish_reason is FinishReason.FINISHED:
            return StepsOutcome.EMPTY
        return StepsOutcome(reply.finish_reason.value)

    def _end_after_calls(self, calls: list[Call]) -> StepsOutcome | None:
        """None if the attempt goes on."""
        if any(call.name in self.case.never for call in calls):
            return StepsOutcome.FORBIDDEN
        if not self.steps.must_stop and self._has_expected_calls(calls):
            return StepsOutcome.REACHED
        if not all(call.name for call in calls):
            return StepsOutcome.MALFORMED
        if self._count_repeats(calls) >= self.steps.max_same_calls:
            return StepsOutcome.LOOP
        if len(self.replies) >= self.steps.limit:
            return StepsOutcome.OUT_OF_STEPS
        return None

    def _has_expected_calls(self, latest: list[Call]) -> bool:
        """The calls of an `all` may be spread over the turns. One that was sent back and its retry are not two."""
        calls = self._valid_calls + latest
        return any(label.expected and holds_calls_for(label, calls) for label in self.case.labels)

    def _count_repeats(self, calls: list[Call]) -> int:
        """Notes this turn's calls, and returns the number of turns that have made the most repeated of them."""
        # A set, because equal calls within one turn, such as three dice rolls, are not yet a loop.
        distinct = {json.dumps([call.name, call.arguments, call.written], sort_keys=True) for call in calls}
        self._turns_with_call.update(distinct)
        return max(self._turns_with_call[call] for call in distinct)

    def _result_of(self, call: Call, offered: Toolset) -> ToolResult | None:
        """An error for a bad call, or else the tool's next canned result. None if the suite has none."""
        if call.is_search:
            return SEARCHED
        tool = self.toolset.by_name.get(call.name)
        if tool is None or call.is_hidden:
            # Found tools are left out, since a key may not depend on what a search found.
            visible = [name for name in offered.by_name if not self._is_searched_for(name)]
            names = listing(visible, most=200, word="or") or "none"
            return ToolResult(text=f"Error: unknown tool {call.name}. Call one of: {names}.", is_error=True)

        violations = check_arguments(call, tool)
        if violations:
            details = " ".join(f"{violation}." for violation in violations)
            return ToolResult(text=f"Error: invalid arguments for {call.wire_name}. {details}", is_error=True)

        self._valid_calls.append(call)
        canned = self.steps.results.get(call.name)
        if not canned:
            return self.case.preamble.get(call.name)
        # Once the results run out, the last one repeats.
        index = min(self._results_used[call.name], len(canned) - 1)
        self._results_used[call.name] += 1
        return canned[index]

    def _is_searched_for(self, name: str) -> bool:
        tool = self.toolset.by_name.get(name)
        return self.toolset.search is not None and tool is not None and tool.deferred
