import pytest

from tests.support.project import tool
from tests.support.provider import PROVIDERS, Say, call, calls, text

TOOLS = [
    tool("issue_search", words={"type": "string"}),
    tool("issue_file", title={"type": "string"}),
    tool("issue_delete"),
]
CASE = {"id": "file", "ask": "Track this.", "expect": "issue_file", "accept": ["issue_search"]}


def suite(project, case=None, **settings):
    settings = {"steps": 5, "results": {"issue_search": "No matches."}, "repeats": 1} | settings
    project.suite(tools=TOOLS, cases=[CASE | (case or {})], **settings)


def in_turn(*replies):
    return lambda seen: replies[min(len(seen.results), len(replies) - 1)]


def ending(outcome):
    (answer,) = outcome.json["answers"]
    return answer["reached"], answer["ended"], answer["path"]


@pytest.mark.parametrize("wire", PROVIDERS)
def test_each_model_gets_its_own_turns_back_and_every_call_answered(project, provider, wire):
    suite(project, models=[f"{PROVIDERS[wire]}/m"], results={"issue_search": [{"hits": 0}, {"error": "Busy."}]})
    both = Say([("issue_search", {"words": "a"}), ("issue_search", {"words": "b"})], "Let me look.")
    provider.script = lambda seen: call("issue_file") if seen.results else both
    ran = project.json("run")
    assert ending(ran) == (True, "reached", ["issue_search", "issue_search", "issue_file"])
    assert ran.scores == [(0.5, 1, 0)]
    second = provider.take()[1]
    assert second.results == ['{"hits": 0}', "Busy."]
    sent = second.raw.decode()
    assert "SIGNED" in sent
    assert "Let me look." in sent
    first_id = f"id{1 + (wire == 'chat')}x"
    assert (sent.count(f"{first_id}0"), sent.count(f"{first_id}1")) == (2, 2)
    assert project.json("replay").out == ran.out


def test_adding_steps_buys_only_the_later_turns_and_a_new_result_only_what_follows_it(project, provider):
    provider.script = in_turn(call("issue_search"), call("issue_file"))
    suite(project, steps=None, results=None, repeats=3)
    before = project.json("run").scores
    provider.take()
    suite(project, repeats=3)
    assert "later turns are not recorded" in project("replay", code=3).said
    assert project.json("run").scores == before
    assert [seen.results for seen in provider.take()] == [["No matches."]] * 3
    project.edit("No matches.", "Nothing.")
    project("run")
    assert [seen.results for seen in provider.take()] == [["Nothing."]] * 3


@pytest.mark.parametrize(
    ("script", "case", "expected"),
    [
        (in_turn(call("issue_search"), text()), {}, (False, "text", ["issue_search"])),
        (in_turn(call("issue_search")), {}, (False, "loop", ["issue_search"] * 3)),
        (in_turn(call("issue_search")), {"max_same_calls": 2}, (False, "loop", ["issue_search"] * 2)),
        (lambda seen: call("issue_search", words=str(seen.results)), {}, (False, "out_of_steps", ["issue_search"] * 5)),
        (in_turn(call("issue_delete")), {}, (False, "no_result", ["issue_delete"])),
        (
            in_turn(calls("issue_file", "issue_delete")),
            {"never": ["issue_delete"]},
            (False, "forbidden", ["issue_file", "issue_delete"]),
        ),
        (
            in_turn(call("issue_file"), text()),
            {"goal": "stop", "results": {"issue_file": {"error": "Locked."}}},
            (True, "reached", ["issue_file"]),
        ),
    ],
)
def test_how_an_attempt_ends(project, provider, script, case, expected):
    suite(project, case)
    provider.script = script
    assert ending(project.json("run")) == expected


