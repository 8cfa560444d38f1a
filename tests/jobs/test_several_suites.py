"""Several suites, or a folder, in one command."""

import csv
import io
import re
import signal
import threading
from xml.etree import ElementTree

import pytest

from tests.support.project import BAD, GOOD, ORDERS, misled, tool


def add_suite(project, name, **changes):
    return project.write(f"cases/{name}.yaml", ORDERS | {"system": f"You are {name}."} | changes)


@pytest.fixture
def two(project, provider):
    provider.script = misled
    add_suite(project, "first")
    add_suite(project, "second")
    project.write("cases/tools.yaml", {"tools": ORDERS["tools"]})
    project.write("cases/more.yaml", ORDERS["cases"])
    return project


@pytest.fixture
def committed(two):
    two("run", "cases")
    two.commit()
    two.provider.take()
    return two


def test_a_folder_has_one_estimate_and_each_suites_whole_report(two, provider):
    assert "The estimate for 2 suites is 18 requests" in two("run", "cases", "--dry-run").said
    outcome = two("run", "cases")
    assert re.findall(r"Estimate: (\d+)", outcome.err) == ["18"]
    assert outcome.err.count("Recorded ") == outcome.err.count("Saved ") == 1
    assert outcome.out.startswith("Measured: 2 suites.")
    alone = [two.json("replay", f"cases/{name}.yaml").json for name in ("first", "second")]
    assert two.json("replay", ".").json["suites"] == alone
    assert (two.root / "reports/second/report.md").is_file()
    assert two("replay", "cases", "--full").out.count("Tokens and cost") == 2


def test_the_shape_of_the_json_follows_the_command(project):
    project.suite()
    assert "suites" not in project.json("run").json
    for names in (["cases"], ["cases/orders.yaml", "cases/orders.yaml"]):
        report = project.json("replay", *names).json
        assert (report["format"], len(report["suites"])) == (1, 1)


def test_every_format_names_the_suites(committed):
    def printed(format):
        return committed("replay", "cases", "--format", format).out

    rows = list(csv.DictReader(io.StringIO(printed("csv"))))
    assert [row["suite"] for row in rows] == ["first"] * 9 + ["second"] * 9
    root = ElementTree.fromstring(printed("junit"))
    assert (root.get("tests"), [suite.get("name") for suite in root]) == ("6", ["first", "second"])
    assert re.findall(r"(?m)^## .*", printed("markdown")) == ["## Suite `first`", "## Suite `second`"]
    links = re.findall(r'href="(.*?)"', printed("html"))
    assert links == ["reports/first/report.html", "reports/second/report.html"]
    assert (committed.root / links[1]).read_text() == committed("replay", "cases/second.yaml", "--format", "html").out


def test_one_budget_holds_for_all_and_is_no_problem_of_a_suite_that_needs_none(two, provider):
    add_suite(two, "third")
    two("run", "cases/third.yaml")
    provider.take()
    outcome = two.json("run", "cases", "--max-requests", 12, code=3)
    assert len(provider.take()) == 12
    assert [suite["tallies"][0]["unanswered"] for suite in outcome.json["suites"]] == [0, 6, 0]
    assert "Incomplete: 1 of 3 suites (second). Measured: 2." in two("run", "cases", "--max-requests", 1, code=3).said


def test_a_free_model_goes_on_after_another_suite_has_spent_the_cap(two):
    add_suite(two, "first", models=[{"model": "openai-chat/m", "price": {"input": 9000, "output": 9000}}])
    add_suite(two, "second", models=[{"model": "openai-chat/m", "price": {"input": 0, "output": 0}}])
    assert "Incomplete: 1 of 2 suites (first). Measured: 1." in two("run", "cases", "--max-cost", 0.01, code=3).said


