"""Turns what `tools` and `distractors` name into lists of tools."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from toolselect.core.location import Location, display_path
from toolselect.core.suite import DISTRACTORS, PLAIN
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext, ToolListing, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import is_blank, locate, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools import snapshots
from toolselect.suite.tools.formats import ToolReader
from toolselect.suite.tools.spellings import CONTAINER_KEYS, WRAPPER_KEYS
from toolselect.wording import listing, suggest

# Each is a field of SourceSpec. All but `file` are read through a snapshot.
_SOURCE_KINDS = ("file", "mcp", "mcp_config", "python")
# Under `distractors`, a mapping with one of these keys is a source or a tool. Any other mapping names sets.
_KEYS_OF_ONE_SET = frozenset(("name", *_SOURCE_KINDS, *CONTAINER_KEYS, *WRAPPER_KEYS))


def read_tools(value: Any, location: Location, context: LoadContext) -> Tools:
    """Each item of `tools` is a file's name, a source with options, or a tool written inline."""
    problems = context.problems
    tools: list[Tool] = []
    for item, item_location in located_items(value, location):
        with problems.catching(item_location):
            if isinstance(item, str):
                tools.extend(_read_source(SourceSpec(file=item), item_location, context))
            elif _is_source(item):
                spec = problems.validate(SourceSpec, item, item_location)
                tools.extend(_read_source(spec, item_location, context))
            else:
                inline = ToolReader(problems).read(item, item_location)
                tools.extend(inline.tools)
                context.unsent.extend(inline.unsent)
    unique = without_repeated_names(tools, problems)
    # Cases that name the same files then share one list, and with it every cache.
    return context.tool_lists.setdefault(unique, unique)


def read_distractors(value: Any, location: Location, context: LoadContext) -> dict[str, Tools]:
    """Each set of distractors, under the name of its condition."""
    if is_blank(value):
        return {}
    if not isinstance(value, dict) or not _KEYS_OF_ONE_SET.isdisjoint(value):
        value = {DISTRACTORS: value}
    if PLAIN in value:
        context.problems.add(locate(value, location, PLAIN), "plain means no distractors. Give this set another name.")
    sets = {}
    for name, sources in value.items():
        tools = read_tools(sources, locate(value, location, name), context)
        if tools and name != PLAIN:
            sets[name] = tools
    return sets


def _is_source(item: Any) -> bool:
    return isinstance(item, dict) and "name" not in item and not item.keys().isdisjoint(_SOURCE_KINDS)


def without_repeated_names(tools: list[Tool], problems: Problems) -> Tools:
    by_name: dict[str, Tool] = {}
    for tool in tools:
        first = by_name.get(tool.name)
        if first is None:
            by_name[tool.name] = tool
        else:
            problem = f"The tool name {tool.name} is repeated (first at {first.location}). Rename or exclude one."
            problems.add(tool.location, problem)
    return tuple(by_name.values())


def _read_source(spec: SourceSpec, location: Location, context: LoadContext) -> list[Tool]:
    tools: list[Tool] = []
    for path in _files_of(spec, context):
        listed = _read_file(path, context, is_server=snapshots.is_server(spec))
        tools.extend(listed.tools)
        for part in listed.unsent:
            if not part.tool or _is_included(part.tool, spec):
                context.unsent.append(part)
    if tools:
        _report_unmatched_patterns(spec, [tool.name for tool in tools], location, context.problems)
    return [_with_options(tool, spec) for tool in tools if _is_included(tool.name, spec)]


def _files_of(spec: SourceSpec, context: LoadContext) -> list[Path]:
    kinds = [kind for kind in _SOURCE_KINDS if not is_blank(getattr(spec, kind))]
    if len(kinds) != 1:
        raise InputError(f"A tool source needs exactly one of {listing(_SOURCE_KINDS, word='or')}.")
    if spec.file is not None:
        return context.expand(spec.file)
    return [snapshots.refresh_snapshot(spec, context)]


def _read_file(path: Path, context: LoadContext, *, is_server: bool) -> ToolListing:
    if path in context.tool_files:
        return context.tool_files[path]
    problems = context.problems
    text = context.files.text(path)
    document = yaml_json.parse(text, path, problems)
    problems_before = problems.count
    reader = ToolReader(problems, json_text=text if path.suffix.lower() == ".json" else "")
    listed = reader.read(document, Location(path))
    if is_server and snapshots.predates_instructions(document):
        listed = replace(listed, tools=tuple(replace(tool, instructions_unknown=True) for tool in listed.tools))
    context.tool_files[path] = listed
    if not listed.tools and problems.count == problems_before:
        raise InputError(f"{display_path(path)} holds no tools. List them there, each with a name and a description.")
    return listed


def _report_unmatched_patterns(spec: SourceSpec, names: list[str], location: Location, problems: Problems) -> None:
    for key in ("include", "exclude", "read_only", "idempotent"):
        for pattern in getattr(spec, key):
            if any(matches(name, [pattern]) for name in names):
                continue
            text = f"{key}: {pattern} matches no tool. {suggest(pattern, names)}"
            # Only under include does it mean that a tool which the user wants is missing.
            if key == "include":
                problems.add(location, text)
            else:
                problems.note(location, text)


def _is_included(name: str, spec: SourceSpec) -> bool:
    if spec.include and not matches(name, spec.include):
        return False
    return not matches(name, spec.exclude)


def _with_options(tool: Tool, spec: SourceSpec) -> Tool:
    if not spec.instructions:
        tool = replace(tool, instructions="", instructions_unknown=False)
    if not spec.read_only and not spec.idempotent:
        # Tools compare by identity, so a needless copy would miss every cache.
        return tool
    return replace(
        tool,
        read_only=tool.read_only or matches(tool.name, spec.read_only),
        idempotent=tool.idempotent or matches(tool.name, spec.idempotent),
    )
