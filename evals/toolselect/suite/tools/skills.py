"""Reads folders of SKILL.md files."""

import json
import re
from pathlib import Path
from typing import Any

from toolselect.core.location import Location, display_path
from toolselect.core.skills import FRONT_MATTER, SKILL_FILE, UNQUOTED_DESCRIPTION
from toolselect.core.tools import SKILL_PREFIX, Skill, Tool
from toolselect.core.unsent import Unsent
from toolselect.errors import InputError
from toolselect.files.disk import Files
from toolselect.suite.context import LoadContext, ToolListing
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import CUT_SHORT, CutByComment, is_blank, locate
from toolselect.suite.parsing.problems import Problems

MAX_SKILLS = 2000
_MAX_TOTAL_SIZE = 64 << 20
_DEEPEST_FOLDER = 3
_HIDING_KEY = "disable-model-invocation"
# Clients put up with entries that are no YAML, such as `argument-hint: [file] [line]`.
_UNUSED_ENTRY = re.compile(rf"^(?!(?:name|description|{_HIDING_KEY}):)[\w-]+:.*(?:\n+[ \t-].*)*", re.MULTILINE)


def skill_files(folder: Path, name: str, files: Files) -> list[Path]:
    """The SKILL.md files that a name stands for: one such file, a skill's folder, a folder of skills, or a glob."""
    name = name.replace("\\", "/").rstrip("/") or "/"
    if Path(name).name == SKILL_FILE:
        return files.matching(folder, name)
    paths: list[Path] = []
    for depth in range(_DEEPEST_FOLDER + 1):
        # What lies inside a skill, such as an example of another, is no skill.
        taken = {path.parent for path in paths}
        for path in files.matching(folder, f"{name}/{'*/' * depth}{SKILL_FILE}"):
            if taken.isdisjoint(path.parents) and "node_modules" not in path.parts[-depth - 1 :]:
                paths.append(path)
    return sorted(paths)


def find_skills(name: str, context: LoadContext) -> list[Path]:
    context.resolve(name)  # Raises if it is no path.
    paths = [context.resolve(str(path)) for path in skill_files(context.path.parent, name, context.files)]
    if not paths:
        raise InputError(
            f"There is no {SKILL_FILE} in {name}. Each skill is a folder with a file of exactly that name. "
            "Paths are relative to the suite file."
        )
    if len(paths) > MAX_SKILLS:
        raise InputError(f"{name} holds more than the limit of {MAX_SKILLS:,} skills. Name a smaller folder.")
    return paths


def check_total_size(context: LoadContext) -> None:
    if context.skill_text_length > _MAX_TOTAL_SIZE:
        raise InputError(
            f"Together, the suite's {SKILL_FILE} files pass the limit of {_MAX_TOTAL_SIZE >> 20} MB. Name fewer skills."
        )


def read_skill(path: Path, text: str, problems: Problems) -> ToolListing:
    front_matter = FRONT_MATTER.match(text)
    top = Location(path, 1)
    if front_matter is None:
        raise InputError("A skill starts with its name and description, between two lines of ---.", location=top)
    # Blank lines in place of the first --- keep the line numbers right.
    fields = _parse("\n" * text.count("\n", 0, front_matter.start("yaml")) + front_matter["yaml"], path, problems)
    if not isinstance(fields, dict):
        raise InputError("Between the two lines of ---, write name: and description:.", location=top)
    name = _text_under("name", fields, top) or path.parent.name
    description = _text_under("description", fields, top)
    if str(fields.get(_HIDING_KEY)).lower() == "true":
        reason = f"its {_HIDING_KEY} hides it from the model"
        problems.note(top, f"Skipped {name}: {reason}.")
        return ToolListing(tools=(), unsent=(Unsent(name=SKILL_PREFIX + name, is_entry=True, reason=reason),))
    if not description:
        raise InputError(f"{display_path(path.parent)} has no description, so clients skip it. Add one.", location=top)
    skill = Tool(
        name=SKILL_PREFIX + name,
        prefix=SKILL_PREFIX,
        description=description,
        parameters={"type": "object"},
        location=locate(fields, top, "description"),
        read_only=True,
        skill=Skill(body=text[front_matter.end() :].strip()),
    )
    return ToolListing(tools=(skill,), unsent=())


def without_copies(tools: list[Tool]) -> list[Tool]:
    """Projects link or copy one skill into each client's folder. The one with the shortest path stands for all."""
    originals: dict[object, Tool] = {}
    for tool in sorted(tools, key=lambda tool: len(tool.location.file.parts)):
        originals.setdefault((tool.name, tool.description, tool.skill), tool)
    kept = set(originals.values())
    return list(dict.fromkeys(tool for tool in tools if tool in kept))


def _parse(text: str, path: Path, problems: Problems) -> Any:
    try:
        return yaml_json.parse(text, path, problems)
    except InputError:
        text = _UNUSED_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    if unquoted := UNQUOTED_DESCRIPTION.search(text):
        quoted = json.dumps(" ".join(unquoted["text"].split()), ensure_ascii=False)
        text = text[: unquoted.start("text")] + quoted + text[unquoted.end() :]
    return yaml_json.parse(text, path, problems)


def _text_under(key: str, fields: dict[str, Any], top: Location) -> str:
    value = fields.get(key)
    if is_blank(value):
        return ""
    if isinstance(value, CutByComment):
        raise InputError(CUT_SHORT, location=locate(fields, top, key))
    if not isinstance(value, str):
        raise InputError(f"A skill's {key} must be text. Quote it.", location=locate(fields, top, key))
    return value.strip()
