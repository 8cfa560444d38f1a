"""Where a model's requests go, and with which key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS, Host
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.wires import anthropic

OLLAMA_PORT = 11434
ACCOUNT_VARIABLES = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_LOCAL_PORTS = frozenset(urlsplit(host.url).port for host in HOSTS.values() if host.local)


@dataclass(frozen=True)
class Endpoint:
    base: str
    headers: dict[str, str] = field(repr=False)
    is_local: bool
    is_custom: bool

    @property
    def origin(self) -> str:
        parts = urlsplit(self.base)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    def url(self, path: str) -> str:
        base, mark, query = self.base.partition("?")
        return f"{base.rstrip('/')}{path}{mark}{query}"


def _setting(name: str | None) -> str:
    return os.environ.get(name, "").strip() if name else ""


def provider_key(host: Host) -> str:
    return _setting(host.key_env) or _setting(host.other_key_env)


def endpoint_for(model: Model) -> Endpoint:
    host = model.host
    base = model.base_url or address_of(host)
    if not base:
        raise ToolselectError(f"{host.url_env} is not set. Set it to the address of your resource.")
    try:
        parts = urlsplit(base)
        on_usual_port = parts.hostname in ("localhost", "127.0.0.1", "::1") and parts.port in _LOCAL_PORTS
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ToolselectError(f"{host.url_env} is not an address. Write it as http://HOST:PORT or https://HOST.")
    return Endpoint(base, _headers(model), host.local or on_usual_port, base != host.url)


def address_of(host: Host) -> str:
    address = _setting(host.url_env).rstrip("/")
    if not address:
        return host.url.format(region=_setting("AWS_REGION") or _setting("AWS_DEFAULT_REGION") or "us-east-1")
    if host.local and "://" not in address:
        port = "" if address.rpartition(":")[2].isdigit() else f":{urlsplit(host.url).port}"
        address = f"http://{'localhost' if address.startswith(':') else ''}{address}{port}"
    return address.removesuffix(host.url_env_path) + host.url_env_path


def _headers(model: Model) -> dict[str, str]:
    host = model.host
    headers = {"content-type": "application/json"} | (anthropic.HEADERS if host.wire == "anthropic" else {})
    # A pull request can edit a suite, so an address written there gets nothing of the provider's.
    trusted = model.base_url is None
    variable = model.api_key_env or (host.key_env if trusted else None)
    key = _setting(model.api_key_env) if model.api_key_env or not trusted else provider_key(host)
    if not key and (model.api_key_env or (trusted and not host.local)):
        raise ToolselectError(f"{variable} is not set. Set it to your key, or choose other models with --model.")
    if key:
        headers[host.key_header] = f"Bearer {key}" if host.key_header == "authorization" else key
    if trusted and host.key_env == "OPENAI_API_KEY":
        headers |= {name: value for name, variable in ACCOUNT_VARIABLES.items() if (value := _setting(variable))}
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            culprit = ACCOUNT_VARIABLES.get(name, variable)
            raise ToolselectError(f"{culprit} holds a character that cannot be sent. Set it again.")
    return headers
