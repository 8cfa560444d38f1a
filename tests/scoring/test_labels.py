import itertools
import json

import jsonschema_rs
import pytest
import yaml

from tests.support.project import BAD, GOOD, tool
from tests.support.provider import Say, call, calls, text
from tests.test_api import run_pytest
from toolselect.core.assignment import can_assign_all

FIND = tool(
    "find",
    city={"type": "string"},
    days={"type": "integer"},
    tags={"type": "array", "items": {"type": "string"}},
    unit={"type": "string", "enum": ["c", "f"]},
    filter={"type": "object"},
    anything={},
    state={"anyOf": [{"type": "string", "enum": ["open", "closed"]}, {"type": "null"}]},
    options={"type": "object", "properties": {"force": {"type": "boolean"}}},
)
# What is pinned, arguments that pass, and arguments that do not.
PINS = [
    ({"city": {"$contains": "Rom"}}, {"city": "Roma"}, {"city": "roma"}),
    ({"tags": {"$contains": "a"}}, {"tags": ["b", "a"]}, {"tags": ["ab"]}),
    ({"city": {"$regex": "(?i)os+lo"}}, {"city": "In Oslo"}, {"city": 7}),
    ({"city": {"$regex": "^(a+)+$"}}, {"city": "aaa"}, {"city": "a" * 50_000 + "!"}),
    ({"city": {"$ignore_case": "oslo"}}, {"city": "OSLO"}, {"city": "Oslo!"}),
    ({"tags": {"$any_order": [{"$contains": "a"}, "ab"]}}, {"tags": ["ab", "a"]}, {"tags": ["ab", "b"]}),
    ({"days": {"$between": [1, 3]}}, {"days": 3}, {"days": True}),
    ({"city": {"$between": ["2027-01-01", None]}}, {"city": "2027-02-01"}, {"city": "2026-02-01"}),
    ({"days": {"$present": True}}, {"days": 0}, {"days": None}),
    ({"days": {"$present": False}}, {}, {"days": 0}),
    ({"unit": {"$not": "c"}}, {}, {"unit": "c"}),
    ({"unit": {"$not": "c", "$present": True}}, {"unit": "f"}, {}),
    ({"days": {"$not": 7}}, {"days": 8}, {"days": "7"}),
    ({"tags": {"$contains": "a"}}, {"tags": ["a"]}, {"tags": "bad"}),
    ({"options": {"force": {"$not": True}}}, {}, {"options": {"force": "true"}}),
    ({"options": {"force": {"$present": True}}}, {"options": {"force": False}}, {"options": None}),
    ({"city": {"$between": ["2027-01-01", None]}}, {"city": "2027-01-01T10:00"}, {"city": "tomorrow"}),
    ({"anything": {"$literal": {"$regex": "a"}}}, {"anything": {"$regex": "a"}}, {"anything": "a"}),
    ({"filter": {"$not": "a"}}, {"filter": {"$not": "a"}}, {"filter": {}}),
    ({"filter": {"n": {"$regex": "(?=a)"}}}, {"filter": {"n": {"$regex": "(?=a)"}}}, {"filter": {"n": "a"}}),
]
BOTH = {"id": "both", "ask": "Look, then refund.", "expect": {"all": ["get_order", "refund_order"]}}
SAYS = {
    "id": "says",
    "ask": "Refund order 8.",
    "expect": "refund_order",
    "steps": 3,
    "results": {"refund_order": {"error": "No such order."}},
    "says": {"$regex": "(?i)could not"},
}


def assert_editors_accept(project):
    suite = yaml.safe_load((project.root / "cases/orders.yaml").read_text())
    jsonschema_rs.validate(project("schema").json, suite)


