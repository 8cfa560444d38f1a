"""The 360 picks of a published run, served by a scripted provider, must give what its README reports."""

import csv

import pytest

from tests.support.project import Project, tool
from tests.support.provider import Provider, calls, text

REAL = [
    *("crash_list", "crash_read", "crash_search", "crash_logs", "crash_goroutines", "code_list", "code_read"),
    *("code_search", "code_patch", "run_tests", "issue_search", "issue_file", "issue_comment"),
    "submit_diagnosis",
]


@pytest.fixture(scope="module")
def report(shared, tmp_path_factory):
    picks, labels = (
        list(csv.DictReader((shared / "published-run" / name).read_text().splitlines()))
        for name in ("picks.csv", "labels.csv")
    )
    table = {(row["model"], row["condition"] != "plain", row["case"], int(row["run"])): row["calls"] for row in picks}
    extra = sorted({name for row in picks for name in row["calls"].split()} - set(REAL))

    def script(seen):
        names = table[seen.model, len(seen.tools) > len(REAL), seen.ask, seen.number].split()
        return calls(*names) if names else text()

    with Provider(script) as provider:
        project = Project(tmp_path_factory.mktemp("published"), provider)
        project.suite(
            tools=[tool(name) for name in REAL],
            distractors=[tool(name) for name in extra],
            models=list(dict.fromkeys(f"openrouter/{row['model']}" for row in picks)),
            cases=[
                {"id": row["case"], "ask": row["case"], "expect": row["best"] or "none"}
                | {"accept": row["second_choice"].split()}
                for row in labels
            ],
        )
        return project.json("run").json


def test_the_eight_totals(report):
    totals = {(tally["model"].split("/")[1], tally["condition"]): tally["score"] for tally in report["tallies"]}
    assert totals == {
        (vendor, condition): score
        for vendor, scores in {
            "anthropic": (33.5, 35.5),
            "openai": (36, 36),
            "z-ai": (34.5, 33),
            "deepseek": (30.5, 30.5),
        }.items()
        for condition, score in zip(("plain", "distractors"), scores, strict=True)
    }
    assert {tally["possible"] for tally in report["tallies"]} == {45}


def test_case_13_alone_moved_and_the_totals_are_within_chance(report):
    effect = report["distractor_effect"]
    (move,) = effect["moved"]
    assert (effect["verdict"], move["case"], move["direction"], move["to"]) == (
        "regressed",
        "13",
        "worse",
        "issue_lookup",
    )
    assert move["p"] == pytest.approx(0.005, abs=0.0005)
    assert len(move["models"]) == 2
    (total,) = effect["conditions"]["distractors"]["totals"]
    assert total["shown"] is None
    assert total["p"] > 0.5


def test_the_diagnosis(report):
    diagnosis = report["diagnosis"]
    assert diagnosis["never_best"] == ["10", "11", "12", "14"]
    assert {found["case"] for found in diagnosis["best_but_later"][:2]} == {"3", "11"}
    assert round(diagnosis["steady_share"], 2) == 0.87
    assert (diagnosis["taken_by_distractors"][0]["case"], diagnosis["taken_by_distractors"][0]["count"]) == ("13", 6)
    assert diagnosis["leads"] == []
