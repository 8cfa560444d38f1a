import itertools

import pytest

from tests.support.project import ORDERS, always_right, tool
from tests.support.provider import Http, Say, call, calls, text
from toolselect.core.secrets import KEY_VARIABLES

NO_KEYS = dict.fromkeys(KEY_VARIABLES)


def test_replay_gives_the_result_of_the_run_with_no_key_and_no_request(project, provider):
    project.suite(distractors=[tool("order_lookup")])
    provider.script = lambda seen: call("order_lookup") if "order_lookup" in seen.tools else always_right(seen)
    ran = project.json("run")
    assert ran.scores == [(9, 9, 0), (0, 9, 0)]
    assert len(provider.take()) == 18
    assert project.json("replay", env=NO_KEYS | {"PATH": ""}).out == ran.out
    assert project.json("run", env=NO_KEYS).out == ran.out
    assert not provider.take()


def test_each_repeat_is_its_own_answer_and_more_repeats_buy_only_the_difference(project, provider):
    project.suite(cases=ORDERS["cases"][:1])
    provider.script = lambda seen: call("refund_order" if seen.number == 2 else "get_order")
    assert project.json("run").scores == [(2, 3, 0)]
    assert len(provider.take()) == 3
    assert project.json("run", "--repeats", 5).scores == [(4, 5, 0)]
    assert len(provider.take()) == 2


def chat(finish="stop", **message):
    return Http(200, {"choices": [{"finish_reason": finish, "message": message}]})


def test_every_outcome_and_its_credit(project, provider):
    pinned = {"tool": "refund_order", "with": {"id": 7}}
    table = {
        "best": ({"expect": ["refund_order", "get_order"]}, calls("get_order", "nonsense"), "best", 1),
        "text": ({"expect": "none"}, text(), "best", 1),
        "half": ({"expect": "refund_order", "accept": ["get_order"]}, call("get_order"), "second_choice", 0.5),
        "weight": ({"expect": "refund_order", "accept": {"get_order": 0.25}}, call("get_order"), "second_choice", 0.25),
        "accept-none": ({"expect": "get_order", "accept": ["none"]}, text(), "second_choice", 0.5),
        "second-call": ({"expect": "get_order"}, calls("refund_order", "get_order"), "wrong_tool", 0),
        "unwanted": ({"expect": "none"}, call("get_order"), "wrong_tool", 0),
        "extra": ({"expect": "get_order"}, call("extra"), "distractor", 0),
        "invented": ({"expect": "get_order"}, call("track_order"), "unknown_tool", 0),
        "called-none": ({"expect": "none"}, call("none"), "unknown_tool", 0),
        "pin-met": ({"expect": pinned}, call("refund_order", id=7), "best", 1),
        "pin-missed": ({"expect": pinned}, call("refund_order", id=8), "wrong_arguments", 0),
        "pin-broken": ({"expect": pinned}, Say([("refund_order", '{"id": 7')]), "wrong_arguments", 0),
        "bad-json": ({"expect": "get_order"}, Say([("get_order", '{"id": ')]), "best", 1),
        "words": ({"expect": "get_order"}, text(), "no_call", 0),
        "as-text": (
            {"expect": "none"},
            text('<tool_call>{"name":"refund_order","arguments":{</tool_call>'),
            "malformed",
            0,
        ),
        "nameless": ({"expect": "none"}, chat(tool_calls=[{"function": {"arguments": "{}"}}]), "malformed", 0),
        "cut": ({"expect": "none"}, chat("length", content="Well"), "truncated", 0),
        "refused": ({"expect": "none"}, chat(refusal="No."), "refused", 0),
        "blank": ({"expect": "none"}, chat(content=" "), "empty", 0),
        "only-thought": ({"expect": "none"}, chat(content="<think>Hm.</think>"), "empty", 0),
    }
    project.suite(
        cases=[{"id": name, "ask": name, **row[0]} for name, row in table.items()],
        distractors=[tool("extra")],
        repeats=1,
    )
    provider.script = lambda seen: table[seen.ask][1]
    answers = project.json("run", "--distractors").json["answers"]
    assert {a["case"]: (a["outcome"], a["credit"]) for a in answers} == {name: row[2:] for name, row in table.items()}
    assert len(provider.seen) == len(table)


def test_the_terminal_report_folds_answers_and_accounts_for_every_point(project, provider):
    project.suite(distractors=[tool("order_lookup")])

    def script(seen):
        if seen.ask.startswith("Where") and "order_lookup" in seen.tools:
            return call("order_lookup")
        return text("I would rather \x1b[31mnot. " * 20) if seen.ask.startswith("Refund") else always_right(seen)

    provider.script = script
    report = project("run", "--full")
    assert "openai-chat/m 6 of 9 3 of 9" in report.said
    assert "order_lookup x3, a distractor; wanted get_order" in report.said
    assert "I would rather \\x1b[31mnot." in report.said
    assert report.out.index("refund lost 6 of 6") < report.out.index("where lost 3 of 6")
    assert "\x1b" not in report.out
    assert max(map(len, report.out.splitlines())) <= 80
    assert sum(loss["points"] for loss in project.json("replay").json["lost_points"]) == 18 - 9


