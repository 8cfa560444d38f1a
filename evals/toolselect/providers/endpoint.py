"""Where a model's requests go, and with which key."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS, Host
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.environment import env_file_hint, variable
from toolselect.providers.regions import aws_region, vertex_address
from toolselect.providers.request_headers import headers_for, lacks_key
from toolselect.providers.sign_in import require_set_up, sign_in
from toolselect.providers.sign_in.base import Credentials

OLLAMA_PORT = 11434

# Azure's portal shows an endpoint with more or less of a request's path.
_OPENAI_PATH = re.compile(r"/openai(/v1|/deployments/[^/]+)?(/chat/completions|/responses)?$")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_LOCAL_PORTS = frozenset(urlsplit(host.url).port for host in HOSTS.values() if host.local)


@dataclass(frozen=True)
class Endpoint:
    """The address and the headers for one model's requests."""

    base: str
    headers: dict[str, str] = field(repr=False)
    credentials: Credentials | None = field(repr=False)
    """What authorizes each request, where the headers hold no key."""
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
        base = base.rstrip("/")
        # Anthropic's and Gemini's addresses are often written with the version that starts their paths.
        for version in ("/v1", "/v1beta"):
            if path.startswith(f"{version}/"):
                base = base.removesuffix(version)
        return f"{base}{path}{question_mark}{query}"


def endpoint_for(model: Model) -> Endpoint:
    """Signs in if it must. Raises ToolselectError where the address or the key is missing or unusable."""
    _require_address(model)
    headers = headers_for(model)
    credentials = sign_in(model) if lacks_key(model) else None
    base = model.base_url or _host_address(model, credentials)
    is_named = bool(model.base_url or variable(model.host.url_env))
    return Endpoint(
        base=base,
        headers=headers,
        credentials=credentials,
        is_local=model.host.local or is_on_a_local_servers_port(base),
        is_custom=is_named and base != model.host.url,
    )


def require_access(model: Model) -> None:
    """Raises what `endpoint_for` would, as far as that can be known without signing in."""
    if lacks_key(model):
        _require_address(model)
        require_set_up(model)
    else:
        endpoint_for(model)


def _require_address(model: Model) -> None:
    host = model.host
    address = model.base_url or _address_in_environment(host) or host.url
    if not address:
        raise ToolselectError(
            f"{host.url_env} is not set. Set it to the address of your resource.{env_file_hint(model)}"
        )
    if not _is_http_address(address):
        raise ToolselectError(f"{host.url_env} is not an address. Write it as http://HOST:PORT or https://HOST.")


def _host_address(model: Model, credentials: Credentials | None) -> str:
    """The address in the host's variable, or else its usual one."""
    host = model.host
    if host.is_vertex:
        return vertex_address(model, credentials_project=credentials.project if credentials else None)
    region = credentials.region if credentials else aws_region(model.id)
    return _address_in_environment(host) or host.url.format(region=region)


def _address_in_environment(host: Host) -> str:
    address = variable(host.url_env).rstrip("/")
    if address and host.local and "://" not in address:
        address = _expand_short_address(address, host)
    if not host.url_env_path or not _is_http_address(address):
        return address
    return _with_path(address, host.url_env_path)


def _with_path(address: str, path: str) -> str:
    """The address, ending in this path once, however much of it was there before."""
    parts = urlsplit(address)
    prefix = parts.path.rstrip("/")
    prefix = _OPENAI_PATH.sub("", prefix) if path.startswith("/openai/") else prefix.removesuffix(path)
    # Azure's dated versions belong to its older paths.
    query = [item for item in parts.query.split("&") if not item.startswith("api-version=20")]
    return parts._replace(path=prefix + path, query="&".join(query)).geturl()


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


def is_on_a_local_servers_port(address: str) -> bool:
    parts = urlsplit(address)
    return parts.hostname in _LOOPBACK_NAMES and parts.port in _LOCAL_PORTS
