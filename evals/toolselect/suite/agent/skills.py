"""Finds the skills that a captured agent lists, and the tool with which it loads them."""

import html
import re
from collections.abc import Iterator, Sequence

from toolselect.core import json_schema
from toolselect.core.json_values import at
from toolselect.core.tools import SKILL_PREFIX, Skill, Tool, Tools

_LOADER = re.compile(r"(?i)((activate|load|use|read|get|invoke|run)[_-]?)?skills?")
_ARGUMENTS = ("name", "skill", "skill_name", "skillName", "command")
_ELEMENT = re.compile(r"<skill>\s*<name>([^<]+)</name>(?:\s*<description>(.{0,8000}?)</description>)?", re.DOTALL)
# A line that speaks of available skills, and then the list under it.
_LIST = re.compile(r"(?im)^(?=.*\bskills\b)(?=.*\bavailable\b).*\n+((?:- .*\n?)+)")
_LIST_ITEM = re.compile(r"(?m)^- ([\w.-]+(?::[\w.-]+)*)(?:: (.*))?$")


def listed_skills(tools: Tools, texts: Sequence[str]) -> Tools:
    """`texts` are the agent's prompt and messages."""
    for tool in tools:
        properties = json_schema.properties(tool.parameters)
        argument = next((name for name in _ARGUMENTS if name in properties), None)
        if argument and _LOADER.fullmatch(tool.name):
            descriptions = dict(_listed("\n".join([*texts, tool.description])))
            allowed = at(properties, argument, "enum")
            names = map(str, allowed) if isinstance(allowed, list) else descriptions
            skill = Skill(loader=tool.name, argument=argument, is_the_agents=True)
            return tuple(_as_tool(name, descriptions.get(name, ""), skill, tool) for name in dict.fromkeys(names))
    return ()


def _listed(text: str) -> Iterator[tuple[str, str]]:
    for items in _LIST.findall(text):
        yield from _LIST_ITEM.findall(items)
    for name, description in _ELEMENT.findall(text):
        yield html.unescape(name.strip()), html.unescape(description.strip())


def _as_tool(name: str, description: str, skill: Skill, loader: Tool) -> Tool:
    return Tool(
        name=SKILL_PREFIX + name,
        prefix=SKILL_PREFIX,
        description=description,
        parameters={"type": "object"},
        location=loader.location,
        read_only=True,
        skill=skill,
    )
