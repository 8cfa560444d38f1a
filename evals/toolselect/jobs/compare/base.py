"""Builds the old side of a comparison: the new cases and labels, asked against the old tools and prompt."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.core.tools import NamedTool
from toolselect.errors import InputError
from toolselect.files.git import Commit
from toolselect.jobs.compare.renames import ToolChanges
from toolselect.recordings.store import Store
from toolselect.suite.load import find_suite, load_suite


@dataclass
class Base:
    name: str
    suite: Suite | None
    """None where the suite did not exist yet."""
    store: Store
    files_without_history: list[str] = field(default_factory=list)


def load_base(head: Suite, named: str) -> Base:
    if Path(named).suffix.lower() in (".yaml", ".yml", ".json"):
        suite = load_suite(find_suite(named), strict=False)
        return Base(suite.path.name, suite, Store.read(suite.recordings))
    commit = Commit(head.path.parent, named)
    name = commit.sha[:7] if commit.sha.startswith(named) else f"{named} ({commit.sha[:7]})"
    if (path := commit.former_path(head.path)) is None:
        return Base(name, None, Store(head.recordings, ()))
    try:
        suite = load_suite(path, commit, strict=False)
        return Base(name, suite, Store.read(suite.recordings, commit), sorted(commit.read_from_disk))
    except InputError as error:
        raise InputError(f"The base, {name}, cannot be read. Choose a commit where it can.\n{error}") from error


@dataclass
class Counterparts:
    old: dict[Case, Case] = field(default_factory=dict)
    """For each new case, the case as the old side is asked it."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    reworded: list[str] = field(default_factory=list)
    own_labels: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Cases that the old tools cannot answer and that have no old labels."""


def counterparts(base: Suite, head: Suite, selected: tuple[Case, ...]) -> Counterparts:
    former = _former_cases(base, head)
    kept = set(former.values())
    found = Counterparts(removed=[case.id for case in base.cases if case not in kept])
    tools_of = cache(ToolChanges)
    for case in selected:
        before = former.get(case)
        old = _with_old_setting(case, before, base, head)
        changes = tools_of(old.tools, case.tools)
        labels = changes.old_labels(case.labels, before.labels if before else ())
        if before is None:
            found.added.append(case.id)
        elif (repr(before.messages), before.tool_choice) != (repr(case.messages), case.tool_choice):
            found.reworded.append(case.id)
        choice = case.tool_choice
        if isinstance(choice, NamedTool):
            choice = NamedTool(changes.renamed.get(choice.name, choice.name))
        if not any(label.expected for label in labels) or (
            isinstance(choice, NamedTool) and choice.name not in changes.old
        ):
            found.left_out.append(case.id)
            continue
        if labels != case.labels:
            found.own_labels.append(case.id)
        found.old[case] = _with_old_names(replace(old, labels=labels, tool_choice=choice), before, changes)
    return found


def _former_cases(base: Suite, head: Suite) -> dict[Case, Case]:
    """Pairs cases one to one: by id, then by all that they ask, then by the request alone."""
    ways: list[Callable[[Case], object]] = [
        lambda case: case.id,
        lambda case: (repr(case.messages), case.system, case.expected),
        lambda case: (repr(case.messages), case.system),
        lambda case: (repr(case.messages), case.expected),
        lambda case: repr(case.messages),
    ]
    former: dict[Case, Case] = {}
    for identity in ways:
        taken = set(former.values())
        free = {identity(case): case for case in reversed(base.cases) if case not in taken}
        former |= {case: old for case in head.cases if case not in former and (old := free.pop(identity(case), None))}
    return former


def _with_old_setting(case: Case, before: Case | None, base: Suite, head: Suite) -> Case:
    """What a new case has of its own is the same on both sides. What it takes from the suite is the old suite's."""
    tools = before.tools if before else base.tools if case.tools is head.tools else case.tools
    system = before.system if before else base.system if case.system == head.system else case.system
    distractors = {}
    for name, extra in case.distractors.items():
        inherited = base.distractors if extra is head.distractors.get(name) else {}
        old_extra = (before.distractors if before else inherited).get(name)
        names = {tool.name for tool in tools}
        distractors[name] = old_extra or tuple(tool for tool in extra if tool.name not in names)
    steps = case.steps
    if steps:
        shared = {name: r for name, r in base.results.items() if steps.results.get(name) == head.results.get(name)}
        own = before.steps.results if before and before.steps else shared
        # A result that the new side dropped is a gap in the suite, and no fault of the model's.
        offered = {tool.name for tool in case.tools}
        own = {name: canned for name, canned in own.items() if name in steps.results or name not in offered}
        steps = replace(steps, results={**steps.results, **own})
    return replace(case, tools=tools, system=system, distractors=distractors, steps=steps)


def _with_old_names(case: Case, before: Case | None, changes: ToolChanges) -> Case:
    if changes.old.keys() == changes.new.keys():
        return case
    renamed, steps = changes.renamed, case.steps
    messages = tuple(
        replace(message, calls=tuple(replace(call, name=renamed.get(call.name, call.name)) for call in message.calls))
        for message in case.messages
    )
    if steps:
        gone = (before.steps.never if before and before.steps else frozenset()) - changes.new.keys()
        results = {renamed[name]: canned for name, canned in steps.results.items() if name in renamed}
        never = gone | {renamed.get(name, name) for name in steps.never}
        steps = replace(steps, results={**results, **steps.results}, never=never)
    return replace(case, messages=messages, steps=steps)
