"""SIGKILL at 110 seeded moments in all."""

import random
import shutil
import threading
import time

import pytest

from tests.support.project import always_right

CONCURRENCY = 3
CASES = [{"id": f"c{index}", "ask": f"Where is order {index}?", "expect": "get_order"} for index in range(100)]


@pytest.mark.parametrize("options", [[], ["--fresh"]])
def test_a_kill_loses_no_stored_answer_and_a_resume_buys_only_what_was_in_flight(project, provider, options):
    rng = random.Random(len(options))
    project.suite(cases=CASES, repeats=6)
    if options:
        project("run")
        provider.take()
    old = {item["id"] for item in project.stored}
    kept = set()
    for _ in range(35):
        moment, reached = len(provider.seen) + rng.randint(1, 8), threading.Event()

        def script(seen, moment=moment, reached=reached):
            if len(provider.seen) >= moment:
                reached.set()
                time.sleep(0.01)
            return always_right(seen)

        provider.script = script
        with project.start("run", "--concurrency", CONCURRENCY, *options) as process:
            assert reached.wait(60)
            time.sleep(rng.uniform(0, 0.012))
            process.kill()
        stored = {item["id"] for item in project.stored}
        assert stored >= kept | old
        assert len(provider.take()) - len(stored - kept - old) <= 2 * CONCURRENCY
        kept = stored - old
    provider.script = always_right
    assert project.json("run", *options).scores == [(600, 600, 0)]
    assert len(provider.seen) - (600 - len(kept)) <= CONCURRENCY
    assert len(project.stored) == 600 + len(old)


# Pruning is over in milliseconds, so the process kills itself, at a chosen line of the code that changes files.
DYING = """
import os, signal, sys
left = {}
def trace(frame, event, _):
    global left
    if frame.f_code.co_name not in ("apply_pruning", "_save_all", "_write"):
        return None
    left -= event == "line"
    if left < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return trace
sys.settrace(trace)
"""


@pytest.mark.parametrize("moments", [range(20), range(20, 40)])
def test_a_kill_during_prune_loses_no_answer_in_use(project, tmp_path, moments):
    project.suite(cases=CASES[:8], repeats=1)
    for repeats in range(1, 9):
        project("run", "--repeats", repeats)
    project("run", "--fresh", "--case", "c0", "--repeats", 8)
    expected = project.json("replay", "--repeats", 8).out
    folder = project.root / "recordings"
    shutil.copytree(folder, tmp_path / "before")
    for moment in moments:
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "before", folder)
        project("prune", "--yes", "--force", prelude=DYING.format(moment), code=-9)
        assert project.json("replay", "--repeats", 8).out == expected
    project("prune", "--yes", "--force")
    assert len(project.stored) == 64
