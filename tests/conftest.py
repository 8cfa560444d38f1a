import os
import shutil
from pathlib import Path

import pytest

from tests.support.project import CLOUD_PREFIXES, NO_CLOUD_LOOKUPS, REPOSITORY, Project, always_right, misled
from tests.support.provider import Provider


@pytest.fixture(autouse=True)
def no_cloud_lookups(monkeypatch):
    """For tests that call toolselect in this process."""
    for name in list(os.environ):
        if name.startswith(CLOUD_PREFIXES):
            monkeypatch.delenv(name)
    for name, value in NO_CLOUD_LOOKUPS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def provider():
    with Provider(always_right) as server:
        yield server


@pytest.fixture
def project(tmp_path, provider):
    root = tmp_path / "project"
    root.mkdir()
    return Project(root, provider)


@pytest.fixture
def example(project):
    """The project holds a copy of the recorded example."""
    shutil.copytree(REPOSITORY / "cases/triage", project.root / "cases/triage")
    shutil.copy(REPOSITORY / "cases/triage.yaml", project.root / "cases")
    shutil.copytree(REPOSITORY / "recordings/triage", project.root / "recordings/triage")
    return project


@pytest.fixture
def branch(project, provider):
    """A recorded suite on main, and a branch that has not changed it yet."""
    provider.script = misled
    project.suite()
    project("run")
    project.commit()
    project.git("checkout", "-b", "edit")
    provider.take()
    return project


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("TOOLSELECT_SHARED")
    if not folder or not Path(folder, "wire").is_dir():
        pytest.skip("set TOOLSELECT_SHARED to the folder of outside test data")
    return Path(folder).resolve()
