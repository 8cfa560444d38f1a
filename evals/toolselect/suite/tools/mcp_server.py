"""Works out how to reach an MCP server: its command or URL, environment, headers and folder."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.secrets import SHORTEST_KEY
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.mcp_config import server_entry

# ${NAME}, ${env:NAME} or ${NAME:-default}.
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
# Beyond the SDK's own short list, what launchers such as uvx and npx need to find their packages.
_INHERITED = re.compile(r"(?i)\w*_proxy|ssl_cert_\w+|\w*_ca_(bundle|certs)|(uv|pip|npm_config|xdg|lc)_\w+|lang|tmpdir")
_NO_COMMAND = {
    "mcp": "An MCP server needs a command or a URL, as in mcp: uvx mcp-server-git",
    "agent": "The agent's command must be text, as in command: python app.py {ask}",
}


@dataclass(frozen=True)
class McpServer:
    """All that is needed to start an MCP server or connect to it, with variables expanded."""

    name: str
    """What messages call it. No variable is expanded here."""
    command: list[str]
    """A program and its arguments, or a URL."""
    env: dict[str, str]
    headers: dict[str, str]
    folder: Path
    timeout: float
    secrets: list[str]
    """The values of expanded variables, which no message may show."""

    @property
    def url(self) -> str | None:
        return self.command[0] if is_url(self.command[0]) else None


class VariableExpander:
    """Expands `${NAME}`, and remembers the values that could be secrets."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._variables = variables
        self.secrets: list[str] = []

    def expand(self, value: Any) -> str:
        return _VARIABLE.sub(self._value_of, str(value))

    def expand_values(self, mapping: Json) -> dict[str, str]:
        return {name: self.expand(value) for name, value in mapping.items()}

    def _value_of(self, match: re.Match[str]) -> str:
        name = match["name"]
        value = self._variables.get(name, match["default"])
        if value is None:
            raise InputError(f"${{{name}}} is not set, or is a provider's key, which no source gets. Set another.")
        if len(value) >= SHORTEST_KEY:
            self.secrets.append(value)
        return value


def is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def resolve_server(spec: SourceSpec, context: LoadContext, environment: dict[str, str]) -> McpServer:
    """The server that a source names. The source's `env` and `headers` win over those in a client's file."""
    config: Json = {}
    target = spec.mcp
    if spec.mcp_config:
        path = context.resolve(spec.mcp_config)
        config = server_entry(context.files.text(path), path, spec.server)
        target = config.get("url") or config.get("serverUrl") or [config.get("command"), *config.get("args", [])]
    words = split_command(target, of="mcp")

    root = root_of(context.path)
    expander = VariableExpander(environment | {"workspaceFolder": str(root)})
    command = [expander.expand(word) for word in words]
    env = expander.expand_values(config.get("env", {}) | spec.env)
    headers = expander.expand_values(config.get("headers", {}) | spec.headers)
    folder = root / expander.expand(config.get("cwd", "."))
    if not folder.is_dir():
        raise InputError(f"The server's cwd, {config.get('cwd')}, is not a folder. Correct it.")

    inherited = {name: value for name, value in environment.items() if _INHERITED.fullmatch(name)}
    return McpServer(
        name=spec.server or words[0].partition("?")[0],  # A URL's query can hold a token.
        command=command,
        env=inherited | env,
        headers=headers,
        folder=folder,
        timeout=spec.timeout,
        secrets=expander.secrets,
    )


def split_command(target: Any, *, of: str) -> list[str]:
    """`of` is the key of the suite that gives it."""
    words = target
    if isinstance(target, str):
        try:
            words = shlex.split(target, posix=sys.platform != "win32")
        except ValueError as error:
            raise InputError(f"The {of} command cannot be split into words ({error}). Write it as a list.") from error
    if not isinstance(words, list) or not words or not all(isinstance(word, str) for word in words):
        raise InputError(_NO_COMMAND[of])
    return words
