"""Runs the steps of action.yml as a runner would, against a scripted GitHub API."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from tests.support.project import BAD, GOOD, ORDERS, REPOSITORY, misled, tool
from toolselect.core.secrets import KEY_VARIABLES

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        if "/info/refs" in self.path:
            self.server.git_logins = self.headers.get_all("authorization")
            return self.answer(404, {})
        if "/pulls/" in self.path:
            is_known = self.path == "/repos/us/shop/pulls/5" and self.headers["authorization"] == "Bearer github-secret"
            return self.answer(200 if is_known else 404, self.server.pull)
        page = int(parse_qs(urlsplit(self.path).query).get("page", [1])[0])
        return self.answer(403 if self.path == "/user" else 200, self.server.comments[(page - 1) * 100 : page * 100])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        comments = self.server.comments
        if self.server.read_only or self.headers["authorization"] != "Bearer github-secret":
            return self.answer(403, {})
        if self.command == "POST":
            assert self.path == "/repos/us/shop/issues/5/comments"
            comments.append({"id": len(comments) + 1, "user": {"type": "Bot"}, **body})
        else:
            comments[int(self.path.rpartition("/")[2]) - 1].update(body)
        return self.answer(200, {})

    do_PATCH = do_POST

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Runner:
    def __init__(self, project, folder, api):
        self.project, self.folder, self.api = project, folder, api
        self.variables = {}
        self.after_checkout = lambda workspace: None

    def by_hand(self, commit=None, number="5", **inputs):
        """The manual's workflow for a fork. By default the maintainer has read its newest commit."""
        if commit is None:
            self.project.commit()
            commit = self.project.git("rev-parse", "HEAD")
        inputs |= {"pull-request": number, "commit": commit, "live": "true"}
        return self(fork=True, event="workflow_dispatch", keys=True, checkout="main", **inputs)

    def __call__(self, *, fork=False, event="pull_request", keys=False, checkout="trial", **inputs):
        """Checks out as actions/checkout does by default: a shallow trial merge."""
        project, folder = self.project, self.folder
        if project.git("status", "--porcelain"):
            project.commit()
        head, base = project.git("rev-parse", "HEAD"), project.git("rev-parse", "main")
        project.git("update-ref", "refs/pull/5/head", head)
        project.git("checkout", "-B", "trial", "main")
        project.git("merge", "--no-ff", "-m", "trial", head)
        shutil.rmtree(folder, ignore_errors=True)
        project.git("clone", "--depth", 1, "--branch", checkout, f"file://{project.root}", folder / "workspace")
        project.git("checkout", "edit")
        self.after_checkout(folder / "workspace")
        pull = {"number": 5, "base": {"sha": base, "ref": "main"}}
        pull["head"] = {"sha": head, "repo": {"full_name": "them/shop" if fork else "us/shop"}}
        self.api.pull = pull
        (folder / "event.json").write_text(json.dumps({} if event == "workflow_dispatch" else {"pull_request": pull}))
        environment = {name: value for name, value in project.env.items() if keys or name not in KEY_VARIABLES} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_API_URL": f"http://127.0.0.1:{self.api.server_port}",
            "GITHUB_REPOSITORY": "us/shop",
            "GITHUB_ACTION_PATH": str(REPOSITORY),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "RUNNER_TEMP": str(folder),
        }
        environment |= self.variables
        context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        context |= {f"inputs.{name}": value for name, value in inputs.items()} | {
            "inputs.github-token": "github-secret"
        }
        for step in ACTION["runs"]["steps"]:
            assert "${{" not in step["run"]
            own = {name: context[value.strip("${} ")] for name, value in step.get("env", {}).items()}
            own["GITHUB_OUTPUT"] = str(folder / step["id"])
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(
                command, cwd=folder / "workspace", env=environment | own, capture_output=True, text=True
            )
            assert "Traceback" not in done.stderr, done.stderr
            outputs = dict(line.split("=", 1) for line in (folder / step["id"]).read_text().splitlines())
            context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in outputs.items()}
        self.log, self.summary = done.stdout, (folder / "summary").read_text()
        return done.returncode, outputs["verdict"]


@pytest.fixture
def runner(project, provider, tmp_path):
    provider.script = misled
    project.suite()
    project("run")
    project.commit()
    project.git("checkout", "-b", "edit")
    project.edit(GOOD, BAD)
    provider.take()
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHub) as api:
        api.comments, api.read_only = [], False
        threading.Thread(target=api.serve_forever, args=(0.01,), daemon=True).start()
        yield Runner(project, tmp_path / "runner", api)
        api.shutdown()


