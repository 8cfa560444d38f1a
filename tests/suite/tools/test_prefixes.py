import pytest

from tests.support.project import ORDERS, tool
from tests.support.provider import call, text
from toolselect.suite.load import load_suite

HISTORY = [{"user": "Hi"}, {"call": "get_order", "result": "Shipped."}]


def source(project, prefix="shop_", **options):
    project.write("cases/tools.json", ORDERS["tools"])
    return {"file": "tools.json", "prefix": prefix} | options


def test_bare_names_stand_for_prefixed_tools_everywhere(project):
    cases = [
        {"ask": "A", "expect": {"tool": "get_order", "with": {"id": 7}}, "history": HISTORY},
        {"ask": "B", "expect": "refund_order", "tool_choice": "refund_order", "results": {"shop_get_order": "Own."}},
    ]
    shared = {"steps": 2, "never": "refund_order", "results": {"get_order": "Ok."}, "waive": {"get_order": "Moves."}}
    suite = load_suite(project.suite(tools=[source(project, idempotent="refund_*")], cases=cases, **shared))
    first, second = suite.cases
    assert [(tool.name, tool.idempotent) for tool in suite.tools] == [
        ("shop_get_order", False),
        ("shop_refund_order", True),
    ]
    assert first.labels[0].tool == first.messages[1].calls[0].name == "shop_get_order"
    assert (first.never, second.never) == ({"shop_refund_order"}, set())
    assert second.tool_choice.name == "shop_refund_order"
    assert second.steps.results["shop_get_order"][0].text == "Own."
    assert list(first.steps.results) == list(suite.results) == list(suite.waivers) == ["shop_get_order"]


@pytest.mark.parametrize(
    ("in_case", "in_suite"),
    [
        ({"expect": "get_order"}, {}),
        ({"never": "get_order"}, {}),
        ({"results": {"get_order": "Ok."}}, {}),
        ({"tool_choice": "get_order"}, {}),
        ({"history": HISTORY}, {}),
        ({}, {"never": "get_order"}),
        ({}, {"waive": {"get_order": "Moves."}}),
    ],
)
def test_an_ambiguous_name_is_one_error(project, in_case, in_suite):
    cases = [{"ask": "A", "expect": "none"} | in_case, {"ask": "B", "expect": "none"}]
    project.suite(tools=[source(project, "a_"), source(project, "b_")], cases=cases, steps=2, **in_suite)
    said = project("replay", code=2).said
    assert "has 1 mistake" in said
    assert "get_order could be a_get_order or b_get_order" in said


def test_a_full_name_wins_over_a_bare_one(project):
    suite = load_suite(project.suite(tools=[source(project), tool("get_order")]))
    assert [label.tool for label in suite.cases[1].labels] == ["shop_refund_order", "get_order"]


def test_a_new_prefix_is_a_rename_and_revives_no_waiver(project, provider):
    def script(seen):
        if seen.ask.startswith("Hello"):
            return text()
        return call(list(seen.tools)[1 if seen.ask.startswith("Refund") else 0])

    provider.script = script
    forced = {"ask": "And now?", "history": HISTORY, "tool_choice": "get_order", "expect": "get_order"}
    project.suite(tools=[source(project, "")], cases=[*ORDERS["cases"], forced], waive={"get_order": "An old loss."})
    project("run")
    project.commit()
    project.edit("prefix: ''", "prefix: mcp__shop__")
    report = project.json("compare", "--live").json
    assert [(edit["what"], edit["before"], edit["after"]) for edit in report["edits"]] == [
        ("name", "get_order", "mcp__shop__get_order"),
        ("name", "refund_order", "mcp__shop__refund_order"),
    ]
    assert (report["verdict"], report["changed_tests"], report["waivers"]) == ("within_chance", [], {})
    assert report["cases"]["reworded"] == []


def test_a_distractor_cannot_lift_the_ban_on_a_bare_name(project):
    cases = [{"ask": "A", "expect": "get_order"}]
    project.suite(
        tools=[source(project)], distractors=[tool("refund_order")], cases=cases, never="refund_order", steps=2
    )
    said = project("replay", code=2).said
    assert "has 1 mistake" in said
    assert "could be shop_refund_order or the distractor refund_order" in said
    project.edit("never: refund_order", "never: shop_refund_order")
    project("check")
