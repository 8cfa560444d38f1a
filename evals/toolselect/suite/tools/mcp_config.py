"""Reads the file with which an MCP client is set up, in the spellings of the common clients."""

import re
import tomllib
from pathlib import Path
from typing import Any

import pyjson5
from msgspec import Struct, field
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.wording import excerpt, suggest

# Most clients, VS Code, Codex, Zed, VS Code's settings and opencode.
_SERVER_LISTS = (("mcpServers",), ("servers",), ("mcp_servers",), ("context_servers",), ("mcp", "servers"), ("mcp",))


class ServerEntry(BaseModel):
    """One server of a client's file. No variable is expanded yet."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    command: str | list[str] | None = None
    args: list[str] = []
    cwd: str = "."
    env: Json = Field(default={}, validation_alias=AliasChoices("env", "environment"))
    env_file: str | None = Field(default=None, validation_alias="envFile")
    env_vars: list[str] = []
    """Variables that the server inherits, where they are set."""
    url: str | None = Field(default=None, validation_alias=AliasChoices("httpUrl", "url", "serverUrl"))
    type: str | None = None
    headers: Json = Field(default={}, validation_alias=AliasChoices("headers", "http_headers"))
    env_http_headers: dict[str, str] = {}
    """For each header, the variable that holds its value."""
    bearer_token_env_var: str | None = None
    only_tools: list[str] | None = Field(default=None, validation_alias=AliasChoices("enabled_tools", "includeTools"))
    hidden_tools: list[str] = Field(
        default=[], validation_alias=AliasChoices("disabled_tools", "excludeTools", "disabledTools")
    )

    @property
    def target(self) -> str | list[str | None]:
        """Its URL, or its program and arguments."""
        if self.url:
            return self.url
        if isinstance(self.command, list):
            return [*self.command, *self.args]
        return [self.command, *self.args]

    def offers(self, tool: str) -> bool:
        """Whether the client shows this tool to the model."""
        if self.only_tools is not None and tool not in self.only_tools:
            return False
        return tool not in self.hidden_tools


class ClientConfig(Struct, frozen=True):
    """A client's file, with its servers as they are written."""

    path: Path
    servers: Json
    input_defaults: dict[str, str] = field(default_factory=dict)
    """The default answer to each of VS Code's `inputs` that has one."""

    def enabled_names(self) -> list[str]:
        names = []
        for name, written in self.servers.items():
            if at(written, "enabled") is not False and at(written, "disabled") is not True:
                names.append(name)
        return names

    def entry(self, name: str | None) -> ServerEntry:
        """The settings of the named server, or of the first."""
        name = name or next(iter(self.servers))
        if name not in self.servers:
            raise InputError(f"{display_path(self.path)} has no server {name}. {suggest(name, self.servers)}")
        problem = f"{name} must have a command with a list of args, or a url."
        try:
            entry = ServerEntry.model_validate(self.servers[name])
        except ValidationError as error:
            keys = error.errors()[0]["loc"]
            if keys:
                problem += f" Correct its {keys[0]}."
            raise InputError(problem, location=Location(self.path)) from None
        if not entry.url and not entry.command:
            raise InputError(problem, location=Location(self.path))
        return entry


def read_config(text: str, path: Path) -> ClientConfig:
    document = parse_config(text, path)
    servers = servers_in(document)
    if not servers:
        raise InputError(f"{display_path(path)} has no mcpServers. Name a client's file that does.")
    return ClientConfig(path=path, servers=servers, input_defaults=_input_defaults(document))


def parse_config(text: str, path: Path) -> Any:
    """TOML, or JSON that may have comments and trailing commas."""
    if path.suffix.lower() == ".toml":
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid TOML: {error}. Correct it.", location=Location(path)) from None
    try:
        return pyjson5.decode(text, maxdepth=200)
    except pyjson5.Json5DecoderException as error:
        raise _invalid_json(str(error.message), text, path) from None


def _invalid_json(message: str, text: str, path: Path) -> InputError:
    # The parser gives the offset only in its message.
    offset = re.search(r" near (\d+)", message)
    line = text.count("\n", 0, int(offset[1])) + 1 if offset else None
    cause = excerpt(re.sub(r" near \d+", "", message), 100)
    return InputError(f"This is not valid JSON ({cause}). Correct it.", location=Location(path, line))


def servers_in(document: Any) -> Json:
    """The servers of a client's file, by name. Empty if the document is something else."""
    for keys in _SERVER_LISTS:
        servers = at(document, *keys)
        if isinstance(servers, dict) and servers:
            return servers
    return {}


def _input_defaults(document: Json) -> dict[str, str]:
    inputs = document.get("inputs") or at(document, "mcp", "inputs")
    defaults = {}
    if isinstance(inputs, list):
        for item in inputs:
            if at(item, "default") is not None:
                defaults[str(item.get("id"))] = str(item["default"])
    return defaults
