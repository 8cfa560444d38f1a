"""The headers of a model's requests: its key, its account, and those that the user adds."""

from toolselect.core import headers
from toolselect.core.hosts import Host
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.environment import env_file_hint, variable
from toolselect.providers.wires import wire_for

# The headers that say which OpenAI account pays, each with the variable that holds its value.
ACCOUNT_VARIABLES = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


def headers_for(model: Model) -> dict[str, str]:
    """All but those of a cloud sign-in. Raises ToolselectError where a variable is missing or unusable."""
    fixed = {"content-type": "application/json", **wire_for(model).fixed_headers}
    return fixed | _key_headers(model) | _account_headers(model) | _added_headers(model)


def key_variable(host: Host) -> str:
    """The first of the host's own variables that is set, or else its usual one."""
    for name in host.key_variables:
        if variable(name):
            return name
    return host.key_env or ""


def lacks_key(model: Model) -> bool:
    """Whether the provider wants a key of its own, and neither a variable nor a header gives one."""
    host = model.host
    if model.api_key_env or host.local or not _has_trusted_address(model) or variable(key_variable(host)):
        return False
    credential_names = {"authorization", *_carrying(model, key="")}
    return credential_names.isdisjoint(_added_headers(model))


def not_set(name: str, model: Model) -> ToolselectError:
    remedy = "Set it to your key, or choose other models with --model."
    return ToolselectError(f"{name} is not set. {remedy}{env_file_hint(model)}")


def _has_trusted_address(model: Model) -> bool:
    """A pull request can edit a suite, so an address written there gets nothing of the provider's."""
    return model.base_url is None


def _key_headers(model: Model) -> dict[str, str]:
    if model.api_key_env:
        name = model.api_key_env
        key = _required(name, model)
    elif _has_trusted_address(model):
        name = key_variable(model.host)
        key = _sendable(name)
    else:
        return {}
    if not key:
        return {}
    if name == model.host.token_env:
        return headers.bearer(key)
    return _carrying(model, key=key)


def _carrying(model: Model, *, key: str) -> dict[str, str]:
    if model.host.key_header:
        return {model.host.key_header: key}
    if model.host.is_vertex:
        return headers.bearer(key)
    return wire_for(model).auth_headers(key)


def _account_headers(model: Model) -> dict[str, str]:
    if not _has_trusted_address(model) or model.host.key_env != "OPENAI_API_KEY":
        return {}
    return {header: _sendable(name) for header, name in ACCOUNT_VARIABLES.items() if variable(name)}


def _added_headers(model: Model) -> dict[str, str]:
    """Those in the vendor's own variable, and over them the suite's."""
    added = _vendor_headers(model.host) if _has_trusted_address(model) else {}
    for name, value in model.headers.items():
        added[name] = headers.VARIABLE.sub(lambda found: _required(found[1], model), value)
    return added


def _vendor_headers(host: Host) -> dict[str, str]:
    parsed = headers.parse_lines(variable(host.headers_env))
    for name, value in parsed.items():
        if not headers.NAME.fullmatch(name) or not headers.is_sendable(value):
            raise ToolselectError(f"{host.headers_env} cannot be sent. Write one Name: value on each line, in ASCII.")
    return parsed


def _required(name: str, model: Model) -> str:
    value = _sendable(name)
    if not value:
        raise not_set(name, model)
    return value


def _sendable(name: str) -> str:
    value = variable(name)
    if not headers.is_sendable(value):
        raise ToolselectError(f"{name} holds a character that cannot be sent. Set it again.")
    return value
