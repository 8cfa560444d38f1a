"""The action's inputs and its event, all from the environment."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from toolselect.core.json_values import at
from toolselect.errors import InputError


@dataclass(frozen=True)
class PullRequest:
    number: int
    head: str
    base: str
    base_branch: str
    from_fork: bool


@dataclass(frozen=True)
class Inputs:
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

    @property
    def distrusts_head(self) -> bool:
        """A fork's files, in a job that may hold secrets."""
        has_secrets = self.live or os.environ.get("GITHUB_EVENT_NAME") != "pull_request"
        return bool(self.pull and self.pull.from_fork and has_secrets)


def read_inputs() -> Inputs:
    # Taken out, so that no tool source inherits the token.
    given = {name[6:].lower(): os.environ.pop(name).strip() for name in list(os.environ) if name.startswith("INPUT_")}

    def flag(name: str) -> bool:
        if given[name].lower() not in ("true", "false"):
            raise InputError(f"The input {name} must be true or false.")
        return given[name].lower() == "true"

    try:
        max_cost = float(given["max_cost"]) if given["max_cost"] else None
        max_requests = int(given["max_requests"]) if given["max_requests"] else None
    except ValueError:
        raise InputError("The inputs max-cost and max-requests must be plain numbers.") from None
    return Inputs(
        *(given["suite"] or None, given["base"] or None, flag("live"), max_cost, max_requests),
        *(flag("blocking"), flag("comment"), flag("sync"), _pull_request(), given["github_token"]),
    )


def _pull_request() -> PullRequest | None:
    pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8")).get("pull_request")
    if not pull:
        return None
    from_fork = at(pull, "head", "repo", "full_name") != os.environ["GITHUB_REPOSITORY"]
    return PullRequest(int(pull["number"]), pull["head"]["sha"], pull["base"]["sha"], pull["base"]["ref"], from_fork)
