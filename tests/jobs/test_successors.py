"""`compare --model OLD=NEW`: the old model is asked again while it answers, and the new one must meet a margin."""

import re

import pytest

from tests.jobs.replays import compare_and_replay
from tests.support.project import ORDERS, always_right
from tests.support.provider import call, error

PAIR = ("--model", "openai-chat/m=openai-chat/next")


def breaks_where(seen):
    if seen.model == "next" and seen.ask.startswith("Where"):
        return call("refund_order")
    return always_right(seen)


def retired(script):
    return lambda seen: error(404, "The model does not exist.") if seen.model == "m" else script(seen)


def test_an_old_model_that_answers_is_asked_again(branch, provider):
    provider.script = breaks_where
    report = compare_and_replay(branch, *PAIR, code=1)
    assert (report.json["kind"], report.moved) == ("successor", [("where", "worse")])
    assert not report.json["base_from_recordings"]
    assert len([seen for seen in provider.seen if seen.model == "m"]) == report.json["confirming_draws"] / 2 > 0


def test_an_old_model_that_is_gone_is_judged_by_its_recordings(branch, provider):
    provider.script = retired(breaks_where)
    report = compare_and_replay(branch, *PAIR, code=1)
    assert (report.moved, report.json["base_from_recordings"]) == ([("where", "worse")], True)
    assert len([seen for seen in provider.seen if seen.model == "m"]) <= 3
    assert "Old model not asked again" in branch("compare", *PAIR, code=1).said


def test_an_old_model_that_goes_midway_replays_to_the_same_verdict(branch, provider):
    provider.script = lambda seen: retired(breaks_where)(seen) if seen.number > 5 else breaks_where(seen)
    assert compare_and_replay(branch, *PAIR, code=1).moved == [("where", "worse")]


def test_cases_that_the_old_model_never_answered_are_listed_and_left_out(branch, provider):
    provider.script = retired(always_right)
    branch.suite(cases=[*ORDERS["cases"], {"id": "new", "ask": "Find my parcel.", "expect": "none"}])
    report = compare_and_replay(branch, *PAIR, "--margin", 50).json
    assert (report["verdict"], report["cases"]["never_answered"]) == ("within_chance", ["new"])
    assert "never answered them: new." in branch("compare", *PAIR, "--margin", 50).said


@pytest.mark.parametrize("script", [always_right, retired(always_right)], ids=["answers", "gone"])
def test_too_few_answers_are_undecided_and_the_advice_settles_it(branch, provider, script):
    provider.script = script
    (margin,) = compare_and_replay(branch, *PAIR, code=3).json["margins"]
    assert (margin["margin"], margin["ruled_out"], margin["answers"]) == (10, False, 9)
    said = branch("compare", *PAIR, code=3).said
    assert f"About {margin['answers_needed']} answers" in said
    repeats = re.search(r"--repeats (\d+)", said)[1]
    assert compare_and_replay(branch, *PAIR, "--repeats", repeats).json["verdict"] == "within_chance"


def test_the_advice_settles_sample_cases_too(project):
    project.suite(sample=True)
    said = project("compare", *PAIR, "--live", code=3).said
    repeats = re.search(r"--repeats (\d+)", said)[1]
    assert compare_and_replay(project, *PAIR, "--repeats", repeats).json["verdict"] == "within_chance"


def test_a_margin_that_is_no_number_of_points_is_refused(branch):
    for margin in (0, -1, 101, "nan"):
        assert "--margin is a number of points" in branch("compare", *PAIR, "--margin", margin, code=2).said


def test_the_table_of_candidates_ends_with_the_cheapest_that_passed(project, provider):
    provider.script = lambda seen: call("unknown") if seen.model == "bad" else always_right(seen)
    prices = {"old": 10, "dear": 5, "cheap": 2, "bad": 1}
    models = [
        {"name": name, "model": f"openai-chat/{name}", "price": {"input": price, "output": price}}
        for name, price in prices.items()
    ]
    project.suite(models=models, repeats=20)
    pairs = ["--model", "old=dear", "--model", "old=cheap", "--model", "old=bad"]
    report = compare_and_replay(project, *pairs, code=1).json
    assert [(row["model"], row["share"], row["verdict"]) for row in report["candidates"]] == [
        ("old", 1, None),
        ("dear", 1, "within_chance"),
        ("cheap", 1, "within_chance"),
        ("bad", 0, "regressed"),
    ]
    assert all(row["p95_latency"] >= row["median_latency"] for row in report["candidates"])
    assert report["cheapest"] == "cheap"
    whole = project("compare", *pairs, "--full", code=1).out
    assert whole.splitlines()[-1].startswith("Cheapest that passed: cheap, at $")
    screen = project("compare", *pairs, code=1)
    assert screen.out.startswith("Regressed:")
    assert "Cheapest that passed: cheap" in screen.said


def test_each_limit_of_the_run_names_its_candidate(branch, provider):
    provider.script = breaks_where
    said = branch("compare", *PAIR, "--model", "openai-chat/m=openai-chat/same", "--live", "--full", code=1).said
    limits = re.findall(r"From openai-chat/m to openai-chat/(\w+): This run could have seen", said)
    assert limits == ["next", "same"]
