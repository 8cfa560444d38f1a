"""Finds what a change does to the tests themselves: what it relabels, weakens or stops testing."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import chain

from msgspec import Struct

from toolselect.core.case import Case, Steps
from toolselect.core.labels import Label
from toolselect.core.matchers import as_written
from toolselect.core.suite import Suite
from toolselect.jobs.compare.base_cases import Counterparts
from toolselect.jobs.compare.base_models import former_entry
from toolselect.jobs.compare.renames import ToolChanges
from toolselect.suite.selection import Selection
from toolselect.wording import listing, number


class ChangeKind(StrEnum):
    """How a test was changed."""

    RELABELLED = "relabelled"
    REMOVED_CASE = "removed_case"
    REMOVED_MODEL = "removed_model"
    REMOVED_CONDITION = "removed_condition"
    WEAKENED = "weakened"


class ChangedTest(Struct, frozen=True, kw_only=True):
    """One change to what is tested. Like a deleted unit test, it is for a reviewer to judge, and fails nothing."""

    kind: ChangeKind
    name: str
    """Of the case, the model, the condition or the suite."""
    detail: str = ""
    case: str | None = None
    """For a condition that only one case has lost."""


def find_changed_tests(base: Suite, head: Suite, cases: Counterparts, selection: Selection) -> list[ChangedTest]:
    """`head` is the whole suite, whatever the selection."""
    changes = [ChangedTest(kind=ChangeKind.REMOVED_CASE, name=case_id) for case_id in cases.removed]
    changes += _suite_changes(base, head)
    for case, former in cases.former.items():
        if selection.tags and _has_any_tag(former, selection) and not _has_any_tag(case, selection):
            changes.append(ChangedTest(kind=ChangeKind.REMOVED_CASE, name=case.id, detail="it lost the selected tag"))
        tools = cases.changes_between(former, case)
        if tools.is_relabelled(former.labels, case.labels):
            detail = f"from {_labels(former.labels)} to {_labels(case.labels)}"
            changes.append(ChangedTest(kind=ChangeKind.RELABELLED, name=case.id, detail=detail))
        changes += _lost_conditions(former, case, head)
        changes += _distractor_changes(former, case, head)
        for detail in chain(_withheld_tools(former, case, head), _weakenings(former, case, tools)):
            changes.append(ChangedTest(kind=ChangeKind.WEAKENED, name=case.id, detail=detail))
    return sorted(dict.fromkeys(changes), key=lambda change: list(ChangeKind).index(change.kind))


def _has_any_tag(case: Case, selection: Selection) -> bool:
    return not set(case.tags).isdisjoint(selection.tags)


def _labels(labels: tuple[Label, ...]) -> str:
    text = " or ".join(label.written for label in labels if label.expected)
    second_choices = [f"{label.written} for {number(label.credit)}" for label in labels if not label.expected]
    if second_choices:
        text += f" (accepting {listing(second_choices)})"
    return text


def _removed_models(base: Suite, head: Suite) -> Iterator[ChangedTest]:
    successors = {former_entry(model, base, head): model for model in head.models}
    for model in base.models:
        if model not in successors:
            yield ChangedTest(kind=ChangeKind.REMOVED_MODEL, name=model.name)
        elif not any(model.is_same_as(other) for other in head.models):
            detail = f"{successors[model].name} is now another model"
            yield ChangedTest(kind=ChangeKind.REMOVED_MODEL, name=model.string, detail=detail)


def _suite_changes(base: Suite, head: Suite) -> Iterator[ChangedTest]:
    yield from _removed_models(base, head)
    for condition in base.conditions:
        if condition not in head.conditions:
            yield ChangedTest(kind=ChangeKind.REMOVED_CONDITION, name=condition)
    if head.repeats < base.repeats:
        detail = f"repeats went from {base.repeats} to {head.repeats}"
        yield ChangedTest(kind=ChangeKind.WEAKENED, name=head.name, detail=detail)
    if base.shuffled and not head.shuffled:
        yield ChangedTest(kind=ChangeKind.WEAKENED, name=head.name, detail="the tools are no longer shuffled")


def _lost_conditions(former: Case, case: Case, head: Suite) -> Iterator[ChangedTest]:
    for condition in former.conditions:
        # A condition that the whole suite has lost is named once.
        if condition in head.conditions and not case.is_asked_in(condition):
            yield ChangedTest(kind=ChangeKind.REMOVED_CONDITION, name=condition, case=case.id)


def _distractor_changes(former: Case, case: Case, head: Suite) -> Iterator[ChangedTest]:
    for condition, old in former.distractors.items():
        new = case.distractors.get(condition)
        if new is None:
            continue
        offered = {tool.name for tool in (*new, *case.tools)}
        if gone := [tool.name for tool in old if tool.name not in offered]:
            is_shared = new is head.distractors.get(condition)
            name = condition if is_shared else case.id
            yield ChangedTest(kind=ChangeKind.WEAKENED, name=name, detail=f"{listing(gone)} left the distractors")


def _withheld_tools(former: Case, case: Case, head: Suite) -> Iterator[str]:
    """A case gets easier when it is no longer offered tools that the suite still has."""
    if case.tools is head.tools:
        return
    still_in_suite = {tool.name for tool in head.tools} - {tool.name for tool in case.tools}
    if withheld := [tool.name for tool in former.tools if tool.name in still_in_suite]:
        yield f"it is no longer offered {listing(withheld)}"


def _weakenings(former: Case, case: Case, tools: ToolChanges) -> Iterator[str]:
    yield from _evidence_weakenings(former, case)
    if case.tool_choice and not former.tool_choice:
        yield f"tool_choice is now {case.tool_choice}"
    if passed_over := [name for name in case.preamble if tools.old_name(name) not in former.preamble]:
        yield f"{listing(passed_over)} joined the preamble"
    dropped = [*_lifted_bans(former, case, tools), *_changed_says(former, case)]
    if former.steps and not case.steps:
        # What went with the steps is part of the same change.
        yield "; ".join(["it is no longer followed past its first call", *dropped])
    else:
        yield from dropped
    if former.steps and case.steps:
        yield from _step_weakenings(former.steps, case.steps)


def _evidence_weakenings(former: Case, case: Case) -> Iterator[str]:
    if case.sample and not former.sample:
        yield "it is now a sample"
    elif former.repeats and (case.repeats or 0) < former.repeats:
        yield f"its own repeats were {former.repeats}"
    if case.min_score < former.min_score and case.sample == former.sample:
        yield f"min_score went from {number(former.min_score)} to {number(case.min_score)}"


def _lifted_bans(former: Case, case: Case, tools: ToolChanges) -> Iterator[str]:
    # A ban on a tool that is gone has nothing left to test.
    gone = tools.old.keys() - tools.new.keys() - set(tools.renamed.values())
    if allowed := former.never - {tools.old_name(name) for name in case.never} - gone:
        yield f"{listing(sorted(allowed))} left never"


def _changed_says(former: Case, case: Case) -> Iterator[str]:
    old = former.steps.says if former.steps else None
    new = case.steps.says if case.steps else None
    if old and not new:
        yield "says was dropped"
    elif old and new != old:
        yield f"says went from {as_written(old)} to {as_written(new)}"


def _step_weakenings(old: Steps, new: Steps) -> Iterator[str]:
    if old.must_stop != new.must_stop:
        yield f"its goal is now {'stop' if new.must_stop else 'reach'}"
    if new.limit > old.limit:
        yield f"steps went from {old.limit} to {new.limit}"
    if new.max_same_calls > old.max_same_calls:
        yield f"max_same_calls went from {old.max_same_calls} to {new.max_same_calls}"
