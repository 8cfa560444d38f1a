"""Says how a request differs from the nearest one that was recorded."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from toolselect.core.json_values import Json
from toolselect.core.tools import Toolset
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.keys import Blob
from toolselect.recordings.store import Store
from toolselect.wording import listing

_SETTINGS = {
    "params": "the model's params changed",
    "base_url": "the base_url changed",
    "system": "the system prompt changed",
    "tool_choice": "the tool_choice changed",
}
_TOOL_FIELDS = {"description": "the description", "parameters": "the parameters", "strict": "strict"}


def _identity(value: Json, *names: str) -> str:
    return json.dumps([value.get(name) for name in ("provider", "model", *names)])


class Changes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._same_ask: defaultdict[str, list[Blob]] = defaultdict(list)
        self._known_tools: set[str] = set()
        self._tool_changes = cache(self._compare_tools)
        for blob in store.blobs.values():
            if blob.kind == "request" and isinstance(blob.value, dict):
                self._same_ask[_identity(blob.value, "messages")].append(blob)
                self._known_tools.add(_identity(blob.value, "tools"))

    def explain(self, request: Request, key: Blob, in_use: Collection[str]) -> tuple[bool, str]:
        """Whether the recordings are stale, and why there is no answer. `in_use` are the case's current requests."""
        if key.id in self._store.blobs:
            return False, "some repeats are not recorded yet"
        earlier = [old for old in self._same_ask[_identity(key.value, "messages")] if old.id not in in_use]
        if earlier:
            differences = [self._differences(old.value, key.value, request.toolset) for old in earlier]
            nearest = min(differences, key=lambda found: (sum(size for size, _ in found), found))
            return True, listing(text for _, text in nearest)
        if _identity(key.value, "tools") in self._known_tools:
            return False, "the request is new or its wording changed"
        return False, "nothing is recorded yet"

    def _differences(self, old: Json, new: Json, toolset: Toolset) -> list[tuple[int, str]]:
        found = [(1, text) for name, text in _SETTINGS.items() if old.get(name) != new.get(name)]
        return found + self._tool_changes(old.get("tools"), toolset) if old.get("tools") != new.get("tools") else found

    def _compare_tools(self, list_id: str | None, toolset: Toolset) -> list[tuple[int, str]]:
        blobs = self._store.blobs
        try:
            old = [blobs[tool_id].value for tool_id in blobs[list_id].value] if list_id else []
        except KeyError:
            return [(len(toolset.tools), "the tools changed")]
        return list(tool_differences(old, [keys.tool_blob(tool).value for tool in toolset.tools]))


def tool_differences(old_tools: list[Json], new_tools: list[Json]) -> Iterator[tuple[int, str]]:
    """Each kind of difference, with the number of tools that it touches."""
    old, new = ({tool["name"]: tool for tool in tools} for tools in (old_tools, new_tools))
    shared = [name for name in new if name in old]
    for field, words in _TOOL_FIELDS.items():
        # Compared as text, because the order of properties counts.
        if names := [name for name in shared if json.dumps(old[name].get(field)) != json.dumps(new[name].get(field))]:
            yield len(names), f"{words} of {listing(names)} changed"
    for names, verb in (([n for n in new if n not in old], "added"), ([n for n in old if n not in new], "removed")):
        if names:
            yield len(names), f"{listing(names)} {'was' if len(names) == 1 else 'were'} {verb}"
    if old.keys() == new.keys() and list(old) != list(new):
        yield 1, "the order of the tools changed"
