"""Runs the command in a fork of a process that has done its imports, which are most of a short command's time."""

import gc
import importlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

TIMEOUT = 240
_PACKAGES = ("cli", "jobs", "reports", "running", "suite.agent")
_LIBRARIES = ("genai_prices.data", "certifi")
_idle = deque()


def run(arguments, *, cwd, env, prelude=""):
    """The exit code and both outputs. Two servers take turns, so that successive commands hash texts differently."""
    server = _idle.popleft() if len(_idle) > 1 else _start_server(env)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("out", "err")]
        job = {"arguments": arguments, "cwd": str(cwd), "env": env, "outputs": outputs, "prelude": prelude}
        print(json.dumps(job, default=str), file=server.stdin, flush=True)
        code = int(server.stdout.readline())
        _idle.append(server)
        return code, *(path.read_text(encoding="utf-8") for path in outputs)


def _start_server(env):
    command = [sys.executable, "-P", __file__]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def _import_all():
    for name in _PACKAGES:
        package = importlib.import_module(f"toolselect.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    gc.freeze()


def _become_the_command(job):
    from toolselect.cli import main

    signal.alarm(TIMEOUT)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in enumerate(job["outputs"], 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.argv = ["toolselect", *job["arguments"]]
    exec(job["prelude"], {})
    main()


def _serve():
    _import_all()
    for line in sys.stdin:
        child = os.fork()
        if not child:
            _become_the_command(json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
