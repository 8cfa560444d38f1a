"""Changes that could hide a loss behind a passing verdict."""

import copy
from dataclasses import replace

from tests.support.project import BAD, GOOD, ORDERS, always_right, misled
from tests.support.provider import call


def weak(seen):
    return call("refund_order") if seen.ask.startswith("Where") else always_right(seen)


def recorded(project, script, **suite):
    project.provider.script = script
    project.suite(**suite)
    project("run")
    project.commit()


def changed_tests(report):
    return [(change["kind"], change["name"]) for change in report.json["changed_tests"]]


def test_a_case_that_is_no_longer_offered_its_rival_is_named(project):
    recorded(project, misled)
    cases = copy.deepcopy(ORDERS["cases"])
    cases[0]["tools"] = ORDERS["tools"][:1]
    project.suite(cases=cases)
    project.edit(GOOD, BAD)
    assert changed_tests(project.json("compare", "--live")) == [("weakened", "where")]


def test_a_model_that_is_swapped_under_one_name_is_named(project):
    recorded(project, always_right, models=[{"name": "x", "model": "openai-chat/a"}])
    project.edit("openai-chat/a", "openai-chat/b")
    assert changed_tests(project.json("compare", "--live", code=None)) == [("removed_model", "openai-chat/a")]


def test_a_new_id_and_a_stray_space_do_not_hide_a_relabel(project):
    recorded(project, misled)
    renamed = {"id": "other", "ask": "Where is order 7? ", "expect": "refund_order"}
    project.suite(cases=[renamed, *ORDERS["cases"][1:]])
    project.edit(GOOD, BAD)
    report = project.json("compare", "--live")
    assert (report.json["verdict"], changed_tests(report)) == ("within_chance", [("relabelled", "other")])


def test_a_base_that_names_no_version_is_asked_again_and_that_is_estimated(project, provider):
    recorded(project, lambda seen: replace(weak(seen), version=""))
    project.edit(GOOD, BAD)
    provider.script = lambda seen: replace(misled(seen), version="v2")
    project("run")
    report = project.json("compare", "--live", code=1)
    assert report.moved == [("where", "worse")]
    assert "Estimate: 9 requests" in report.said


def test_an_edit_to_a_file_outside_the_repository_is_not_called_unchanged(project):
    outside = f"../{project.root.name}-tools.json"
    project.write(outside, ORDERS["tools"])
    recorded(project, misled, tools=f"../{outside}")
    assert project.json("compare").json["verdict"] == "unchanged"
    project.edit(GOOD, BAD, outside)
    report = project("compare", "--live", code=3)
    assert "Move it into the repository" in report.said


def test_one_stray_reply_at_temperature_0_is_retested_and_fails_nothing(project, provider):
    recorded(project, always_right, repeats=1, models=[{"model": "openai-chat/m", "params": {"temperature": 0}}])
    project.edit(GOOD, "Return the money.")
    strays = [call("refund_order")]
    provider.script = lambda seen: strays.pop() if strays and seen.ask.startswith("Where") else always_right(seen)
    report = project.json("compare", "--live")
    assert (report.json["verdict"], report.json["confirming_draws"], strays) == ("within_chance", 6, [])


def test_junit_fails_a_case_whose_later_turn_is_forbidden(project, provider):
    case = ORDERS["cases"][0] | {"steps": 3, "goal": "stop", "never": "refund_order"}
    project.suite(cases=[case], results={"get_order": "Sent.", "refund_order": "Done."})
    provider.script = lambda seen: call("refund_order" if seen.results else "get_order")
    assert "0 of 3 on loops and never" in project("run", "--format", "junit").out
