"""Works out how to reach an MCP server: its command or URL, environment, headers and folder."""

import io
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from msgspec import Struct

from toolselect.core.headers import has_secret_name
from toolselect.core.json_values import Json
from toolselect.core.secrets import SHORTEST_KEY, without_placeholders
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.child_environment import without_keys
from toolselect.suite.tools.mcp_config import ClientConfig, ServerEntry

# ${NAME}, ${env:NAME} or ${NAME:-default}.
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
# VS Code's ${input:NAME} and the like, which only the editor can fill in, and opencode's {env:NAME} and {file:PATH}.
_CLIENT_VARIABLE = re.compile(
    r"\$\{(?P<asked>(?:input|command|config):(?!-)[^}]*)\}|(?<!\$)\{(?P<read>(?:env|file):[^}]+)\}"
)
# Beyond the SDK's own short list, what launchers such as uvx and npx need to find their packages.
_INHERITED = re.compile(r"(?i)\w*_proxy|ssl_cert_\w+|\w*_ca_(bundle|certs)|(uv|pip|npm_config|xdg|lc)_\w+|lang|tmpdir")
_NO_COMMAND = {
    "mcp": "An MCP server needs a command or a URL, as in mcp: uvx mcp-server-git",
    "agent": "The agent's command must be text, as in command: python app.py {ask}",
}


class McpServer(Struct, frozen=True):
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
    credentials: set[str]
    """The values of variables and headers that are named like secrets, which no snapshot may hold either."""
    entry: ServerEntry
    """What a client's file says of it."""

    @property
    def url(self) -> str | None:
        return self.command[0] if is_url(self.command[0]) else None


class VariableExpander:
    """Expands `${NAME}`, and remembers the values that could be secrets."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._variables = variables
        self.secrets: list[str] = []
        self.used: dict[str, str] = {}

    def expand(self, value: Any) -> str:
        return _VARIABLE.sub(self._value_of, str(value))

    def expand_values(self, mapping: Json) -> dict[str, str]:
        return {name: self.expand(value) for name, value in mapping.items()}

    def _value_of(self, match: re.Match[str]) -> str:
        name = match["name"]
        value = self._variables.get(name, match["default"])
        if value is None:
            raise InputError(f"${{{name}}} is not set, or is a provider's key, which no source gets. Set another.")
        self.used[name] = value
        if len(value) >= SHORTEST_KEY:
            self.secrets.append(value)
        return value


class _ConfigExpander(VariableExpander):
    """Also expands the variables that only clients have, or refuses them by name."""

    def __init__(self, variables: dict[str, str], config: ClientConfig | None) -> None:
        super().__init__(variables)
        self._inputs = config.input_defaults if config else {}

    def expand(self, value: Any) -> str:
        return super().expand(_CLIENT_VARIABLE.sub(self._plain_form, str(value)))

    def _plain_form(self, match: re.Match[str]) -> str:
        kind, _, name = (match["asked"] or match["read"]).partition(":")
        if kind == "env":
            return f"${{{name}}}"
        if kind == "input" and name in self._inputs:
            return self._inputs[name]
        raise InputError(
            f"Only the client can fill in {match[0]}. Write ${{env:NAME}} in its place, "
            "or give the value under env or headers of a source that names this server."
        )


def is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def resolve_server(
    spec: SourceSpec, config: ClientConfig | None, context: LoadContext, environment: dict[str, str]
) -> McpServer:
    """The server that a source names. The source's `env` and `headers` win over those in a client's file."""
    entry = config.entry(spec.server) if config else ServerEntry()
    words = split_command(entry.target if config else spec.mcp, of="mcp")

    root = root_of(context.path)
    expander = _ConfigExpander(environment | _editor_variables(root), config)
    command = [expander.expand(word) for word in words]
    env = _inherited(environment)
    if entry.env_file:
        from_file = _read_env_file(root / expander.expand(entry.env_file), context)
        expander.secrets.extend(value for value in from_file.values() if len(value) >= SHORTEST_KEY)
        env |= from_file
    env |= expander.expand_values(_variables_of(entry, environment) | spec.env)
    headers = expander.expand_values(_headers_of(entry, environment) | spec.headers)
    folder = root / expander.expand(entry.cwd)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"The server's cwd, {entry.cwd}, is not a folder. Correct it.")

    return McpServer(
        name=spec.server or _shown_name(words[0]),
        command=command,
        env=env,
        headers=headers,
        folder=folder,
        timeout=spec.timeout,
        secrets=expander.secrets,
        credentials=_credentials(expander.used, env, headers),
        entry=entry,
    )


def _shown_name(target: str) -> str:
    """A URL can hold a password before its host, and a token in its query."""
    return re.sub(r"(?<=://)[^/]*@", "", target.partition("?")[0])


def _credentials(*mappings: dict[str, str]) -> set[str]:
    values = []
    for mapping in mappings:
        for name, value in mapping.items():
            if has_secret_name(name):
                values.append(value)
    return without_placeholders(values)


def _editor_variables(root: Path) -> dict[str, str]:
    return {
        "workspaceFolder": str(root),
        "workspaceFolderBasename": root.name,
        "userHome": os.path.expanduser("~"),  # noqa: PTH111 (Path.home raises for a user who has none)
        "pathSeparator": os.sep,
    }


def _inherited(environment: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if _INHERITED.fullmatch(name)}


def _variables_of(entry: ServerEntry, environment: dict[str, str]) -> Json:
    passed_on = {name: f"${{{name}}}" for name in entry.env_vars if name in environment}
    return passed_on | entry.env


def _headers_of(entry: ServerEntry, environment: dict[str, str]) -> Json:
    headers = dict(entry.headers)
    for header, variable in entry.env_http_headers.items():
        if variable in environment:
            headers[header] = f"${{{variable}}}"
    if entry.bearer_token_env_var:
        headers["Authorization"] = f"Bearer ${{{entry.bearer_token_env_var}}}"
    return headers


def _read_env_file(path: Path, context: LoadContext) -> dict[str, str]:
    """Its variables, apart from the providers' keys, which no source gets."""
    written = dotenv_values(stream=io.StringIO(context.files.text(path)), interpolate=False)
    variables = {name: value for name, value in written.items() if value is not None}
    return without_keys(variables, context)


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
