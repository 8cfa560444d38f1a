"""Builds the base's cases: the head's requests and labels, asked against the base's tools and prompt."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.case import Case, Steps
from toolselect.core.labels import Labels
from toolselect.core.messages import Message, ToolResult, conversation_key
from toolselect.core.suite import Suite
from toolselect.core.tools import NamedTool, Tools
from toolselect.jobs.compare.renames import ToolChanges


class Counterparts(Struct):
    """How the head's cases correspond to the base's. The lists hold ids."""

    old: dict[Case, Case] = field(default_factory=dict)
    """For each case of the head, the case as the base is asked it."""
    former: dict[Case, Case] = field(default_factory=dict)
    """For each case of the whole head that the base had too, the base's own."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    reworded: list[str] = field(default_factory=list)
    own_labels: list[str] = field(default_factory=list)
    """Cases that each side scores by labels of its own, because tools were renamed or merged."""
    left_out: list[str] = field(default_factory=list)
    """Cases that the old tools cannot answer and that have no old labels."""
    tool_changes: Callable[[Tools, Tools], ToolChanges] = field(default_factory=lambda: cache(ToolChanges))
    """Works out the renames between two lists once, since most cases share them."""

    def changes_between(self, old: Case, new: Case) -> ToolChanges:
        """The changes to the tools that a case's labels and `never` may name."""
        if old.labelled_distractors or new.labelled_distractors or _bans_distractor(old) or _bans_distractor(new):
            return self.tool_changes(old.tools_and_distractors, new.tools_and_distractors)
        return self.tool_changes(old.tools, new.tools)


def _bans_distractor(case: Case) -> bool:
    return bool(case.never) and not case.never <= {tool.name for tool in case.tools}


def find_counterparts(base: Suite, head: Suite, selected: tuple[Case, ...]) -> Counterparts:
    former_cases = _match_cases(base, head)
    kept = set(former_cases.values())
    counterparts = Counterparts(former=former_cases, removed=[case.id for case in base.cases if case not in kept])
    for case in selected:
        former = former_cases.get(case)
        old = _in_base_setting(case, former, base, head)
        translated = _with_old_names(old, former, counterparts.changes_between(old, case))
        if not _share_a_condition(translated, case, former):
            translated = None
        if former is None:
            counterparts.added.append(case.id)
        elif _is_reworded_beyond_renames(former, case, translated):
            counterparts.reworded.append(case.id)
        if translated is None:
            counterparts.left_out.append(case.id)
            continue
        if translated.labels != case.labels:
            counterparts.own_labels.append(case.id)
        counterparts.old[case] = translated
    return counterparts


def _share_a_condition(old: Case | None, case: Case, former: Case | None) -> bool:
    """Whether any condition offers both sides a right answer. Only a label that names a distractor can prevent it."""
    if old is None:
        return False
    if case.expects_distractor or (former and former.expects_distractor):
        return any(map(case.is_asked_in, old.answerable_conditions))
    return True


def _is_reworded_beyond_renames(former: Case, case: Case, translated: Case | None) -> bool:
    return _is_reworded(former, case) and _is_reworded(former, translated or case)


def _is_reworded(former: Case, case: Case) -> bool:
    if former.tool_choice != case.tool_choice:
        return True
    # Calls need the slower test below, since Python takes an argument of 1 and one of true as equal.
    if former.conversations == case.conversations and not any(message.calls for message in case.messages):
        return False
    still_asked = set(map(conversation_key, case.conversations))
    return not still_asked.issuperset(map(conversation_key, former.conversations))


def _match_cases(base: Suite, head: Suite) -> dict[Case, Case]:
    """Pairs each case of the head with at most one of the base: by id, then by less and less of its content."""
    identities: list[Callable[[Case], object]] = [
        lambda case: case.id,
        lambda case: (conversation_key(case.messages), case.system, case.expected),
        lambda case: (conversation_key(case.messages), case.system),
        lambda case: (conversation_key(case.messages), case.expected),
        lambda case: conversation_key(case.messages),
        lambda case: tuple(tuple(re.findall(r"\w+", message.text.casefold())) for message in case.messages),
    ]
    matches: dict[Case, Case] = {}
    for identity in identities:
        if len(matches) == len(head.cases):
            break
        taken = set(matches.values())
        free: dict[object, Case] = {}
        for case in base.cases:
            if case not in taken:
                free.setdefault(identity(case), case)
        for case in head.cases:
            if case not in matches and identity(case) in free:
                matches[case] = free.pop(identity(case))
    return matches


