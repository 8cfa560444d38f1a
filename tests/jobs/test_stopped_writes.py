"""`draft`, `import` and `tune --apply`, killed before each of their writes, or on a full disk."""

import itertools
import json
import shutil

import pytest

from tests.jobs.test_draft import DRAFT, cases_in, doubts_some, writes_and_picks
from tests.jobs.test_import import lines, logged, user
from tests.jobs.test_tune import TUNE, many_cases
from tests.support.project import tool
from tests.support.provider import call, text

KILL_BEFORE_A_RENAME = """
import itertools, os, signal, sys
renames = itertools.count()
def hook(event, arguments):
    if event == "os.rename" and "__pycache__" not in str(arguments[0]) and next(renames) == {}:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
PADDING = "# A comment.\n" * 2000
WANTED = {"Where": "get_order", "Refund": "refund_order"}


def picks_what_is_described(seen):
    if seen.model == "writer":
        word = "refund" if "tool refund_order" in seen.ask or "of refund_order" in seen.ask else "where"
        return text(json.dumps({"description": f"For {word} questions."}))
    word = seen.ask.split()[0]
    return call(WANTED[word]) if word in WANTED and word.lower() in seen.tools[WANTED[word]] else text()


def to_draft(project):
    project.provider.script = doubts_some
    project.suite(cases=None)
    return (*DRAFT, "--count", 10)


def to_import(project):
    project.suite(cases=None)
    project.write("log", lines(logged(), logged(user("Pay me back. " * 2000), name="refund_order")))
    return ("import", "cases/orders.yaml", "log")


def to_tune(project):
    project.provider.script = picks_what_is_described
    for name in WANTED.values():
        project.write(f"cases/tools/{name}.yaml", [tool(name, "Handle it.")])
    project.suite(tools="tools/*.yaml", sample=True, cases=many_cases())
    assert len(project.json(*TUNE).json["edits"]) == 2
    return (*TUNE, "--apply")


def users_files(project):
    return {path: path.read_text() for path in project.root.glob("cases/**/*.yaml")}


@pytest.mark.parametrize("prepare", [to_draft, to_import, to_tune])
def test_a_kill_leaves_whole_files_and_a_second_run_ends_as_one_run_does(project, provider, tmp_path, prepare):
    command = prepare(project)
    before = users_files(project)
    project(*command)
    after = users_files(project)
    shutil.rmtree(project.root / "cases")
    for path, content in before.items():
        project.write(str(path), content)
    shutil.copytree(project.root, tmp_path / "start")
    provider.take()
    was_partly_done = False
    for moment in itertools.count():
        shutil.rmtree(project.root)
        shutil.copytree(tmp_path / "start", project.root)
        if project(*command, prelude=KILL_BEFORE_A_RENAME.format(moment), code=None).code == 0:
            break
        left = users_files(project)
        assert all(content in (before.get(path), after[path]) for path, content in left.items())
        was_partly_done |= left not in (before, after)
        project(*command)
        assert users_files(project) == after
        assert "applying" not in "".join(path.read_text() for path in project.root.glob("recordings/*/tuning.json"))
        if left != after:
            assert provider.seen == []
        provider.take()
    assert was_partly_done


def test_the_ledger_of_a_half_made_apply_names_no_parameter_for_a_tools_own_text(project):
    project(*to_tune(project), prelude=KILL_BEFORE_A_RENAME.format(2), code=-9)
    ledger = json.loads((project.root / "recordings/orders/tuning.json").read_text())
    assert [list(edit) for edit in ledger["applying"]] == [["tool", "before", "after"]] * 2


def test_a_half_made_apply_is_left_alone_once_a_person_has_edited_it(project):
    command = to_tune(project)
    project(*command, prelude=KILL_BEFORE_A_RENAME.format(2), code=-9)
    [unwritten] = [path for path, content in users_files(project).items() if "Handle it." in content]
    project.edit("Handle it.", "Mine, for where and refund.", str(unwritten))
    edited = users_files(project)
    project(*command)
    assert users_files(project) == edited


@pytest.mark.parametrize(
    ("prepare", "padded"),
    [
        (to_draft, "orders.yaml"),
        (to_import, None),
        (to_tune, "tools/get_order.yaml"),
        (to_tune, "tools/refund_order.yaml"),
    ],
)
def test_a_full_disk_changes_no_file_of_the_users(project, provider, prepare, padded):
    command = prepare(project)
    if prepare is to_draft:
        provider.script = writes_and_picks
    if padded:
        project.write(f"cases/{padded}", PADDING + (project.root / "cases" / padded).read_text())
    before = users_files(project)
    assert "Cannot write to" in project(*command, prelude=SMALL_DISK, code=3).said
    assert users_files(project) == before
    assert list(project.root.rglob("*.tmp")) == []
    provider.take()
    project(*command)
    assert users_files(project) != before
    assert provider.seen == []


def test_prune_keeps_the_opinions_of_a_draft_that_was_cut_short(project, provider):
    command = to_draft(project)
    project(*command, "--max-requests", 8, code=3)
    assert any(seen.tools for seen in provider.seen)
    assert len(cases_in(project)) < 10
    project("prune", "--yes", "--force")
    project(*command)
    assert max(provider.counts.values()) == 1


def test_a_link_in_place_of_a_new_ledger_overwrites_nothing(project):
    command = to_import(project)
    notes = project.write("notes.txt", "Mine.")
    (project.root / "cases/orders").mkdir()
    (project.root / "cases/orders/imported.ledger.json").symlink_to(notes)
    assert "is damaged" in project(*command, code=2).said
    assert notes.read_text() == "Mine."


def test_a_link_in_place_of_a_snapshot_overwrites_nothing(project):
    project.write("cases/sent.json", {"model": "m", "input": "Hi", "tools": [{"type": "function", "name": "t"}]})
    project.suite(agent={"file": "sent.json"}, system=None)
    notes = project.write("notes.txt", "Mine.")
    (project.root / "cases/orders").mkdir()
    (project.root / "cases/orders/agent.snapshot.json").symlink_to(notes)
    assert "Saved what the agent sends" in project("check").said
    assert notes.read_text() == "Mine."
