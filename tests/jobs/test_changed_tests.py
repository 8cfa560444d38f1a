"""A pull request cannot earn a verdict by changing the tests, and its first lines say how it changed them."""

import copy
import random

import pytest

from tests.support.project import BAD, GOOD, ORDERS, always_right, misled, tool
from tests.support.provider import call

EXTRA = [tool("track_parcel"), tool("cancel_order")]


def first_lines(outcome):
    """All that comes before the first section."""
    return " ".join(outcome.out.partition("What was edited")[0].partition("orders against")[0].split())


def changed(outcome):
    return [(change["kind"], change["name"]) for change in outcome.json["changed_tests"]]


def with_case(index, **changes):
    cases = copy.deepcopy(ORDERS["cases"])
    cases[index] = {key: value for key, value in (cases[index] | changes).items() if value is not None}
    return cases


@pytest.mark.parametrize("params", [{}, {"temperature": 0}])
def test_relabelling_the_case_that_an_edit_breaks_is_no_gain(project, provider, params):
    provider.script = misled
    models = [{"model": "openai-chat/m", "params": params}]
    project.suite(models=models)
    project("run")
    project.commit()
    project.suite(models=models, cases=with_case(0, expect="refund_order"))
    project.edit(GOOD, BAD)
    report = project.json("compare", "--live")
    assert (report.json["verdict"], report.moved, changed(report)) == ("within_chance", [], [("relabelled", "where")])
    said = first_lines(project("compare"))
    assert "Relabelled, and so never counted as a gain: where (from get_order to refund_order)" in said
    assert "Relabelled" in project("compare", "--format", "junit").out


def test_a_relabelled_case_can_still_be_a_loss(branch):
    branch.suite(cases=with_case(0, accept=["refund_order"]))
    branch.edit(GOOD, BAD)
    report = branch.json("compare", "--live", code=1)
    assert (report.moved, changed(report)) == ([("where", "worse")], [("relabelled", "where")])


def test_gains_by_relabelling_do_not_cancel_a_loss_in_the_total(project, provider):
    rng = random.Random(1)
    cases = [{"id": f"c{index}", "ask": f"Where is order {index}?", "expect": "get_order"} for index in range(50)]

    def script(seen):
        always_misled = int(seen.ask.strip("?").split()[-1]) < 10
        return misled(seen) if always_misled or rng.random() < 0.25 else always_right(seen)

    provider.script = script
    project.suite(cases=cases)
    project("run")
    project.commit()
    project.suite(cases=[case | {"expect": "refund_order"} for case in cases[:10]] + cases[10:])
    project.edit(GOOD, BAD)
    [total] = project.json("compare", "--live", "--concurrency", 1, code=1).json["totals"]
    assert (total["shown"], total["before"], total["possible"]) == ("worse", 120, 120)


def test_relabelling_to_a_new_tool_is_no_gain(project, provider):
    provider.script = lambda seen: call("track_parcel" if "track_parcel" in seen.tools else "refund_order")
    project.suite(cases=ORDERS["cases"][:1])
    project("run")
    project.commit()
    project.suite(tools=[*ORDERS["tools"], EXTRA[0]], cases=with_case(0, expect="track_parcel")[:1])
    report = project.json("compare", "--live")
    assert (report.json["verdict"], changed(report)) == ("within_chance", [("relabelled", "where")])


def test_a_label_that_follows_a_rename_is_not_relabelled(branch):
    branch.edit("get_order", "order_get")
    assert changed(branch.json("compare", code=3)) == []


STEPS = {"steps": 3, "never": ["refund_order"]}
BASE = {
    "models": ["openai-chat/m", "openai-chat/other"],
    "distractors": EXTRA,
    "order": "shuffled",
    "cases": with_case(0, **STEPS),
}


@pytest.mark.parametrize(
    ("change", "expected", "words"),
    [
        ({"models": ["openai-chat/m"]}, ("removed_model", "openai-chat/other"), "no longer tested: openai-chat/other"),
        ({"distractors": None}, ("removed_condition", "distractors"), "Distractors removed, and no longer tested"),
        ({"cases": BASE["cases"][1:]}, ("removed_case", "where"), "Cases removed, and no longer tested: where"),
        (
            {"cases": with_case(0, **STEPS, distractors=[])},
            ("removed_condition", "distractors"),
            "distractors on where",
        ),
        ({"distractors": EXTRA[:1]}, ("weakened", "distractors"), "cancel_order left the distractors"),
        ({"cases": with_case(0, steps=3)}, ("weakened", "where"), "where (refund_order left never)"),
        ({"cases": ORDERS["cases"]}, ("weakened", "where"), "no longer followed past its first call"),
        ({"cases": with_case(0, **STEPS | {"steps": 9})}, ("weakened", "where"), "steps went from 3 to 9"),
        ({"cases": with_case(0, **STEPS, min_score=0)}, ("weakened", "where"), "min_score went from 1 to 0"),
        ({"cases": with_case(0, **STEPS, tool_choice="get_order")}, ("weakened", "where"), "is now get_order"),
        ({"repeats": 1}, ("weakened", "orders"), "repeats went from 3 to 1"),
        ({"order": None}, ("weakened", "orders"), "no longer shuffled"),
    ],
)
def test_what_is_no_longer_tested_leads_the_report_and_fails_nothing(project, change, expected, words):
    project.suite(**BASE)
    project("run")
    project.commit()
    project.suite(**BASE | change)
    assert changed(project.json("compare", "--live")) == [expected]
    assert words in first_lines(project("compare"))


def test_a_case_that_loses_the_selected_tag_is_no_longer_tested(branch):
    cases = with_case(0, tags=None)
    cases[1]["tags"] = ["lookup"]
    branch.suite(cases=cases)
    assert changed(branch.json("compare", "--tag", "lookup")) == [("removed_case", "where")]


def test_a_rewording_is_named_in_the_first_lines(branch):
    branch.edit("Where is order 7?", "Where is order 7? Use get_order.")
    assert "the old wording is no longer tested: where" in first_lines(branch("compare", "--live"))
