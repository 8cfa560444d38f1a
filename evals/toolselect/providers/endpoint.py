"""Where a model's requests go, and with which key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS, Host
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.wires import wire_for

OLLAMA_PORT = 11434
# The headers that say which OpenAI account pays, each with the variable that holds its value.
ACCOUNT_VARIABLES = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_LOCAL_PORTS = frozenset(urlsplit(host.url).port for host in HOSTS.values() if host.local)


@dataclass(frozen=True)
class Endpoint:
    """The address and the headers for one model's requests."""

    base: str
    headers: dict[str, str] = field(repr=False)
    is_local: bool
    """Whether a local model server answers there."""
    is_custom: bool
    """Whether the address differs from the one in the host table."""

    @property
    def origin(self) -> str:
        """The scheme, host and port, without any user name or password."""
        parts = urlsplit(self.base)
        host_and_port = parts.netloc.rpartition("@")[2]
        return f"{parts.scheme}://{host_and_port}"

    def url(self, path: str) -> str:
        """The address of a path. A query in the base address stays at the end."""
        base, question_mark, query = self.base.partition("?")
        return f"{base.rstrip('/')}{path}{question_mark}{query}"


def endpoint_for(model: Model) -> Endpoint:
    """Raises ToolselectError where the address or the key is missing or unusable."""
    host = model.host
    base = model.base_url or _host_address(host)
    if not base:
        raise ToolselectError(f"{host.url_env} is not set. Set it to the address of your resource.")
    if not _is_http_address(base):
        raise ToolselectError(f"{host.url_env} is not an address. Write it as http://HOST:PORT or https://HOST.")
    return Endpoint(
        base=base,
        headers=_headers(model),
        is_local=host.local or _is_on_a_local_servers_port(base),
        is_custom=base != host.url,
    )


def provider_key(host: Host) -> str:
    """The key in the host's own variables. Empty where none is set."""
    return _env(host.key_env) or _env(host.other_key_env)


def _env(name: str | None) -> str:
    if not name:
        return ""
    return os.environ.get(name, "").strip()


def _host_address(host: Host) -> str:
    """The address in the host's variable, or else its usual one."""
    address = _env(host.url_env).rstrip("/")
    if not address:
        region = _env("AWS_REGION") or _env("AWS_DEFAULT_REGION") or "us-east-1"
        return host.url.format(region=region)
    if host.local and "://" not in address:
        address = _expand_short_address(address, host)
    return address.removesuffix(host.url_env_path) + host.url_env_path


def _expand_short_address(address: str, host: Host) -> str:
    """A local server's address may be just HOST, HOST:PORT or :PORT, as in OLLAMA_HOST."""
    if address.startswith(":"):
        address = f"localhost{address}"
    has_port = address.rpartition(":")[2].isdigit()
    if not has_port:
        address = f"{address}:{urlsplit(host.url).port}"
    return f"http://{address}"


def _is_http_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_on_a_local_servers_port(address: str) -> bool:
    parts = urlsplit(address)
    return parts.hostname in _LOOPBACK_NAMES and parts.port in _LOCAL_PORTS


def _headers(model: Model) -> dict[str, str]:
    wire = wire_for(model)
    headers = {"content-type": "application/json", **wire.fixed_headers}
    key = _api_key(model)
    if key and model.host.key_header:
        headers[model.host.key_header] = key
    elif key:
        headers.update(wire.auth_headers(key))
    headers.update(_account_headers(model))
    return headers


def _api_key(model: Model) -> str:
    """Empty where the model goes without one."""
    if model.api_key_env:
        variable = model.api_key_env
        key = _env(variable)
    elif _has_trusted_address(model) and model.host.key_env:
        variable = model.host.key_env
        key = provider_key(model.host)
    else:
        return ""
    is_optional = model.host.local and not model.api_key_env
    if not key and not is_optional:
        raise ToolselectError(f"{variable} is not set. Set it to your key, or choose other models with --model.")
    _require_sendable(key, variable)
    return key


def _account_headers(model: Model) -> dict[str, str]:
    if not _has_trusted_address(model) or model.host.key_env != "OPENAI_API_KEY":
        return {}
    headers = {}
    for header, variable in ACCOUNT_VARIABLES.items():
        value = _env(variable)
        if value:
            _require_sendable(value, variable)
            headers[header] = value
    return headers


def _has_trusted_address(model: Model) -> bool:
    """A pull request can edit a suite, so an address written there gets nothing of the provider's."""
    return model.base_url is None


def _require_sendable(value: str, variable: str) -> None:
    if not (value.isascii() and value.isprintable()):
        raise ToolselectError(f"{variable} holds a character that cannot be sent. Set it again.")
