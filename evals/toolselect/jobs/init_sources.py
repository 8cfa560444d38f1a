"""Tells what a SOURCE on the command line of `init` is."""

import glob
import os
import re
from pathlib import Path

from toolselect.core.json_values import Json, at
from toolselect.errors import InputError
from toolselect.files.disk import DISK
from toolselect.suite.parsing.yaml_json import JSON_LINES_SUFFIXES, json_lines
from toolselect.suite.tools.mcp_config import parse_config, servers_in
from toolselect.suite.tools.mcp_server import is_url
from toolselect.suite.tools.python import is_python_target
from toolselect.suite.tools.skills import skill_files
from toolselect.suite.tools.spellings import SCHEMA_KEYS, WRAPPER_KEYS, has_any

_CONFIG_SUFFIXES = (".json", ".jsonc", ".json5", ".toml")


def source_of(text: str, server: str | None) -> Json:
    """The entry of `tools` for a SOURCE, by what it looks like."""
    if is_url(text):
        return {"mcp": text}
    if _holds_skills(text):
        return {"skills": text}
    if _is_mcp_config(text):
        if server:
            return {"mcp_config": text, "server": server}
        return {"mcp_config": text}
    # A command can end in a file's name too, as in `server --config tools.json`.
    if re.search(r"\.(json|ya?ml)$|\*", text, re.IGNORECASE) and " -" not in text:
        return {"file": text}
    if _is_file(text) and Path(text).suffix:
        return _source_of_other_file(text)
    if is_python_target(text):
        return {"python": text}
    return {"mcp": text}


def _source_of_other_file(text: str) -> Json:
    if Path(text).suffix.lower() in JSON_LINES_SUFFIXES:
        _check_lines_are_tools(text)
        return {"file": text}
    if os.access(text, os.X_OK):
        return {"mcp": text}
    raise InputError(
        f"{text} is no program, no JSON or YAML file of tools, and no client's list of MCP servers. "
        'If it holds a server, give the command that starts it, as in: toolselect init --mcp "python server.py"'
    )


def _is_file(text: str) -> bool:
    # A long command is no file name, and the system refuses to look it up as one.
    return len(text) < 255 and Path(text).is_file()


def _holds_skills(text: str) -> bool:
    return len(text) < 255 and Path(text).exists() and bool(skill_files(Path.cwd(), glob.escape(text), DISK))


def _is_mcp_config(text: str) -> bool:
    path = Path(text).absolute()
    if not _is_file(text) or path.suffix.lower() not in _CONFIG_SUFFIXES:
        return False
    return bool(servers_in(parse_config(DISK.text(path), path)))


def _check_lines_are_tools(text: str) -> None:
    path = Path(text).absolute()
    for line, _ in json_lines(DISK.text(path), path):
        is_tool = isinstance(line, dict) and has_any(line, ("description", *SCHEMA_KEYS, *WRAPPER_KEYS))
        if not is_tool or at(line, "question") is not None:
            raise InputError(
                f"{text} holds one record a line, such as logged requests or cases, and is no list of tools. "
                "Save one request that has tools as request.json, and run: toolselect init request.json"
            )
