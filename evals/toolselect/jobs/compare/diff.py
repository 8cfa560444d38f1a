"""What differs between the two sides of a comparison, word by word."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from toolselect.core.case import Case
from toolselect.core.model import Model
from toolselect.core.tools import Tools
from toolselect.recordings.keys import tool_blob

_CONTEXT_WORDS = 8
_MOST_WORDS_MATCHED = 3000


class Words(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Edit:
    subject: str
    """A tool's or a model's name, or empty."""
    what: str
    before: str
    after: str

    @property
    def words(self) -> list[Words]:
        old, new = self.before.split(), self.after.split()
        if old == new:
            return [Words("same", "(only white space changed)")] if self.before != self.after else []
        matcher = SequenceMatcher(None, old, new, autojunk=len(old) + len(new) > _MOST_WORDS_MATCHED)
        pieces = []
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            if tag == "equal":
                pieces.append(
                    Words("same", _shortened(old[start:end], start > 0, end < len(old) or new_end < len(new)))
                )
                continue
            pieces += [Words("removed", " ".join(old[start:end])), Words("added", " ".join(new[new_start:new_end]))]
        return [piece for piece in pieces if piece.text]


def _shortened(words: list[str], follows_change: bool, precedes_change: bool) -> str:
    if len(words) <= 2 * _CONTEXT_WORDS + 2:
        return " ".join(words)
    first, last = words[: _CONTEXT_WORDS * follows_change], words[len(words) - _CONTEXT_WORDS * precedes_change :]
    return " ".join([*first, "...", *last])


def _written(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def find_edits(cases: dict[Case, Case], models: Iterable[tuple[Model, Model]], conditions: Iterable[str]) -> list[Edit]:
    """`cases` maps each new case to its old counterpart."""
    edits = []
    for old, new in models:
        for what, before, after in (
            ("model", old.string, new.string),
            ("params", json.dumps(old.params, sort_keys=True), json.dumps(new.params, sort_keys=True)),
            ("base_url", old.base_url, new.base_url),
        ):
            edits.append(Edit(new.name, what, _written(before), _written(after)))
    lists: dict[tuple[Tools, Tools], None] = {}
    for case, was in cases.items():
        edits.append(Edit("", "system prompt", was.system, case.system))
        lists[was.tools, case.tools] = None
        lists |= {(was.distractors[c], case.distractors[c]): None for c in conditions if c in case.distractors}
        if case.steps and was.steps:
            for name, results in case.steps.results.items():
                before, after = (
                    " then ".join(result.written for result in canned)
                    for canned in (was.steps.results.get(name, ()), results)
                )
                edits.append(Edit(name, "canned result", before, after))
    edits += [edit for pair in lists for edit in _tool_edits(*pair)]
    return [edit for edit in dict.fromkeys(edits) if edit.before != edit.after]


def _tool_edits(old_tools: Tools, new_tools: Tools) -> Iterator[Edit]:
    old, new = ({tool.name: tool_blob(tool) for tool in tools} for tools in (old_tools, new_tools))
    for name, blob in new.items():
        if name not in old:
            yield Edit(name, "added", "", blob.value.get("description", name))
        elif blob.id != old[name].id:
            for what in ("description", "parameters", "strict"):
                yield Edit(name, what, _written(old[name].value.get(what)), _written(blob.value.get(what)))
    yield from (Edit(n, "removed", blob.value.get("description", n), "") for n, blob in old.items() if n not in new)
    yield Edit("", "order of the tools", " ".join(n for n in old if n in new), " ".join(n for n in new if n in old))
