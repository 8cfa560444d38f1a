"""The clouds that a user can sign in to, in place of setting a key."""

from msgspec import Struct


class Cloud(Struct, frozen=True, kw_only=True, eq=False):
    """Where a cloud's credentials are kept, and the library that reads them."""

    name: str
    extra: str
    """The extra of toolselect that installs the library."""
    modules: tuple[str, ...]
    login: str
    """The usual way to get credentials, as the end of a sentence."""
    secret_variables: tuple[str, ...] = ()
    identity_variables: tuple[str, ...]
    """Any of these shows that credentials are set up."""
    files: dict[str, str]
    """So does any of these files or folders. Each is under the variable that moves it."""


AWS = Cloud(
    name="AWS",
    extra="aws",
    modules=("botocore",),
    login="set AWS_PROFILE",
    secret_variables=(
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_SECURITY_TOKEN",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    ),
    identity_variables=(
        "AWS_ACCESS_KEY_ID",
        "AWS_WEB_IDENTITY_TOKEN_FILE",
        "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    ),
    files={"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"},
)
GCP = Cloud(
    name="Google Cloud",
    extra="gcp",
    modules=("google.auth", "requests"),
    login="run gcloud auth application-default login",
    identity_variables=("GOOGLE_APPLICATION_CREDENTIALS",),
    files={"CLOUDSDK_CONFIG": "~/.config/gcloud"},
)
AZURE = Cloud(
    name="Azure",
    extra="azure",
    modules=("azure.identity",),
    login="run az login",
    secret_variables=("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_PASSWORD"),
    identity_variables=("AZURE_CLIENT_ID", "IDENTITY_ENDPOINT"),
    files={"AZURE_CONFIG_DIR": "~/.azure"},
)

CLOUD_SECRET_VARIABLES = AWS.secret_variables + GCP.secret_variables + AZURE.secret_variables
