"""Access tokens from Google's Application Default Credentials."""

from typing import Any

import google.auth
from google.auth.transport.requests import Request

from toolselect.core.headers import bearer
from toolselect.providers.sign_in.base import Credentials

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class GoogleCredentials(Credentials):
    """Those of a user, a service account or a federated workload."""

    def __init__(self) -> None:
        self._source: Any
        self._source, self.project = google.auth.default(scopes=[_SCOPE])

    def discard_token(self) -> None:
        self._source.token = None

    def refresh(self) -> list[str]:
        if not self._source.valid:
            self._source.refresh(Request())
        return [self._source.token]

    def headers(self, url: str, body: bytes) -> dict[str, str]:
        headers = bearer(self._source.token)
        if self._source.quota_project_id:
            headers["x-goog-user-project"] = self._source.quota_project_id
        return headers