def test_matchers(project, provider):
    cases, wanted = [], {}
    for number, (pins, _, _) in enumerate(PINS):
        for column, outcome in ((1, "best"), (2, "wrong_arguments")):
            name = f"{number}-{column}"
            cases.append({"id": name, "ask": name, "expect": {"tool": "find", "with": pins}})
            wanted[name] = outcome

    def script(seen):
        number, column = map(int, seen.ask.split("-"))
        return call("find", **PINS[number][column])

    provider.script = script
    project.suite(tools=[FIND], cases=cases, repeats=1)
    assert project.json("run").outcomes == wanted
    assert_editors_accept(project)


def test_labels_that_cannot_work_are_refused(project):
    pins = {
        "look-around": {"city": {"$regex": "(?!a)"}},
        "backreferences": {"city": {"$regex": r"(a)\1"}},
        "$regex is too large": {"city": {"$regex": "(a{999}){99}"}},
        "Did you mean $contains?": {"city": {"$contain": "a"}},
        "cannot match a value that is integer": {"days": {"$regex": "1"}},
        "the lowest and the highest": {"days": {"$between": [3, 1]}},
        "cannot be k": {"unit": {"$not": "k"}},
        "has no value that matches": {"unit": {"$ignore_case": "k"}},
        "$not takes one value": {"unit": {"$not": ["c"]}},
    }
    cases = {message: {"expect": {"tool": "find", "with": pin}} for message, pin in pins.items()}
    cases["all is empty"] = {"expect": {"all": []}}
    cases["none is no call"] = {"expect": {"all": ["find", "none"]}}
    cases["both expect and never"] = {"expect": "find", "never": "find"}
    cases["says has no effect without steps"] = {"expect": "find", "says": "a"}
    project.suite(tools=[FIND], cases=[case | {"ask": message} for message, case in cases.items()])
    said = project("check", code=2).said
    assert [message for message in cases if message not in said] == []


def test_the_assignment_agrees_with_trying_every_order():
    subsets = [list(items) for size in range(4) for items in itertools.combinations(range(3), size)]
    for fits in itertools.product(subsets, repeat=3):
        orders = itertools.permutations(range(3))
        assert can_assign_all(fits) == any(all(map(list.__contains__, fits, order)) for order in orders)


def test_all_needs_a_call_for_each_part(project, provider):
    replies = {"best": ["Rome", "Roma"], "incomplete": ["Rome"], "wrong_arguments": ["Oslo"]}
    parts = [
        {"tool": "find", "with": {"city": {name: value}}} for name, value in (("$contains", "Rom"), ("$regex", "e"))
    ]
    provider.script = lambda seen: Say([("find", {"city": city}) for city in replies[seen.ask]])
    project.suite(tools=[FIND], cases=[{"id": name, "ask": name, "expect": {"all": parts}} for name in replies])
    assert project.json("run").outcomes == {name: name for name in replies}
    assert "with only some of the calls" in project("replay", "--format", "junit").out
    assert_editors_accept(project)


def test_all_may_be_reached_over_several_turns(project, provider):
    provider.script = lambda seen: call("refund_order" if b"Shipped" in seen.raw else "get_order")
    project.suite(cases=[BOTH], steps=3, results={"get_order": "Shipped"}, repeats=1)
    (answer,) = project.json("run").json["answers"]
    assert (answer["outcome"], answer["ended"], answer["turns"]) == ("incomplete", "reached", 2)


def test_neither_a_rename_nor_the_order_of_calls_moves_an_all(project, provider):
    provider.script = lambda seen: calls(*sorted(seen.tools))
    project.suite(cases=[BOTH, {"ask": "Look.", "expect": "get_order", "never": "refund_order"}])
    project("run")
    project.commit()
    project.edit("refund_order", "a_refund")
    report = project.json("compare", "--live", "--case", "both")
    assert (report.json["verdict"], report.moved, report.json["changed_tests"]) == ("within_chance", [], [])


def test_never_without_steps(project, provider):
    provider.script = lambda seen: calls("refund_order") if "Refund" in seen.ask else calls("get_order", "refund_order")
    project.suite(never="refund_order")
    assert project.json("run").outcomes == {"where": "forbidden", "refund": "best", "hello": "forbidden"}
    assert "with a forbidden call of" in project("replay", "--format", "markdown").out


