"""Turns what `tools` and `distractors` name into lists of tools."""

import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from toolselect.core.case import PLAIN
from toolselect.core.json_values import Json, at
from toolselect.core.location import Location, display_path
from toolselect.core.suite import DISTRACTORS
from toolselect.core.tools import SKILL_PREFIX, SharedTools, Tool, Tools
from toolselect.core.unsent import Unsent
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext, ToolListing, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import is_blank, locate, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools import skills, snapshots
from toolselect.suite.tools.formats import ToolReader
from toolselect.suite.tools.frameworks import AGENT_LINE
from toolselect.suite.tools.patterns import ToolPatterns
from toolselect.suite.tools.spellings import CONTAINER_KEYS, WRAPPER_KEYS
from toolselect.wording import listing

# Each is a field of SourceSpec. All but `file` and `skills` are read through a snapshot.
_SOURCE_KINDS = ("file", "mcp", "mcp_config", "python", "skills")
# Under `distractors`, a mapping with one of these keys is a source or a tool. Any other mapping names sets.
_KEYS_OF_ONE_SET = frozenset(("name", *_SOURCE_KINDS, *CONTAINER_KEYS, *WRAPPER_KEYS)) - {"skills"}


def read_tools(value: Any, location: Location, context: LoadContext) -> Tools:
    """Each item of `tools` is a file's name, a source with options, or a tool written inline."""
    problems = context.problems
    tools: list[Tool] = []
    for item, item_location in located_items(value, location):
        with problems.catching(item_location):
            if isinstance(item, str):
                tools.extend(_read_source(_source_named(item, context), item_location, context))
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


def read_skills(value: Any, location: Location, context: LoadContext) -> Tools:
    """Each item of `skills` is a folder's name, or a source with options."""
    tools: list[Tool] = []
    for item, item_location in located_items(value, location):
        with context.problems.catching(item_location):
            raw = {"skills": item} if isinstance(item, str) else item
            spec = context.problems.validate(SourceSpec, raw, item_location)
            if not spec.skills:
                raise InputError("Name a folder of skills here, or write one as {skills: FOLDER, exclude: [NAME]}.")
            tools.extend(_read_source(spec, item_location, context))
    return without_repeated_names(skills.without_copies(tools), context.problems)


def _source_named(name: str, context: LoadContext) -> SourceSpec:
    return SourceSpec({"skills" if _names_skills(name, context) else "file": name})


def _names_skills(name: Any, context: LoadContext) -> bool:
    if not isinstance(name, str) or name.lower().endswith((".json", ".jsonl", ".yaml", ".yml")):
        return False
    context.resolve(name)  # Raises if it is no path.
    return bool(skills.skill_files(context.path.parent, name, context.files))


def read_distractors(value: Any, location: Location, context: LoadContext) -> dict[str, Tools]:
    """Each set of distractors, under the name of its condition."""
    if is_blank(value):
        return {}
    if not isinstance(value, dict) or not _KEYS_OF_ONE_SET.isdisjoint(value) or _is_source_of_skills(value, context):
        value = {DISTRACTORS: value}
    if PLAIN in value:
        context.problems.add(locate(value, location, PLAIN), "plain means no distractors. Give this set another name.")
    sets = {}
    for name, sources in value.items():
        tools = read_tools(sources, locate(value, location, name), context)
        if tools and name != PLAIN:
            sets[name] = tools
    return sets


def _is_source_of_skills(mapping: Json, context: LoadContext) -> bool:
    """`skills` may also be the name of a set."""
    return mapping.keys() <= SourceSpec.KEYS.keys() and _names_skills(mapping.get("skills"), context)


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
    return SharedTools(by_name.values())


def _read_source(spec: SourceSpec, location: Location, context: LoadContext) -> list[Tool]:
    tools: list[Tool] = []
    unsent: list[Unsent] = []
    for path in _files_of(spec, context):
        if spec.skills:
            listed = _read_skill(path, spec, context)
        else:
            listed = _read_file(path, context, is_server=snapshots.is_server(spec))
        tools.extend(_with_prefix(tool, spec.prefix) for tool in listed.tools)
        unsent.extend(listed.unsent)
    if spec.skills:
        tools = skills.without_copies(tools)
    patterns = ToolPatterns(spec, tools)
    if tools:
        patterns.report_problems(location, context.problems)
    context.unsent.extend(part for part in unsent if patterns.include_unsent(part))
    return [_with_options(tool, spec, patterns) for tool in patterns.included]


