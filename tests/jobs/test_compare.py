import random
from collections import Counter

import pytest

from tests.support.project import BAD, GOOD, ORDERS, always_right, misled, tool
from tests.support.provider import call
from toolselect.core.secrets import KEY_VARIABLES

COMPARE = ("compare", "--base", "main")


def test_a_regression_is_confirmed_live_and_replays_to_the_same_verdict(branch, provider):
    branch.edit(GOOD, BAD)
    missing = branch.json(*COMPARE, code=3)
    assert (missing.json["verdict"], missing.json["estimates"][0]["requests"]) == ("unrecorded", 9)
    assert missing.json["edits"] == [{"subject": "refund_order", "what": "description", "before": GOOD, "after": BAD}]
    assert "toolselect compare cases/orders.yaml --base main --live" in missing.err
    live = branch.json(*COMPARE, "--live", code=1)
    assert (live.json["verdict"], live.moved) == ("regressed", [("where", "worse")])
    assert [live.json[side]["tallies"][0]["score"] for side in ("base", "head")] == [9, 6]
    assert Counter(seen.ask for seen in provider.take()[9:]) == {"Where is order 7?": live.json["confirming_draws"]}
    branch.commit()
    assert branch.json(*COMPARE, code=1, env=dict.fromkeys(KEY_VARIABLES)).out == live.out
    report = branch(*COMPARE, "--live", code=1)
    assert not provider.seen
    assert report.out.startswith("Regressed: with the edit, where is worse (100% to 0%)")
    assert "[-Give the customer their money back.-] {+Handle an order.+}" in report.said
    assert "could have seen a loss" in report.said


def test_without_confirming_draws_a_loss_is_undecided_and_an_interrupted_run_resumes(branch, provider):
    branch.edit(GOOD, BAD)
    assert branch.json(*COMPARE, "--live", "--no-confirm", code=3).json["verdict"] == "undecided"
    assert len(provider.take()) == 9
    assert branch.json(*COMPARE, "--live", "--max-requests", 5, code=3).json["verdict"] == "undecided"
    finished = branch.json(*COMPARE, "--live", code=1).json
    assert len(provider.take()) == finished["confirming_draws"]


def test_a_base_that_drifted_is_not_blamed_on_the_edit(branch, provider):
    provider.script = lambda seen: call("refund_order")
    branch.edit(GOOD, "Return the money.")
    report = branch.json(*COMPARE, "--live")
    assert (report.json["verdict"], report.moved) == ("within_chance", [])


def test_an_improvement_and_a_loss_beside_a_gain(branch, provider):
    branch.edit(GOOD, BAD)
    branch("run")
    branch.commit()
    branch.edit(BAD, "Return the money.")
    assert branch.json("compare", "--live").moved == [("where", "better")]
    branch.edit("Return the money.", "Be rude.")
    provider.script = lambda seen: (
        call("get_order") if seen.ask == "Hello!" and "Be rude." in seen.tools.values() else misled(seen)
    )
    assert branch.json("compare", "--live", code=1).moved == [("hello", "worse"), ("where", "better")]
    assert "on the other hand, where is better" in branch("compare", code=1).said


def test_a_sideways_move(branch, provider):
    branch.edit("expect: get_order", "expect: [get_order, refund_order]")
    branch.edit(GOOD, BAD)
    report = branch.json(*COMPARE, "--live")
    assert (report.json["verdict"], report.moved) == ("within_chance", [("where", "sideways")])


def test_a_loss_spread_over_many_cases_is_shown_by_the_total(project, provider):
    rng = random.Random(1)
    project.suite(cases=[{"ask": f"Where is order {index}?", "expect": "get_order"} for index in range(40)])
    provider.script = lambda seen: misled(seen) if rng.random() < 0.25 else always_right(seen)
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--live", "--concurrency", 1, code=1).json["totals"][0]["shown"] == "worse"


def test_relabelling_is_no_improvement_and_a_new_case_is_evidence(branch, provider):
    branch.edit("expect: get_order", "expect: refund_order")
    report = branch.json(*COMPARE).json
    assert (report["verdict"], report["base"]["tallies"]) == ("unchanged", report["head"]["tallies"])
    branch.suite(cases=[ORDERS["cases"][2], {"id": "new", "ask": "Where is my parcel?", "expect": "get_order"}])
    branch.edit(GOOD, BAD)
    report = branch.json(*COMPARE, "--live", code=1)
    assert report.moved == [("new", "worse")]
    assert (report.json["cases"]["added"], report.json["cases"]["removed"]) == (["new"], ["where", "refund"])


