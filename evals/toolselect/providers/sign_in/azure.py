"""Access tokens from Microsoft Entra ID."""

import logging

from azure.identity import DefaultAzureCredential, get_bearer_token_provider

from toolselect.core.headers import bearer
from toolselect.providers.sign_in.base import Credentials

_SCOPE = "https://ai.azure.com/.default"

# With no handler, Python would print the library's warnings, which have not been redacted.
logging.getLogger("azure.identity").addHandler(logging.NullHandler())


class EntraCredentials(Credentials):
    """Those of a service principal, a managed identity or the Azure CLI."""

    def __init__(self) -> None:
        self.discard_token()

    def discard_token(self) -> None:
        # Both the credential and the provider cache tokens.
        self._get_token = get_bearer_token_provider(DefaultAzureCredential(), _SCOPE)

    def refresh(self) -> list[str]:
        self._token = self._get_token()
        return [self._token]

    def headers(self, url: str, body: bytes) -> dict[str, str]:
        return bearer(self._token)
