"""A user's folder, in which tests run the real command."""

import copy
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support import warm
from tests.support.provider import call, text
from toolselect.core.hosts import HOSTS
from toolselect.core.secrets import KEY_VARIABLES

REPOSITORY = Path(__file__).parents[2]
KEY = "sk-test-0123456789abcdefghij"
COMMAND = [sys.executable, "-m", "toolselect"]


def tool(name, /, description=None, **properties):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": description or f"Does what {name} does.", "parameters": schema}


ORDERS = {
    "system": "You help with orders.",
    "tools": [
        tool("get_order", "Look up one order by its number.", id={"type": "integer"}) | {"read_only": True},
        tool("refund_order", "Give the customer their money back.", id={"type": "integer"}),
    ],
    "repeats": 3,
    "models": ["openai-chat/m"],
    "cases": [
        {"id": "where", "ask": "Where is order 7?", "expect": "get_order", "tags": ["lookup"]},
        {"id": "refund", "ask": "Refund order 7.", "expect": "refund_order", "accept": ["get_order"]},
        {"id": "hello", "ask": "Hello!", "expect": "none"},
    ],
}


def always_right(seen):
    if seen.ask.startswith("Hello"):
        return text()
    return call("refund_order" if seen.ask.startswith("Refund") else "get_order")


GOOD, BAD = "Give the customer their money back.", "Handle an order."


def misled(seen):
    if seen.ask.startswith("Where") and BAD in seen.tools.values():
        return call("refund_order")
    return always_right(seen)


CLOUD_PREFIXES = ("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "GCE_", "CLOUDSDK_", "CLOUD_ML_", "ANTHROPIC_VERTEX_")
CLOUD_PREFIXES += ("IDENTITY_", "IMDS_", "MSI_")
# The clouds' libraries find none of the user's own credentials, and ask no metadata address.
NO_CLOUD_LOOKUPS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_CREDENTIAL_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
    "NO_GCE_CHECK": "true",
    "CLOUDSDK_CONFIG": os.devnull,
    "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
    "AZURE_CONFIG_DIR": os.devnull,
}


def loopback_environment(url):
    """Every provider points at `url`, and no real key, cloud identity or proxy is left."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in KEY_VARIABLES
        and not name.lower().endswith("_proxy")
        and not name.startswith(("GIT_", "PYTEST_", *CLOUD_PREFIXES))
    }
    addresses = {host.url_env: url for host in HOSTS.values()}
    keys = {host.key_env: KEY for host in HOSTS.values() if host.key_env}
    author = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in _AUTHOR.items()}
    cloud = NO_CLOUD_LOOKUPS | {"GOOGLE_CLOUD_PROJECT": "shop"}
    return kept | cloud | addresses | keys | author | {"GIT_CONFIG_GLOBAL": os.devnull}


_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "TMPDIR")
_AUTHOR = {"NAME": "test", "EMAIL": "test@example.invalid"}


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """Both streams on one line, so that a test does not depend on where text wraps."""
        return " ".join(f"{self.out} {self.err}".split())

    @property
    def scores(self):
        return [(tally["score"], tally["possible"], tally["unanswered"]) for tally in self.json["tallies"]]

    @property
    def outcomes(self):
        return {answer["case"]: answer["outcome"] for answer in self.json["answers"]}

    @property
    def moved(self):
        return [(move["case"], move["direction"]) for move in self.json["moved"]]


class Project:
    def __init__(self, root, provider):
        self.root = root
        self.provider = provider
        self.env = loopback_environment(provider.url)
        self.command = None
        """Set this to start the command afresh each time, with these words."""

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            is_json = name.endswith(".json")
            content = json.dumps(content, indent=1) if is_json else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def suite(self, **changes):
        content = {key: value for key, value in (copy.deepcopy(ORDERS) | changes).items() if value is not None}
        return self.write("cases/orders.yaml", content)

    def edit(self, old, new, name="cases/orders.yaml"):
        content = (self.root / name).read_text()
        assert old in content
        self.write(name, content.replace(old, new))

    def environment(self, changes):
        return {name: value for name, value in (self.env | (changes or {})).items() if value is not None}

    def start(self, *arguments, env=None, cwd=None, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*(self.command or COMMAND), *map(str, arguments)]
        environment = self.environment(env)
        return subprocess.Popen(command, cwd=cwd or self.root, env=environment, encoding="utf-8", **pipes | options)

    def __call__(self, *arguments, code=0, env=None, cwd=None, prelude="", **options):
        """`prelude` is Python code that the command's process runs first."""
        environment = self.environment(env)
        # Python reads these as it starts.
        names = [name for name in environment if name.startswith(_READ_AT_START)]
        changes_start = any(environment[name] != os.environ.get(name) for name in names)
        if self.command or options or changes_start:
            assert not prelude
            process = self.start(*arguments, env=env, cwd=cwd, **options)
            out, err = process.communicate(timeout=warm.TIMEOUT)
            outcome = Outcome(process.returncode, out, err)
        else:
            outcome = Outcome(
                *warm.run(list(map(str, arguments)), cwd=cwd or self.root, env=environment, prelude=prelude)
            )
        assert "Traceback" not in outcome.err, outcome.err
        assert code is None or outcome.code == code, f"exit {outcome.code}\n{outcome.out}\n{outcome.err}"
        return outcome

    def json(self, *arguments, **options):
        return self(*arguments, "--format", "json", **options)

    def git(self, *arguments, cwd=None):
        done = subprocess.run(["git", *map(str, arguments)], cwd=cwd or self.root, env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
            self.write(".gitignore", "/reports/\n")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "step")

    @property
    def recordings(self):
        return sorted(self.root.glob("recordings/*/*.jsonl"))

    @property
    def recorded_text(self):
        return "".join(path.read_text() for path in self.recordings)

    @property
    def stored(self):
        lines = [line for path in self.recordings for line in path.read_text().splitlines(True) if line[-1] == "\n"]
        return [item for item in map(json.loads, lines) if item["kind"] == "answer"]
