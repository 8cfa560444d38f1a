"""Follows one draw through its recorded turns."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.messages import ToolResult
from toolselect.core.tools import Search
from toolselect.providers.offer import search_result_text
from toolselect.providers.reply import Call, SearchResult, query_in
from toolselect.providers.request import RecordedTurn, Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.recordings.rankings import stored_searches
from toolselect.recordings.replies import RecordedReply
from toolselect.running.planned import PlannedRequest
from toolselect.scoring.lead_in import LeadIn, Turn
from toolselect.scoring.steps import SEARCHED, Attempt

MOST_TURNS_PASSED_OVER = 4
_MOST_TOOLS_FOUND = 50


class Conversation:
    """A request and its reply, which moves on to the next pair when the reply's calls are given results."""

    def __init__(
        self,
        planned: PlannedRequest,
        first: RecordedReply,
        *,
        look_up: Callable[[Request, str, Draw], RecordedReply | None],
        note_missing: Callable[[PlannedRequest], None],
    ) -> None:
        self._planned = planned
        self.current = first
        self._look_up = look_up
        self._note_missing = note_missing
        self._mark_hidden_calls()

    @property
    def request(self) -> Request:
        return self._planned.request

    def pass_over(self, case: Case) -> LeadIn | None:
        """Goes past searches and the preamble, to the reply that holds the pick. None if a turn is missing."""
        lead_in = LeadIn(first_request=self.request)
        while True:
            record = self.current.record
            reply = self.current.reply
            lead_in.searches += reply.searches
            passed = [call for call in reply.calls if self._is_passed_over(call, case)]
            if not passed or len(passed) < len(reply.calls):
                lead_in.beside_the_pick = passed
                return lead_in
            # A model that never gets past them is scored by its last call.
            if len(lead_in.turns) == MOST_TURNS_PASSED_OVER:
                return lead_in
            results = [SEARCHED if call.is_search else case.preamble[call.name] for call in passed]
            if not self._advance(results, is_passed_over=True):
                return None
            answered = self.request.recorded_turns[-1]
            lead_in.turns.append(Turn(reply=reply, record=record, results=answered.results))
            lead_in.searches += answered.searches.values()

    def follow(self, attempt: Attempt) -> None:
        """Takes the attempt through its recorded turns, until it ends or the next turn is missing."""
        while (results := attempt.take(self.current.reply, self.request.offered)) is not None:
            if not self._advance(results, is_passed_over=False):
                return
            attempt.results[-1] = self.request.recorded_turns[-1].results
            attempt.later_turns[self.current.record.id] = (self.current.reply.usage, self.current.record.stats)

    def _is_passed_over(self, call: Call, case: Case) -> bool:
        can_be_called = call.name in self.request.toolset.by_name and not call.is_hidden
        return call.is_search or (can_be_called and call.name in case.preamble)

    def _advance(self, results: Sequence[ToolResult], *, is_passed_over: bool) -> bool:
        """Returns whether the next turn is recorded."""
        record = self.current.record
        reply = self.current.reply
        body = self.current.body
        was_rejected = record.status != 200 or body.get("error")
        turn = RecordedTurn(
            reply=reply, body=None if was_rejected else body, results=tuple(results), is_passed_over=is_passed_over
        )
        request = self._after(turn)
        planned = self._planned._replace(
            request=request,
            key=keys.later_turn(self._planned.key.id, results, request.choice),
            draw=Draw(after=record.id),
        )
        following = self._look_up(request, *planned.slot)
        if searches := self._searches(reply.calls, following):
            planned = planned._replace(request=self._after(_with_searches(turn, searches)))
        if following is None:
            self._note_missing(planned)
            return False
        self._planned = planned
        self.current = following
        self._mark_hidden_calls()
        return True

    def _after(self, turn: RecordedTurn) -> Request:
        return replace(self.request, recorded_turns=(*self.request.recorded_turns, turn))

    def _searches(self, calls: list[Call], following: RecordedReply | None) -> dict[int, SearchResult]:
        """By the position of the call. The next turn's record holds what it was told, so a replay searches nothing."""
        toolset = self.request.toolset
        searching = {position: call for position, call in enumerate(calls) if call.is_search}
        if not searching or toolset.search is None:
            return {}
        if following:
            queries = [query_in(call.arguments) for call in searching.values()]
            return dict(zip(searching, stored_searches(following.record, queries, toolset), strict=True))
        # Only a search that is about to be sent pays for this import.
        from toolselect.evaluation.bm25 import rank

        searches = {}
        for position, call in searching.items():
            query = query_in(call.arguments)
            ranking = rank(query, toolset.deferred)
            searches[position] = SearchResult(query, found=ranking[: _limit(call, toolset.search)], ranking=ranking)
        return searches

    def _mark_hidden_calls(self) -> None:
        request = self.request
        if request.toolset.search_tool is None:
            return
        for call in self.current.reply.calls:
            tool = request.toolset.by_name.get(call.name)
            call.is_search = call.name == request.toolset.search_tool.name
            if tool and tool.deferred:
                call.is_hidden = call.name not in request.found and call.name not in request.offered.by_name


def _limit(call: Call, search: Search) -> int:
    limit = (call.arguments or {}).get("limit")
    takes_limit = search.tool is not None and "limit" in search.tool.parameters.get("properties", {})
    if takes_limit and isinstance(limit, int | float) and limit >= 1:
        return int(min(limit, _MOST_TOOLS_FOUND))
    return search.limit


def _with_searches(turn: RecordedTurn, searches: dict[int, SearchResult]) -> RecordedTurn:
    results = list(turn.results)
    for position, search in searches.items():
        results[position] = ToolResult(search_result_text(search.found))
    return turn._replace(results=tuple(results), searches=searches)
