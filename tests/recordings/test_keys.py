import json

import pytest

from tests.support.project import ORDERS, tool

TWO_FIELDS = [tool("get_order", a={"type": "string"}, b={"type": "string"}), ORDERS["tools"][1]]
MODEL = {"model": "gemini/one", "params": {"effort": "low", "top_p": 1}}


@pytest.fixture
def recorded(project, provider):
    project.suite(tools=TWO_FIELDS, models=[MODEL])
    project("run")
    provider.take()
    return project


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (
            {"tools": [TWO_FIELDS[0], tool("refund_order", "New.", id={"type": "integer"})]},
            "the description of refund_order changed",
        ),
        (
            {"tools": [tool("get_order", b={"type": "string"}, a={"type": "string"}), TWO_FIELDS[1]]},
            "the parameters of get_order changed",
        ),
        ({"tools": TWO_FIELDS[::-1]}, "the order of the tools changed"),
        ({"tools": [*TWO_FIELDS, tool("cancel")]}, "cancel was added"),
        ({"system": "Be brief."}, "the system prompt changed"),
        ({"models": [MODEL | {"params": {"effort": "high", "top_p": 1}}]}, "the model's params changed"),
        ({"models": [MODEL | {"base_url": "http://127.0.0.1:9"}]}, "the base_url changed"),
        ({"models": [MODEL | {"model": "gemini/two"}]}, "nothing is recorded yet"),
        ({"cases": [case | {"ask": case["ask"] + "!"} for case in ORDERS["cases"]]}, "its wording changed"),
    ],
)
def test_an_edit_is_never_scored_on_old_answers(recorded, changes, reason):
    recorded.suite(**{"tools": TWO_FIELDS, "models": [MODEL]} | changes)
    report = recorded.json("replay", code=3)
    assert report.scores == [(0, 0, 9)]
    assert reason in report.err
    assert "toolselect run cases/orders.yaml" in report.err


def test_labels_names_formatting_and_the_environment_play_no_part(recorded):
    spelled = [
        {"annotations": {"readOnlyHint": True}, "inputSchema": dict(reversed(one["parameters"].items()))}
        | {"description": one["description"], "name": one["name"]}
        for one in TWO_FIELDS
    ]
    recorded.write("cases/tools.json", json.dumps({"tools": spelled}))
    recorded.write("cases/prompt.md", b"\xef\xbb\xbfYou help with orders.\r\n")
    recorded.suite(
        tools="tools.json",
        system=None,
        system_file="prompt.md",
        models=[MODEL | {"name": "other", "params": {"top_p": 1.0, "effort": "low"}}],
        cases=[
            {"ask": case["ask"], "expect": "get_order", "note": "n", "tags": ["t"]} for case in ORDERS["cases"][::-1]
        ],
    )
    assert recorded.json("replay", env={"GOOGLE_GEMINI_BASE_URL": "http://127.0.0.1:9"}).scores == [(3, 9, 0)]


def test_new_distractors_are_missing_and_not_stale(recorded):
    recorded.suite(tools=TWO_FIELDS, models=[MODEL], distractors=[tool("extra")])
    assert [gap["stale"] for gap in recorded.json("replay", code=3).json["missing"]] == [False]
