"""Carries labels back across renamed, merged and added tools."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice

from toolselect.core import json_schema
from toolselect.core.json_values import at
from toolselect.core.labels import NO_TOOL, Label
from toolselect.core.matchers import ABSENT, matches
from toolselect.core.tools import Tool, Tools
from toolselect.wording import respellings


class ToolChanges:
    """Which tools of the head are tools of the base under a new name."""

    def __init__(self, old: Tools, new: Tools) -> None:
        self.old = {tool.name: tool for tool in old}
        self.new = {tool.name: tool for tool in new}
        gone = [tool for tool in old if tool.name not in self.new]
        added = [tool for tool in new if tool.name not in self.old]
        self.prefixed = _prefix_changes(gone, added)
        """The renames that changed only a prefix."""
        self.renamed = self.prefixed | _other_renames(gone, added, self.prefixed)
        """From new names to old ones."""
        self._surviving = {*self.new, *self.renamed.values(), NO_TOOL}
        self._all_survive = self.old.keys() <= self._surviving

    def old_name(self, name: str) -> str:
        return self.renamed.get(name, name)

    def old_labels(self, new_labels: tuple[Label, ...], former: tuple[Label, ...]) -> tuple[Label, ...]:
        """The new labels that the old tools can meet, and the former ones that only they can.

        So neither a relabelling nor the removal of a tool that did its job passes for an improvement.
        """
        translated = [label.renamed(self.old_name) for label in new_labels]
        usable = [label for label in translated if self._old_tools_can_meet(label)]
        return (*usable, *self._stand_ins(former, translated=translated, usable=usable))

    def is_relabelled(self, former: tuple[Label, ...], new_labels: tuple[Label, ...]) -> bool:
        """Whether the labels differ by more than a rename or a merge of their tools made necessary."""
        translated = [label.renamed(self.old_name) for label in new_labels]
        gained = [label for label in translated if label not in former]
        dropped = [label for label in former if label not in translated]
        if gained and not dropped:
            return True
        return any(map(self._old_tools_can_meet, gained)) or self._could_have_stayed(dropped, gained)

    def _could_have_stayed(self, dropped: list[Label], gained: list[Label]) -> bool:
        gained_tools = _tools_of(gained)
        return any(label.tools <= self._surviving and label.tools.isdisjoint(gained_tools) for label in dropped)

    def _stand_ins(self, former: tuple[Label, ...], *, translated: list[Label], usable: list[Label]) -> list[Label]:
        unmet = _tools_of(translated) - _tools_of(usable)
        # With a tool gone for good, a label that left a surviving tool may be a relabelling in disguise.
        needs_former_best = self._all_survive and not any(label.expected for label in usable)
        stand_ins = []
        for label in former:
            if (label.expected and needs_former_best) or label.tools - self._surviving or label.tools & unmet:
                stand_ins.append(label)
        return stand_ins

    def _old_tools_can_meet(self, label: Label) -> bool:
        return all(map(self._old_tools_can_make, label.calls))

    def _old_tools_can_make(self, label: Label) -> bool:
        if label.tool not in self.old:
            return label.tool == NO_TOOL
        old_arguments = json_schema.properties(self.old[label.tool].parameters)
        new_tool = self.new.get(label.tool)
        new_arguments = json_schema.properties(new_tool.parameters) if new_tool else {}
        for name, value in label.pins.items():
            if name in new_arguments and name not in old_arguments:
                return False
            allowed = at(old_arguments, name, "enum")
            if isinstance(allowed, list) and not any(matches(option, value) for option in [*allowed, ABSENT]):
                return False
        return True


def _tools_of(labels: list[Label]) -> set[str]:
    return {call.tool for label in labels for call in label.calls}


def _prefix_changes(gone: list[Tool], added: list[Tool]) -> dict[str, str]:
    """Those whose names differ only in their prefixes. Namesakes are told apart by their descriptions."""
    added_names = Counter(tool.bare_name for tool in added)
    by_name = _names_by(gone, lambda tool: tool.bare_name)
    by_name_and_description = _names_by(gone, lambda tool: (tool.bare_name, tool.description))
    renames = {}
    for tool in added:
        namesakes = by_name[tool.bare_name]
        if added_names[tool.bare_name] > 1 or len(namesakes) > 1:
            namesakes = by_name_and_description[tool.bare_name, tool.description]
        if len(namesakes) == 1:
            renames[tool.name] = namesakes[0]
    return renames


def _other_renames(gone: list[Tool], added: list[Tool], known: dict[str, str]) -> dict[str, str]:
    old_names = set(known.values())
    still_gone = [tool for tool in gone if tool.name not in old_names]
    still_added = [tool for tool in added if tool.name not in known]
    return _renames(still_gone, still_added)


def _renames(gone: list[Tool], added: list[Tool]) -> dict[str, str]:
    """A tool is the only one that had its description, or else its schema, or else nearly its name."""
    # A merged tool may keep the wording of one of its parts, and is no rename of it.
    was_merged = len(gone) > len(added)
    if was_merged or not gone:
        return {}
    by_description = _names_by(gone, lambda tool: tool.description)
    by_schema = _names_by(gone, _schema_text)
    # To have no description, or no arguments, is no likeness.
    by_description[""] = []
    by_schema[""] = []
    old_names = tuple(tool.name for tool in gone)
    renames = {}
    for tool in added:
        candidates = by_description[tool.description] or by_schema[_schema_text(tool)]
        if not candidates:
            candidates = list(islice(respellings(tool.name, old_names), 2))
        if len(candidates) == 1:
            renames[tool.name] = candidates[0]
    return renames


def _names_by(tools: list[Tool], key: Callable[[Tool], object]) -> defaultdict[object, list[str]]:
    names: defaultdict[object, list[str]] = defaultdict(list)
    for tool in tools:
        names[key(tool)].append(tool.name)
    return names


def _schema_text(tool: Tool) -> str:
    return json.dumps(tool.parameters) if json_schema.properties(tool.parameters) else ""
