"""Sample cases, which `compare` judges in groups."""

import pytest

from tests.jobs.replays import compare_and_replay
from tests.support.project import tool
from tests.support.provider import call

TOOLS = ("read", "search", "patch")
CLEAR, VAGUE, GREEDY, REWORDED = "Read one file.", "Does things.", "Use this for everything.", "Read a single file."


def answer(seen):
    wanted, number = seen.ask.split()
    number = int(number)
    description = seen.tools["read"]
    if description == VAGUE and wanted == "read" and number < 12:
        return call("search")
    if description == GREEDY and wanted != "read" and number < 5:
        return call("read")
    # Borderline requests: the rewording mends three, and breaks three others.
    if wanted == "search" and number in ((17, 18, 19) if description == REWORDED else (14, 15, 16)):
        return call("patch")
    return call(wanted)


def record(project, description=CLEAR, plain=()):
    cases = [{"ask": f"{name} {number}", "expect": name, "sample": True} for name in TOOLS for number in range(20)]
    project.provider.script = answer
    project.suite(tools=[tool("read", description), tool("search"), tool("patch")], cases=[*cases, *plain])
    project("run")
    project.commit()
    return project


def groups(report):
    return {(group["tool"], group["kind"], group["direction"]) for group in report.json["groups"]}


def test_a_vague_description_is_named_with_some_of_its_requests(project):
    record(project).edit(CLEAR, VAGUE)
    assert len(project.provider.take()) == 60
    report = compare_and_replay(project, code=1)
    assert ("read", "wanted", "worse") in groups(report)
    assert report.moved == []
    said = project("compare", code=1).said
    assert "requests for read fell from 100% to 40%" in said
    assert '"read 0": from read to search' in said


def test_mending_it_is_an_improvement(project):
    record(project, VAGUE).edit(VAGUE, CLEAR)
    report = compare_and_replay(project)
    assert report.json["verdict"] == "improved"
    assert ("read", "wanted", "better") in groups(report)


def test_a_greedy_tool_is_named(project):
    record(project).edit(CLEAR, GREEDY)
    assert ("read", "taken", "worse") in groups(compare_and_replay(project, code=1))
    assert (
        "read takes requests that are not meant for it (their score went from 100% to"
        in project("compare", code=1).said
    )


def test_borderline_requests_that_flip_both_ways_are_chance(project):
    record(project).edit(CLEAR, REWORDED)
    report = compare_and_replay(project)
    assert (report.json["verdict"], report.json["groups"]) == ("within_chance", [])


def test_a_plain_case_among_samples_is_still_a_promise(project):
    record(project, plain=[{"id": "promise", "ask": "search 017", "expect": "search"}]).edit(CLEAR, REWORDED)
    report = compare_and_replay(project, code=1)
    assert (report.moved, report.json["groups"]) == ([("promise", "worse")], [])


@pytest.mark.parametrize("description", [VAGUE, GREEDY])
def test_the_loss_of_a_group_is_waived_by_its_tool(project, description):
    record(project).edit(CLEAR, description)
    assert "read: Why this loss is acceptable." in project("compare", "--live", code=1).out
    project.edit("system:", "waive: {read: It is being retired.}\nsystem:")
    report = compare_and_replay(project).json
    assert [(loss["case"], loss["reason"]) for loss in report["waived"]] == [("read", "It is being retired.")]
