"""What differs between the two sides of a comparison."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.agent_context import AgentContext
from toolselect.core.case import Case, Steps
from toolselect.core.messages import ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Tools
from toolselect.core.unsent import Unsent
from toolselect.jobs.compare.renames import ToolChanges
from toolselect.jobs.compare.word_diff import Words, word_diff
from toolselect.recordings.keys import Blob, tool_blob
from toolselect.recordings.tool_diff import ToolDifference, diff_tools


class Edit(Struct, frozen=True, kw_only=True):
    """One thing that a model is sent differently on the two sides."""

    subject: str
    """A tool's or a model's name, or empty."""
    what: str
    before: str
    after: str

    @property
    def words(self) -> list[Words]:
        return word_diff(self.before, self.after)


def find_edits(base_cases: dict[Case, Case], base_models: dict[Model, Model], conditions: Sequence[str]) -> list[Edit]:
    """Both mappings go from the head to the base."""
    edits: list[Edit] = []
    for new_model, old_model in base_models.items():
        edits += _model_edits(old_model, new_model)
    # Most cases share their tool lists, so each pair of lists is compared once.
    tool_lists: dict[tuple[Tools, Tools], None] = {}
    for new, old in base_cases.items():
        edits.append(Edit(subject="", what="system prompt", before=old.system, after=new.system))
        edits += _setting_edits(old, new)
        tool_lists |= dict.fromkeys(_tool_lists(old, new, conditions))
    for old_tools, new_tools in tool_lists:
        edits.append(_instructions_edit(old_tools, new_tools))
        edits += _tool_edits(old_tools, new_tools)
    return [edit for edit in dict.fromkeys(edits) if edit.before != edit.after]


def unsent_changes(old: Iterable[Unsent], new: Iterable[Unsent]) -> list[str]:
    """A sentence for each thing that no request carries, and that the two sides do not hold alike."""
    before = _contents_by_subject(old)
    after = _contents_by_subject(new)
    sentences = []
    for subject in before | after:
        if before.get(subject) == after.get(subject):
            continue
        if subject not in before:
            change = "adds"
        elif subject not in after:
            change = "removes"
        else:
            change = "edits"
        sentences.append(f"The change {change} {subject}, which is not sent, so its effect is not measured.")
    return sentences


def _contents_by_subject(parts: Iterable[Unsent]) -> dict[str, set[str]]:
    contents: dict[str, set[str]] = {}
    for part in parts:
        contents.setdefault(part.subject, set()).add(part.content)
    return contents


def _tool_lists(old: Case, new: Case, conditions: Sequence[str]) -> Iterator[tuple[Tools, Tools]]:
    yield old.tools, new.tools
    for condition in conditions:
        if condition in new.distractors:
            yield old.distractors[condition], new.distractors[condition]


def _setting_edits(old: Case, new: Case) -> Iterator[Edit]:
    if old.context is not new.context:
        yield from _context_edits(old.context, new.context)
    if old.search is not new.search:
        yield Edit(subject="", what="search", before=_search_text(old), after=_search_text(new))
    for tool, result in new.preamble.items():
        before = old.preamble.get(tool, result)
        yield Edit(subject=tool, what="canned result", before=before.written, after=result.written)
    if old.steps and new.steps:
        yield from _result_edits(old.steps, new.steps)


def _search_text(case: Case) -> str:
    return case.search.written if case.search else ""


def _context_edits(old: AgentContext, new: AgentContext) -> list[Edit]:
    return [
        Edit(subject="", what="context", before=old.written, after=new.written),
        Edit(
            subject="", what="tool_choice", before=str(old.tool_choice or "auto"), after=str(new.tool_choice or "auto")
        ),
    ]


def _model_edits(old: Model, new: Model) -> list[Edit]:
    old_params = json.dumps(old.params, sort_keys=True)
    new_params = json.dumps(new.params, sort_keys=True)
    return [
        Edit(subject=new.name, what="model", before=old.string, after=new.string),
        Edit(subject=new.name, what="params", before=old_params, after=new_params),
        Edit(
            subject=new.name, what="headers", before=json.dumps(old.plain_headers), after=json.dumps(new.plain_headers)
        ),
        Edit(subject=new.name, what="base_url", before=old.base_url or "", after=new.base_url or ""),
    ]


def _result_edits(old: Steps, new: Steps) -> Iterator[Edit]:
    for tool, results in new.results.items():
        before = _in_sequence(old.results.get(tool, ()))
        yield Edit(subject=tool, what="canned result", before=before, after=_in_sequence(results))


def _in_sequence(results: Sequence[ToolResult]) -> str:
    return " then ".join(result.written for result in results)


def _instructions_edit(old: Tools, new: Tools) -> Edit:
    """It leaves out the instructions of each server that kept them."""
    old_texts = _instructions_of(old)
    new_texts = _instructions_of(new)
    before = "\n\n".join(sorted(old_texts - new_texts))
    after = "\n\n".join(sorted(new_texts - old_texts))
    return Edit(subject="", what="instructions", before=before, after=after)


def _instructions_of(tools: Tools) -> set[str]:
    """A namespace's description is its server's instructions."""
    texts = {tool.instructions for tool in tools}
    texts.update(tool.namespace.description for tool in tools if tool.namespace)
    return texts - {""}


def _own_fields(tool: Tool) -> Blob:
    """Without its namespace's description, whose edit is listed once, and not for each tool."""
    if tool.namespace:
        tool = replace(tool, namespace=tool.namespace._replace(description=""))
    return tool_blob(tool)


def _tool_edits(old: Tools, new: Tools) -> Iterator[Edit]:
    new_names = {before: after for after, before in ToolChanges(old, new).prefixed.items()}
    for before, after in new_names.items():
        yield Edit(subject=after, what="name", before=before, after=after)
    old = tuple(replace(tool, name=new_names[tool.name]) if tool.name in new_names else tool for tool in old)
    differences = list(diff_tools(list(map(_own_fields, old)), list(map(_own_fields, new))))
    for difference in _with_deferrals_joined(differences):
        what = "order of the tools" if difference.kind == "reordered" else difference.field or difference.kind
        yield Edit(
            subject=difference.tool, what=what, before=_as_text(difference.before), after=_as_text(difference.after)
        )


def _with_deferrals_joined(differences: list[ToolDifference]) -> list[ToolDifference]:
    """Switching search on is one edit, and no edit of each tool."""
    deferrals = [difference for difference in differences if difference.field == "defer_loading"]
    if len(deferrals) < 2:
        return differences
    before = " ".join(difference.tool for difference in deferrals if difference.before)
    after = " ".join(difference.tool for difference in deferrals if difference.after)
    others = [difference for difference in differences if difference.field != "defer_loading"]
    return [ToolDifference("changed", field="deferred tools", before=before, after=after), *others]


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