def test_the_keyless_check_judges_the_own_head_and_keeps_one_comment(runner, project):
    runner.api.comments += [{"id": index + 1, "user": {"type": "User"}, "body": "Nice."} for index in range(120)]
    assert runner() == (3, "unrecorded")
    runner.api.comments[0] |= {"body": runner.api.comments[-1]["body"], "user": {"type": "User", "login": "other"}}
    project("compare", "--base", "main", "--live", code=1)
    project.commit()
    project.git("checkout", "main")
    project.edit("You help with orders.", "Main has moved on.")
    project.commit()
    project.git("checkout", "edit")
    assert runner() == (1, "regressed")
    assert runner.summary.startswith("**Regressed:**")
    assert len(runner.api.comments) == 121
    assert runner.api.comments[-1]["body"].endswith(runner.summary)
    assert "Unrecorded" in runner.api.comments[0]["body"]


def test_not_blocking_and_a_token_that_cannot_write(runner):
    runner.api.read_only = True
    assert runner(blocking="false") == (0, "unrecorded")
    assert "No comment was written" in runner.log


def test_an_input_is_never_run_by_the_shell(runner):
    assert runner(suite='"; touch ../owned; echo "$(touch ../owned)') == (2, "error")
    assert not (runner.folder / "owned").exists()
    assert "There is no file" in runner.summary


def test_a_forks_live_run_runs_none_of_its_code_and_reads_no_other_file(runner, project, tmp_path):
    marker = tmp_path / "ran"
    trap = f"open({str(marker)!r}, 'w')\n"
    project.write("extra.py", "def extra():\n    'More.'\n")
    project.edit("tools:\n", "tools:\n- python: extra:extra\n")
    project("check")
    for name in ("extra.py", "toolselect/__init__.py", "sitecustomize.py", "venv.py"):
        project.write(name, trap)
    fork = {"fork": True, "event": "pull_request_target", "keys": True, "live": "true"}
    assert runner(**fork) == (1, "regressed")
    assert not marker.exists()
    assert "were not refreshed" in runner.summary
    assert len(list(runner.folder.glob("workspace/recordings/orders/*"))) == 2
    (tmp_path / "private").write_text("runner secret")
    (project.root / "cases/prompt.md").symlink_to(tmp_path / "private")
    project.edit("system: You help with orders.", "system_file: prompt.md")
    assert runner(**fork) == (2, "error")
    assert "runner secret" not in runner.summary


def test_a_forks_agent_is_never_started(runner, project, tmp_path):
    marker = tmp_path / "ran"
    project.suite(agent={"command": ["touch", str(marker)]}, tools=None, system=None)
    fork = {"fork": True, "event": "pull_request_target", "keys": True, "live": "true"}
    assert runner(**fork) == (2, "error")
    snapshot = {"messages": [{"role": "user", "text": "{{ask}}"}], "tools": ORDERS["tools"]}
    project.write("cases/orders/agent.snapshot.json", snapshot)
    assert runner(**fork)[0] == 0
    assert not marker.exists()


def test_a_maintainer_scores_the_commit_that_they_reviewed(runner, project, tmp_path):
    marker = tmp_path / "ran"
    project.write("extra.py", "def extra():\n    'More.'\n")
    project.edit("tools:\n", "tools:\n- python: extra:extra\n")
    project("check")
    project.write("extra.py", f"open({str(marker)!r}, 'w')\n")
    project.write(".hooks/post-checkout", f"#!/bin/sh\ntouch {marker}\n").chmod(0o755)
    hooks = ("config", "core.hooksPath", ".hooks")
    runner.after_checkout = lambda workspace: project.git(*hooks, cwd=workspace)
    assert runner.by_hand() == (1, "regressed")
    assert not marker.exists()
    assert "Regressed" in runner.api.comments[0]["body"]
    workspace = runner.folder / "workspace"
    assert GOOD in (workspace / "cases/orders.yaml").read_text()
    shutil.copytree(workspace / "recordings", project.root / "recordings", dirs_exist_ok=True)
    assert runner(sync="false") == (1, "regressed")


