"""What a model did before its pick: its searches, and its calls of the preamble."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL
from toolselect.core.messages import ToolResult
from toolselect.providers.reply import Call, Reply, SearchResult
from toolselect.providers.request import Request
from toolselect.recordings.file_format import Record
from toolselect.scoring.credit import Outcome, score_reply

_CHOICES = frozenset(
    {Outcome.WRONG_TOOL, Outcome.DISTRACTOR, Outcome.UNKNOWN_TOOL, Outcome.NO_CALL, Outcome.INCOMPLETE}
)


class SearchFailure(StrEnum):
    """Where a model went wrong on its way to a deferred tool."""

    NOT_SEARCHED = "not_searched"
    NOT_FOUND = "not_found"
    CHOSE_WRONGLY = "chose_wrongly"


class Turn(NamedTuple):
    """A reply that was answered and passed over."""

    reply: Reply
    record: Record
    results: tuple[ToolResult, ...]


class LeadIn(Struct, kw_only=True):
    """The turns and calls that do not count as the pick."""

    first_request: Request
    turns: list[Turn] = field(default_factory=list)
    searches: list[SearchResult] = field(default_factory=list)
    """All whose results the model saw before its pick."""
    beside_the_pick: list[Call] = field(default_factory=list)
    """Those in the reply that holds the pick."""

    @property
    def calls(self) -> list[Call]:
        return [call for turn in self.turns for call in turn.reply.calls] + self.beside_the_pick

    @property
    def has_acted(self) -> bool:
        return bool(self.turns or self.searches)

    @property
    def found(self) -> frozenset[str]:
        return self.first_request.found.union(*(search.found for search in self.searches))

    def only_the_pick(self, reply: Reply) -> Reply:
        return replace(reply, calls=[call for call in reply.calls if call not in self.beside_the_pick])

    def score(self, reply: Reply, case: Case) -> tuple[Outcome, float]:
        outcome, credit = score_reply(reply, case, self.first_request.toolset)
        if outcome in _CHOICES and self.failure(case) is SearchFailure.NOT_FOUND:
            return Outcome.NOT_FOUND, 0.0
        if outcome is Outcome.UNKNOWN_TOOL and reply.calls[0].is_search:
            return Outcome.WRONG_TOOL, 0.0
        return outcome, credit

    def failure(self, case: Case) -> SearchFailure | None:
        """For an answer that lost points. None if an expected tool was in sight from the start."""
        if not self.first_request.hides_tools or not self.lacking(case, found=self.first_request.found):
            return None
        if not self.searches:
            return SearchFailure.NOT_SEARCHED
        return SearchFailure.NOT_FOUND if self.lacking(case, found=self.found) else SearchFailure.CHOSE_WRONGLY

    def lacking(self, case: Case, *, found: frozenset[str]) -> list[str]:
        """The expected tools that are still hidden. There are none once any one label could be met."""
        offered = self.first_request.toolset.by_name
        lacking = []
        for label in case.labels:
            if label.expected and label.is_answerable_with(offered):
                hidden = [name for name in sorted(label.tools - found - {NO_TOOL}) if offered[name].deferred]
                if not hidden:
                    return []
                lacking += hidden
        return lacking
