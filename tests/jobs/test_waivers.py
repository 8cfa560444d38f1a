"""`waive` accepts a loss in the change that adds it."""

import pytest

from tests.jobs.replays import compare_and_replay
from tests.support.project import BAD, GOOD, ORDERS, always_right, misled
from tests.support.provider import call


def waive(project, line):
    suite = project.root / "cases/orders.yaml"
    project.write("cases/orders.yaml", f"{suite.read_text()}waive:\n  {line}\n")


@pytest.mark.parametrize("name", ["where", "get_order"])
def test_a_waiver_of_a_case_or_its_tool_accepts_the_loss_and_the_comment_shows_it(branch, name):
    branch.edit(GOOD, BAD)
    waive(branch, f"{name}: Moves to tracking.")
    report = compare_and_replay(branch).json
    assert report["verdict"] == "within_chance"
    assert report["waived"] == [{"case": "where", "reason": "Moves to tracking.", "waiver": name}]
    comment = branch("compare", "--format", "markdown").out
    assert "Moves to tracking." in comment
    assert "is worse (100% to 0%)" in comment


def test_a_waiver_hides_no_other_loss(branch, provider):
    provider.script = lambda seen: call("refund_order") if BAD in seen.tools.values() else always_right(seen)
    branch.edit(GOOD, BAD)
    waive(branch, "where: Moves to tracking.")
    assert compare_and_replay(branch, code=1).moved == [("hello", "worse")]


def test_a_waiver_that_the_base_has_counts_only_when_reworded(branch):
    waive(branch, "where: An earlier loss.")
    branch.commit()
    branch.edit(GOOD, BAD)
    assert "counts only if you reword it" in branch("compare", "--live", code=1).said
    branch.edit("An earlier loss.", "A new loss.")
    assert branch.json("compare").json["waived"][0]["reason"] == "A new loss."


@pytest.mark.parametrize(
    "case_id",
    ["where", "007", "1.10", "no", "null", "a: b #c", "it's *`bold`*", "two  spaces", "où", "a long id " * 6 + "x"],
)
def test_the_line_in_a_regressions_message_can_be_pasted(project, provider, case_id):
    provider.script = misled
    project.suite(cases=[ORDERS["cases"][0] | {"id": case_id}])
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    message = project("compare", "--live", code=1).out
    line = message.partition("with your reason.")[2].partition("What this run can show")[0].strip()
    assert " ".join(line.split()) in project("compare", "--format", "markdown", code=1).out
    waive(project, line)
    assert [loss["case"] for loss in project.json("compare").json["waived"]] == [case_id]