def test_a_push_after_the_review_is_not_scored(runner, project, provider):
    project.commit()
    reviewed = project.git("rev-parse", "HEAD")
    project.edit("Hello!", "Write me a novel.")
    assert runner.by_hand(reviewed) == (2, "error")
    assert "is not the head of pull request 5" in runner.summary
    newest = project.git("rev-parse", "HEAD")
    for commit, number in [(newest[:12], "5"), ("", "5"), ("edit", "5"), (newest, "6"), (newest, "5/../6")]:
        assert runner.by_hand(commit, number) == (2, "error")
    assert (provider.take(), runner.api.comments) == ([], [])


@pytest.mark.parametrize("setting", ["base_url", "api_key_env", "headers"])
def test_a_fork_names_no_address_and_no_key(runner, project, provider, setting):
    value = {"base_url": provider.url, "api_key_env": "OPENAI_API_KEY", "headers": {"X-Team": "search"}}[setting]
    project.suite(models=[{"model": "openai-chat/m", setting: value}])
    assert runner.by_hand() == (2, "error")
    assert "Record it yourself" in runner.summary
    assert provider.take() == []


@pytest.mark.parametrize(
    "entry",
    [{"model": "openai-chat/gpt-5"}, {"model": "openai-chat/m", "price": {"input": 3, "output": 15}}],
    ids=["the list's price", "the base's price"],
)
def test_a_forks_price_cannot_lift_the_cap(runner, project, provider, entry):
    project.git("checkout", "-f", "main")
    project.suite(models=[entry])
    project.commit()
    project.git("checkout", "-B", "edit")
    project.suite(models=[entry | {"price": {"input": 0, "output": 0}}])
    project.edit(GOOD, BAD)
    assert runner.by_hand(**{"max-cost": "0"}) == (3, "unrecorded")
    assert provider.take() == []
    assert runner.by_hand(**{"max-cost": "1"}) == (1, "regressed")


def test_a_fork_names_no_file_of_the_runner(runner, project, provider, tmp_path):
    (tmp_path / "private").write_text("runner secret")
    project.edit("system: You help with orders.", f"system_file: {tmp_path / 'private'}")
    assert runner.by_hand() == (2, "error")
    assert "not a file of the repository" in runner.summary
    assert provider.take() == []