def test_one_suites_failure_is_not_put_down_to_the_next(two):
    add_suite(two, "first", models=["anthropic/m"])
    outcome = two("run", "cases", code=3, env={"ANTHROPIC_API_KEY": None})
    assert "Incomplete: 1 of 2 suites (first). Measured: 1." in outcome.said
    assert "Cut short" not in (two.root / "reports/second/report.md").read_text()


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        ("cases: [", [], "not valid YAML"),
        (ORDERS | {"cases": [{"ask": "Hi", "expect": "no_such_tool"}]}, [], "no_such_tool"),
        (ORDERS | {"models": []}, [], "cases/second.yaml: There are no models"),
        (ORDERS | {"models": ["openai-chat/unpriced"]}, ["--max-cost", 1], "unpriced"),
        (ORDERS | {"tools": ORDERS["tools"] + [tool("get.order"), tool("get:order")]}, [], "Nothing was sent"),
    ],
)
def test_nothing_is_sent_while_any_suite_is_wrong(two, provider, second, options, cause):
    add_suite(two, "first", models=[{"model": "openai-chat/m", "price": {"input": 1, "output": 1}}])
    two.write("cases/second.yaml", second)
    assert cause in two("run", "cases", *options, code=2).said
    assert provider.take() == []


def test_folders_and_names_that_cannot_work_are_refused(committed):
    committed.write("empty/tools.yaml", ORDERS["tools"])
    assert "There is no suite in empty" in committed("replay", "empty", code=2).said
    assert "the base of one suite" in committed("compare", "cases", "--base", "cases/first.yaml", code=2).said
    committed.write("cases/first.yml", ORDERS)
    assert "would share their recordings" in committed("replay", "cases", code=2).said


def test_an_option_must_match_in_one_suite_and_leaves_out_the_others(committed):
    committed.edit("lookup", "other", name="cases/second.yaml")
    outcome = committed.json("replay", "cases", "--tag", "lookup")
    assert [suite["suite"] for suite in outcome.json["suites"]] == ["first"]
    assert "match nothing there: second" in outcome.err
    assert "Did you mean lookup?" in committed("replay", "cases", "--tag", "lokup", code=2).said


def test_a_regression_stands_whatever_the_other_suites_lack(committed):
    assert committed.json("compare", "cases").json["verdict"] == "unchanged"
    committed.edit(GOOD, BAD, name="cases/second.yaml")
    assert "toolselect compare cases --live" in committed("compare", "cases", code=3).out
    assert committed("compare", "cases", "--live", code=1).err.count("Estimate:") == 1
    committed.edit("You are first.", "You are new.", name="cases/first.yaml")
    report = committed.json("compare", "cases", code=1).json
    assert [report["verdict"], *(suite["verdict"] for suite in report["suites"])] == [
        "regressed",
        "unrecorded",
        "regressed",
    ]
    assert committed("compare", "cases", code=1).out.startswith("Regressed: 1 of 2 suites (second). Unrecorded: 1.")


def test_a_suite_or_a_case_that_is_removed_is_named(committed):
    (committed.root / "cases/first.yaml").unlink()
    add_suite(committed, "second", cases=ORDERS["cases"][:2])
    said = committed("compare", "cases").said
    assert "Suites removed, and no longer tested: cases/first.yaml." in said
    assert "Removed cases: in second." in said
    assert committed.json("compare", "cases").json["removed_suites"] == ["cases/first.yaml"]


def test_an_edit_cannot_pass_by_moving_its_cases_to_a_new_suite(committed):
    add_suite(committed, "second", cases=ORDERS["cases"][1:])
    add_suite(committed, "third", cases=ORDERS["cases"][:1])
    committed.edit(GOOD, BAD, name="cases/third.yaml")
    assert "Unrecorded: 1 of 3 suites (third)" in committed("compare", "cases", "--live", code=3).said


