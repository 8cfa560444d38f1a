"""Reads `expect` and `accept`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from toolselect.core.labels import NO_TOOL, Label, Labels, all_of
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.suite.cases.pins import check_pins, read_pins
from toolselect.suite.cases.skill_names import as_skill_label, skills_loaded_by
from toolselect.suite.context import LoadContext
from toolselect.suite.defaults import CaseSettings
from toolselect.suite.parsing.located import Entry, as_list, is_blank, locate, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import AllSpec, LabelSpec
from toolselect.suite.tools.names import names_of
from toolselect.wording import keyword_meant, suggest

FULL_CREDIT = 1.0
HALF_CREDIT = 0.5


def read_labels(entry: Entry, settings: CaseSettings, context: LoadContext) -> Labels:
    """The labels of a case. They may name its tools and its distractors."""
    name = entry.raw.get("expect")
    # Most cases only name one of their tools.
    is_a_tool = isinstance(name, str) and name in (settings.tools_by_name or ()) and not is_blank(name)
    if is_a_tool and "accept" not in entry.raw and not skills_loaded_by(str(name), settings):
        return _only(str(name))
    return _read_labels(entry, settings, context)


@lru_cache(maxsize=1 << 14)
def _only(tool: str) -> Labels:
    return Labels([Label(tool=tool)])


def _read_labels(entry: Entry, settings: CaseSettings, context: LoadContext) -> Labels:
    _check_has_expect(entry, context.problems)
    labels: list[Label] = []
    for key in ("expect", "accept"):
        for raw, location in _label_entries(entry, key):
            read = _read_all if _is_all(raw) else _read_label
            label = read(raw, location, settings, context, expected=key == "expect")
            if any(label.tool == other.tool and _pins_of(label) == _pins_of(other) for other in labels):
                context.problems.add(location, f"{label.tool} is labelled twice in this case. Keep one of them.")
            labels.append(label)
    return Labels(labels)


def _pins_of(label: Label) -> list[dict[str, Any]]:
    return [call.pins for call in label.calls]


def _is_all(raw: Any) -> bool:
    return isinstance(raw, dict) and "all" in raw


def _read_all(raw: Any, location: Location, settings: CaseSettings, context: LoadContext, *, expected: bool) -> Label:
    problems = context.problems
    spec = problems.validate(AllSpec, raw, location)
    parts = []
    for item, item_location in _label_entries(Entry(raw=raw, location=location), "all"):
        part = _read_label(item, item_location, settings, context, expected=True)
        if part.tool == NO_TOOL:
            problems.add(item_location, "all lists calls, and none is no call. Remove it.")
        parts.append(replace(part, expected=expected))
    if not parts:
        problems.add(location, "all is empty. List the calls that the reply must hold.")
    credit = _read_credit(spec, location, problems, expected=expected)
    return all_of(parts, credit=credit, expected=expected)


def _check_has_expect(entry: Entry, problems: Problems) -> None:
    if as_list(entry.raw.get("expect")):
        return
    if "expect" in entry.raw:
        cause = "expect is blank"
    elif any(keyword_meant(key, ["expect"]) for key in entry.raw):
        # The misspelt key is already reported as unknown.
        return
    else:
        cause = "This case has no expect"
    problems.add(entry.locate("expect"), f"{cause}. Name the right first tool, or write none.")


def _label_entries(entry: Entry, key: str) -> Iterator[tuple[Any, Location]]:
    """Each label under `key`, with the short forms written out: a bare name, and `{name: credit}` under accept."""
    for item, location in located_items(entry.raw.get(key), entry.locate(key)):
        if isinstance(item, str):
            yield {"tool": item}, location
        elif (
            key == "accept" and isinstance(item, dict) and "tool" not in item and not isinstance(item.get("all"), list)
        ):
            for name, credit in item.items():
                yield {"tool": name, "credit": credit}, locate(item, location, name)
        else:
            yield item, location


def _read_label(raw: Any, location: Location, settings: CaseSettings, context: LoadContext, *, expected: bool) -> Label:
    problems = context.problems
    spec = problems.validate(LabelSpec, raw, location)
    name = _read_tool_name(spec, location, settings, context)
    tool = _tool_named(name, settings)
    credit = _read_credit(spec, location, problems, expected=expected)
    pins = read_pins(spec.pins, name, tool, location, problems)
    if pins and tool is not None and context.strict:
        check_pins(pins, tool, location, problems)
    label = Label(tool=name, credit=credit, pins=pins, expected=expected)
    if skills := skills_loaded_by(name, settings):
        label = as_skill_label(label, settings)
        if label.tool not in skills and context.strict:
            problems.add(location, f"Name one of the skills, as skill:NAME. {suggest(label.tool, skills)}")
    return label


def _read_tool_name(spec: LabelSpec, location: Location, settings: CaseSettings, context: LoadContext) -> str:
    name = spec.tool.strip()
    tools = settings.tools_by_name
    if name in (tools or ()) or skills_loaded_by(name, settings):
        return name
    if name.lower() == NO_TOOL:
        return NO_TOOL
    # A bare name means the suite's own tool before it means a distractor.
    for names in (names_of(settings.tools), names_of(*settings.distractors.values())):
        if name in names:
            return names.full_name(name, location, context)
    if not name:
        context.problems.add(location, "This label is blank. Name a tool, or write none.")
    elif tools is not None and context.strict:
        context.problems.add(location, _names_no_tool(name, tools, settings.all_distractors()))
    return name


def _names_no_tool(name: str, own_names: Iterable[str], distractors: Iterable[Tool]) -> str:
    known = [*own_names, *dict.fromkeys(tool.name for tool in distractors), NO_TOOL]
    return f"The label {name} names no offered tool. {suggest(name, known)}"


def _tool_named(name: str, settings: CaseSettings) -> Tool | None:
    if settings.tools_by_name and name in settings.tools_by_name:
        return settings.tools_by_name[name]
    if name == NO_TOOL:
        return None
    return next((tool for tool in settings.all_distractors() if tool.name == name), None)


def _read_credit(spec: LabelSpec | AllSpec, location: Location, problems: Problems, *, expected: bool) -> float:
    if expected:
        if spec.credit is not None:
            problems.add(location, "An expected tool earns a whole point. Put a weighted label under accept.")
        return FULL_CREDIT
    if spec.credit is None:
        return HALF_CREDIT
    return spec.credit
