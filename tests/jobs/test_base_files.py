"""The base of a comparison is read as a checkout would show it."""

import shutil

import pytest

from tests.support.project import ORDERS
from tests.support.provider import text

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not on PATH")


def make_submodule(project, name):
    source = project.root.parent / "submodule"
    (project.root / name).rename(source)
    for command in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "first"]):
        project.git(*command, cwd=source)
    project.git("init", "-b", "main")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", source, name)
    project.commit()


def base_score_after_a_fall(project, provider):
    provider.script = lambda seen: text()
    project("run", "--fresh")
    compared = project.json("compare", code=None).json
    assert compared["verdict"] != "unchanged"
    return compared["base"]["tallies"][0]["score"]


@pytest.mark.parametrize("name", ["recordings", "recordings/orders"])
def test_recordings_in_a_submodule(project, provider, name):
    project.suite()
    project("run")
    make_submodule(project, name)
    assert base_score_after_a_fall(project, provider) == 9
    project.git("add", "-A", cwd=project.root / name)
    project.git("commit", "-m", "second", cwd=project.root / name)
    project("prune", "--yes")
    assert len(project.stored) == 9


def test_recordings_behind_a_link(project, provider):
    project.suite()
    (project.root / "data/recordings").mkdir(parents=True)
    (project.root / "recordings").symlink_to("data/recordings")
    project("run")
    project.commit()
    assert base_score_after_a_fall(project, provider) == 9
    project.commit()
    project("prune", "--yes")
    assert project.json("replay").scores == [(3, 9, 0)]


@pytest.mark.parametrize("pattern", ["../vendor/tools/*.json", "../**/*_order.json", "../v*/*/*.json"])
def test_a_glob_in_a_submodule_is_read_at_the_pinned_commit(project, pattern):
    for tool in ORDERS["tools"]:
        project.write(f"vendor/tools/{tool['name']}.json", [tool])
    project.suite(tools=pattern)
    project("run")
    make_submodule(project, "vendor")
    assert project.json("compare").json["verdict"] == "unchanged"
    project.edit("Give the", "Hand the", "vendor/tools/refund_order.json")
    project.git("commit", "-am", "second", cwd=project.root / "vendor")
    assert [edit["subject"] for edit in project.json("compare", code=3).json["edits"]] == ["refund_order"]
    project.git("rm", "-f", "vendor")
    project.suite()
    assert project.json("compare").json["verdict"] == "unchanged"
    shutil.rmtree(project.root / ".git/modules")
    assert "git submodule update --init" in project("compare", code=2).said


def test_a_submodule_that_the_suite_does_not_use_need_not_be_there(project):
    project.write("orders-api/README.md", "Another project.")
    project.suite()
    project("run")
    make_submodule(project, "orders-api")
    project.git("submodule", "deinit", "-f", "orders-api")
    shutil.rmtree(project.root / ".git/modules")
    project.edit("Give the", "Hand the")
    assert project.json("compare", code=3).json["verdict"] == "unrecorded"


@needs_lfs
def test_files_in_lfs(project, provider):
    project.commit()
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "*.jsonl", "*.json")
    project.write("cases/tools.json", ORDERS["tools"])
    project.suite(tools="tools.json")
    project("run")
    project.commit()
    assert project.git("show", "HEAD:cases/tools.json").startswith("version https://git-lfs")
    assert base_score_after_a_fall(project, provider) == 9
    project.commit()
    project("prune", "--yes")
    shutil.rmtree(project.root / ".git/lfs/objects")
    assert "git lfs fetch origin" in project("compare", code=2).said


def test_content_that_only_gits_filter_can_get(project, tmp_path):
    project.suite()
    project("run")
    [recording] = project.recordings
    content = shutil.copy(recording, tmp_path / "content")
    project.git("init", "-b", "main")
    project.git("config", "filter.fake.smudge", f"cat {content}")
    project.write(".gitattributes", "*.jsonl filter=fake\n")
    recording.write_text(POINTER)
    project.commit()
    recording.unlink()
    assert project.json("compare").json["base"]["tallies"][0]["score"] == 9


@pytest.mark.parametrize("name", ["recordings/orders/a.jsonl", "cases/prompt.md"])
def test_a_pointer_in_the_working_tree_is_named(project, provider, name):
    project.write("cases/prompt.md", "You help.")
    project.suite(system=None, system_file="prompt.md")
    project.write(name, POINTER)
    said = project("run", code=2).said
    assert f"{name} is a Git LFS pointer" in said
    assert "git lfs pull" in said
    assert provider.take() == []


def test_many_files_are_read_by_one_process(project, tmp_path):
    project.suite()
    for repeats in range(1, 6):
        project("run", "--repeats", repeats)
    project.commit()
    project("compare", env={"GIT_TRACE": str(tmp_path / "trace")})
    # The recordings are in the working tree, so only the suite is unpacked.
    assert (tmp_path / "trace").read_text().count("git cat-file") == 1
    for path in project.recordings:
        path.unlink()
    assert project.json("compare", env={"GIT_TRACE": str(tmp_path / "again")}).json["verdict"] == "unchanged"
    assert (tmp_path / "again").read_text().count("git cat-file") == 2
