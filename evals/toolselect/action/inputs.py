"""The action's inputs and its event, from the environment."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from toolselect.action.github_api import read_pull_request
from toolselect.core.json_values import Json, at
from toolselect.errors import InputError


@dataclass(frozen=True)
class PullRequest:
    """The pull request to judge. `head` and `base` are commits."""

    number: int
    head: str
    base: str
    base_branch: str
    from_fork: bool


@dataclass(frozen=True)
class Inputs:
    """The inputs of action.yml, and the pull request that they or the event name."""

    suite: str | None
    base: str | None
    live: bool
    max_cost: float | None
    max_requests: int | None
    blocking: bool
    comment: bool
    sync: bool
    pull: PullRequest | None
    token: str = field(repr=False)

    def suite_names(self) -> list[str]:
        """The input `suite` has a file or folder on each line. Spaces part names too, unless the line is one path."""
        names = []
        for line in map(str.strip, (self.suite or "").splitlines()):
            names += [line] if line and Path(line).exists() else line.split()
        return names

    @property
    def distrusts_head(self) -> bool:
        """A fork's files, in a job that may hold secrets."""
        has_secrets = self.live or os.environ.get("GITHUB_EVENT_NAME") != "pull_request"
        return bool(self.pull and self.pull.from_fork and has_secrets)


def read_inputs() -> Inputs:
    given = _take_inputs()
    try:
        max_cost = float(given["max_cost"]) if given["max_cost"] else None
        max_requests = int(given["max_requests"]) if given["max_requests"] else None
    except ValueError:
        raise InputError("The inputs max-cost and max-requests must be plain numbers.") from None
    return Inputs(
        suite=given["suite"] or None,
        base=given["base"] or None,
        live=_flag(given, "live"),
        max_cost=max_cost,
        max_requests=max_requests,
        blocking=_flag(given, "blocking"),
        comment=_flag(given, "comment"),
        sync=_flag(given, "sync"),
        pull=_pull_request(given),
        token=given["github_token"],
    )


def _take_inputs() -> dict[str, str]:
    """Removes them from the environment, so that no tool source inherits the token."""
    variables = [name for name in os.environ if name.startswith("INPUT_")]
    return {name.removeprefix("INPUT_").lower(): os.environ.pop(name).strip() for name in variables}


def _flag(given: dict[str, str], name: str) -> bool:
    value = given[name].lower()
    if value not in ("true", "false"):
        raise InputError(f"The input {name} must be true or false.")
    return value == "true"


def _reviewed_pull_request(given: dict[str, str]) -> Json:
    """The pull request that a maintainer named, as long as it is still what they read."""
    number = given["pull_request"].removeprefix("#")
    commit = given["commit"].lower()
    if not re.fullmatch(r"[0-9]{1,9}", number):
        raise InputError("The input pull-request must be the pull request's number.")
    # An author can make another commit whose id starts in the same way.
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit):
        raise InputError("The input commit must be the whole id of the commit that you reviewed, not a short one.")
    pull = read_pull_request(int(number), given["github_token"])
    if pull["head"]["sha"] != commit:
        raise InputError(
            f"Commit {commit[:7]} is not the head of pull request {number}, so nothing was scored. "
            "Review what has been pushed since, and start the workflow again with the newest commit."
        )
    return pull


def _pull_request(given: dict[str, str]) -> PullRequest | None:
    if given["pull_request"] or given["commit"]:
        pull = _reviewed_pull_request(given)
    else:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8"))
        pull = event.get("pull_request")
    if not pull:
        return None
    return PullRequest(
        number=int(pull["number"]),
        head=pull["head"]["sha"],
        base=pull["base"]["sha"],
        base_branch=pull["base"]["ref"],
        from_fork=at(pull, "head", "repo", "full_name") != os.environ["GITHUB_REPOSITORY"],
    )
