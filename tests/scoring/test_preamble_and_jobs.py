"""Calls that are passed over, and the argument that selects a tool's job."""

import pytest

from tests.support.project import ORDERS, always_right, tool
from tests.support.provider import PROVIDERS, call, calls, text

TOOLS = [*ORDERS["tools"], tool("think")]


def thinks_first(seen):
    return always_right(seen) if seen.results else call("think")


@pytest.mark.parametrize("wire", PROVIDERS)
def test_the_call_after_the_preamble_is_the_pick(project, provider, wire):
    provider.script = thinks_first
    project.suite(tools=TOOLS, preamble=["think"], repeats=1, models=[f"{PROVIDERS[wire]}/m"])
    live = project.json("run")
    assert live.scores == [(3, 3, 0)]
    assert [answer["passed_over"] for answer in live.json["answers"]] == [["think"]] * 3
    assert live.json["diagnosis"]["risky"] == []
    assert live.json["tallies"][0]["input_tokens"] == sum(len(seen.raw) // 4 for seen in provider.seen)
    assert [seen.results for seen in provider.take()[3:]] == [["OK."]] * 3
    assert project.json("replay").out == live.out


def test_a_preamble_in_the_same_reply_takes_no_more_turns(project, provider):
    provider.script = lambda seen: calls("think", "get_order")
    project.suite(tools=TOOLS, preamble="think", repeats=1)
    assert project.json("run").outcomes == {"where": "best", "refund": "second_choice", "hello": "wrong_tool"}
    assert len(provider.seen) == 3


def test_a_model_that_only_thinks_earns_nothing(project, provider):
    provider.script = lambda seen: call("think")
    project.suite(tools=TOOLS, preamble="think", repeats=1)
    assert set(project.json("run").outcomes.values()) == {"wrong_tool"}
    assert len(provider.seen) == 3 * 5


def test_an_expected_or_forbidden_call_is_never_passed_over(project, provider):
    provider.script = thinks_first
    cases = [
        {"id": "expected", "ask": "Plan it.", "expect": "think"},
        {"id": "banned", "ask": "Where?", "expect": "get_order", "never": "think"},
        {"id": "off", "ask": "Where now?", "expect": "get_order", "preamble": []},
        {"id": "told", "ask": "Where then?", "expect": "get_order", "results": {"think": "Go on."}},
    ]
    project.suite(tools=TOOLS, preamble="think", repeats=1, cases=cases)
    assert project.json("run").outcomes == {
        "expected": "best",
        "banned": "forbidden",
        "off": "wrong_tool",
        "told": "best",
    }
    assert provider.seen[-1].results == ["Go on."]


def test_a_required_call_stays_required_until_the_pick(project, provider):
    provider.script = thinks_first
    project.suite(tools=TOOLS, preamble="think", repeats=1, cases=[ORDERS["cases"][0] | {"tool_choice": "required"}])
    project("run")
    assert [seen.body["tool_choice"] for seen in provider.seen] == ["required"] * 2


def test_a_missing_turn_is_no_answer_and_prune_keeps_the_others(project, provider):
    provider.script = thinks_first
    project.suite(tools=TOOLS, preamble="think", repeats=1)
    assert "about 3 later turns" in project("run", "--dry-run").said
    report = project.json("run", "--max-requests", 4, code=3)
    assert report.scores == [(1, 1, 2)]
    assert "later turns are not recorded" in report.json["missing"][0]["reason"]
    project("run")
    project.commit()
    project("prune", "--yes")
    assert len(provider.seen) == len(project.stored) == 6


def test_a_new_preamble_is_a_weakened_test_and_no_gain(project, provider):
    provider.script = thinks_first
    project.suite(tools=TOOLS)
    project("run")
    project.commit()
    project.suite(tools=TOOLS, preamble="think")
    report = project.json("compare", "--live").json
    assert report["verdict"] == "unchanged"
    assert {change["kind"] for change in report["changed_tests"]} == {"weakened"}


def test_an_edit_to_what_the_preamble_is_told_is_judged(project, provider):
    provider.script = lambda seen: text() if seen.results == ["Stop."] else thinks_first(seen)
    project.suite(tools=TOOLS, preamble="think")
    project("run")
    project.commit()
    project.suite(tools=TOOLS, preamble="think", results={"think": "Stop."})
    assert ("where", "worse") in project.json("compare", "--live", code=1).moved


def test_a_misspelt_preamble_is_refused(project):
    project.suite(tools=TOOLS, preamble="thnik")
    assert "preamble: thnik names no offered tool" in project("run", code=2).said


CREATE, UPDATE = 'issue_write(method="create")', 'issue_write(method="update")'


def write_issue_suite(project, description, number, **changes):
    tools = [tool("issue_write", description, method={"type": "string", "enum": ["create", "update"]})]
    cases = [
        {"id": f"{method}{n}", "ask": f"{method} {n}", "expect": {"tool": "issue_write", "with": {"method": method}}}
        for method in ("create", "update")
        for n in range(number)
    ]
    project.suite(tools=tools, cases=cases, **changes)


def creates_unless_clear(seen):
    return call("issue_write", method=seen.ask.split()[0] if seen.tools["issue_write"] == "Clear." else "create")


def test_each_job_of_a_tool_has_its_own_rows(project, provider):
    provider.script = creates_unless_clear
    write_issue_suite(project, "Vague.", 1)
    report = project.json("run").json
    last = report["answers"][-1]
    assert (last["picked"], last["outcome"], last["job"]) == ("issue_write", "wrong_arguments", CREATE)
    [confusion] = report["diagnosis"]["confusions"]
    assert (confusion["wanted"], confusion["picked"]) == ("issue_write", "issue_write (wrong arguments)")
    assert [(row["wanted"], row["picked"], row["of"]) for row in confusion["jobs"]] == [(UPDATE, CREATE, 3)]
    [row] = report["diagnosis"]["tools"]
    assert (row["precision"], row["recall"]) == (0.5, 0.5)
    assert [(job["tool"], job["precision"], job["recall"]) for job in row["jobs"]] == [
        (CREATE, 0.5, 1),
        (UPDATE, None, 0),
    ]
    assert f"{CREATE} takes 3 of 3 answers meant for {UPDATE}" in project("replay").said


@pytest.mark.parametrize("sample", [False, True])
def test_a_verdict_names_the_job(project, provider, sample):
    provider.script = creates_unless_clear
    write_issue_suite(project, "Clear.", 15 if sample else 1, sample=sample)
    project("run")
    project.commit()
    project.edit("Clear.", "Vague.")
    report = project.json("compare", "--live", code=1).json
    said = project("compare", code=1).said
    if sample:
        assert [(group["tool"], group["job"]) for group in report["groups"]][-1] == ("issue_write", UPDATE)
        assert f"requests for {UPDATE} fell from 100% to 0%" in said
    else:
        [move] = report["moved"]
        assert (move["to"], move["jobs"]["to"]) == ("issue_write (wrong arguments)", CREATE)
        assert f"from {UPDATE}" in said