def test_a_rename_compares_credit_and_hides_no_relabelling(branch, provider):
    branch.edit("get_order", "order_get")
    provider.script = lambda seen: (
        call("order_get") if "order_get" in seen.tools and seen.ask.startswith("Where") else always_right(seen)
    )
    report = branch.json(*COMPARE, "--live")
    assert (report.json["verdict"], report.moved, report.json["cases"]["own_labels"]) == (
        *("within_chance", [], ["where", "refund"]),
    )
    assert "each side uses its own labels" in branch(*COMPARE).said
    branch.edit("expect: none", "expect: order_get")
    scores = branch.json(*COMPARE).json
    assert scores["base"]["tallies"][0]["score"] == scores["head"]["tallies"][0]["score"] == 6


def test_a_merge_uses_each_sides_own_labels(branch, provider):
    merged = tool("order", method={"enum": ["get", "refund"]})
    cases = [
        {"id": "where", "ask": "Where is order 7?", "expect": {"tool": "order", "with": {"method": "get"}}},
        {"id": "refund", "ask": "Refund order 7.", "expect": {"tool": "order", "with": {"method": "refund"}}},
        {"id": "only-new", "ask": "Cancel it.", "expect": "order"},
    ]
    branch.suite(tools=[merged], cases=cases)
    provider.script = lambda seen: call("order", method="get") if "order" in seen.tools else always_right(seen)
    report = branch.json(*COMPARE, "--live", code=1)
    assert (report.moved, report.json["cases"]["left_out"]) == ([("refund", "worse")], ["only-new"])


def test_a_branch_name_means_the_merge_base_from_a_subfolder_and_in_a_worktree(branch, tmp_path):
    branch.commit()
    branch.git("checkout", "main")
    branch.edit(GOOD, BAD)
    branch.commit()
    branch.git("worktree", "add", tmp_path / "tree", "edit")
    folder = tmp_path / "tree/cases"
    assert branch.json("compare", "orders.yaml", "--base", "main", cwd=folder).json["verdict"] == "unchanged"
    tip = branch.git("rev-parse", "main")
    assert branch.json("compare", "orders.yaml", "--base", tip, cwd=folder, code=3).json["verdict"] == "unrecorded"


def test_the_base_reads_its_own_files_and_globs(project):
    project.suite(tools="tools/*.yaml", system=None, system_file="prompt.md")
    project.write("cases/tools/a.yaml", ORDERS["tools"][:1])
    project.write("cases/tools/b.yaml", ORDERS["tools"][1:])
    project.write("cases/prompt.md", "Be brief.\n")
    project("run")
    project.commit()
    assert project.json(*COMPARE).json["verdict"] == "unchanged"
    project.write("cases/prompt.md", "Be kind.\n")
    project.write("cases/tools/c.yaml", [tool("cancel_order")])
    edits = project.json(*COMPARE, code=3).json["edits"]
    assert [(edit["subject"], edit["what"]) for edit in edits] == [("", "system prompt"), ("cancel_order", "added")]


@pytest.mark.parametrize("staged", [True, False])
def test_a_moved_suite_is_followed(branch, staged):
    (branch.root / "cases/orders.yaml").rename(branch.root / "cases/shop.yaml")
    if staged:
        branch.git("add", "-A")
    assert branch.json(*COMPARE).json["verdict"] == "unchanged"


def test_a_new_suite_and_sides_without_a_shared_model_are_unrecorded(branch):
    branch.write("cases/new.yaml", ORDERS)
    assert "the suite is new" in branch(*COMPARE, "cases/new.yaml", "--live", code=3).said
    branch.suite(models=["openai-chat/other"])
    assert "--model OLD=NEW" in branch(*COMPARE, "cases/orders.yaml", code=3).said


def test_a_second_suite_file_as_the_base(project, provider):
    provider.script = misled
    project.write("old/orders.yaml", ORDERS)
    project.suite()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--base", "old/orders.yaml", "--live", code=1).moved == [("where", "worse")]


def test_a_base_that_git_cannot_give(branch, tmp_path):
    assert "git does not know nope" in branch("compare", "--base", "nope", code=2).said
    branch.commit()
    branch.git("clone", "--depth", 1, "--branch", "edit", f"file://{branch.root}", tmp_path / "shallow")
    said = branch(*COMPARE, cwd=tmp_path / "shallow", code=2).said
    assert "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'" in said
    branch.git("fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*", cwd=tmp_path / "shallow")
    assert branch.json(*COMPARE, cwd=tmp_path / "shallow").json["verdict"] == "unchanged"