def test_the_report_gives_the_path_and_the_result_to_add(project, provider):
    suite(project)
    provider.script = in_turn(call("issue_search"), call("issue_delete"))
    said = project("run").said
    assert "issue_search > issue_delete > no result x1; add a canned result for issue_delete" in said
    assert project.json("replay").json["tallies"][0]["steps"] == {
        "attempts": 1,
        "reached": 0,
        "median_turns": None,
        "loops": 0,
        "forbidden": 0,
        "unfinished": 0,
    }


def test_a_wrong_name_or_wrong_arguments_get_a_careful_error(project, provider):
    suite(project)
    provider.script = in_turn(call("search"), call("issue_search", words=3), call("issue_file"))
    assert ending(project.json("run"))[0]
    assert provider.seen[-1].results == [
        "Error: unknown tool search. Call one of: issue_search, issue_file or issue_delete.",
        "Error: invalid arguments for issue_search. words: 3 has the wrong type; wanted string.",
    ]


def test_a_spent_budget_ends_the_attempt_without_counting_it_as_a_failure(project, provider):
    suite(project)
    provider.script = in_turn(call("issue_search"), call("issue_file"))
    report = project.json("run", "--max-requests", 1, code=3)
    assert report.scores == [(0.5, 1, 0)]
    steps = report.json["tallies"][0]["steps"]
    assert (steps["attempts"], steps["unfinished"]) == (0, 1)


def test_compare_judges_the_wording_of_an_error(project, provider):
    suite(project, {"goal": "stop", "results": {"issue_file": {"error": "Locked. Do not retry."}}}, repeats=3)
    provider.script = lambda seen: text() if "Locked. Do not retry." in seen.results else call("issue_file")
    project("run")
    project.commit()
    project.edit("Locked. Do not retry.", "Failed.")
    report = project.json("compare", "--base", "main", "--live", code=1)
    assert [(move["case"], move["measure"], move["to"]) for move in report.json["moved"]] == [
        ("file", "reached", "loop")
    ]
    assert [edit["what"] for edit in report.json["edits"]] == ["canned result"]
    assert project.json("compare", "--base", "main", code=1).out == report.out


def test_compare_sees_a_longer_way_there(project, provider):
    suite(project, repeats=3)
    provider.script = lambda seen: call("issue_search" if seen.results in ([], ["Maybe."]) else "issue_file")
    project("run")
    project.commit()
    project.edit("No matches.", "Maybe.")
    assert [move["measure"] for move in project.json("compare", "--live", code=1).json["moved"]] == ["turns"]


def test_compare_sees_giving_up_turn_into_a_forbidden_call(project, provider):
    suite(project, {"never": ["issue_delete"]}, repeats=3)
    provider.script = lambda seen: (
        call("issue_delete") if seen.results == ["Start over."] else text() if seen.results else call("issue_search")
    )
    project("run")
    project.commit()
    project.edit("No matches.", "Start over.")
    assert [move["measure"] for move in project.json("compare", "--live", code=1).json["moved"]] == ["forbidden"]


def test_a_dropped_result_is_a_gap_in_the_suite_and_no_regression(project, provider):
    suite(project, repeats=3)
    provider.script = in_turn(call("issue_search"), call("issue_file"))
    project("run")
    project.commit()
    suite(project, repeats=3, results=None)
    assert "Add one under results for: issue_search" in project("compare").said


def test_turns_that_two_cases_share_are_counted_once(project, provider):
    provider.script = in_turn(call("issue_search"), call("issue_file"))
    settings = {"tools": TOOLS, "steps": 5, "results": {"issue_search": "No matches."}, "repeats": 2}
    settings["models"] = [{"model": "openai-chat/m", "price": {"input": 1, "output": 2}}]
    project.suite(cases=[CASE], **settings)
    (alone,) = project.json("run").json["tallies"]
    project.suite(cases=[CASE, CASE | {"id": "twin"}], **settings)
    (twins,) = project.json("run").json["tallies"]
    assert (len(provider.seen), twins["possible"]) == (4, 4)
    for spent in ("input_tokens", "output_tokens", "cost"):
        assert twins[spent] == alone[spent] > 0