def _files_of(spec: SourceSpec, context: LoadContext) -> list[Path]:
    kinds = [kind for kind in _SOURCE_KINDS if not is_blank(getattr(spec, kind))]
    if len(kinds) != 1:
        raise InputError(f"A tool source needs exactly one of {listing(_SOURCE_KINDS, word='or')}.")
    if spec.file is not None:
        return context.expand(spec.file)
    if spec.skills is not None:
        return skills.find_skills(spec.skills, context)
    return [snapshots.refresh_snapshot(spec, context)]


def _read_skill(path: Path, spec: SourceSpec, context: LoadContext) -> ToolListing:
    """One that cannot be read leaves the others to be read, and is no problem if it is excluded."""
    if path not in context.tool_files:
        problems = Problems() if matches(path.parent.name, spec.exclude) else context.problems
        with problems.catching(Location(path)):
            text = context.files.text(path)
            context.skill_text_length += len(text)
            context.tool_files[path] = skills.read_skill(path, text, problems)
        skills.check_total_size(context)
    return context.tool_files.get(path, ToolListing(tools=(), unsent=()))


def _read_file(path: Path, context: LoadContext, *, is_server: bool) -> ToolListing:
    if path in context.tool_files:
        return context.tool_files[path]
    problems = context.problems
    text = context.files.text(path)
    document = yaml_json.parse(text, path, problems)
    problems_before = problems.count
    reader = ToolReader(problems, json_text=text if path.suffix.lower() == ".json" else "")
    _refuse_openapi(document, path)
    if is_server:
        listed = _read_server_snapshot(document, reader, Location(path))
    else:
        listed = reader.read(document, Location(path))
    context.tool_files[path] = listed
    if not listed.tools and problems.count == problems_before:
        raise InputError(f"{display_path(path)} holds no tools. List them there, each with a name and a description.")
    return listed


def _refuse_openapi(document: Any, path: Path) -> None:
    if at(document, "openapi") or at(document, "swagger"):
        raise InputError(
            f"{display_path(path)} is an OpenAPI description, and each program turns one into tools in its own way. "
            f"Name the MCP server that does so, as in mcp: COMMAND, or your own program, as in {AGENT_LINE}"
        )


def _read_server_snapshot(document: Any, reader: ToolReader, location: Location) -> ToolListing:
    servers = at(document, "servers")
    if isinstance(servers, dict):
        return _read_servers(servers, reader, location)
    listed = reader.read(document, location)
    if snapshots.predates_instructions(document):
        return replace(listed, tools=tuple(replace(tool, instructions_unknown=True) for tool in listed.tools))
    return listed


def _read_servers(servers: Json, reader: ToolReader, location: Location) -> ToolListing:
    """The tools of a whole client config, each with its server's name in front."""
    tools: list[Tool] = []
    unsent: list[Unsent] = []
    for name, server in servers.items():
        listed = reader.read(server, location)
        # Like clients, replace what providers refuse in a tool's name.
        prefix = re.sub(r"[^A-Za-z0-9_-]", "_", name) + "_"
        tools.extend(_with_prefix(tool, prefix) for tool in listed.tools)
        unsent.extend(listed.unsent)
    return ToolListing(tools=tuple(tools), unsent=tuple(unsent))


def _with_prefix(tool: Tool, prefix: str) -> Tool:
    if not prefix:
        return tool
    if tool.skill:
        return replace(tool, name=SKILL_PREFIX + prefix + tool.bare_name, prefix=SKILL_PREFIX + prefix)
    return replace(tool, name=prefix + tool.name, prefix=prefix + tool.prefix)


def _with_options(tool: Tool, spec: SourceSpec, patterns: ToolPatterns) -> Tool:
    if not spec.instructions:
        namespace = tool.namespace and tool.namespace._replace(description="")
        tool = replace(tool, instructions="", instructions_unknown=False, namespace=namespace)
    if not spec.read_only and not spec.idempotent:
        # Tools compare by identity, so a needless copy would miss every cache.
        return tool
    return replace(
        tool,
        read_only=tool.read_only or patterns.match(spec.read_only, tool.name, tool.bare_name),
        idempotent=tool.idempotent or patterns.match(spec.idempotent, tool.name, tool.bare_name),
    )
