from tests.support.project import ORDERS, always_right, tool
from tests.support.provider import call, calls, text


def test_confusions_risks_and_tool_scores(project, provider):
    project.suite()
    script = {"Where": calls("get_order", "refund_order"), "Refund": call("get_order")}
    provider.script = lambda seen: script.get(seen.ask.split()[0]) or always_right(seen)
    report = project("run")
    assert (
        "get_order takes 3 of 3 answers meant for refund_order (-1.5). get_order, at cases/orders.yaml:" in report.said
    )
    assert report.out.index("refund_order x3 on where") < report.out.index("Lost points")
    diagnosis = project.json("replay").json["diagnosis"]
    assert [(found["case"], found["tool"]) for found in diagnosis["risky"]] == [("where", "refund_order")]
    scores = {row["tool"]: (row["precision"], row["recall"]) for row in diagnosis["tools"]}
    assert scores == {"get_order": (0.5, 1), "refund_order": (None, 0), "none": (1, 1)}
    assert [(row["tag"], row["score"], row["possible"]) for row in diagnosis["tags"]] == [("lookup", 3, 3)]


def test_an_empty_reply_is_no_pick_and_any_name_is_one(project, provider):
    project.suite(cases=ORDERS["cases"][:2])
    provider.script = lambda seen: text("") if seen.ask.startswith("Where") else call("(refund)")
    report = project("run")
    assert "(refund) takes 3 of 3 answers meant for refund_order" in report.said
    assert "meant for get_order" not in report.said
    diagnosis = project.json("replay").json["diagnosis"]
    assert [row["picked"] for row in diagnosis["confusions"]] == ["(empty)", "(refund)"]
    assert {row["tool"]: row["picked"] for row in diagnosis["tools"]} == {
        "(refund)": 3,
        "get_order": 0,
        "refund_order": 0,
    }


def test_more_repeats_do_not_narrow_the_interval(project):
    project.suite()
    few, many = (project.json("run", "--repeats", n).json["tallies"][0]["interval"] for n in (1, 20))
    assert few == many
    assert few[0] < 0.5


def test_only_models_that_can_be_told_apart_are_ranked(project, provider):
    cases = [{"id": f"c{index}", "ask": f"Where {index}", "expect": "get_order"} for index in range(12)]
    project.suite(cases=cases, models=["openai-chat/good", "openai-chat/near", "openai-chat/bad"])
    wrong = {"good": (), "near": ("Where 1",), "bad": [case["ask"] for case in cases]}
    provider.script = lambda seen: call("refund_order" if seen.ask in wrong[seen.model] else "get_order")
    leads = project.json("run").json["diagnosis"]["leads"]
    assert {(lead["ahead"][12:], lead["behind"][12:]) for lead in leads} == {("good", "bad"), ("near", "bad")}


def shuffled_suite(project, size=8):
    cases = [{"id": f"t{index}", "ask": f"t{index}", "expect": f"t{index}"} for index in range(8)]
    project.suite(tools=[tool(f"t{index}") for index in range(size)], cases=cases, order="shuffled", repeats=6)


def test_each_repeat_has_one_order_for_all_cases_that_survives_a_new_tool(project, provider):
    provider.script = lambda seen: call(seen.ask)
    shuffled_suite(project)
    assert "Position made no difference" in project("run").said
    orders = {tuple(seen.tools) for seen in provider.take()}
    assert len(orders) == 6
    shuffled_suite(project, 9)
    project("run")
    assert {tuple(name for name in seen.tools if name != "t8") for seen in provider.take()} == orders


def test_a_model_that_only_sees_early_tools_is_found_out(project, provider):
    provider.script = lambda seen: call(seen.ask if seen.ask in list(seen.tools)[:4] else next(iter(seen.tools)))
    shuffled_suite(project)
    effect = project.json("run").json["diagnosis"]["order_effect"]
    assert (effect["mattered"], effect["early"], effect["late"]) == (True, 1, 0)


def test_named_distractor_sets_are_conditions(project, provider):
    project.suite(distractors={"random": [tool("weather")], "close": [tool("order_lookup")]})
    provider.script = lambda seen: call("order_lookup") if "order_lookup" in seen.tools else always_right(seen)
    report = project.json("run").json
    assert [(t["condition"], t["score"]) for t in report["tallies"]] == [("plain", 9), ("random", 9), ("close", 0)]
    verdicts = {name: one["verdict"] for name, one in report["distractor_effect"]["conditions"].items()}
    assert verdicts == {"random": "within_chance", "close": "regressed"}
    assert project.json("replay", "--condition", "close").scores == [(0, 9, 0)]


def test_confirming_draws_settle_a_distractor_and_stay_out_of_the_tallies(project, provider):
    project.suite(distractors=[tool("order_lookup")], cases=ORDERS["cases"])
    provider.script = lambda seen: (
        call("order_lookup") if "order_lookup" in seen.tools and seen.ask.startswith("Where") else always_right(seen)
    )
    assert project.json("run").json["distractor_effect"]["verdict"] == "undecided"
    provider.take()
    confirmed = project.json("run", "--confirm")
    effect = confirmed.json["distractor_effect"]
    assert (effect["verdict"], [(m["case"], m["to"]) for m in effect["moved"]]) == (
        "regressed",
        [("where", "order_lookup")],
    )
    assert confirmed.scores == [(9, 9, 0), (6, 9, 0)]
    assert {seen.ask for seen in provider.take()} == {"Where is order 7?"}
    assert project.json("replay").out == confirmed.out


def test_picks_that_move_between_wrong_tools_are_no_loss_for_one_stray_answer(project, provider):
    project.suite(distractors=[tool("extra")], cases=ORDERS["cases"][:1], models=[f"groq/{name}" for name in "abc"])
    provider.script = lambda seen: call(
        "extra" if "extra" in seen.tools else "get_order" if (seen.model, seen.number) == ("a", 1) else "refund_order"
    )
    effect = project.json("run").json["distractor_effect"]
    assert (effect["verdict"], effect["moved"][0]["direction"]) == ("within_chance", "sideways")
