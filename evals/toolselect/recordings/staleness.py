"""Says why a request has no answer, by how it differs from the nearest one that was recorded."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from toolselect.core.tools import Toolset
from toolselect.recordings.keys import Blob, tool_blob
from toolselect.recordings.store import Store
from toolselect.recordings.stored_request import StoredRequest
from toolselect.recordings.tool_diff import TOOL_FIELDS, ToolDifference, diff_tools
from toolselect.wording import listing

_FIELD_NAMES = {"description": "the description", "parameters": "the parameters"}


class Explanation(NamedTuple):
    """Why an answer is missing."""

    reason: str
    stale: bool = False
    """Whether an earlier form of the request was recorded."""


class _Difference(NamedTuple):
    size: int
    """How many tools or settings it touches."""
    text: str


class StalenessIndex:
    """The requests of a store, arranged so that the earlier forms of one can be found."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_conversation: defaultdict[tuple[str, str], list[StoredRequest]] = defaultdict(list)
        self._tool_lists: set[tuple[str, str | None]] = set()
        self._tool_differences = cache(self._compare_tools)
        for request in store.requests():
            self._by_conversation[request.model_string, request.messages].append(request)
            self._tool_lists.add((request.model_string, request.tools))

    def explain(self, key: Blob, toolset: Toolset, in_use: Collection[str]) -> Explanation:
        """`in_use` are the ids of the case's other current requests, which are not earlier forms of this one."""
        if key.id in self._store.blobs:
            return Explanation("some repeats are not recorded yet")
        new = StoredRequest.from_blob(key)
        earlier = [old for old in self._by_conversation[new.model_string, new.messages] if old.id not in in_use]
        if earlier:
            nearest = min((self._differences(old, new, toolset) for old in earlier), key=_distance)
            return Explanation(listing(difference.text for difference in nearest), stale=True)
        if (new.model_string, new.tools) in self._tool_lists:
            return Explanation("the request is new or its wording changed")
        return Explanation("nothing is recorded yet")

    def _differences(self, old: StoredRequest, new: StoredRequest, toolset: Toolset) -> list[_Difference]:
        settings = {
            "the model's params changed": old.params != new.params,
            "the base_url changed": old.base_url != new.base_url,
            "the system prompt changed": old.system != new.system,
            "the tool_choice changed": old.tool_choice != new.tool_choice,
        }
        differences = [_Difference(1, text) for text, changed in settings.items() if changed]
        if old.tools != new.tools:
            differences += self._tool_differences(old.tools, toolset)
        return differences

    def _compare_tools(self, old_list: str | None, toolset: Toolset) -> list[_Difference]:
        blobs = self._store.blobs
        try:
            old = [blobs[tool_id] for tool_id in blobs[old_list].value] if old_list else []
        except KeyError:
            return [_Difference(len(toolset.tools), "the tools changed")]
        return _summarise(list(diff_tools(old, [tool_blob(tool) for tool in toolset.tools])))


def _distance(differences: list[_Difference]) -> tuple[int, list[_Difference]]:
    # The differences themselves break ties, so that the order of the files makes none.
    return sum(difference.size for difference in differences), differences


def _summarise(differences: list[ToolDifference]) -> list[_Difference]:
    tools: defaultdict[str, list[str]] = defaultdict(list)
    for difference in differences:
        tools[difference.field or difference.kind].append(difference.tool)
    summary = []
    for field in TOOL_FIELDS:
        if names := tools[field]:
            summary.append(_Difference(len(names), f"{_FIELD_NAMES.get(field, field)} of {listing(names)} changed"))
    for verb in ("added", "removed"):
        if names := tools[verb]:
            summary.append(_Difference(len(names), f"{_with_verb(names)} {verb}"))
    if tools["reordered"] and not tools["added"] and not tools["removed"]:
        summary.append(_Difference(1, "the order of the tools changed"))
    return summary


def _with_verb(names: list[str]) -> str:
    return f"{listing(names)} {'was' if len(names) == 1 else 'were'}"