def test_many_suites_fit_one_screen_with_the_worst_first(project):
    for number in range(50):
        add_suite(project, f"suite-{number:02}", repeats=1, cases=ORDERS["cases"][:1])
    project("run", "cases")
    add_suite(project, "suite-49", repeats=2)
    outcome = project("replay", "cases", code=3)
    assert len(outcome.out.splitlines()) <= 40
    assert outcome.out.startswith("Incomplete: 1 of 50 suites (suite-49). Measured: 49.")
    assert re.search(r"Left out: \d+ suites", outcome.said)


def test_check_goes_on_past_a_broken_suite(two):
    assert "Checked 2 suites: none failed." in two("check", "cases").said
    two.write("cases/first.yaml", "cases: [")
    outcome = two("check", "cases", code=2)
    assert "cases/first.yaml" in outcome.err
    assert "second (" in outcome.out
    assert "Checked 2 suites: 1 failed." in outcome.out


def test_ctrl_c_in_one_suite_sends_nothing_for_the_next(two, provider):
    started = threading.Event()
    release = threading.Event()

    def stall(seen):
        started.set()
        release.wait(30)
        return misled(seen)

    provider.script = stall
    process = two.start("run", "cases")
    assert started.wait(30)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=30)
    release.set()
    assert process.returncode == 3
    assert out.startswith("Incomplete: 2 suites.\nCut short: Interrupted.")
    assert not any(b"You are second." in seen.raw for seen in provider.take())


def test_a_price_counts_in_the_estimate_though_another_suites_model_of_that_name_has_none(two):
    add_suite(two, "first", models=[{"model": "openai-chat/m", "price": {"input": 9000, "output": 9000}}])
    estimate = two("run", "cases", "--max-requests", 1, code=3).err.splitlines()[0]
    assert re.search(r"for about \$[\d.]+ without openai-chat/m where no price is known", estimate)
    assert "over the cap of $10" in estimate


@pytest.mark.parametrize("content", ["", {"tools": ORDERS["tools"]}])
def test_a_recorded_suite_that_has_lost_its_keys_is_not_passed_over(committed, content):
    committed.write("cases/second.yaml", content)
    assert "cases/second.yaml" in committed("replay", "cases", code=2).err


def test_a_note_on_recordings_is_made_once_for_all_suites(committed):
    (committed.root / "cases/second.yaml").unlink()
    for number in range(6):
        for name in ("third", "fourth"):
            add_suite(committed, name, system=f"{name} {number}")
        notes = committed("run", "cases").err
        assert notes.count("Also reading") == 1
    assert notes.count("toolselect prune") == 1
    assert "and most in 1 other suite" in notes


def test_the_next_step_keeps_every_report_or_gives_a_new_suite_its_base(committed):
    assert committed("compare", "cases").said.endswith("toolselect compare cases --save")
    add_suite(committed, "third")
    assert "Next, commit the suite and its recordings" in committed("compare", "cases", "--live", code=3).said


def test_a_cap_that_stops_several_suites_is_named_once(two):
    for name in ("first", "second", "third"):
        add_suite(two, name, models=[{"model": "openai-chat/m", "price": {"input": 100, "output": 100}}])
    outcome = two("run", "cases", "--max-cost", 0.2, code=3)
    assert outcome.out.startswith("Incomplete: 2 of 3 suites")
    assert outcome.out.count("Cut short: The budget") == 1


@pytest.mark.parametrize("name", ["second.yaml", "cases/second.yml"])
def test_a_file_of_tools_may_have_the_name_of_a_recorded_suite(committed, name):
    committed.write(name, {"tools": ORDERS["tools"]})
    assert committed("replay", ".").out.startswith("Measured: 2 suites.")
    committed.commit()
    assert "removed" not in committed("compare", ".", "--base", "HEAD").said


def test_an_emptied_suite_is_not_passed_over_for_a_namesake_that_is_not_run(committed):
    committed.write("second.yaml", {"models": []})
    committed.write("cases/second.yaml", "")
    assert "cases/second.yaml" in committed("replay", "cases", code=2).err