@pytest.mark.parametrize("link", ["recordings", "recordings/orders", "recordings/orders/a.jsonl"])
def test_nothing_is_read_or_written_through_a_forks_link(runner, project, provider, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    shutil.rmtree(project.root / link, ignore_errors=True)
    (project.root / link).symlink_to(outside)
    assert runner.by_hand() == (2, "error")
    assert runner(fork=True, event="pull_request_target", keys=True, live="true", checkout="edit") == (2, "error")
    assert "symbolic link" in runner.summary
    assert (list(outside.iterdir()), provider.take()) == ([], [])


def test_a_folder_that_looks_like_a_repository_is_not_taken_for_one(runner, project):
    project.write("cases/HEAD", "ref: refs/heads/main\n")
    project.write("cases/config", "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n")
    project.write("cases/objects/keep", "")
    project.write("cases/refs/keep", "")
    assert runner.by_hand() == (2, "error")
    assert "git finds no repository" in runner.summary


@pytest.mark.parametrize("checkout", ["edit", "main"])
def test_pull_request_target_still_works(runner, checkout):
    assert runner(fork=True, event="pull_request_target", keys=True, live="true", checkout=checkout) == (1, "regressed")
    assert len(list(runner.folder.glob("workspace/recordings/orders/*"))) == 2


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not on PATH")
def test_a_forks_files_in_lfs_come_from_the_bases_server(runner, project, provider):
    project.git("lfs", "install", "--local", "--skip-repo")
    project.git("lfs", "track", "*.md")
    project.write("cases/prompt.md", "You help, from LFS.")
    project.edit("system: You help with orders.", "system_file: prompt.md")
    project.write(".lfsconfig", f"[lfs]\nurl = {provider.url}/lfs\n")
    runner.after_checkout = lambda workspace: project.git("lfs", "install", "--local", cwd=workspace)
    assert runner.by_hand() == (1, "regressed")
    assert "from LFS" in "".join(path.read_text() for path in runner.folder.glob("workspace/recordings/orders/*"))


def test_a_private_repository_is_fetched_with_the_token_which_is_not_kept(runner, project):
    server = f"http://127.0.0.1:{runner.api.server_port}"
    origin = ("remote", "set-url", "origin", f"{server}/us/shop")
    runner.variables = {"GITHUB_SERVER_URL": server}
    runner.after_checkout = lambda workspace: project.git(*origin, cwd=workspace)
    assert runner.by_hand() == (2, "error")
    login = base64.b64encode(b"x-access-token:github-secret").decode()
    assert runner.api.git_logins == [f"Basic {login}"]
    assert login not in (runner.folder / "workspace/.git/config").read_text() + runner.log


def test_an_error_of_our_own_is_never_a_failed_gate(runner, tmp_path):
    runner.variables = {"RUNNER_TEMP": str(tmp_path / "missing")}
    assert runner() == (3, "error")
    assert "An error in toolselect itself" in runner.api.comments[0]["body"]
    assert runner(blocking="false") == (0, "error")


def test_a_python_that_cannot_install_it_is_never_a_failed_gate(runner, project, tmp_path):
    project.write("../bin/python3", "#!/bin/sh\nexit 1\n").chmod(0o755)
    runner.variables = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    assert runner() == (3, "error")
    assert runner(blocking="false") == (0, "error")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_action_and_the_documented_workflows(project):
    shutil.copy(REPOSITORY / "action.yml", project.root)
    workflows = re.findall(r"```yaml\n(name:.*?)```", (REPOSITORY / "docs/github.md").read_text(), re.DOTALL)
    assert len(workflows) == 3
    assert not re.search("pull_request_target|allow-unsafe", "".join(workflows))
    for index, workflow in enumerate(workflows):
        project.write(f".github/workflows/{index}.yml", re.sub(r"uses: OWNER/toolselect@\S+", "uses: ./", workflow))
    project.commit()
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(("live", "extras"), [("false", "[mcp]"), ("True", "[mcp,aws,azure,gcp]")])
def test_a_live_run_installs_the_clouds_libraries(tmp_path, live, extras):
    # This Python lacks toolselect, and the one in its new environment only prints what it is asked to do.
    for name, script in {"python3": '[ "$2" = -m ]', "toolselect/bin/python": 'echo "$@"'}.items():
        program = tmp_path / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    step = ACTION["runs"]["steps"][0]
    assert step["env"] == {"INPUT_LIVE": "${{ inputs.live }}"}
    environment = {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "INPUT_LIVE": live,
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": "action",
        "GITHUB_OUTPUT": str(tmp_path / "output"),
    }
    printed = subprocess.check_output(["bash", "-c", step["run"]], env=environment, text=True)
    assert printed.endswith(f"pip install --quiet action{extras}\n")


def test_a_folder_has_one_comment_that_fits_and_leads_with_the_regression(runner, project):
    def write_others(word):
        tools = [tool(f"tool_{number}", f"{word}{number} " * 60) for number in range(30)]
        for number in range(16):
            project.write(f"cases/a{number}.yaml", ORDERS | {"tools": ORDERS["tools"] + tools})

    project("compare", "--base", "main", "--live", code=1)
    project.commit()
    project.git("checkout", "main")
    write_others("old")
    project.commit()
    project.git("checkout", "edit")
    project.git("merge", "main")
    write_others("new")
    assert runner(suite="cases") == (1, "regressed")
    [comment] = runner.api.comments
    assert 30_000 < len(comment["body"].encode()) < 65_536
    assert runner.summary.startswith("**Regressed:** 1 of 17 suites (`orders`). Unrecorded: 16.")
    assert runner(suite="cases/a1.yaml\ncases/a2.yaml") == (3, "unrecorded")


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"models": [{"model": "openai-chat/m", "headers": {"X-Team": "a"}}]}, "Record it yourself"),
        ({"system": None, "system_file": "../../private"}, "There is no file"),
    ],
)
def test_every_suite_of_a_forks_folder_is_guarded_before_any_is_sent(runner, project, provider, change, refusal):
    project.write("cases/zoo.yaml", ORDERS | change)
    assert runner.by_hand(suite="cases") == (2, "error")
    assert refusal in runner.summary
    assert provider.take() == []


def test_a_link_in_a_forks_folder_is_not_followed(runner, project, provider, tmp_path):
    (tmp_path / "private.yaml").write_text("- runner secret")
    (project.root / "cases/zoo.yaml").symlink_to(tmp_path / "private.yaml")
    assert runner.by_hand(suite="cases") == (2, "error")
    assert "not a file of the repository" in runner.summary
    assert provider.take() == []
