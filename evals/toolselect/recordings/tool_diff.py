"""How one list of tools differs from another, in what a model sees of them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from toolselect.recordings.keys import NEWER_TOOL_FIELDS, Blob

TOOL_FIELDS = ("description", "parameters", "strict", *NEWER_TOOL_FIELDS)


class ToolDifference(NamedTuple):
    """One tool that was added or removed, one field that changed, or a new order."""

    kind: Literal["added", "removed", "changed", "reordered"]
    tool: str = ""
    field: str = ""
    before: Any = None
    after: Any = None


def diff_tools(old_blobs: Sequence[Blob], new_blobs: Sequence[Blob]) -> Iterator[ToolDifference]:
    """An added or removed tool comes with its description, and a new order with the names that both lists hold."""
    old = {blob.value["name"]: blob for blob in old_blobs}
    new = {blob.value["name"]: blob for blob in new_blobs}
    for name, blob in new.items():
        if name not in old:
            yield ToolDifference("added", tool=name, after=blob.value.get("description", name))
        elif blob.id != old[name].id:
            yield from _changed_fields(name, old[name], blob)
    for name, blob in old.items():
        if name not in new:
            yield ToolDifference("removed", tool=name, before=blob.value.get("description", name))
    old_order = list(filter(new.__contains__, old))
    new_order = list(filter(old.__contains__, new))
    if old_order != new_order:
        yield ToolDifference("reordered", before=" ".join(old_order), after=" ".join(new_order))


def _changed_fields(name: str, old: Blob, new: Blob) -> Iterator[ToolDifference]:
    for field in TOOL_FIELDS:
        before, after = old.value.get(field), new.value.get(field)
        # Compared as text, because the order of properties counts.
        if json.dumps(before) != json.dumps(after):
            yield ToolDifference("changed", tool=name, field=field, before=before, after=after)