def _in_base_setting(case: Case, former: Case | None, base: Suite, head: Suite) -> Case:
    """What a new case has of its own is the same on both sides. What it takes from the suite is the base suite's."""
    if former:
        tools, system = former.tools, former.system
    else:
        tools = _tools_in_base(case.tools, base, head)
        system = base.system if case.system == head.system else case.system
    distractors = {}
    for name, extra in case.distractors.items():
        of_base = _base_distractors(name, case, former, base, head)
        distractors[name] = of_base or _without(_with_base_search(extra, base, head), tools)
    steps = case.steps and _with_base_results(case.steps, case, former, base, head)
    # A case has a context of its own only where it overrides the agent's tool choice.
    context = base.context if case.context is head.context else replace(base.context, tool_choice=None)
    return replace(
        case,
        tools=tools,
        system=system,
        context=context,
        distractors=distractors,
        steps=steps,
        search=base.search if former or tools is base.tools or head.search else None,
        preamble=_base_preamble(case, former, base),
    )


@lru_cache(maxsize=1 << 8)
def _tools_in_base(tools: Tools, base: Suite, head: Suite) -> Tools:
    """Those of a new case. Even beside tools of its own, the skills are the suite's."""
    if tools is head.tools:
        return base.tools
    if base.skills or head.skills:
        own = _without(tools, head.skills)
        tools = own + _without(base.skills, own)
    return _with_base_search(tools, base, head)


@lru_cache(maxsize=1 << 8)
def _with_base_search(tools: Tools, base: Suite, head: Suite) -> Tools:
    """A base with no search hides none of the tools that only the head has."""
    if head.search and not base.search:
        return tuple(replace(tool, deferred=False) for tool in tools)
    return tools


def _base_preamble(case: Case, former: Case | None, base: Suite) -> dict[str, ToolResult]:
    """Like the labels, the head's preamble holds on both sides. Its results are the base's."""
    preamble = dict(case.preamble)
    for name in preamble:
        if former and name in former.preamble:
            preamble[name] = former.preamble[name]
        elif base.results.get(name):
            preamble[name] = base.results[name][0]
    return preamble


def _base_distractors(name: str, case: Case, former: Case | None, base: Suite, head: Suite) -> Tools | None:
    if former:
        return former.distractors.get(name)
    is_the_suites = case.distractors[name] is head.distractors.get(name)
    return base.distractors.get(name) if is_the_suites else None


def _without(distractors: Tools, real: Tools) -> Tools:
    names = {tool.name for tool in real}
    return tuple(tool for tool in distractors if tool.name not in names)


def _with_base_results(steps: Steps, case: Case, former: Case | None, base: Suite, head: Suite) -> Steps:
    if former and former.steps:
        old_results = former.steps.results
    else:
        old_results = {
            name: canned for name, canned in base.results.items() if steps.results.get(name) == head.results.get(name)
        }
    results = dict(steps.results)
    offered = {tool.name for tool in case.tools}
    for name, canned in old_results.items():
        # A result that the head dropped is a gap in the suite, and no fault of the model's.
        if name in steps.results or name not in offered:
            results[name] = canned
    return replace(steps, results=results)


def _with_old_names(case: Case, former: Case | None, changes: ToolChanges) -> Case | None:
    """The case with each tool called as the base calls it. None if the base's tools cannot answer it."""
    labels = changes.old_labels(case.labels, former.labels if former else ())
    if not any(label.expected for label in labels):
        return None
    choice = case.tool_choice
    if isinstance(choice, NamedTool):
        choice = NamedTool(changes.old_name(choice.name))
        if choice.name not in changes.old:
            return None
    case = replace(case, labels=case.labels if labels == case.labels else Labels(labels), tool_choice=choice)
    if changes.old.keys() == changes.new.keys():
        return case
    return replace(
        case,
        messages=tuple(_message_with_old_names(message, changes) for message in case.messages),
        steps=case.steps and _steps_with_old_names(case.steps, changes),
        never=_never_with_old_names(case, former, changes),
        preamble=_preamble_with_old_names(case, former, changes),
    )


def _message_with_old_names(message: Message, changes: ToolChanges) -> Message:
    return replace(message, calls=tuple(replace(call, name=changes.old_name(call.name)) for call in message.calls))


def _never_with_old_names(case: Case, former: Case | None, changes: ToolChanges) -> frozenset[str]:
    never = {changes.old_name(name) for name in case.never}
    if former:
        # The head cannot forbid a tool that it no longer has.
        never |= former.never & (changes.old.keys() - changes.new.keys() - set(changes.renamed.values()))
    return frozenset(never)


def _preamble_with_old_names(case: Case, former: Case | None, changes: ToolChanges) -> dict[str, ToolResult]:
    preamble = {changes.old_name(name): result for name, result in case.preamble.items()}
    if former:
        # The head cannot pass over a tool that it no longer has.
        preamble |= {name: result for name, result in former.preamble.items() if name not in changes.new}
    return preamble


def _steps_with_old_names(steps: Steps, changes: ToolChanges) -> Steps:
    results = {changes.old_name(name): canned for name, canned in steps.results.items() if name in changes.renamed}
    return replace(steps, results={**results, **steps.results})
