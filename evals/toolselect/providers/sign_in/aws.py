"""Signature Version 4, with the credentials that botocore finds."""

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import NoCredentialsError
from botocore.session import Session

from toolselect.core.model import Model
from toolselect.providers.regions import aws_region
from toolselect.providers.sign_in.base import Credentials

# The address says bedrock-runtime, but the signature must not.
_SIGNING_NAME = "bedrock"


class AwsCredentials(Credentials):
    """Those of the environment, a profile, single sign-on or a role."""

    def __init__(self, model: Model) -> None:
        self._session = Session()
        self.region = aws_region(model.id, of_profile=self._session.get_config_variable("region"))

    def discard_token(self) -> None:
        self._session = Session()

    def refresh(self) -> list[str]:
        source = self._session.get_credentials()
        if source is None:
            raise NoCredentialsError
        self._current = source.get_frozen_credentials()
        return [self._current.access_key, self._current.secret_key, self._current.token or ""]

    def headers(self, url: str, body: bytes) -> dict[str, str]:
        request = AWSRequest(method="POST", url=url, headers={"content-type": "application/json"}, data=body)
        SigV4Auth(self._current, _SIGNING_NAME, self.region).add_auth(request)
        return dict(request.headers)
