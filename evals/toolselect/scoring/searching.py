"""How well tools were found, where they are deferred."""

from collections import Counter, defaultdict
from statistics import fmean

from msgspec import Struct

from toolselect.providers.token_estimates import tool_tokens, toolset_tokens
from toolselect.scoring.answer import Answer
from toolselect.scoring.lead_in import LeadIn, SearchFailure


class SearchTally(Struct, frozen=True, kw_only=True):
    """The searches of one model in one condition."""

    failures: dict[SearchFailure, int]
    """The number of answers that lost points in each way."""
    deferred_tokens: int
    """An estimate of what the deferred tools would add to the first request."""
    saved_tokens: int
    """An estimate for one answer: the tools that were never loaded, less the searching. It can be below zero."""


class SearchMiss(Struct, frozen=True, kw_only=True):
    """One query that did not find a case's tool."""

    case: str
    tool: str
    query: str
    rank: int | None
    """From 1. None if the tool did not match at all, or if the provider searched."""
    found: tuple[str, ...]
    is_ranked: bool
    """False where the provider searched, since it tells only what it found."""
    count: int


def search_tally(answers: list[Answer]) -> SearchTally | None:
    """None if no tool was hidden."""
    lead_ins = [answer.lead_in for answer in answers if answer.lead_in and answer.lead_in.first_request.hides_tools]
    if not lead_ins:
        return None
    failures = Counter(answer.search_failure for answer in answers)
    return SearchTally(
        failures={failure: failures[failure] for failure in SearchFailure},
        deferred_tokens=round(fmean(map(_deferred_tokens, lead_ins))),
        saved_tokens=round(fmean(map(_saved_tokens, lead_ins))),
    )


def _deferred_tokens(lead_in: LeadIn) -> int:
    return toolset_tokens(lead_in.first_request.toolset, deferred_only=True)


def _saved_tokens(lead_in: LeadIn) -> int:
    toolset = lead_in.first_request.toolset
    loaded = [tool for name in lead_in.found if (tool := toolset.by_name.get(name)) and tool.deferred]
    if toolset.search_tool:
        loaded.append(toolset.search_tool)
    searching = [turn.reply for turn in lead_in.turns if any(call.is_search for call in turn.reply.calls)]
    return _deferred_tokens(lead_in) - sum(map(tool_tokens, loaded)) - sum(reply.usage.input for reply in searching)


def search_misses(answers: list[Answer]) -> list[SearchMiss]:
    """The most frequent first."""
    counts: Counter[tuple[str, str, str, int | None, bool]] = Counter()
    # Distractors change what else is found. That makes no new miss.
    first_found: dict[object, tuple[str, ...]] = {}
    for answer in answers:
        if answer.lead_in and answer.search_failure is SearchFailure.NOT_FOUND:
            for tool in answer.lead_in.lacking(answer.case, found=answer.lead_in.found):
                for search in dict.fromkeys(answer.lead_in.searches):
                    key = (answer.case.id, tool, search.query, search.rank_of(tool), search.ranking is not None)
                    counts[key] += 1
                    first_found.setdefault(key, search.found)
    misses = []
    for key, count in counts.most_common():
        case, tool, query, rank, is_ranked = key
        found = first_found[key]
        misses.append(
            SearchMiss(case=case, tool=tool, query=query, rank=rank, found=found, is_ranked=is_ranked, count=count)
        )
    return misses


def cases_by_failure(answers: list[Answer]) -> dict[SearchFailure, list[str]]:
    """The ids of the cases that failed in each way, the most frequent first."""
    counts: defaultdict[SearchFailure, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        if answer.lead_in and (failure := answer.search_failure):
            counts[failure][answer.case.id] += 1
    return {failure: [case for case, _ in cases.most_common()] for failure, cases in counts.items()}
