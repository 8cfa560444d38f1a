"""Lets the name of the tool that loads skills stand for all of them, and gives each skill its result."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from toolselect.core.labels import Label
from toolselect.core.messages import ToolResult
from toolselect.core.tools import SKILL_PREFIX, Tools
from toolselect.suite.defaults import CaseSettings


class _Skills:
    def __init__(self, lists: tuple[Tools, ...]) -> None:
        self.by_loader: dict[str, list[str]] = {}
        self.arguments: dict[str, str] = {}
        self.bodies: dict[str, tuple[ToolResult, ...]] = {}
        for tool in chain.from_iterable(lists):
            if tool.skill and tool.name not in self.bodies:
                self.by_loader.setdefault(tool.skill.loader, []).append(tool.name)
                self.arguments[tool.skill.loader] = tool.skill.argument
                self.bodies[tool.name] = (ToolResult(tool.skill.body or "The skill is loaded."),)

    def expand(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(chain.from_iterable(self.by_loader.get(name, [name]) for name in names))


_skills_in = lru_cache(maxsize=16)(_Skills)


def _skills_of(settings: CaseSettings) -> _Skills:
    return _skills_in((settings.tools, *settings.distractors.values()))


def with_skill_names(settings: CaseSettings) -> CaseSettings:
    skills = _skills_of(settings)
    if not skills.by_loader:
        return settings
    return replace(
        settings,
        never=skills.expand(settings.never),
        preamble=skills.expand(settings.preamble),
        results=_results(settings.results, skills),
    )


def _results(written: Mapping[str, tuple[ToolResult, ...]], skills: _Skills) -> Mapping[str, tuple[ToolResult, ...]]:
    if not written:
        return skills.bodies
    results = dict(skills.bodies)
    for loader in skills.by_loader.keys() & written.keys():
        results |= dict.fromkeys(skills.by_loader[loader], written[loader])
    return results | dict(written)


def skills_loaded_by(name: str, settings: CaseSettings) -> list[str]:
    return _skills_of(settings).by_loader.get(name, [])


def as_skill_label(label: Label, settings: CaseSettings) -> Label:
    """`{tool: skill, with: {name: x}}` is another way to write `skill:x`."""
    argument = _skills_of(settings).arguments.get(label.tool)
    name = label.pins.get(argument or "")
    if argument is None or not isinstance(name, str):
        return label
    pins = {key: value for key, value in label.pins.items() if key != argument}
    return replace(label, tool=SKILL_PREFIX + name, pins=pins)
