"""Builds cases from their entries."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from toolselect.core.agent_context import AgentContext
from toolselect.core.case import NO_NAMES, NOTHING, PREAMBLE_RESULT, Case, Steps
from toolselect.core.labels import Label
from toolselect.core.location import Location
from toolselect.core.messages import Message, ToolResult
from toolselect.core.tools import NamedTool, Tools, Toolset, tool_choice_named
from toolselect.suite.cases.history import read_history
from toolselect.suite.cases.ids import check_repeated_ids, with_derived_ids
from toolselect.suite.cases.labels import read_labels
from toolselect.suite.cases.matchers import read_says
from toolselect.suite.cases.prefixes import prefixed_choice, prefixed_history, prefixed_settings
from toolselect.suite.cases.selectors import with_selectors
from toolselect.suite.cases.skill_names import skills_loaded_by
from toolselect.suite.context import LoadContext
from toolselect.suite.defaults import CaseSettings, override
from toolselect.suite.parsing.located import Entry, is_blank
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import CaseSpec
from toolselect.suite.tools.names import names_of
from toolselect.wording import suggest

_TOOL_CHOICE_MODES = ("auto", "required", "none")
_KEYS_THAT_NEED_STEPS = ("results", "says", "goal", "max_same_calls")


def read_cases(entries: Sequence[Entry], defaults: CaseSettings, context: LoadContext) -> tuple[Case, ...]:
    check_repeated_ids(entries, context.problems)
    cases = []
    for entry in entries:
        case = _read_case(entry, defaults, context)
        if case is not None:
            cases.append(case)
    return with_selectors(with_derived_ids(cases))


def _read_case(entry: Entry, defaults: CaseSettings, context: LoadContext) -> Case | None:
    """The case, or None if the user says nothing in it. Its other problems are reported either way."""
    problems = context.problems
    problems_before = problems.count
    spec = problems.validate(CaseSpec, entry.raw, entry.location)
    messages = _read_messages(spec, entry, problems)
    if not _awaits_reply(messages) and problems.count == problems_before:
        problems.add(entry.locate("ask"), "This case has no ask. Write what the user says.")

    settings = prefixed_settings(override(defaults, spec, entry, context), entry, context)
    if not settings.has_tools:
        problems.add(Location(context.path, 1), "There are no tools. Add tools: with a file, a server or a list.")
    labels = read_labels(entry, settings, context)
    if context.strict:
        _check_tool_names(spec, settings, entry, problems)
    if settings.steps is None:
        _check_no_key_needs_steps(spec, settings, entry, problems)

    if "user" not in [message.role for message in messages]:
        return None
    never = _never(spec, settings, labels, entry, context)
    case = Case(
        id=(spec.id or "").strip(),
        messages=prefixed_history(messages, settings, entry, context),
        labels=labels,
        system=settings.system,
        tools=settings.tools,
        distractors=settings.distractors,
        location=entry.locate("id"),
        context=_agent_context(spec, settings),
        tool_choice=prefixed_choice(tool_choice_named(spec.tool_choice), settings, entry, context),
        steps=_steps(spec, settings, entry, problems),
        never=never,
        search=settings.deferring.search,
        preamble=_preamble(settings, labels, never),
        note=spec.note,
        tags=tuple(dict.fromkeys(spec.tags)),
        min_score=_min_score(settings),
        wordings=tuple(spec.ask) if len(spec.ask) > 1 else (),
        sample=settings.sample,
        repeats=spec.repeats,
    )
    _check_tools_are_offered_together(case, entry, context)
    _check_forced_tool_is_in_sight(case, settings, entry, context)
    return case


def _check_tools_are_offered_together(case: Case, entry: Entry, context: LoadContext) -> None:
    if context.strict and case.labels.alls and len(case.labelled_distractors) > 1 and not case.answerable_conditions:
        problem = "No condition offers all these tools. Put them in one set of distractors."
        context.problems.add(entry.locate("expect"), problem)


def _check_forced_tool_is_in_sight(case: Case, settings: CaseSettings, entry: Entry, context: LoadContext) -> None:
    choice = case.tool_choice or case.context.tool_choice
    if not isinstance(choice, NamedTool):
        return
    tool = (settings.tools_by_name or {}).get(choice.name)
    if context.strict and tool and (tool.skill or (tool.deferred and case.search)):
        problem = f"tool_choice cannot force {tool.name}, which is a skill or is deferred. Write required."
        context.problems.add(entry.locate("tool_choice"), problem)


def _read_messages(spec: CaseSpec, entry: Entry, problems: Problems) -> list[Message]:
    """The history, and then the ask."""
    messages = [] if spec.history is None else read_history(spec.history, entry.locate("history"), problems)
    if len(spec.ask) > 1:
        _check_wordings(spec.ask, entry, problems)
    if not spec.ask or not spec.ask[0].strip():
        return messages
    # After a history, `ask: null` means no ask. With none, it can only be the word itself.
    if messages and is_blank(entry.raw["ask"]):
        return messages
    return [*messages, Message(role="user", text=spec.ask[0])]


def _check_wordings(wordings: list[str], entry: Entry, problems: Problems) -> None:
    seen = set()
    for index, wording in enumerate(wordings):
        if not wording.strip():
            problems.add(entry.locate("ask", index), "This wording is blank. Write it, or remove it.")
        elif wording in seen:
            problems.add(entry.locate("ask", index), "This wording is repeated. Keep one, or set repeats.")
        seen.add(wording)


def _min_score(settings: CaseSettings) -> float:
    if settings.min_score is not None:
        return settings.min_score
    # A sample case never decides anything alone.
    return 0.0 if settings.sample else 1.0


def _awaits_reply(messages: list[Message]) -> bool:
    """Whether the conversation ends with the user's words or with a tool's result."""
    if not messages:
        return False
    return messages[-1].role == "user" or bool(messages[-1].calls)


def _agent_context(spec: CaseSpec, settings: CaseSettings) -> AgentContext:
    if spec.tool_choice == "auto" and settings.context.tool_choice:
        return replace(settings.context, tool_choice=None)
    return settings.context


def _never(
    spec: CaseSpec, settings: CaseSettings, labels: tuple[Label, ...], entry: Entry, context: LoadContext
) -> frozenset[str]:
    if not settings.never:
        return NO_NAMES
    expected: set[str] = set()
    for label in labels:
        if label.expected:
            expected |= label.tools
    names = names_of(settings.tools, *settings.distractors.values())
    own: set[str] = set()
    for name in spec.never or ():
        own.update(skills_loaded_by(name, settings) or [names.full_name(name, None, context)])
    if settings.steps is None:
        for name in sorted(own & expected):
            context.problems.add(entry.locate("never"), f"{name} is under both expect and never. Remove it from one.")
    # A suite's ban cannot be meant for the case that asks for that very tool.
    return frozenset(settings.never).difference(expected).union(own)


def _preamble(settings: CaseSettings, labels: tuple[Label, ...], never: frozenset[str]) -> Mapping[str, ToolResult]:
    """A call that the case expects or forbids is never passed over."""
    if not settings.preamble:
        return NOTHING
    preamble = {}
    for name in settings.preamble:
        if name not in never and not any(label.expected and name in label.tools for label in labels):
            preamble[name] = (settings.results.get(name) or (PREAMBLE_RESULT,))[0]
    return preamble


def _steps(spec: CaseSpec, settings: CaseSettings, entry: Entry, problems: Problems) -> Steps | None:
    if settings.steps is None:
        return None
    says = None
    if spec.says is not None:
        if spec.goal == "reach" and "goal" in spec.keys_set:
            problems.add(
                entry.locate("says"), "says tests the final text, and goal: reach ends before it. Remove goal."
            )
        with problems.catching(entry.locate("says")):
            says = read_says(spec.says)
    return Steps(
        limit=settings.steps,
        results=settings.results,
        must_stop=spec.goal == "stop" or says is not None,
        max_same_calls=settings.max_same_calls,
        says=says,
    )


def _check_no_key_needs_steps(spec: CaseSpec, settings: CaseSettings, entry: Entry, problems: Problems) -> None:
    if "steps" in entry.raw and not (spec.says and is_blank(entry.raw["steps"])):
        # Its value was blank or wrong, so "add steps" would be no help. But says must never go untested in silence.
        return
    for key in _KEYS_THAT_NEED_STEPS:
        if key in entry.raw and key in spec.keys_set and not (key == "results" and settings.preamble):
            problems.add(entry.locate(key), f"{key} has no effect without steps. Add steps: 4.")
            return


def _check_tool_names(spec: CaseSpec, settings: CaseSettings, entry: Entry, problems: Problems) -> None:
    tools = settings.tools_by_name
    if tools is None:
        return
    choice = spec.tool_choice
    if choice and choice not in names_of(settings.tools) and choice not in _TOOL_CHOICE_MODES:
        remedy = suggest(choice, [*_TOOL_CHOICE_MODES, *tools])
        problems.add(entry.locate("tool_choice"), f"tool_choice names no offered tool. {remedy}")
    if spec.never or spec.results or spec.preamble:
        check_named_tools(entry, names_for((*settings.tools, *settings.all_distractors())), problems)


def names_for(tools: Tools) -> set[str]:
    """Every name by which a suite may mean one of these."""
    names = {name for tool in tools for name in (tool.name, tool.bare_name)}
    return names | Toolset(tools).skill_loaders.keys()


def check_named_tools(entry: Entry, offered: set[str], problems: Problems) -> None:
    """Report names under `never`, `preamble` or `results` that no tool has. A misspelt one would do nothing."""
    for key in ("never", "preamble", "results"):
        for name in _names_under(key, entry.raw.get(key)):
            if isinstance(name, str) and name not in offered:
                remedy = suggest(name, sorted(offered))
                problems.add(entry.locate(key, name), f"{key}: {name} names no offered tool. {remedy}")


def _names_under(key: str, value: Any) -> list[Any]:
    if isinstance(value, list | dict):
        return list(value)
    if key != "results" and value and not is_blank(value):
        return [value]
    return []
