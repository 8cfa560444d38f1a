"""Gives their prefixes to the tool names in `never`, `preamble`, `results`, `history`, `tool_choice` and `waive`."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location
from toolselect.core.messages import Message
from toolselect.core.tools import NamedTool, Tool, ToolChoice
from toolselect.suite.cases.skill_names import with_skill_names
from toolselect.suite.context import LoadContext
from toolselect.suite.defaults import CaseSettings
from toolselect.suite.parsing.located import Entry, as_list
from toolselect.suite.tools.names import ToolNames, names_of


def prefixed_settings(settings: CaseSettings, entry: Entry, context: LoadContext) -> CaseSettings:
    """The settings of a suite or a case, with full names under `never`, `preamble` and `results`."""
    names = _offered(settings)
    if not names.has_prefixes:
        return settings
    never = [names.full_name(name, _where_to_report(entry, "never", name), context) for name in settings.never]
    _check_never_is_not_shadowed(settings, entry, context)
    results = {}
    for name, canned in settings.results.items():
        results[names.full_name(name, _where_to_report(entry, "results", name), context)] = canned
    preamble = [names.full_name(name, _where_to_report(entry, "preamble", name), context) for name in settings.preamble]
    return with_skill_names(replace(settings, never=tuple(never), preamble=tuple(preamble), results=results))


def _check_never_is_not_shadowed(settings: CaseSettings, entry: Entry, context: LoadContext) -> None:
    """A distractor's full name would otherwise lift, in silence, the ban on a tool with the same bare name."""
    for name in settings.never:
        own_name = names_of(settings.tools).full_name(name, None, context)
        is_shadowed = own_name != name and _offered(settings).is_full_name(name)
        location = _where_to_report(entry, "never", name)
        if is_shadowed and location is not None and context.strict:
            context.problems.add(
                location,
                f"never: {name} could be {own_name} or the distractor {name}. "
                f"Write {own_name}, or give the distractor a prefix.",
            )


def _where_to_report(entry: Entry, key: str, name: str) -> Location | None:
    """None where a case inherits both the name and the tools, since the suite's line is then reported."""
    written = entry.raw.get(key)
    names = written if isinstance(written, dict) else as_list(written)
    if name in names or "tools" in entry.raw or "distractors" in entry.raw:
        return entry.locate(key, name)
    return None


def prefixed_history(
    messages: list[Message], settings: CaseSettings, entry: Entry, context: LoadContext
) -> tuple[Message, ...]:
    names = _offered(settings)
    if not names.has_prefixes:
        return tuple(messages)
    prefixed = []
    for index, message in enumerate(messages):
        location = entry.locate("history", index)
        calls = [replace(call, name=names.full_name(call.name, location, context)) for call in message.calls]
        prefixed.append(replace(message, calls=tuple(calls)))
    return tuple(prefixed)


def prefixed_choice(
    choice: ToolChoice | None, settings: CaseSettings, entry: Entry, context: LoadContext
) -> ToolChoice | None:
    if not isinstance(choice, NamedTool):
        return choice
    return NamedTool(names_of(settings.tools).full_name(choice.name, entry.locate("tool_choice"), context))


def prefixed_waivers(
    waivers: Mapping[str, str], cases: Sequence[Case], entry: Entry, context: LoadContext
) -> dict[str, str]:
    """A case's id wins over a bare name. Distractors are passed over, unless a case expects them."""
    if not waivers:
        return {}
    tools: list[Tool] = []
    for case in cases:
        tools += case.tools
        if case.expects_distractor:
            tools += [tool for tool in case.tools_and_distractors if tool.name in case.expected]
    names = ToolNames(tools)
    other_names = {case.id for case in cases} | {NO_TOOL}
    prefixed = {}
    for name, reason in waivers.items():
        if name not in other_names:
            name = names.full_name(name, entry.locate("waive", name), context)
        prefixed[name] = reason
    return prefixed


def _offered(settings: CaseSettings) -> ToolNames:
    return names_of(settings.tools, *settings.distractors.values())
