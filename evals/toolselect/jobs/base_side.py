"""Builds the old side of a comparison: the new cases and labels, asked against the old tools and prompt."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from toolselect.errors import InputError
from toolselect.recordings.store import Store
from toolselect.suite import schemas
from toolselect.suite.git import Commit
from toolselect.suite.load import find_suite, load_suite
from toolselect.suite.model import NO_TOOL, Case, Label, Suite, Tools


@dataclass
class Base:
    name: str
    suite: Suite | None
    """None where the suite did not exist yet."""
    store: Store | None


def load_base(head: Suite, named: str) -> Base:
    if Path(named).suffix in (".yaml", ".yml", ".json") or Path(named).is_file():
        suite = load_suite(find_suite(named), check_labels=False)
        return Base(suite.path.name, suite, Store.read(suite.recordings))
    commit = Commit(head.path.parent, named)
    name = commit.sha[:7] if commit.sha.startswith(named) else f"{named} ({commit.sha[:7]})"
    if (path := commit.former_path(head.path)) is None:
        return Base(name, None, None)
    try:
        suite = load_suite(path, commit, check_labels=False)
        return Base(name, suite, Store.read(suite.recordings, commit))
    except InputError as error:
        raise InputError(f"The base, {name}, cannot be read. Choose a commit where it can.\n{error}") from error


@dataclass
class Counterparts:
    old: dict[Case, Case] = field(default_factory=dict)
    """For each new case, the case as the old side is asked it."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    own_labels: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Cases that the old tools cannot answer and that have no old labels."""


def counterparts(base: Suite, head: Suite, selected: tuple[Case, ...]) -> Counterparts:
    by_id = {case.id: case for case in base.cases}
    ids = {case.id for case in head.cases}
    by_request = {repr(case.messages): case for case in base.cases if case.id not in ids}
    former = {case: by_id.get(case.id) or by_request.get(repr(case.messages)) for case in head.cases}
    kept = set(former.values())
    found = Counterparts(removed=[case.id for case in base.cases if case not in kept])
    tools_of = cache(_ToolChanges)
    for case in selected:
        before = former[case]
        old = _with_old_setting(case, before, base, head)
        changes = tools_of(old.tools, case.tools)
        labels = changes.old_labels(case.labels, before.labels if before else ())
        if before is None:
            found.added.append(case.id)
        choice = changes.renamed.get(case.tool_choice or "", case.tool_choice)
        if not any(label.expected for label in labels) or choice not in (None, "required", "none", *changes.old):
            found.left_out.append(case.id)
            continue
        if labels != case.labels:
            found.own_labels.append(case.id)
        found.old[case] = _with_old_names(replace(old, labels=labels, tool_choice=choice), before, changes)
    return found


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
        steps = replace(
            steps, results={**steps.results, **(before.steps.results if before and before.steps else shared)}
        )
    return replace(case, tools=tools, system=system, distractors=distractors, steps=steps)


def _with_old_names(case: Case, before: Case | None, changes: "_ToolChanges") -> Case:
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


class _ToolChanges:
    def __init__(self, old: Tools, new: Tools) -> None:
        self.old = {tool.name: tool for tool in old}
        self.new = {tool.name: tool for tool in new}
        self.renamed: dict[str, str] = {}
        """From new names to old ones, where the description or the schema gives the tool away."""
        gone = [tool for tool in old if tool.name not in self.new]
        for tool in (tool for tool in new if tool.name not in self.old):
            same = [was for was in gone if was.description and was.description == tool.description] or [
                was
                for was in gone
                if schemas.properties(was.parameters) and json.dumps(was.parameters) == json.dumps(tool.parameters)
            ]
            if len(same) == 1:
                self.renamed[tool.name] = same[0].name
        # A merged tool may keep the wording of one of its parts, and is no rename of it.
        if len(gone) != len(self.renamed) and len(gone) > sum(tool.name not in self.old for tool in new):
            self.renamed = {}

    def old_labels(self, new_labels: tuple[Label, ...], former: tuple[Label, ...]) -> tuple[Label, ...]:
        """The new labels wherever the old tools can meet them, so that a relabelling is never an improvement."""
        carried = [replace(label, tool=self.renamed.get(label.tool, label.tool)) for label in new_labels]
        usable = [label for label in carried if self._can_meet(label)]
        if len(usable) == len(carried):
            return tuple(usable)
        needs_best = not any(label.expected for label in usable)
        still_there = {*self.new, *self.renamed.values(), NO_TOOL}
        stand_ins = [label for label in former if (label.expected and needs_best) or label.tool not in still_there]
        return (*usable, *stand_ins)

    def _can_meet(self, label: Label) -> bool:
        if label.tool not in self.old:
            return label.tool == NO_TOOL
        old, new = (
            schemas.properties(t[label.tool].parameters) if label.tool in t else {} for t in (self.old, self.new)
        )
        for name, value in label.pins.items():
            options = old[name].get("enum") if isinstance(old.get(name), dict) else None
            if (name in new and name not in old) or (isinstance(options, list) and value not in options):
                return False
        return True
