import json
import subprocess
import sys

PROGRAM = """
from concurrent.futures import ThreadPoolExecutor
import toolselect

with ThreadPoolExecutor(8) as pool:
    print(len(list(pool.map(toolselect.run, ["cases/orders.yaml"] * 40))))
"""


def test_several_threads_run_one_suite(project):
    project.suite()
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "40\n"), done.stderr
    assert json.loads((project.root / "reports/orders/report.json").read_text())["tallies"][0]["score"] == 9
    assert list(project.root.rglob("*.tmp")) == []
