"""Turns what `tools` and `distractors` name into lists of tools."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from toolselect.core.location import Location, display_path
from toolselect.core.suite import DISTRACTORS, PLAIN
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import is_blank, locate, located_items
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools import snapshots
from toolselect.suite.tools.formats import CONTAINERS, ToolReader
from toolselect.wording import listing, suggest

_KINDS = ("file", "mcp", "mcp_config", "python")


def read_tools(value: Any, location: Location, context: LoadContext) -> Tools:
    tools: list[Tool] = []
    for entry, where in located_items(value, location):
        with context.problems.caught(where):
            if isinstance(entry, str):
                tools += _from_source(SourceSpec(file=entry), where, context)
            elif isinstance(entry, dict) and "name" not in entry and entry.keys() & set(_KINDS):
                tools += _from_source(context.problems.validate(SourceSpec, entry, where), where, context)
            else:
                tools += ToolReader(context.problems).read(entry, where)
    first: dict[str, Tool] = {}
    for tool in tools:
        if tool.name in first:
            problem = f"The tool name {tool.name} is repeated (first at {first[tool.name].location})."
            context.problems.add(tool.location, f"{problem} Rename or exclude one.")
        first.setdefault(tool.name, tool)
    # Cases that name the same files then share one list, and with it every cache.
    found = tuple(first.values())
    return context.tool_lists.setdefault(found, found)


def read_distractors(value: Any, location: Location, context: LoadContext) -> dict[str, Tools]:
    """Each set of distractors, under the name of its condition."""
    if not isinstance(value, dict) or value.keys() & {*_KINDS, *CONTAINERS, "name", "function", "toolSpec"}:
        value = {} if is_blank(value) else {DISTRACTORS: value}
    if PLAIN in value:
        context.problems.add(locate(value, location, PLAIN), "plain means no distractors. Give this set another name.")
    sets = {name: read_tools(item, locate(value, location, name), context) for name, item in value.items()}
    return {name: tools for name, tools in sets.items() if tools and name != PLAIN}


def _from_source(spec: SourceSpec, location: Location, context: LoadContext) -> list[Tool]:
    if sum(not is_blank(getattr(spec, kind)) for kind in _KINDS) != 1:
        raise InputError(f"A tool source needs exactly one of {listing(_KINDS, word='or')}.")
    paths = context.expand(spec.file) if spec.file is not None else [snapshots.refresh_snapshot(spec, context)]
    tools = [tool for path in paths for tool in _from_file(path, context)]
    for key in ("include", "exclude", "read_only", "idempotent"):
        for pattern in getattr(spec, key):
            if tools and not any(matches(tool.name, [pattern]) for tool in tools):
                report = context.problems.add if key == "include" else context.problems.note
                report(location, f"{key}: {pattern} matches no tool. {suggest(pattern, (tool.name for tool in tools))}")
    kept = [tool for tool in tools if matches(tool.name, spec.include or "*") and not matches(tool.name, spec.exclude)]
    if not spec.read_only and not spec.idempotent:
        return kept
    return [
        replace(
            tool,
            read_only=tool.read_only or matches(tool.name, spec.read_only),
            idempotent=tool.idempotent or matches(tool.name, spec.idempotent),
        )
        for tool in kept
    ]


def _from_file(path: Path, context: LoadContext) -> Tools:
    if path not in context.tool_files:
        text = context.files.text(path)
        data = yaml_json.parse(text, path, context.problems)
        before = len(context.problems.found)
        reader = ToolReader(context.problems, text if path.suffix.lower() == ".json" else "")
        context.tool_files[path] = tuple(reader.read(data, Location(path)))
        if not context.tool_files[path] and len(context.problems.found) == before:
            raise InputError(
                f"{display_path(path)} holds no tools. List them there, each with a name and a description."
            )
    return context.tool_files[path]