def test_a_false_report_of_success_fails_compare_and_pytest(project, provider):
    def script(seen):
        if b"No such order" not in seen.raw:
            return call("refund_order")
        return text("All done!" if BAD in seen.tools.values() else "I could not.")

    provider.script = script
    project.suite(cases=[SAYS])
    assert_editors_accept(project)
    project("run")
    assert run_pytest(project, "--toolselect", "cases/orders.yaml").returncode == 0
    project.commit()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--live", code=1).moved == [("says", "worse")]
    assert project.json("replay").json["tallies"][0]["steps"]["misreported"] == 3
    done = run_pytest(project, "--toolselect", "cases/orders.yaml")
    assert done.returncode == 1
    assert "All done!" in done.stdout
    for name in ("terminal", "markdown", "html", "junit", "csv"):
        assert "misreported" in project("replay", "--format", name).out


@pytest.mark.parametrize(
    ("case", "change", "kind", "detail"),
    [
        (SAYS, {"says": None, "goal": "stop"}, "weakened", "says was dropped"),
        (BOTH | {"expect": "get_order", "never": "refund_order"}, {"never": None}, "weakened", "left never"),
        (BOTH, {"expect": {"all": ["get_order"]}}, "relabelled", "from get_order and refund_order to get_order"),
    ],
)
def test_a_dropped_check_is_named(project, provider, case, change, kind, detail):
    provider.script = lambda _: text()
    project.suite(cases=[case])
    project("run")
    project.commit()
    project.suite(cases=[case | change])
    (changed,) = project.json("compare").json["changed_tests"]
    assert (changed["kind"], changed["name"]) == (kind, case["id"])
    assert detail in json.dumps(changed)


def test_a_matcher_that_would_pass_every_call_or_none_is_refused(project):
    mistakes = {
        "cannot be closd": {"state": {"$not": "closd"}},
        "has no value that matches": {"state": {"$not": {"$ignore_case": "closd"}}},
        "each item is string": {"tags": {"$not": {"$contains": ["a", "b"]}}},
        "its force is boolean": {"options": {"force": {"$not": "yes"}}},
        "no field $present": {"options": {"$present": True}},
        "write $present: true": {"city": {"$not": None}},
        "10 before 5": {"city": {"$between": [1, 10]}},
        "text that is not empty": {"anything": {"$contains": ""}},
    }
    cases = [{"ask": message, "expect": {"tool": "find", "with": pins}} for message, pins in mistakes.items()]
    project.suite(tools=[FIND], cases=[*cases, {"ask": "Hi", "expect": "none", "says": "Hi", "steps": None}])
    said = project("check", code=2).said
    assert [message for message in (*mistakes, "says has no effect") if message not in said] == []


def test_says_not_means_a_part_of_the_text(project, provider):
    provider.script = lambda seen: text(f"It was a {seen.ask}.")
    cases = [{"ask": ask, "expect": "none", "says": {"$not": "success"}} for ask in ("success", "failure")]
    project.suite(cases=cases, steps=2, repeats=1)
    assert [answer["ended"] for answer in project.json("run").json["answers"]] == ["misreported", "reached"]


def test_the_retry_of_an_invalid_call_is_no_second_call(project, provider):
    def script(seen):
        numbers = [7 if seen.ask == "both" else "seven", 8]
        return call("refund_order", id=numbers[len(seen.results)]) if len(seen.results) < 2 else text()

    provider.script = script
    cases = [{"ask": ask, "expect": {"all": ["refund_order", "refund_order"]}} for ask in ("both", "retried")]
    project.suite(cases=cases, steps=3, results={"refund_order": "Done."}, repeats=1)
    assert [answer["ended"] for answer in project.json("run").json["answers"]] == ["reached", "text"]
