"""Turns what `tools` and `distractors` name into lists of tools."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from toolselect.core.location import Place, shown
from toolselect.core.suite import DISTRACTORS, PLAIN
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.suite.context import Reading, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import is_blank, locate, placed_items
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools import snapshots
from toolselect.suite.tools.formats import CONTAINERS, ToolReader
from toolselect.wording import listing, suggest

_KINDS = ("file", "mcp", "mcp_config", "python")


def read_tools(value: Any, place: Place, reading: Reading) -> Tools:
    tools: list[Tool] = []
    for entry, where in placed_items(value, place):
        with reading.mistakes.caught(where):
            if isinstance(entry, str):
                tools += _from_source(SourceSpec(file=entry), where, reading)
            elif isinstance(entry, dict) and "name" not in entry and entry.keys() & set(_KINDS):
                tools += _from_source(reading.mistakes.validate(SourceSpec, entry, where), where, reading)
            else:
                tools += ToolReader(reading.mistakes).read(entry, where)
    first: dict[str, Tool] = {}
    for tool in tools:
        if tool.name in first:
            problem = f"The tool name {tool.name} is repeated (first at {first[tool.name].place})."
            reading.mistakes.add(tool.place, f"{problem} Rename or exclude one.")
        first.setdefault(tool.name, tool)
    # Cases that name the same files then share one list, and with it every cache.
    found = tuple(first.values())
    return reading.tool_lists.setdefault(found, found)


def read_distractors(value: Any, place: Place, reading: Reading) -> dict[str, Tools]:
    """Each set of distractors, under the name of its condition."""
    if not isinstance(value, dict) or value.keys() & {*_KINDS, *CONTAINERS, "name", "function", "toolSpec"}:
        value = {} if is_blank(value) else {DISTRACTORS: value}
    if PLAIN in value:
        reading.mistakes.add(locate(value, place, PLAIN), "plain means no distractors. Give this set another name.")
    sets = {name: read_tools(item, locate(value, place, name), reading) for name, item in value.items()}
    return {name: tools for name, tools in sets.items() if tools and name != PLAIN}


def _from_source(spec: SourceSpec, place: Place, reading: Reading) -> list[Tool]:
    if sum(not is_blank(getattr(spec, kind)) for kind in _KINDS) != 1:
        raise InputError(f"A tool source needs exactly one of {listing(_KINDS, word='or')}.")
    paths = reading.expand(spec.file) if spec.file is not None else [snapshots.current(spec, reading)]
    tools = [tool for path in paths for tool in _from_file(path, reading)]
    for key in ("include", "exclude", "read_only", "idempotent"):
        for pattern in getattr(spec, key):
            if tools and not any(matches(tool.name, [pattern]) for tool in tools):
                report = reading.mistakes.add if key == "include" else reading.mistakes.note
                report(place, f"{key}: {pattern} matches no tool. {suggest(pattern, (tool.name for tool in tools))}")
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


def _from_file(path: Path, reading: Reading) -> Tools:
    if path not in reading.tool_files:
        text = reading.files.text(path)
        data = yaml_json.parse(text, path, reading.mistakes)
        before = len(reading.mistakes.found)
        reader = ToolReader(reading.mistakes, text if path.suffix.lower() == ".json" else "")
        reading.tool_files[path] = tuple(reader.read(data, Place(path)))
        if not reading.tool_files[path] and len(reading.mistakes.found) == before:
            raise InputError(f"{shown(path)} holds no tools. List them there, each with a name and a description.")
    return reading.tool_files[path]
