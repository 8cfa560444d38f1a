"""The region and the project that are part of a cloud's address."""

import re
from urllib.parse import quote

from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.environment import env_file_hint, variable

# The region becomes part of an address that gets the key, so nothing but a region's name may match.
_ARN_REGION = re.compile(r"arn:aws[a-z-]*:(?:bedrock|sagemaker):([a-z]{2}(?:-[a-z]+)+-[0-9]+):")
_VERTEX_LOCATION = re.compile("[a-z0-9-]+")


def aws_region(model_id: str, *, of_profile: str | None = None) -> str:
    """A model that is named by its ARN exists only in the ARN's region."""
    arn = _ARN_REGION.match(model_id)
    if arn:
        return arn[1]
    return variable("AWS_REGION") or variable("AWS_DEFAULT_REGION") or of_profile or "us-east-1"


def vertex_address(model: Model, *, credentials_project: str | None) -> str:
    """All that comes before `/publishers`. Each format reads the variables of its vendor's SDK first."""
    is_claude = model.host.wire == "anthropic"
    project = variable("GOOGLE_CLOUD_PROJECT") or credentials_project
    location = variable("GOOGLE_CLOUD_LOCATION") or "global"
    if is_claude:
        project = variable("ANTHROPIC_VERTEX_PROJECT_ID") or project
        location = variable("CLOUD_ML_REGION") or location
    if not project:
        raise ToolselectError(f"GOOGLE_CLOUD_PROJECT is not set. Set it to your project's id.{env_file_hint(model)}")
    if not _VERTEX_LOCATION.fullmatch(location):
        raise ToolselectError("GOOGLE_CLOUD_LOCATION or CLOUD_ML_REGION is no location. Write one like us-east5.")
    server = variable(model.host.url_env).rstrip("/") or _vertex_server(location)
    server = server.removesuffix("/v1").removesuffix("/v1beta1")
    version = "v1" if is_claude else "v1beta1"
    return f"{server}/{version}/projects/{quote(project, safe=':')}/locations/{location}"


def _vertex_server(location: str) -> str:
    if location == "global":
        return "https://aiplatform.googleapis.com"
    if location in ("us", "eu"):
        return f"https://aiplatform.{location}.rep.googleapis.com"
    return f"https://{location}-aiplatform.googleapis.com"
