"""The settings that a suite gives all its cases, and that a case may override."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.core.messages import ToolResult
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.suite.cases.history import read_results
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing.located import is_blank, locate
from toolselect.suite.spec import SharedSpec
from toolselect.suite.tools.sources import read_distractors, read_tools


@dataclass(frozen=True)
class Settings:
    system: str = ""
    tools: Tools = ()
    by_name: Mapping[str, Tool] | None = None
    """None while the tools are missing or could not be read."""
    has_tools: bool = False
    distractors: Mapping[str, Tools] = field(default_factory=dict)
    min_score: float = 1.0
    steps: int | None = None
    results: Mapping[str, tuple[ToolResult, ...]] = field(default_factory=dict)
    never: tuple[str, ...] = ()
    max_same_calls: int = 3


def override(outer: Settings, spec: SharedSpec, raw: Json, location: Location, context: LoadContext) -> Settings:
    problems = context.problems
    changes: dict[str, Any] = {
        key: value for key in ("min_score", "steps", "max_same_calls") if (value := getattr(spec, key)) is not None
    }
    if spec.never is not None:
        changes["never"] = (*outer.never, *spec.never)
    if spec.results is not None:
        changes["results"] = {**outer.results, **read_results(spec.results, locate(raw, location, "results"), problems)}
    if spec.system is not None and spec.system_file:
        problems.add(locate(raw, location, "system_file"), "There is both a system and a system_file. Keep one.")
    if spec.system is not None or spec.system_file:
        with problems.caught(locate(raw, location, "system_file")):
            text = context.files.text(context.resolve(spec.system_file)) if spec.system_file else spec.system
            if spec.system_file and not (text or "").strip() and context.strict:
                raise InputError(f"{spec.system_file} is empty. Write the prompt there, or remove system_file.")
            # Editors add and remove the last newline, which must not make recordings stale.
            changes["system"] = (text or "").rstrip("\n")
    if not is_blank(spec.tools):
        before = len(problems.found)
        tools = read_tools(spec.tools, locate(raw, location, "tools"), context)
        readable = bool(tools) or len(problems.found) == before
        if readable and not tools and spec.tools:
            problems.add(
                locate(raw, location, "tools"), "These sources leave no tool to offer. Check include and exclude."
            )
        changes |= {"tools": tools, "has_tools": True}
        changes["by_name"] = {tool.name: tool for tool in tools} if readable else None
    if spec.distractors is not None:
        own = read_distractors(spec.distractors, locate(raw, location, "distractors"), context)
        changes["distractors"] = {**outer.distractors, **own} if own else {}
    if not changes:
        return outer
    settings = replace(outer, **changes)
    if changes.keys() & {"tools", "distractors"}:
        for tool in (tool for tools in settings.distractors.values() for tool in tools):
            if real := (settings.by_name or {}).get(tool.name):
                problem = f"The distractor {tool.name} shares its name with a real tool ({real.location})."
                problems.add(tool.location, f"{problem} Rename or exclude it.")
    return settings