def test_a_model_that_never_calls_is_pointed_out(project, provider):
    project.suite()
    provider.script = lambda _: text()
    assert "It or its server may lack tool support" in project("run").said


def test_reports_are_saved_when_whole_and_are_byte_stable(project, provider):
    project.suite(distractors=[tool("extra")])
    provider.script = lambda seen: call("extra") if seen.number == 2 else always_right(seen)
    project("run", "--case", "where")
    assert not (project.root / "reports").exists()
    project("run")
    saved = {path: path.read_bytes() for path in (project.root / "reports/orders").iterdir()}
    assert {path.name for path in saved} == {"report.md", "report.json"}
    for seed, path in enumerate(saved):
        path.unlink()
        project("replay", project.root / "cases/orders.yaml", "--save", cwd="/", env={"PYTHONHASHSEED": str(seed)})
    assert {path: path.read_bytes() for path in saved} == saved


def test_exit_codes(project, provider):
    project.suite()
    provider.script = lambda _: call("get_order")
    assert project.json("replay", code=3).scores == [(0, 0, 9)]
    assert project.json("run", "--min-score", 0.5).scores == [(4.5, 9, 0)]
    assert project.json("replay", "--min-score", 0.51, code=1).scores == [(4.5, 9, 0)]
    assert project.json("replay", "--min-score", 0.9, "--repeats", 4, code=3).scores == [(4.5, 9, 3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--case", "wher"], "Did you mean where?"),
        (["--tag", "zzz"], "Choose from lookup"),
        (["--model", "opnai/x"], "Did you mean openai?"),
        (["--model", "small"], "not in the suite"),
        (["--repeats", "0"], "between 1 and"),
        (["--min-score", "80"], "between 0 and 1"),
        (["--max-cost", "nan"], "--max-cost must be"),
        (["--distractors"], "no such distractors"),
        (["missing.yaml"], "There is no file missing.yaml"),
    ],
)
def test_bad_usage_sends_nothing(project, provider, arguments, message):
    project.suite()
    assert message in project("run", *arguments, code=2).said
    assert not provider.seen


def test_narrowing(project):
    named = {"model": "ollama/s", "name": "small", "params": {"top_p": 0.5}}
    project.suite(distractors=[tool("extra")], models=["openai-chat/m", named])
    report = project.json("run", "--tag", "lookup", "--no-distractors", "--model", "ollama/s", "--model", "groq/x").json
    assert {(a["model"], a["condition"], a["case"]) for a in report["answers"]} == {
        ("small", "plain", "where"),
        ("groq/x", "plain", "where"),
    }
    assert report["distractor_effect"] is None


def test_finding_the_suite_and_its_folders(project):
    assert "toolselect init" in project("replay", code=2).said
    project.write("cases/other.yaml", ORDERS)
    project.suite()
    assert "cases/orders.yaml cases/other.yaml" in project("replay", code=2).said
    project("run", project.write("evals/shop.yaml", ORDERS))
    assert list((project.root / "evals/recordings/shop").iterdir())
    assert (project.root / "evals/reports/shop/report.md").exists()


def test_distractors_keep_their_places_and_real_tools_their_order(project, provider):
    real = [tool(f"real_{index}") for index in range(8)]
    extra = [tool(f"extra_{index}") for index in range(8)]
    orders = []
    for distractors in (extra, extra[:0:-1]):
        project.suite(tools=real, distractors=distractors, cases=[{"ask": "Hello", "expect": "none"}], repeats=1)
        project("run", "--distractors")
        orders.append(list(provider.take()[0].tools))
    assert [name for name in orders[0] if name.startswith("real")] == [one["name"] for one in real]
    assert len(list(itertools.groupby(name[0] for name in orders[0]))) > 4
    assert [name for name in orders[0] if name != "extra_0"] == orders[1]


def test_a_report_says_that_it_read_a_snapshot_and_what_was_not_sent(project):
    project.write("shop.py", "def get_order(id: int):\n    'Look up one order.'\n")
    tools = [{"python": "shop:get_order"}, tool("refund_order") | {"defer_loading": True}, {"type": "web_search"}]
    project.suite(tools=tools)
    project("run")
    said = " ".join(project("replay").out.split())
    assert "were read from the snapshot cases/orders/python-" in said
    assert "openai-chat cannot be sent the defer_loading of refund_order" in said
    assert "web_search" in said
