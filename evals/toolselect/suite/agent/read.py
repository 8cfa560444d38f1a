"""Reads a suite's `agent` from its snapshot, so that replaying runs no program."""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError, convert

from toolselect.core.agent_context import ASK_MARK, AgentContext
from toolselect.core.location import Location, display_path
from toolselect.core.model import Model
from toolselect.core.suite import AGENT_SNAPSHOT
from toolselect.core.tools import Search, Tools, tool_choice_named
from toolselect.core.unsent import Unsent
from toolselect.errors import InputError
from toolselect.files.disk import DISK
from toolselect.files.orphans import find_snapshot
from toolselect.suite.agent.search import is_search_entry, search_in
from toolselect.suite.agent.skills import listed_skills
from toolselect.suite.agent.snapshot import AgentSnapshot
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing import yaml_json
from toolselect.suite.spec import AgentSpec
from toolselect.suite.tools.formats import ToolReader


class Agent(Struct, frozen=True, kw_only=True):
    """What the user's program gives every case."""

    system: str
    context: AgentContext
    tools: Tools
    """With the skills that it lists."""
    search: Search | None


def read_agent(raw: Any, location: Location, models: tuple[Model, ...], context: LoadContext) -> Agent | None:
    """None if it has a problem."""
    problems = context.problems
    problems_before = problems.count
    spec = problems.validate(AgentSpec, raw, location)
    if problems.count > problems_before:
        return None
    with problems.catching(location):
        if bool(spec.command) == bool(spec.file):
            raise InputError("agent needs either a command, such as python app.py {ask}, or a file with a request.")
        path, text = _snapshot_text(spec, context)
        snapshot, agent_context = _parse(text, path)
        functions = [entry for entry in snapshot.tools if not is_search_entry(entry)]
        listing = ToolReader(problems, json_text=text).read(functions, Location(path))
        agent = _agent_of(snapshot, agent_context, listing.tools, Location(path))
        if not agent.tools and not agent.search and problems.count == problems_before:
            raise InputError("The agent offers only tools that its provider runs, so there is no pick to score.")
        context.unsent += [*listing.unsent, *_unsent(snapshot, models)]
        return agent
    return None


def _agent_of(snapshot: AgentSnapshot, context: AgentContext, functions: Tools, location: Location) -> Agent:
    search = search_in(snapshot.tools, functions, location)
    tools = tuple(tool for tool in functions if not search or tool is not search.tool)
    skills = listed_skills(tools, [snapshot.system, *(message.text for message in snapshot.messages)])
    return Agent(system=snapshot.system, context=context, tools=tools + skills, search=search)


def saved_snapshot(suite_path: Path) -> AgentSnapshot:
    path = _own_path(suite_path)
    snapshot, _ = _parse(DISK.text(path), path)
    return snapshot


def _own_path(suite_path: Path) -> Path:
    return suite_path.parent / suite_path.stem / AGENT_SNAPSHOT


def _snapshot_text(spec: AgentSpec, context: LoadContext) -> tuple[Path, str]:
    own = _own_path(context.path)
    path = find_snapshot(own, context.files)
    exists = context.files.exists(path)
    # A saved request can hold private details, so it need not be committed beside its snapshot.
    has_source = not spec.file or context.files.exists(context.resolve(spec.file))
    context.snapshots.add(own)
    if context.sync and (has_source or not exists):
        from toolselect.suite.agent.refresh import refresh

        refresh(spec, own, _old_content(path) if exists else None, context)
        path = own
    elif not exists and spec.file:
        from toolselect.suite.agent.refresh import capture

        return context.resolve(spec.file), json.dumps(capture(spec, context))
    elif not exists:
        raise InputError(f"The agent has no snapshot {display_path(path)}. To make it, run: toolselect check")
    return path, context.files.text(path)


def _old_content(path: Path) -> Any:
    try:
        return json.loads(DISK.text(path))
    except (InputError, ValueError):
        return None


def _parse(text: str, path: Path) -> tuple[AgentSnapshot, AgentContext]:
    damaged = InputError(f"{display_path(path)} is damaged. To make it again, run: toolselect check")
    try:
        snapshot = convert(yaml_json.parse_json(text, Location(path)), AgentSnapshot)
    except (ValidationError, InputError) as error:
        raise damaged from error
    for place, message in reversed(list(enumerate(snapshot.messages))):
        if message.role == "user" and ASK_MARK in message.text:
            return snapshot, _context_around(place, snapshot)
    raise damaged


def _context_around(place: int, snapshot: AgentSnapshot) -> AgentContext:
    """`place` is that of the message with the user's words."""
    return AgentContext(
        before=tuple(snapshot.messages[:place]),
        template=snapshot.messages[place].text,
        after=tuple(snapshot.messages[place + 1 :]),
        tool_choice=tool_choice_named(snapshot.tool_choice),
    )


def _unsent(snapshot: AgentSnapshot, models: tuple[Model, ...]) -> list[Unsent]:
    parts = [Unsent(name=f"the agent's {kind}", reason="only text and calls are sent") for kind in snapshot.unsent]
    has_same_settings = any(model.params == snapshot.params for model in models)
    if snapshot.params and models and not has_same_settings:
        settings = json.dumps(snapshot.params, sort_keys=True)
        reason = f"each model has the params that the suite gives it, and the agent's are {settings[:300]}"
        parts.append(Unsent(name="the agent's own settings", reason=reason, content=settings))
    return parts
