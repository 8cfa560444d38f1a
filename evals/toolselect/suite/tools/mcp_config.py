"""Finds a server in the file with which an MCP client is set up."""

from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.parsing import yaml_json
from toolselect.wording import listing, suggest


def servers_in(data: Any) -> Json:
    servers = data.get("mcpServers") or data.get("servers") if isinstance(data, dict) else None
    return servers if isinstance(servers, dict) else {}


def server_entry(text: str, path: Path, name: str | None) -> Json:
    servers = servers_in(yaml_json.parse_json(text, Location(path)))
    if not servers:
        raise InputError(f"{display_path(path)} has no mcpServers. Name a client's file that does.")
    if name is None and len(servers) > 1:
        choices = listing(servers, word="or")
        raise InputError(f"{display_path(path)} has several servers. Choose {choices}, with server: or init --server.")
    name = name or next(iter(servers))
    if name not in servers:
        raise InputError(f"{display_path(path)} has no server {name}. {suggest(name, servers)}")
    entry = servers[name]
    shapes = {"args": list, "env": dict, "headers": dict}
    if not isinstance(entry, dict) or not all(isinstance(entry.get(key, kind()), kind) for key, kind in shapes.items()):
        raise InputError(f"{display_path(path)}: {name} must have a command with a list of args, or a url.")
    return entry
