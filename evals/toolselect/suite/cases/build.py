"""Builds cases from their entries."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from toolselect.core.case import Case, Steps
from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.core.messages import Message
from toolselect.core.tools import NamedTool, ToolChoice
from toolselect.suite.cases.history import read_history
from toolselect.suite.cases.labels import read_labels
from toolselect.suite.context import LoadContext
from toolselect.suite.defaults import Settings, override
from toolselect.suite.parsing.located import is_blank, locate
from toolselect.suite.spec import CaseSpec
from toolselect.wording import suggest

_CHOICES = ("auto", "required", "none")
_NEED_STEPS = ("results", "never", "goal", "max_same_calls")


def read_cases(entries: Sequence[tuple[Json, Location]], defaults: Settings, context: LoadContext) -> tuple[Case, ...]:
    named: dict[str, Location] = {}
    for raw, location in entries:
        if (
            isinstance(raw.get("id"), str | int | float)
            and not is_blank(raw["id"])
            and (name := str(raw["id"]).strip())
        ):
            if name in named:
                problem = f"The id {name} is repeated (first at {named[name]}). Give each case its own."
                context.problems.add(locate(raw, location, "id"), problem)
            named.setdefault(name, location)
    return _with_ids([case for raw, location in entries if (case := _case(raw, location, defaults, context))])


def _case(raw: Json, location: Location, defaults: Settings, context: LoadContext) -> Case | None:
    problems = context.problems
    before = len(problems.found)
    spec = problems.validate(CaseSpec, raw, location)
    messages = read_history(spec.history, locate(raw, location, "history"), problems)
    if spec.ask and spec.ask.strip() and not (messages and is_blank(raw["ask"])):
        messages.append(Message("user", spec.ask))
    elif len(problems.found) == before and not (messages and (messages[-1].calls or messages[-1].role == "user")):
        problems.add(locate(raw, location, "ask"), "This case has no ask. Write what the user says.")
    settings = override(defaults, spec, raw, location, context)
    if not settings.has_tools:
        problems.add(Location(context.path, 1), "There are no tools. Add tools: with a file, a server or a list.")
    labels = read_labels(raw, location, settings.by_name, context)
    if settings.by_name is not None and context.strict:
        _check_tool_names(spec, settings, raw, location, context)
    if (
        settings.steps is None
        and (stray := [key for key in _NEED_STEPS if key in spec.model_fields_set])
        and "steps" not in raw
    ):
        problems.add(locate(raw, location, stray[0]), f"{stray[0]} has no effect without steps. Add steps: 4.")
    if not any(message.role == "user" for message in messages):
        return None
    steps = None
    if settings.steps:
        never = frozenset(settings.never)
        if not spec.never:
            # A suite's ban cannot be meant for the case that asks for that very tool.
            never -= {label.tool for label in labels if label.expected}
        steps = Steps(settings.steps, settings.results, spec.goal == "stop", never, settings.max_same_calls)
    return Case(
        id=(spec.id or "").strip(),
        messages=tuple(messages),
        labels=labels,
        system=settings.system,
        tools=settings.tools,
        distractors=settings.distractors,
        location=locate(raw, location, "id"),
        tool_choice=_tool_choice(spec.tool_choice),
        steps=steps,
        note=spec.note,
        tags=tuple(dict.fromkeys(spec.tags)),
        min_score=settings.min_score,
    )


def _tool_choice(written: str | None) -> ToolChoice | None:
    match written:
        case None | "" | "auto":
            return None
        case "required":
            return "required"
        case "none":
            return "none"
    return NamedTool(written)


def _check_tool_names(spec: CaseSpec, settings: Settings, raw: Json, location: Location, context: LoadContext) -> None:
    real = settings.by_name or {}
    if spec.tool_choice and spec.tool_choice not in real and spec.tool_choice not in _CHOICES:
        remedy = suggest(spec.tool_choice, [*_CHOICES, *real])
        context.problems.add(locate(raw, location, "tool_choice"), f"tool_choice names no offered tool. {remedy}")
    if spec.never or spec.results:
        offered = {*real, *(tool.name for tools in settings.distractors.values() for tool in tools)}
        check_names(raw, location, offered, context)


def check_names(raw: Json, location: Location, offered: set[str], context: LoadContext) -> None:
    """A misspelt name under `never` or `results` would do nothing, in silence."""
    for key in ("never", "results"):
        value = None if is_blank(raw.get(key)) else raw[key]
        for name in value if isinstance(value, list | dict) else [value] if value and key == "never" else []:
            if isinstance(name, str) and name not in offered:
                problem = f"{key}: {name} names no offered tool. {suggest(name, sorted(offered))}"
                context.problems.add(locate(raw, location, key, name), problem)


def _with_ids(cases: list[Case]) -> tuple[Case, ...]:
    """Cases that ask the same thing are told apart by their labels, and only true twins by a number."""
    derived = {case: _derived_id(case, repr(_said(case))) for case in cases if not case.id}
    uses = Counter(derived.values())
    twins: Counter[str] = Counter()
    taken = {case.id for case in cases}
    result = []
    for case in cases:
        if case in derived:
            stem = name = derived[case]
            if uses[stem] > 1:
                stem = name = _derived_id(case, repr((_said(case), case.expected, [tool.name for tool in case.tools])))
            while name in taken:
                twins[stem] += 1
                name = f"{stem}-{twins[stem] + 1}"
            taken.add(name)
            case = replace(case, id=name)
        result.append(case)
    return tuple(result)


def _said(case: Case) -> list[tuple[str, list[str]]]:
    return [(message.text, [call.name + call.result.text for call in message.calls]) for message in case.messages]


def _derived_id(case: Case, identity: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", case.ask[:200].lower())[:5])[:40].strip("-")
    return f"{words or 'case'}-{hashlib.sha256(identity.encode()).hexdigest()[:4]}"
