"""Says why a request has no answer, by how it differs from the nearest one that was recorded."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from toolselect.core.tools import Toolset
from toolselect.recordings.keys import NEWER_TOOL_FIELDS, Blob, completeness_mark, tool_blobs
from toolselect.recordings.store import Store
from toolselect.recordings.stored_request import StoredRequest
from toolselect.recordings.tool_diff import TOOL_FIELDS, ToolDifference, diff_tools
from toolselect.wording import listing

_FIELD_NAMES = {
    "description": "the description",
    "parameters": "the parameters",
    "input_examples": "the input_examples",
    "output_schema": "the output_schema",
    "namespace": "the namespace",
}
_INSTRUCTIONS = "the server instructions"


class Explanation(NamedTuple):
    """Why an answer is missing."""

    reason: str
    stale: bool = False
    """Whether an earlier form of the request was recorded."""
    upgrade: str = ""
    """The part of the reason that an upgrade of toolselect accounts for, if any."""


class _Difference(NamedTuple):
    size: int
    """How many tools or settings it touches."""
    text: str
    is_upgrade: bool = False


class StalenessIndex:
    """The requests of a store, arranged so that the earlier forms of one can be found."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_conversation: defaultdict[tuple[str, str], list[StoredRequest]] = defaultdict(list)
        self._tool_lists: set[tuple[str, str | None]] = set()
        self._tool_differences = cache(self._compare_tools)
        self._is_complete_list = cache(self._shows_completeness)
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
            candidates = [self._differences(old, new, toolset) for old in self._without_rerecorded(earlier)]
            return _stale_because(min(candidates, key=_distance))
        if (new.model_string, new.tools) in self._tool_lists:
            return Explanation("the request is new or its wording changed")
        return Explanation("nothing is recorded yet")

    def _without_rerecorded(self, earlier: list[StoredRequest]) -> list[StoredRequest]:
        """Once a request has been recorded since the upgrade, its form from before explains nothing."""
        since_upgrade = [old for old in earlier if not self._predates_upgrade(old)]
        settings = [_settings(old) for old in since_upgrade]
        return since_upgrade + [old for old in earlier if _settings(old) not in settings]

    def _predates_upgrade(self, request: StoredRequest) -> bool:
        """Whether toolselect 0.1.0, which left out the newer fields, may have made it."""
        return not request.instructions and not self._is_complete_list(request.tools)

    def _shows_completeness(self, tool_list: str | None) -> bool:
        if tool_list is None or completeness_mark(tool_list).id in self._store.blobs:
            return True
        tools = self._stored_tools(tool_list) or []
        return any(not tool.value.keys().isdisjoint(NEWER_TOOL_FIELDS) for tool in tools)

    def _stored_tools(self, tool_list: str | None) -> list[Blob] | None:
        """None if the store has lost any of them."""
        blobs = self._store.blobs
        try:
            return [blobs[tool_id] for tool_id in blobs[tool_list].value] if tool_list else []
        except KeyError:
            return None

    def _differences(self, old: StoredRequest, new: StoredRequest, toolset: Toolset) -> list[_Difference]:
        settings = {
            "the model's params changed": old.params != new.params,
            "the model's headers changed": old.headers != new.headers,
            "the base_url changed": old.base_url != new.base_url,
            "the system prompt changed": old.system != new.system,
            "the agent's context changed": old.context != new.context,
            "the tool search changed": old.search != new.search,
            "the tool_choice changed": old.tool_choice != new.tool_choice,
        }
        differences = [_Difference(1, text) for text, changed in settings.items() if changed]
        if old.tools != new.tools or old.instructions != new.instructions:
            differences += self._tool_differences(
                old.tools,
                toolset,
                instructions_differ=old.instructions != new.instructions,
                predates_upgrade=self._predates_upgrade(old),
            )
        return differences

    def _compare_tools(
        self, old_list: str | None, toolset: Toolset, *, instructions_differ: bool, predates_upgrade: bool
    ) -> list[_Difference]:
        old = self._stored_tools(old_list)
        if old is None:
            return [_Difference(len(toolset.tools), "the tools changed")]
        changes = list(diff_tools(old, tool_blobs(toolset)))
        if predates_upgrade:
            return _summarise_with_upgrade(changes, toolset)
        differences = _summarise(changes)
        if instructions_differ:
            differences.append(_Difference(1, f"{_INSTRUCTIONS} changed"))
        return differences


def _settings(request: StoredRequest) -> tuple[object, ...]:
    return request.params, request.headers, request.base_url, request.system, request.context, request.tool_choice


def _stale_because(differences: list[_Difference]) -> Explanation:
    upgrade = "".join(difference.text for difference in differences if difference.is_upgrade)
    edits = listing(difference.text for difference in differences if not difference.is_upgrade)
    reason = ", and ".join(text for text in (edits, upgrade) if text)
    return Explanation(reason, stale=True, upgrade=upgrade)


def _distance(differences: list[_Difference]) -> tuple[int, list[_Difference]]:
    # The differences themselves break ties, so that the order of the files makes none.
    return sum(difference.size for difference in differences), differences


def _summarise_with_upgrade(differences: list[ToolDifference], toolset: Toolset) -> list[_Difference]:
    """The newer fields of a tool that was there before are put down to the upgrade, and all else to an edit."""
    tools = _tools_by_change(differences)
    now_sent = [_field_of(field, tools[field]) for field in NEWER_TOOL_FIELDS if tools[field]]
    if any(tool.instructions and tool.name not in tools["added"] for tool in toolset.tools):
        now_sent.append(_INSTRUCTIONS)
    summary = _summarise([difference for difference in differences if difference.field not in NEWER_TOOL_FIELDS])
    if now_sent:
        text = f"an upgrade of toolselect now sends {listing(now_sent)}, which the version that recorded them left out"
        summary.append(_Difference(1, text, is_upgrade=True))
    return summary


def _tools_by_change(differences: list[ToolDifference]) -> defaultdict[str, list[str]]:
    tools: defaultdict[str, list[str]] = defaultdict(list)
    for difference in differences:
        tools[difference.field or difference.kind].append(difference.tool)
    return tools


def _field_of(field: str, tools: list[str]) -> str:
    return f"{_FIELD_NAMES.get(field, field)} of {listing(tools)}"


def _summarise(differences: list[ToolDifference]) -> list[_Difference]:
    tools = _tools_by_change(differences)
    summary = []
    for field in TOOL_FIELDS:
        if names := tools[field]:
            summary.append(_Difference(len(names), f"{_field_of(field, names)} changed"))
    for verb in ("added", "removed"):
        if names := tools[verb]:
            summary.append(_Difference(len(names), f"{_with_verb(names)} {verb}"))
    if tools["reordered"] and not tools["added"] and not tools["removed"]:
        summary.append(_Difference(1, "the order of the tools changed"))
    return summary


def _with_verb(names: list[str]) -> str:
    return f"{listing(names)} {'was' if len(names) == 1 else 'were'}"
