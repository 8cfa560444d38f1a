"""Runs the steps of action.yml as a runner would, against a scripted GitHub API."""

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

from tests.support.project import BAD, GOOD, REPOSITORY, misled
from toolselect.core.secrets import KEY_VARIABLES

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        page = int(parse_qs(urlsplit(self.path).query).get("page", [1])[0])
        self.answer(403 if self.path == "/user" else 200, self.server.comments[(page - 1) * 100 : page * 100])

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

    def __call__(self, *, fork=False, event="pull_request", keys=False, **inputs):
        """Checks out as actions/checkout does by default: a shallow trial merge."""
        project, folder = self.project, self.folder
        project.commit()
        head, base = project.git("rev-parse", "HEAD"), project.git("rev-parse", "main")
        project.git("update-ref", "refs/pull/5/head", head)
        project.git("checkout", "-B", "trial", "main")
        project.git("merge", "--no-ff", "-m", "trial", head)
        shutil.rmtree(folder, ignore_errors=True)
        project.git("clone", "--depth", 1, f"file://{project.root}", folder / "workspace")
        project.git("checkout", "edit")
        pull = {"number": 5, "base": {"sha": base, "ref": "main"}}
        pull["head"] = {"sha": head, "repo": {"full_name": "them/shop" if fork else "us/shop"}}
        (folder / "event.json").write_text(json.dumps({"pull_request": pull}))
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


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_action_and_the_documented_workflows(project):
    shutil.copy(REPOSITORY / "action.yml", project.root)
    workflows = re.findall(r"```yaml\n(name:.*?)```", (REPOSITORY / "docs/github.md").read_text(), re.DOTALL)
    assert len(workflows) == 3
    for index, workflow in enumerate(workflows):
        project.write(f".github/workflows/{index}.yml", re.sub(r"uses: OWNER/toolselect@\S+", "uses: ./", workflow))
    project.commit()
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