def test_fresh_answers_to_the_same_requests_are_drift(branch, provider):
    branch("run", "--fresh")
    assert branch.json(*COMPARE).json["verdict"] == "unchanged"
    provider.script = lambda seen: call("refund_order") if seen.ask.startswith("Where") else always_right(seen)
    branch("run", "--fresh")
    assert "Undecided: with the provider's drift" in branch(*COMPARE, code=3).said
    report = branch.json(*COMPARE, "--live", code=1)
    assert (report.json["kind"], report.moved) == ("drift", [("where", "worse")])


@pytest.mark.parametrize("params", [{"temperature": 0}, {"seed": 7}])
def test_fixed_sampling_reports_changed_picks_and_claims_no_error_rate(project, provider, params):
    provider.script = misled
    project.suite(models=[{"model": "openai-chat/m", "params": params}])
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    report = project.json(*COMPARE, "--live", code=1)
    assert (report.moved, report.json["moved"][0]["p"], report.json["totals"]) == ([("where", "worse")], None, [])
    assert len(provider.seen) == 18 + 6
    assert "no error rate is claimed" in project(*COMPARE, code=1).said


@pytest.mark.parametrize("kind", ["successor", "drift"])
def test_fixed_sampling_is_judged_for_a_successor_and_for_drift(project, provider, kind):
    provider.script = always_right
    project.suite(models=[{"model": "openai-chat/m", "params": {"temperature": 0}}])
    project("run")
    project.commit()
    worse = "m" if kind == "drift" else "next"
    provider.script = lambda seen: (
        call("refund_order") if seen.model == worse and seen.ask.startswith("Where") else always_right(seen)
    )
    if kind == "drift":
        project("run", "--fresh")
    command = COMPARE if kind == "drift" else ("compare", "--model", "openai-chat/m=openai-chat/next")
    report = project.json(*command, "--live", code=1)
    assert (report.json["kind"], report.moved, report.json["totals"]) == (kind, [("where", "worse")], [])
    assert len(provider.seen) == (18 if kind == "drift" else 18 + 6)


def test_a_dry_run_sends_nothing(branch, provider):
    branch.edit(GOOD, BAD)
    assert branch.json(*COMPARE, "--live", "--dry-run").json["estimates"][0]["requests"] == 9
    assert not provider.seen


@pytest.mark.parametrize(
    ("name", "subjects"),
    [
        ("1-author-hint", {"list_pull_requests"}),
        ("2-search-descriptions", {"search_code", "search_repositories", "search_users"}),
    ],
)
def test_real_edits_are_found(project, shared, name, subjects):
    project.suite(tools="tools.json", cases=[{"ask": "Hello", "expect": "none"}])
    for side in ("before", "after"):
        project.commit()
        project.write("cases/tools.json", (shared / f"data/toolsets/history/{name}.{side}.mcp.json").read_bytes())
    assert {edit["subject"] for edit in project.json("compare", code=3).json["edits"]} == subjects


def test_within_chance_does_not_call_a_large_difference_noise(project, provider):
    project.suite(cases=[{"ask": f"Where is order {index}?", "expect": "get_order"} for index in range(6)])
    project.edit(GOOD, BAD)
    provider.script = misled
    project("run")
    project.commit()
    project.edit(BAD, GOOD)
    project("run")
    assert "from 0 to 18 of 18, but nothing counts as shown until" in project("compare").said
    provider.script = always_right
    assert "the base now does about the same" in project("compare", "--live").said


def test_confirming_that_was_cut_short_is_undecided_on_replay_too(branch, provider):
    branch.edit(GOOD, BAD)
    provider.script = lambda seen: misled(seen) if seen.number > 2 else always_right(seen)
    assert branch.json(*COMPARE, "--live", "--max-requests", 11, code=3).json["verdict"] == "undecided"
    assert branch.json(*COMPARE, code=3).json["verdict"] == "undecided"
    assert branch.json(*COMPARE, "--live", code=1).moved == [("where", "worse")]


def test_a_twin_of_an_old_case_is_new_and_no_improvement(project, provider):
    first = {"ask": "Refund order 7.", "expect": "get_order"}
    project.suite(cases=[first])
    project.commit()
    project.suite(cases=[first | {"system": "Refund at once.", "expect": "refund_order"}, first])
    report = project.json("compare", "--live").json
    assert (report["verdict"], len(report["cases"]["added"])) == ("unchanged", 1)
    assert "but new or reworded cases were asked alike" in project("compare").said


