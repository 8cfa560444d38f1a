import shutil
import subprocess
import sys

from tests.support.project import REPOSITORY, Project


def test_installed_from_a_wheel_and_from_git_the_example_replays_and_a_suite_runs(project, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("evals", "cases", "recordings"):
        shutil.copytree(REPOSITORY / name, project.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, project.root)
    project.commit()
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "wheel", "--no-deps", project.root)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        "wheel": [wheel, "--no-compile"],
        "git": [f"git+file://{project.root}", "--force-reinstall", "--no-deps"],
    }
    for folder, source in sources.items():
        run("venv/bin/pip", "install", *source)
        run("venv/bin/toolselect", "init", "--example", folder)
        run("venv/bin/toolselect", "replay", f"{folder}/cases/triage.yaml", "--save", "--format", "html")
        for name in ("report.md", "report.json"):
            made, committed = (root / "reports/triage" / name for root in (tmp_path / folder, REPOSITORY))
            assert made.read_text() == committed.read_text()

    project.command = [tmp_path / "venv/bin/toolselect"]
    project.suite()
    shutil.rmtree(project.root / "recordings")
    page = project("run", "cases/orders.yaml", "--format", "html").out
    assert len(project.provider.seen) == 9
    checkout = Project(project.root, project.provider)
    assert page == checkout("replay", "cases/orders.yaml", "--format", "html").out
