import json
import os
import random
import resource
import shutil

import pytest

from tests.support.project import COMMAND, REPOSITORY, always_right
from tests.support.provider import call, error, text
from toolselect.files.disk import DISK
from toolselect.recordings.file_format import Record
from toolselect.recordings.recording_file import RecordingFile


def test_fresh_supersedes_and_changes_no_file(project, provider):
    project.suite()
    project("run")
    (first,) = project.recordings
    first.write_text(first.read_text().replace('"time":"20', '"time":"29'))
    before = first.read_bytes()
    provider.script = lambda _: text()
    assert project.json("run", "--fresh").scores == project.json("replay").scores == [(3, 9, 0)]
    assert (first.read_bytes(), len(project.recordings)) == (before, 2)


def test_a_failed_fresh_does_not_pass_off_old_answers_and_resumes(project, provider):
    project.suite()
    project("run")
    assert project.json("run", "--fresh", "--max-requests", 4, code=3).scores[0][1:] == (4, 5)
    provider.take()
    assert "Resuming" in project("run", "--fresh").err
    assert len(provider.take()) == 5
    project("run", "--fresh")
    assert len(provider.take()) == 9


def test_two_branches_that_record_the_same_requests_merge(project, provider):
    project.suite()
    project.commit()
    for name, script in (("one", always_right), ("two", lambda _: call("get_order"))):
        project.git("checkout", "-b", name, "main")
        provider.script = script
        project("run")
        project.commit()
    project.git("checkout", "one")
    project.git("merge", "two", "-m", "merge")
    assert project.json("replay").scores == [(4.5, 9, 0)]


def test_two_runs_at_once(project):
    project.suite(repeats=40)
    runs = [project.start("run") for _ in range(2)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert project.json("replay").scores == [(120, 120, 0)]


def test_a_full_disk_loses_nothing_already_stored(project, provider):
    project.suite(repeats=10)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    assert "Cannot write to" in project("run", "--concurrency", 1, code=3, preexec_fn=small_disk).err
    kept = len(project.stored)
    assert 0 < kept == len(provider.take()) - 1
    assert project.json("run").scores == [(30, 30, 0)]
    assert len(provider.take()) == 30 - kept


def test_nothing_is_bought_where_it_cannot_be_kept(project, provider):
    project.suite()
    project.write("recordings", "a file, where even root cannot make a folder")
    assert "Cannot write to" in project("run", code=3).err
    assert not provider.seen


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root can write to any folder")
def test_a_read_only_folder(project, provider):
    project.suite()
    project("run")
    provider.take()
    (project.root / "recordings/orders").chmod(0o555)
    if os.geteuid() == 0:
        project.command = ["setpriv", "--bounding-set=-dac_override", *COMMAND]
    assert project.json("replay").scores == [(9, 9, 0)]
    assert "Permission denied" in project("run", "--fresh", code=3).err
    assert not provider.seen


def test_a_run_that_gets_no_answer_leaves_no_file(project, provider):
    project.suite()
    provider.script = lambda _: error(401)
    project("run", code=3)
    assert not project.recordings


@pytest.mark.parametrize(
    ("damage", "scores"),
    [
        (lambda data: data[:-40], (8, 8, 1)),
        (lambda data: data[:-1], (9, 9, 0)),
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"), (9, 9, 0)),
    ],
)
def test_a_torn_last_line_and_other_line_ends_are_read(project, damage, scores):
    project.suite()
    project("run")
    (path,) = project.recordings
    path.write_bytes(damage(path.read_bytes()))
    assert project.json("replay", code=None).scores == [scores]
    assert project.json("run").scores == [(9, 9, 0)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"status":200', '"status":200,', "it is not JSON"),
        ('"status":200', '"status":"200"', "status is missing or wrong"),
        ('"kind":"answer","id":"', '"kind":"answer","id":"x', "id is missing or wrong"),
        ('","request":"', '","request":"x', "request is missing or wrong"),
        ('"time":"', '"time":" ', "time is missing or wrong"),
        ('"draw":"', '"draw":"x', "draw is missing or wrong"),
        ("\n", "\r", "it is not JSON"),
        ('"choices"', '"choice"', "holds no answer"),
        ("Look up one order", "Find an order", "does not match its id"),
        ('{"format":1,"kind":"answer"', '<<<<<<< HEAD\n{"format":1,"kind":"answer"', "it is not JSON"),
        ('{"format":1,"kind":"answer"', '{"format":2,"kind":"reply"', "upgrade toolselect"),
    ],
)
def test_an_edit_gone_wrong_is_refused_by_file_and_line(project, provider, old, new, message):
    project.suite()
    project("run")
    provider.take()
    (path,) = project.recordings
    content = path.read_text()
    path.write_text(content.replace(old, new, 1))
    said = project("run", code=2).said
    assert f"{path.name}:{content[: content.index(old)].count(chr(10)) + 1}:" in said
    assert message in said
    assert not provider.seen