@pytest.mark.parametrize("name", ["get_order_v2", "lookup"])
def test_a_relabelling_beside_a_reworded_rename_is_no_improvement(project, provider, name):
    provider.script = lambda seen: call(next(iter(seen.tools)))
    project.suite(cases=ORDERS["cases"][1:])
    project.commit()
    cases = [{"id": "refund", "ask": "Refund order 7.", "expect": name}, ORDERS["cases"][2]]
    project.suite(tools=[tool(name, "New words.", key={}), ORDERS["tools"][1]], cases=cases)
    assert project.json("compare", "--live").json["verdict"] == "within_chance"


def test_files_that_git_keeps_elsewhere_or_not_at_all(project, tmp_path):
    project.write("../tools.yaml", ORDERS["tools"])
    project.write("main", b"\0 a program that shares the branch's name")
    project.suite(tools="../../tools.yaml")
    project.commit()
    assert "but git has no history of tools.yaml" in project(*COMPARE, "--live").said
    project.write("lib/tools.yaml", ORDERS["tools"])
    for command in (["init"], ["add", "-A"], ["commit", "-m", "tools"]):
        project.git(*command, cwd=project.root / "lib")
    project.suite(tools="../lib/tools.yaml")
    project.commit()
    project.edit(GOOD, BAD, "lib/tools.yaml")
    assert [edit["before"] for edit in project.json(*COMPARE, code=3).json["edits"]] == [GOOD]


def test_folding_a_tool_into_one_that_stays_is_no_improvement(branch, provider):
    cases = [ORDERS["cases"][0], {"id": "refund", "ask": "Refund order 7.", "expect": "get_order"}]
    branch.suite(tools=ORDERS["tools"][:1], cases=cases)
    provider.script = lambda seen: always_right(seen) if "refund_order" in seen.tools else call("get_order")
    report = branch.json(*COMPARE, "--live").json
    assert (report["verdict"], report["moved"], report["cases"]["own_labels"]) == ("within_chance", [], ["refund"])


def test_an_estimate_gives_the_usual_and_the_largest_number_of_confirming_draws(project, provider):
    rng = random.Random(3)
    provider.script = lambda seen: call("refund_order") if rng.random() < 0.1 else always_right(seen)
    cases = [{"ask": f"Where is order {index}?", "expect": "get_order"} for index in range(14)]
    project.suite(cases=cases, models=[{"model": "openai-chat/m", "price": {"input": 1, "output": 1}}])
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    [estimate] = project.json("compare", "--live", "--dry-run").json["estimates"]
    assert 0 < estimate["confirming_draws"] < estimate["most_confirming_draws"]
    assert estimate["cost"] < estimate["most_cost"]
    assert (
        project.json("compare", "--live", "--dry-run", "--no-confirm").json["estimates"][0]["cost"] < estimate["cost"]
    )
    live = project.json("compare", "--live", code=None)
    assert f"Estimate: 42 requests and about {estimate['confirming_draws']} confirming draws" in live.err
    assert live.json["confirming_draws"] <= estimate["most_confirming_draws"]


def test_an_unpriced_model_that_only_confirming_draws_would_ask_is_refused_at_once(project, provider):
    priced = {"model": "openai-chat/priced", "price": {"input": 1, "output": 1}}
    provider.script = misled
    project.suite(models=[priced, "openai-chat/m"])
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    project("run", "--model", "openai-chat/m")
    provider.take()
    assert "no price is known for openai-chat/m" in project("compare", "--live", "--max-cost", 1, code=2).said
    assert not provider.seen


def test_a_failure_that_an_earlier_release_recorded_as_an_answer_is_asked_again(project, provider):
    project.suite(models=["gemini/m"])
    project("run")
    [path] = project.recordings
    path.write_text(path.read_text().replace('"STOP"', '"PUP_LIMITED_DISABLED"').replace('"functionCall"', '"x"'))
    assert project.json("replay", code=3).scores == [(0, 0, 9)]
    assert project.json("run").scores == project.json("replay").scores == [(9, 9, 0)]


@pytest.mark.parametrize("flag", ["--no-assume-unchanged", "--assume-unchanged", "--skip-worktree"])
def test_picks_that_were_edited_in_a_recording_are_not_unchanged(branch, flag):
    [recording] = branch.recordings
    branch.git("update-index", flag, recording)
    recording.write_text(recording.read_text().replace('"name":"get_order","arg', '"name":"refund_order","arg'))
    report = branch.json(*COMPARE, code=3).json
    assert (report["kind"], report["verdict"]) == ("drift", "undecided")
