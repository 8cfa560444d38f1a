"""The settings that a suite gives all its cases, and that a case may override."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace
from pydantic_core import to_json

from toolselect.core.agent_context import NO_CONTEXT, AgentContext
from toolselect.core.messages import ToolResult
from toolselect.core.tools import Tool, Tools
from toolselect.errors import InputError
from toolselect.files.disk import MAX_FILE_BYTES
from toolselect.suite.cases.history import read_results
from toolselect.suite.context import LoadContext
from toolselect.suite.deferring import Deferring
from toolselect.suite.parsing.located import Entry, is_blank
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import SharedSpec
from toolselect.suite.tools.sources import read_distractors, read_tools, without_repeated_names

if TYPE_CHECKING:
    from toolselect.suite.agent.read import Agent


class CaseSettings(Struct, frozen=True, kw_only=True):
    """What a case inherits from its suite, unless it sets its own."""

    system: str = ""
    tools: Tools = ()
    tools_by_name: Mapping[str, Tool] | None = None
    """None while the tools are missing or could not be read, so that no name can be checked."""
    has_tools: bool = False
    """Whether `tools` was written at all, even as an empty list."""
    distractors: Mapping[str, Tools] = field(default_factory=dict)
    min_score: float | None = None
    sample: bool = False
    steps: int | None = None
    results: Mapping[str, tuple[ToolResult, ...]] = field(default_factory=dict)
    never: tuple[str, ...] = ()
    max_same_calls: int = 3
    context: AgentContext = NO_CONTEXT
    preamble: tuple[str, ...] = ()
    skills: Tools = ()
    """The suite's, which a case keeps beside tools of its own."""
    deferring: Deferring

    def all_distractors(self) -> Iterable[Tool]:
        return chain.from_iterable(self.distractors.values())


def with_agent(settings: CaseSettings, agent: "Agent | None", problems: Problems) -> CaseSettings:
    """The agent's tools come before the suite's own. `agent` is None if it could not be read."""
    if agent is None:
        return replace(settings, tools_by_name=None, has_tools=True)
    agents_tools = settings.deferring.apply_to_agent(agent.tools, has_search=agent.search is not None)
    tools = without_repeated_names([*agents_tools, *settings.tools], problems)
    is_unread = settings.has_tools and settings.tools_by_name is None
    tools_by_name = None if is_unread else {tool.name: tool for tool in tools}
    settings = replace(
        settings, system=agent.system, context=agent.context, tools=tools, tools_by_name=tools_by_name, has_tools=True
    )
    _check_distractor_names(replace(settings, tools_by_name={tool.name: tool for tool in agent.tools}), problems)
    return settings


def with_skills(skills: Tools, deferring: Deferring, *, has_problems: bool) -> CaseSettings:
    """The settings of a suite, before its tools are read."""
    tools_by_name = None if has_problems or not skills else {skill.name: skill for skill in skills}
    return CaseSettings(
        tools=skills,
        tools_by_name=tools_by_name,
        has_tools=bool(skills) or has_problems,
        skills=skills,
        deferring=deferring,
    )


def override(inherited: CaseSettings, spec: SharedSpec, entry: Entry, context: LoadContext) -> CaseSettings:
    """The inherited settings, with those that a suite or a case sets laid over them."""
    settings = _override_scoring(inherited, spec, entry, context.problems)
    if spec.system is not None or spec.system_file:
        settings = _override_system(settings, spec, entry, context)
    sets_tools = not is_blank(spec.tools)
    sets_distractors = spec.distractors is not None
    if sets_tools:
        settings = _override_tools(settings, spec, entry, context)
    if sets_distractors:
        settings = _override_distractors(settings, spec, entry, context)
    if sets_tools or sets_distractors:
        _check_distractor_names(settings, context.problems)
        _check_sizes(settings, context.problems)
    return settings


