"""Keeps the tools of a server or a module in a committed file, so that replaying runs no program."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json, at
from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.orphans import find_snapshot
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.child_environment import without_keys


def refresh_snapshot(spec: SourceSpec, context: LoadContext) -> Path:
    """The snapshot's path, after refreshing it if this command does so."""
    path = context.path.parent / context.path.stem / _file_name(spec)
    if context.sync and path not in context.snapshots:
        content = _list_tools(spec, context)
        if is_server(spec):
            _keep_order(content, _previous_content(path, context))
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        if not path.is_file() or path.read_text(encoding="utf-8", errors="replace") != text:
            save(path, text)
            context.problems.notes.append(f"Saved the current tools to {display_path(path)}. Commit it.")
    context.snapshots.add(path)
    path = find_snapshot(path, context.files)
    if not context.files.exists(path):
        raise InputError(f"This source has no snapshot {display_path(path)}. To make it, run: toolselect check")
    return path


def is_server(spec: SourceSpec) -> bool:
    return bool(spec.mcp or spec.mcp_config)


def predates_instructions(snapshot: Any) -> bool:
    """Whether toolselect 0.1.0 saved this server's snapshot. Later ones have the key, if only as null."""
    return isinstance(snapshot, dict) and "instructions" not in snapshot


def _previous_content(path: Path, context: LoadContext) -> Any:
    """None if there is no snapshot yet, or a damaged one, which is about to be replaced."""
    try:
        return json.loads(context.files.text(find_snapshot(path, context.files)))
    except (InputError, ValueError):
        return None


def _keep_order(content: Json, previous: Any) -> None:
    """Some servers list their tools in a new order at each start, which would make every answer stale."""
    for name, server in content.get("servers", {}).items():
        _keep_order(server, at(previous, "servers", name))
    old_tools = at(previous, "tools")
    if "tools" not in content or not isinstance(old_tools, list):
        return
    old_positions = {str(at(tool, "name")): position for position, tool in enumerate(old_tools)}
    tools = content["tools"]
    # New tools stay where the server put them.
    slots = [slot for slot, tool in enumerate(tools) if tool["name"] in old_positions]
    known = sorted((tools[slot] for slot in slots), key=lambda tool: old_positions[tool["name"]])
    for slot, tool in zip(slots, known, strict=True):
        tools[slot] = tool


def _file_name(spec: SourceSpec) -> str:
    """A name such as `mcp-server-git-1a2b3c.snapshot.json`. Users commit these files, so it must never change."""
    command = spec.mcp
    if isinstance(command, list):
        command = " ".join(map(str, command))
    source = " ".join(str(part) for part in (command, spec.mcp_config, spec.server, spec.python) if part)
    # The same command with another environment can list other tools. Any of it may be secret, hence the hash.
    identity = json.dumps([source, sorted(spec.env.items()), sorted(spec.headers.items())])
    digest = hashlib.sha256(identity.encode()).hexdigest()

    server_package = re.search(r"mcp-server-[a-z0-9]+", source.lower())
    if server_package:
        stem = server_package[0]
    elif spec.python:
        stem = "python"
    else:
        stem = "mcp"
    return f"{stem}-{digest[:6]}.snapshot.json"


def _list_tools(spec: SourceSpec, context: LoadContext) -> Json:
    """The content of the snapshot."""
    # The imports are here because a replay needs neither, and the MCP SDK is optional.
    environment = environment_without_keys(context)
    if spec.python:
        from toolselect.suite.tools.python import list_python_tools

        return {"tools": list_python_tools(spec, context.path, environment)}
    try:
        from toolselect.suite.tools.mcp import list_mcp_tools
    except ImportError as error:
        raise InputError("Reading an MCP server needs the MCP SDK. Run: pip install 'mcp>=2.4'") from error
    return list_mcp_tools(spec, context, environment)


def environment_without_keys(context: LoadContext) -> dict[str, str]:
    return without_keys(os.environ, context)