def test_odd_characters_in_a_reply_survive(project, provider):
    project.suite()
    provider.script = lambda _: text("half \ud83d, a separator \u2028 and NUL \0")
    assert project.json("run").out == project.json("replay").out
    assert len(project.stored) == 9


def test_recordings_of_the_first_format_still_open(project):
    """tests/recordings/format-1 was written by the first release. It must never be edited or recorded again."""
    shutil.copytree(REPOSITORY / "tests/recordings/format-1", project.root, dirs_exist_ok=True)
    report = project.json("replay", "cases/first.yaml")
    assert report.scores == [(5, 6, 0), (2, 6, 0)] * 5
    assert report.json["answers"][4]["path"] == ["orders.get", "refund"]
    assert project.json("replay", "cases/shuffled.yaml").json["distractor_effect"]["verdict"] == "regressed"
    for name in ("first", "shuffled"):
        assert "Nothing to prune" in project("prune", f"cases/{name}.yaml").out


def test_answers_are_found_in_old_files_and_dead_ones_are_named_once(project, provider):
    for number in range(5):
        project.suite(system=f"Prompt {number}.")
        said = project("run").said
    assert said.count("toolselect prune") == 1
    project.suite(system="Prompt 1.")
    assert project.json("replay").scores == [(9, 9, 0)]
    project.suite(system="Prompt 1.", models=[{"model": "openai-chat/m", "params": {"seed": 1}}])
    assert "the model's params changed" in project("replay", code=3).said
    project.suite(system="Prompt 4.")
    project.commit()
    assert project("compare").said.count("toolselect prune") == 1
    project("prune", "--yes")
    assert "prune" not in project("replay").said


def test_a_broken_merge_in_a_dead_file_is_still_named(project):
    for system in ("Old.", "New."):
        project.suite(system=system)
        project("run")
    old = next(path for path in project.recordings if "Old." in path.read_text())
    old.rename(old.with_name("0.jsonl")).write_text("<<<<<<< HEAD\n")
    assert "0.jsonl:1: This line of a recording is damaged" in project("replay", code=2).said


def test_a_large_file_is_scored_from_the_disk(project, provider):
    provider.script = lambda seen: text("Long. " * 1_000_000) if seen.ask == "Hello!" else always_right(seen)
    project.suite()
    live = project.json("run")
    assert project.recordings[0].stat().st_size > 16 << 20
    assert project.json("replay").out == live.out
    assert live.scores == [(9, 9, 0)]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\n\n"])
def test_the_lines_of_a_large_file_are_found_again_in_any_order(project, line_end):
    project.suite(repeats=100)
    project("run")
    (path,) = project.recordings
    lines = path.read_bytes().splitlines()
    path.write_bytes(line_end.join([b" " * (16 << 20), *lines, b'{"format":1,"kind":"ans']))
    records = [item for item in RecordingFile(path, DISK).items if isinstance(item, Record)]
    assert len({record.source for record in records}) > 3
    random.Random(0).shuffle(records)
    assert [json.loads(record.line)["id"] for record in records] == [record.id for record in records]
    assert len(records) == 300


def test_a_reply_with_nan_is_kept(project):
    project.suite()
    project("run")
    (path,) = project.recordings
    path.write_text(path.read_text().replace('"usage":{', '"logprob":NaN,"usage":{'))
    assert project.json("replay").scores == [(9, 9, 0)]
