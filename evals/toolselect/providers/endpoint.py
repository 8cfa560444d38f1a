"""Where a model's requests go, and with which key."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS, Host
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.wires import wire_for

OLLAMA_PORT = 11434
# The headers that say which OpenAI account pays, each with the variable that holds its value.
ACCOUNT_VARIABLES = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}

# The region becomes part of an address that gets the key, so nothing but a region's name may match.
_ARN_REGION = re.compile(r"arn:aws[a-z-]*:(?:bedrock|sagemaker):([a-z]{2}(?:-[a-z]+)+-[0-9]+):")
# Azure's portal shows an endpoint with more or less of a request's path.
_OPENAI_PATH = re.compile(r"/openai(/v1|/deployments/[^/]+)?(/chat/completions|/responses)?$")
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
        base = base.rstrip("/")
        # Anthropic's and Gemini's addresses are often written with the version that starts their paths.
        for version in ("/v1", "/v1beta"):
            if path.startswith(f"{version}/"):
                base = base.removesuffix(version)
        return f"{base}{path}{question_mark}{query}"


def endpoint_for(model: Model) -> Endpoint:
    """Raises ToolselectError where the address or the key is missing or unusable."""
    host = model.host
    base = model.base_url or _host_address(model)
    if not base:
        raise ToolselectError(f"{host.url_env} is not set. Set it to the address of your resource.")
    if not _is_http_address(base):
        raise ToolselectError(f"{host.url_env} is not an address. Write it as http://HOST:PORT or https://HOST.")
    return Endpoint(
        base=base,
        headers=_headers(model),
        is_local=host.local or is_on_a_local_servers_port(base),
        is_custom=base != host.url,
    )


def provider_key(host: Host) -> str:
    """The key in the host's own variables. Empty where none is set."""
    return _env(_key_variable(host))


def _key_variable(host: Host) -> str:
    if host.other_key_env and _env(host.other_key_env):
        return host.other_key_env
    return host.key_env or ""


def _env(name: str | None) -> str:
    if not name:
        return ""
    return os.environ.get(name, "").strip()


def _host_address(model: Model) -> str:
    """The address in the host's variable, or else its usual one."""
    host = model.host
    address = _env(host.url_env).rstrip("/")
    if not address:
        return host.url.format(region=_aws_region(model.id))
    if host.local and "://" not in address:
        address = _expand_short_address(address, host)
    if not host.url_env_path or not _is_http_address(address):
        return address
    return _with_path(address, host.url_env_path)


def _aws_region(model_id: str) -> str:
    """A model that is named by its ARN exists only in the ARN's region."""
    arn = _ARN_REGION.match(model_id)
    if arn:
        return arn[1]
    return _env("AWS_REGION") or _env("AWS_DEFAULT_REGION") or "us-east-1"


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
        variable = _key_variable(model.host)
        key = _env(variable)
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