def _override_scoring(settings: CaseSettings, spec: SharedSpec, entry: Entry, problems: Problems) -> CaseSettings:
    """Numbers and `preamble` replace what is inherited. `never` and `results` add to it."""
    if spec.min_score is not None:
        settings = replace(settings, min_score=spec.min_score)
    if spec.sample is not None:
        settings = replace(settings, sample=spec.sample)
    if spec.steps is not None:
        settings = replace(settings, steps=spec.steps)
    if spec.max_same_calls is not None:
        settings = replace(settings, max_same_calls=spec.max_same_calls)
    if spec.never is not None:
        settings = replace(settings, never=settings.never + tuple(spec.never))
    if spec.preamble is not None:
        settings = replace(settings, preamble=tuple(spec.preamble))
    if spec.results is not None:
        results = read_results(spec.results, entry.locate("results"), problems)
        settings = replace(settings, results={**settings.results, **results})
    return settings


def _override_system(settings: CaseSettings, spec: SharedSpec, entry: Entry, context: LoadContext) -> CaseSettings:
    prompt = spec.system or ""
    if spec.system_file:
        location = entry.locate("system_file")
        if spec.system is not None:
            context.problems.add(location, "There is both a system and a system_file. Keep one.")
        with context.problems.catching(location):
            prompt = _read_system_file(spec.system_file, context)
    # Editors add and remove the last newline, which must not make recordings stale.
    return replace(settings, system=prompt.rstrip("\n"))


def _read_system_file(name: str, context: LoadContext) -> str:
    prompt = context.files.text(context.resolve(name))
    if context.strict and not prompt.strip():
        raise InputError(f"{name} is empty. Write the prompt there, or remove system_file.")
    return prompt


def _override_tools(settings: CaseSettings, spec: SharedSpec, entry: Entry, context: LoadContext) -> CaseSettings:
    problems = context.problems
    problems_before = problems.count
    tools = read_tools(spec.tools, entry.locate("tools"), context)
    if not tools and problems.count > problems_before:
        return replace(settings, tools=tools, tools_by_name=None, has_tools=True)
    if not tools and spec.tools:
        problems.add(entry.locate("tools"), "These sources leave no tool to offer. Check include and exclude.")
    tools = settings.deferring.apply(tools)
    if settings.skills:
        tools = without_repeated_names([*tools, *settings.skills], problems)
        tools = context.tool_lists.setdefault(tools, tools)
    return replace(settings, tools=tools, tools_by_name={tool.name: tool for tool in tools}, has_tools=True)


def _override_distractors(settings: CaseSettings, spec: SharedSpec, entry: Entry, context: LoadContext) -> CaseSettings:
    """New sets add to the inherited ones, and an empty list removes them all."""
    distractors = read_distractors(spec.distractors, entry.locate("distractors"), context)
    if not distractors:
        return replace(settings, distractors={})
    hidden = {name: settings.deferring.apply(tools) for name, tools in distractors.items()}
    return replace(settings, distractors={**settings.distractors, **hidden})


def _check_distractor_names(settings: CaseSettings, problems: Problems) -> None:
    real_tools = settings.tools_by_name or {}
    for distractor in settings.all_distractors():
        real = real_tools.get(distractor.name)
        if real is not None:
            problems.add(
                distractor.location,
                f"The distractor {distractor.name} shares its name with a real tool ({real.location}). "
                "Rename or exclude it.",
            )


def _check_sizes(settings: CaseSettings, problems: Problems) -> None:
    """YAML's aliases can make a tool that is too large to record, and whose answers would be paid for and lost."""
    for tool in chain(settings.tools, settings.all_distractors()):
        if _size_of(tool) > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES >> 20} MB"
            problems.add(
                tool.location, f"With its aliases expanded, {tool.name} passes the limit of {limit}. Shorten it."
            )


@lru_cache(maxsize=1 << 12)
def _size_of(tool: Tool) -> int:
    return len(to_json([tool.description, tool.parameters, tool.input_examples, tool.output_schema]))
