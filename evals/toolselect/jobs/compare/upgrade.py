"""Keeps what an upgrade of toolselect changed from counting as an edit."""

from collections.abc import Mapping
from functools import cache

from msgspec.structs import replace

from toolselect.core.suite import Suite
from toolselect.core.tools import Tool, Tools
from toolselect.evaluation.plan import Cell, cells_of
from toolselect.recordings.keys import has_newer_fields
from toolselect.recordings.staleness import StalenessIndex
from toolselect.recordings.store import Store
from toolselect.wording import listing


def instructions_to_lend(base: Suite, head: Suite) -> dict[str, str]:
    """By file name: the head's instructions for each snapshot of the base that was saved without any."""
    base_tools = base.all_tools()
    base_files = {_file_of(tool) for tool in base_tools}
    by_file = {}
    by_tool_name = {}
    for tool in head.all_tools():
        if not tool.instructions:
            continue
        by_file[_file_of(tool)] = tool.instructions
        # Another command or environment renames a server's snapshot, so then it is known by its tools.
        if _file_of(tool) not in base_files:
            by_tool_name[tool.bare_name] = tool.instructions

    head_snapshots = {path.name for path in head.snapshots}
    lent = {}
    for tool in base_tools:
        if not tool.instructions_unknown:
            continue
        file = _file_of(tool)
        instructions = by_file.get(file) if file in head_snapshots else by_tool_name.get(tool.bare_name)
        if instructions:
            lent[file] = instructions
    return lent


def _file_of(tool: Tool) -> str:
    return tool.location.file.name


def with_instructions(suite: Suite, lent: Mapping[str, str]) -> Suite:
    """The suite as if its older snapshots held these instructions."""

    def complete_tool(tool: Tool) -> Tool:
        if tool.instructions_unknown and _file_of(tool) in lent:
            return replace(tool, instructions=lent[_file_of(tool)], instructions_unknown=False)
        return tool

    # Cached, so that cases which shared a list still do.
    @cache
    def complete(tools: Tools) -> Tools:
        return tuple(complete_tool(tool) for tool in tools)

    def complete_sets(sets: Mapping[str, Tools]) -> dict[str, Tools]:
        return {name: complete(tools) for name, tools in sets.items()}

    cases = []
    for case in suite.cases:
        cases.append(replace(case, tools=complete(case.tools), distractors=complete_sets(case.distractors)))
    return replace(suite, tools=complete(suite.tools), distractors=complete_sets(suite.distractors), cases=tuple(cases))


def lending_note(lent: Mapping[str, str]) -> str:
    return (
        f"The base's {listing(sorted(lent))} was saved before an upgrade of toolselect, without the server's "
        "instructions. Both sides are given today's, so their arrival is no edit, and an edit to them is not seen."
    )


def stale_base_note(base: Suite, store: Store) -> str | None:
    """Says so if the upgrade has made the base's own answers stale."""
    if not any(has_newer_fields(tool) for tool in base.all_tools()):
        return None
    missing = [planned for planned in map(Cell.request, cells_of(base)) if not store.find(*planned.slot)]
    if not missing:
        return None
    index = StalenessIndex(store)
    for planned in missing:
        upgrade = index.explain(planned.key, planned.request.toolset, in_use=()).upgrade
        if upgrade:
            return f"The base's answers are stale because {upgrade}. That is no edit: both sides are asked that way."
    return None
