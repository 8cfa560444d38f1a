"""GitHub's REST API."""

import os

import httpx

from toolselect.core.json_values import Json
from toolselect.errors import InputError, ToolselectError


def open_api(token: str) -> httpx.Client:
    headers = {"authorization": f"Bearer {token}", "accept": "application/vnd.github+json"}
    return httpx.Client(base_url=os.environ["GITHUB_API_URL"], headers=headers, timeout=30)


def read_pull_request(number: int, token: str) -> Json:
    """The same object that a pull request's event holds."""
    try:
        with open_api(token) as api:
            response = api.get(f"/repos/{os.environ['GITHUB_REPOSITORY']}/pulls/{number}")
    except httpx.HTTPError as error:
        raise ToolselectError(f"GitHub did not answer ({type(error).__name__}). Run the job again.") from error
    if response.is_client_error:
        raise InputError(
            f"GitHub answered {response.status_code} for pull request {number}. "
            "Check the number, and give the job the permission pull-requests: write."
        )
    if not response.is_success:
        raise ToolselectError(f"GitHub answered {response.status_code} for pull request {number}. Run the job again.")
    pull: Json = response.json()
    return pull
