"""Times whole processes, on installations that pip made."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.project import REPOSITORY, loopback_environment

ENVIRONMENTS = REPOSITORY / ".benchmarks"
QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "ARCADE_USAGE_TRACKING": "0", "DO_NOT_TRACK": "1"}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def installed(name, *requirements, again=False):
    """The bin folder of a virtual environment that holds these requirements."""
    folder = ENVIRONMENTS / name
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        again = True
    if again:
        subprocess.run([folder / "bin/pip", "install", "-q", *requirements], check=True, capture_output=True)
        (folder / "ready").touch()
    return folder / "bin"


def product():
    return installed("toolselect", REPOSITORY, "pytest", again=True)


def once(command, folder, url, codes=(0,)):
    environment = loopback_environment(url) | QUIET | {"OPENAI_API_BASE": url}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in codes:
            raise SystemExit(f"{command} exited with {process.returncode}:\n{err.read().decode()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024, out.read(20_000).decode(errors="replace"))


def medians_in_turn(commands, folder, url, runs):
    """The commands take turns, so that a machine whose speed drifts favours none."""
    rounds = [[once(command, folder, url) for command in commands] for _ in range(runs)]
    return [statistics.median_low(timings) for timings in zip(*rounds, strict=True)]


def median(command, folder, url, runs=5, codes=(0,), unrecorded=False):
    timings = []
    for _ in range(runs):
        if unrecorded:
            shutil.rmtree(Path(folder, "recordings"), ignore_errors=True)
        timings.append(once(command, folder, url, codes))
    return statistics.median_low(timings)
