"""Carries labels back across renamed, merged and added tools."""

import json
from dataclasses import replace

from toolselect.core import json_schema
from toolselect.core.case import NO_TOOL, Label
from toolselect.core.tools import Tools
from toolselect.wording import nearest


class ToolChanges:
    def __init__(self, old: Tools, new: Tools) -> None:
        self.old = {tool.name: tool for tool in old}
        self.new = {tool.name: tool for tool in new}
        self.renamed: dict[str, str] = {}
        """From new names to old ones, where the description, the schema or the name gives the tool away."""
        gone = [tool for tool in old if tool.name not in self.new]
        for tool in (tool for tool in new if tool.name not in self.old):
            same = [was for was in gone if was.description and was.description == tool.description] or [
                was
                for was in gone
                if json_schema.properties(was.parameters) and json.dumps(was.parameters) == json.dumps(tool.parameters)
            ]
            same = same or [was for was in gone if nearest(tool.name, [was.name], 0.8)]
            if len(same) == 1:
                self.renamed[tool.name] = same[0].name
        # A merged tool may keep the wording of one of its parts, and is no rename of it.
        if len(gone) != len(self.renamed) and len(gone) > sum(tool.name not in self.old for tool in new):
            self.renamed = {}

    def old_labels(self, new_labels: tuple[Label, ...], former: tuple[Label, ...]) -> tuple[Label, ...]:
        """The new labels that the old tools can meet, and the old ones that only they can.

        So neither a relabelling nor the removal of a tool that did its job passes for an improvement.
        """
        carried = [replace(label, tool=self.renamed.get(label.tool, label.tool)) for label in new_labels]
        usable = [label for label in carried if self._can_meet(label)]
        needs_best = not any(label.expected for label in usable)
        still_there = {*self.new, *self.renamed.values(), NO_TOOL}
        # With a tool gone for good, a label that left a surviving tool may be a relabelling in disguise.
        needs_best = needs_best and self.old.keys() <= still_there
        unmet = {label.tool for label in carried} - {label.tool for label in usable}
        stand_ins = [
            label
            for label in former
            if (label.expected and needs_best) or label.tool not in still_there or label.tool in unmet
        ]
        return (*usable, *stand_ins)

    def _can_meet(self, label: Label) -> bool:
        if label.tool not in self.old:
            return label.tool == NO_TOOL
        old, new = (
            json_schema.properties(t[label.tool].parameters) if label.tool in t else {} for t in (self.old, self.new)
        )
        for name, value in label.pins.items():
            options = old[name].get("enum") if isinstance(old.get(name), dict) else None
            if (name in new and name not in old) or (isinstance(options, list) and value not in options):
                return False
        return True
