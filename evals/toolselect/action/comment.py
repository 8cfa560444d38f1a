"""Keeps one comment on a pull request up to date."""

import hashlib
import itertools
import os

import httpx

from toolselect.action.github_api import open_api
from toolselect.core.json_values import Json, at, text_of

_PAGE = 100


def keep_comment(number: int, token: str, suite: str, report: str) -> str | None:
    """Returns why the comment could not be written, if so."""
    marker = f"<!-- toolselect {hashlib.sha256(suite.encode()).hexdigest()[:12]} -->"
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    try:
        with open_api(token) as api:
            body = {"body": f"{marker}\n{report}"}
            if ours := _find(api, f"{issues}/{number}/comments", marker):
                api.patch(f"{issues}/comments/{ours}", json=body).raise_for_status()
            else:
                api.post(f"{issues}/{number}/comments", json=body).raise_for_status()
    except httpx.HTTPStatusError as error:
        return f"GitHub answered {error.response.status_code}"
    except Exception as error:  # The verdict stands, whatever GitHub answers.
        return type(error).__name__
    return None


def _find(api: httpx.Client, path: str, marker: str) -> int | None:
    for page in itertools.count(1):
        comments = api.get(path, params={"per_page": _PAGE, "page": page}).raise_for_status().json()
        for comment in comments:
            if text_of(comment.get("body")).startswith(marker) and _is_ours(comment, api):
                return int(comment["id"])
        if len(comments) < _PAGE:
            break
    return None


def _is_ours(comment: Json, api: httpx.Client) -> bool:
    """Anyone can paste the marker, and could then rewrite the verdict in their own comment."""
    return bool(at(comment, "user", "type") == "Bot" or at(comment, "user", "login") == _own_login(api))


def _own_login(api: httpx.Client) -> str:
    response = api.get("/user")
    return text_of(at(response.json(), "login")) if response.is_success else ""
