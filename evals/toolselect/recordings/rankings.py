"""Keeps the results of tool searches with the answer that was given them, so that a replay searches nothing."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import msgspec
from pydantic_core import from_json

from toolselect.core.json_values import Json
from toolselect.core.tools import Toolset
from toolselect.providers.reply import SearchResult
from toolselect.providers.request import Request
from toolselect.recordings.file_format import Record, damaged

_Count = Annotated[int, msgspec.Meta(ge=0)]


class _StoredSearch(msgspec.Struct):
    found: _Count
    """How many of the first in the ranking were given to the model."""
    ranking: list[_Count]
    """Positions in the request's list of tools."""


def searches_to_store(request: Request) -> list[Json]:
    """Those that the last turn of this request made."""
    stored = []
    for turn in request.recorded_turns[-1:]:
        for search in turn.searches.values():
            positions = _positions(request.toolset)
            stored.append({"found": len(search.found), "ranking": [positions[name] for name in search.ranking or ()]})
    return stored


def stored_searches(record: Record, queries: Sequence[str], toolset: Toolset) -> list[SearchResult]:
    searches = []
    try:
        of_line = msgspec.convert(from_json(record.line).get("searches"), list[_StoredSearch])
        for query, stored in zip(queries, of_line, strict=True):
            ranking = tuple(toolset.tools[position].name for position in stored.ranking)
            searches.append(SearchResult(query, found=ranking[: stored.found], ranking=ranking))
    except (ValueError, IndexError) as error:
        raise damaged(record.location, "searches is missing or wrong") from error
    return searches


@lru_cache(maxsize=1 << 8)
def _positions(toolset: Toolset) -> dict[str, int]:
    return {tool.name: position for position, tool in enumerate(toolset.tools)}
