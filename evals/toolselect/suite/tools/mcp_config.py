"""Finds a server in the file with which an MCP client is set up."""

from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.parsing import yaml_json
from toolselect.wording import listing, suggest


def servers_in(document: Any) -> Json:
    """The servers of a client's file, by name. Empty if the document is something else."""
    servers = at(document, "mcpServers") or at(document, "servers")
    if not isinstance(servers, dict):
        return {}
    return servers


def server_entry(text: str, path: Path, name: str | None) -> Json:
    """The settings of the named server, or of the only one."""
    servers = servers_in(yaml_json.parse_json(text, Location(path)))
    if not servers:
        raise InputError(f"{display_path(path)} has no mcpServers. Name a client's file that does.")
    if name is None and len(servers) > 1:
        choices = listing(servers, word="or")
        raise InputError(f"{display_path(path)} has several servers. Choose {choices}, with server: or init --server.")
    name = name or next(iter(servers))
    if name not in servers:
        raise InputError(f"{display_path(path)} has no server {name}. {suggest(name, servers)}")
    entry: Json = servers[name]
    if not _is_well_formed(entry):
        raise InputError(f"{name} must have a command with a list of args, or a url.", location=Location(path))
    return entry


def _is_well_formed(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("args", []), list)
        and isinstance(entry.get("env", {}), dict)
        and isinstance(entry.get("headers", {}), dict)
    )
