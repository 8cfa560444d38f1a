"""Exit code 1 means a failed gate and nothing else."""

import os
import subprocess
import sys

import pytest

from tests.support.project import always_right, tool
from tests.support.provider import call


@pytest.fixture
def distracted(project, provider):
    """Fully recorded, with a case that the distractor seems to break."""
    provider.script = lambda seen: (
        call("track_parcel") if "track_parcel" in seen.tools and seen.ask.startswith("Where") else always_right(seen)
    )
    project.suite(distractors=[tool("track_parcel")])
    project("run")
    return project


def test_confirming_draws_that_are_cut_short_exit_with_3(distracted):
    distracted("run", "--confirm", "--max-requests", 1, code=3)
    distracted("run", "--confirm", env={"OPENAI_API_KEY": None}, code=3)
    assert "The distractors make where worse (regressed)" in distracted("run", "--confirm").said


@pytest.mark.parametrize(("arguments", "code"), [(["run"], 0), (["run", "--min-score", 1], 1), (["run", "--help"], 3)])
def test_a_closed_pipe_loses_no_report_and_fails_no_gate(distracted, arguments, code):
    report = distracted.root / "reports/orders/report.json"
    report.unlink()
    reader, writer = os.pipe()
    os.close(reader)
    process = distracted.start(*arguments, "--fresh", stdout=writer, stderr=writer)
    os.close(writer)
    assert process.wait() == code
    assert report.exists() or "--help" in arguments


def test_a_fault_of_our_own_exits_with_3(project):
    project.suite()
    program = "import toolselect.jobs.run.job as job, toolselect.cli as cli; job.run_suites = None; cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "replay"], cwd=project.root, env=project.env, capture_output=True, text=True
    )
    assert done.returncode == 3
    assert "this is a fault in toolselect" in done.stderr
