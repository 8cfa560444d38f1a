"""Signs in to a cloud where a model has no key. Each vendor's library is imported only when it is used."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from toolselect.core.clouds import AWS, GCP, Cloud
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.environment import env_file_hint, variable
from toolselect.providers.request_headers import not_set
from toolselect.providers.sign_in.base import Credentials
from toolselect.wording import excerpt


def sign_in(model: Model) -> Credentials:
    """The credentials for a model that lacks a key. Finding them may run a program or ask a server."""
    cloud = _usable_cloud(model)
    with _explaining_failure(model, cloud):
        if cloud is AWS:
            from toolselect.providers.sign_in.aws import AwsCredentials

            return AwsCredentials(model)
        if cloud is GCP:
            from toolselect.providers.sign_in.gcp import GoogleCredentials

            return GoogleCredentials()
        from toolselect.providers.sign_in.azure import EntraCredentials

        return EntraCredentials()


def refresh(model: Model, credentials: Credentials, *, force: bool) -> list[str]:
    """As `Credentials.refresh`, but any failure is a ToolselectError. `force` renews a token that seems valid."""
    assert model.host.cloud
    with _explaining_failure(model, model.host.cloud):
        if force:
            credentials.discard_token()
        return credentials.refresh()


def is_token_refusal(status: int, message: str) -> bool:
    """Whether a new token might be accepted. AWS refuses an expired one with 403."""
    return status == 401 or (status == 403 and "expired" in message.lower())


def require_set_up(model: Model) -> None:
    """Raises ToolselectError unless the model seems able to sign in. It runs nothing and asks no server."""
    cloud = _usable_cloud(model)
    if not is_set_up(cloud):
        raise ToolselectError(
            f"{model.host.key_env} is not set, and no {cloud.name} credentials are set up. Unless this machine has "
            f"an identity of its own, {cloud.login}.{env_file_hint(model)}"
        )


def is_set_up(cloud: Cloud) -> bool:
    """Whether the library is installed, and a variable or a file suggests that it will find credentials."""
    if not _is_installed(cloud):
        return False
    paths = [Path(variable(name) or usual).expanduser() for name, usual in cloud.files.items()]
    has_file = any(path.exists() and path != Path(os.devnull) for path in paths)
    return has_file or any(variable(name) for name in cloud.identity_variables)


@contextmanager
def _explaining_failure(model: Model, cloud: Cloud) -> Iterator[None]:
    """The message quotes the library's own, so redact it before it is shown."""
    try:
        yield
    except Exception as error:  # The libraries pass on whatever their helper programs, files and servers cause.
        raise ToolselectError(
            f"{model.host.key_env} is not set, and signing in to {cloud.name} failed ({excerpt(str(error), 400)}). "
            f"Set it, or {cloud.login}.{env_file_hint(model)}"
        ) from None


def _usable_cloud(model: Model) -> Cloud:
    host = model.host
    if host.cloud is None:
        raise not_set(host.key_env or "", model)
    if not _is_installed(host.cloud):
        raise ToolselectError(
            f"{host.key_env} is not set. Set it, or to sign in with {host.cloud.name} credentials, install "
            f"toolselect[{host.cloud.extra}].{env_file_hint(model)}"
        )
    return host.cloud


def _is_installed(cloud: Cloud) -> bool:
    try:
        return all(find_spec(module) for module in cloud.modules)
    except ModuleNotFoundError:
        return False
