"""What a run says of cases that have several wordings, or repeats of their own."""

import json
import subprocess
import sys

import pytest
from jsonschema import Draft7Validator

from tests.support.project import always_right, tool
from tests.support.provider import call

ASKS = ["Where is order 7?", "Track order 7.", "Any news of order 7?"]
WHERE = {"id": "where", "ask": ASKS, "expect": "get_order"}
FAILED = 'Wording 2 x2: "Track order 7."'


@pytest.fixture
def worded(project, provider):
    provider.script = lambda seen: call("refund_order") if seen.ask == ASKS[1] else always_right(seen)
    project.suite(cases=[WHERE], repeats=6)
    project("run", "--concurrency", "1")
    return project


def test_reports_name_only_the_wording_that_failed(worded):
    assert FAILED in worded("replay").said
    said = worded("replay", "--full").said
    assert "where lost 2 of 6, in 1 of its 3 wordings:" in said
    assert FAILED in said
    assert ASKS[0] not in said
    assert "Wording 2 x2: `Track order 7.`" in worded("replay", "--format", "markdown").out
    assert FAILED in worded("replay", "--format", "junit").out
    report = worded.json("replay").json
    assert [answer["wording"] for answer in report["answers"]] == ASKS * 2
    assert report["lost_points"][0]["wordings"] == [{"wording": ASKS[1], "count": 2}]


def test_pytest_names_the_wording(worded):
    command = [sys.executable, "-m", "pytest", "--toolselect", "cases/orders.yaml"]
    done = subprocess.run(command, cwd=worded.root, env=worded.env, capture_output=True, text=True)
    assert done.returncode == 1
    assert FAILED in done.stdout


def test_a_failed_attempt_names_its_wording(project, provider):
    provider.script = lambda seen: call("refund_order" if seen.ask == ASKS[1] else "get_order")
    project.suite(cases=[WHERE | {"steps": 2, "never": ["refund_order"]}], repeats=6)
    assert FAILED in project("run", "--full").said.partition("did not get there")[2]


@pytest.mark.parametrize("order", ["listed", "shuffled"])
def test_show_puts_each_reply_under_the_request_that_got_it(project, provider, order):
    provider.script = lambda seen: call("get_order", sent=[seen.ask, list(seen.tools)])
    project.suite(cases=[WHERE], repeats=6, order=order, tools=[tool(name) for name in ("get_order", "a", "b", "c")])
    project("run")
    replies = 0
    for exchange in project("show", "where").out.split("== openai-chat/m, plain, wording ")[1:]:
        body, _ = json.JSONDecoder().raw_decode(exchange, exchange.index("{"))
        ask = body["messages"][-1]["content"]
        assert ask == ASKS[int(exchange[0]) - 1]
        sent = [ask, [entry["function"]["name"] for entry in body["tools"]]]
        replies += exchange.count(f"get_order({json.dumps({'sent': sent})})")
    assert replies == 6
    assert project("show", "where", "--repeat", 5, "--request-only").json["messages"][-1]["content"] == ASKS[1]


@pytest.mark.parametrize(
    ("changes", "options", "title", "requests"),
    [
        ({"sample": True}, [], "3 cases, 1 repeat", 3),
        ({"sample": True}, ["--repeats", 2], "3 cases, 2 repeats", 6),
        ({"cases": [WHERE], "repeats": 1}, [], "1 case, 3 repeats", 3),
        ({"cases": [WHERE, {"ask": "Hello!", "expect": "none", "sample": True}]}, [], "2 cases, 1 to 3 repeats", 4),
    ],
)
def test_the_title_and_the_estimate_count_what_is_asked(project, provider, changes, options, title, requests):
    project.suite(**changes)
    assert project.json("run", "--dry-run", *options).json["estimates"][0]["requests"] == requests
    assert project("run", *options).out.startswith(f"orders: {title}\n")
    assert len(provider.seen) == requests


def test_one_heavy_case_does_not_get_the_interval_of_many(project):
    samples = [{"ask": f"Where is order {number}?", "expect": "get_order", "sample": True} for number in range(10, 20)]
    project.suite(cases=[WHERE | {"repeats": 30}, *samples])
    # The effective number of cases is 40 ** 2 / 910. All 11 would give 0.74.
    assert project.json("run").json["tallies"][0]["interval"] == [pytest.approx(0.314, abs=0.001), 1]


def test_a_hard_wording_is_no_effect_of_position(project, provider):
    provider.script = lambda seen: call("unknown" if seen.ask.startswith("Track") else "get_order")
    cases = [{"ask": [f"Where is {number}?", f"Track {number}."], "expect": "get_order"} for number in range(12)]
    project.suite(cases=cases, order="shuffled", repeats=10)
    effect = project.json("run").json["diagnosis"]["order_effect"]
    assert effect["early"] == effect["late"]


def test_check_finds_a_later_wording_in_another_case(project):
    project.suite(cases=[WHERE, {"id": "track", "ask": ["Refund it.", "track order 7."], "expect": "refund_order"}])
    assert "where and track, and their labels disagree" in project("check", code=None).said
    project.suite(cases=[WHERE | {"ask": ["Track order 7.", "track order 7."]}])
    assert "repeated-request" not in project("check", code=None).said


def test_the_editor_schema_knows_the_keys(project):
    validator = Draft7Validator(project("schema").json)
    cases = [WHERE | {"sample": False, "repeats": 4}, {"file": "more.csv", "sample": True, "repeats": 2}]
    assert validator.is_valid({"sample": True, "waive": {"where": "It moves."}, "cases": cases})
    assert not validator.is_valid({"cases": [WHERE | {"repeats": 0}]})
