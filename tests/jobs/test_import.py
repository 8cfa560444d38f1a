import gzip
import json

import pytest
import yaml

import toolselect
from tests.support.project import ORDERS, tool

FILE = "cases/orders/imported.yaml"
TOOLS = [{"type": "function", "function": definition} for definition in ORDERS["tools"]]
ASK = "Has my lamp shipped?"
CASE = {"ask": ASK, "expect": "get_order", "tags": ["unreviewed"]}


def user(text):
    return {"role": "user", "content": text}


def calling(name, arguments=None):
    function = {"name": name, "arguments": json.dumps(arguments or {})}
    return {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]}


def result(text):
    return {"role": "tool", "tool_call_id": "c1", "content": text}


def logged(*messages, name="get_order", ending="stop", **request):
    reply = calling(name) if name else {"role": "assistant", "content": "Gladly."}
    return {
        "request": {"messages": list(messages) or [user(ASK)], "tools": TOOLS} | request,
        "response": {"choices": [{"message": reply, "finish_reason": ending}]},
    }


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def imported(project, content, *options, **expected):
    project.write("log", content)
    return project("import", "cases/orders.yaml", "log", *options, **expected)


def written(project):
    return yaml.safe_load((project.root / FILE).read_text())


def otlp(attributes, **span):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": pairs} | span]}]}]}


GEN_AI = {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": ASK}]}]),
    "gen_ai.output.messages": json.dumps(
        [{"role": "assistant", "parts": [{"type": "tool_call", "name": "get_order"}]}]
    ),
}
OPEN_INFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.text": ASK,
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "get_order",
}
OLD_OPENLLMETRY = {
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": ASK,
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.tool_calls.0.name": "get_order",
}
LANGCHAIN_REPLY = {"kwargs": {"type": "ai", "content": "", "tool_calls": [{"name": "get_order", "args": {}}]}}
RECORDS = {
    "responses": {"request": {"input": ASK}, "response": {"output": [{"type": "function_call", "name": "get_order"}]}},
    "anthropic": {
        "request": {"messages": [user(ASK)]},
        "response": {"role": "assistant", "content": [{"type": "tool_use", "name": "get_order", "input": {}}]},
    },
    "gemini": {
        "request": {"contents": [{"role": "user", "parts": [{"text": ASK}]}]},
        "response": {
            "candidates": [{"content": {"role": "model", "parts": [{"functionCall": {"name": "get_order"}}]}}]
        },
    },
    "bedrock": {
        "input": {"inputBodyJson": {"messages": [user([{"text": ASK}])]}},
        "output": {"outputBodyJson": {"output": {"message": {"content": [{"toolUse": {"name": "get_order"}}]}}}},
    },
    "otlp": otlp(GEN_AI),
    "sdk": {"name": "chat", "attributes": GEN_AI},
    "openinference": otlp(OPEN_INFERENCE),
    "openllmetry": otlp(OLD_OPENLLMETRY),
    "langfuse": {"data": [{"type": "GENERATION", "input": json.dumps([user(ASK)]), "output": calling("get_order")}]},
    "langsmith": {
        "run_type": "llm",
        "inputs": {"messages": [[{"type": "human", "content": ASK}]]},
        "outputs": {"generations": [[{"message": LANGCHAIN_REPLY}]]},
    },
    "fine-tuning": {"messages": [user(ASK), calling("get_order")], "tools": TOOLS},
}
FILES = {name: lines(record) for name, record in RECORDS.items()} | {
    "array": json.dumps([logged(), logged()]),
    "cut array": json.dumps([logged(), logged()], indent=1)[:-40],
    "pretty objects": json.dumps(otlp(GEN_AI), indent=2) * 2,
    "capitals": lines(logged({"role": "USER", "content": ASK})),
    "gzip": gzip.compress(lines(logged()).encode()),
    "cut line": lines(logged(), logged())[:-20],
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_log_gives_the_same_case(project, kind):
    suite = project.suite(cases=None)
    toolselect.import_cases(suite, project.write("log", FILES[kind]))
    assert written(project) == [CASE]


def test_real_traces_give_their_five_calls(project, shared):
    for log in (shared / "agents/traces").iterdir():
        suite = project.write(f"cases/{log.name}.yaml", {"tools": [tool("find_parcel"), tool("book_redelivery")]})
        if "adk-default" in log.name:
            assert "5 its messages were not recorded" in project("import", suite, log, code=2).said
        else:
            assert toolselect.import_cases(suite, log).added == {"find_parcel": 1, "book_redelivery": 1, "none": 3}


def test_each_reason_for_passing_over_is_counted(project):
    project.suite()
    unusable = {
        "it called a tool that the suite lacks": logged(name="retired"),
        "a side request": logged(name=None, tools=[]),
        "it offered none of the suite's tools": logged(name=None, tools=[tool("other")]),
        "tool_choice left": logged(tool_choice={"type": "function", "function": {"name": "get_order"}}),
        "a streamed response": logged() | {"response": 'data: {"choices": []}'},
        "the call failed": logged() | {"response": {"error": {"message": "Busy"}}},
        "the reply was cut short": logged(name=None, ending="length"),
        "a span with dropped attributes": otlp(GEN_AI, droppedAttributesCount=3),
        "it holds more than text": logged(user([{"type": "image_url", "image_url": {}}])),
        "a message whose role": logged({"role": "narrator", "content": "Once"}, user("Hi")),
        "part of its history": logged(user("Hi"), result("Found")),
        "a conversation of more than": logged(user("long " * 11_000)),
        "a value that a case cannot hold": logged(user("\ud83d")),
        "production answered the same conversation otherwise": logged(name="refund_order"),
        "a repeat": logged(),
    }
    said = imported(project, lines(logged(), *unusable.values())).said
    assert [reason for reason in unusable if f" 1 {reason}" not in said] == []
    assert written(project) == [CASE]
    assert "is a Parquet file" in imported(project, b"PAR1....", code=2).err


def test_the_count_is_spread_and_a_second_import_keeps_deletions(project):
    project.suite(cases=None)
    common = [logged(user(f"Find {'x' * length}")) for length in range(1, 60)]
    log = lines(*common, logged(user("Money back"), name="refund_order"), logged(user("Hi"), name=None))
    assert "get_order 4, none 1 and refund_order 1" in imported(project, log, "--count", 6).said
    kept = written(project)[1:]
    project.write(FILE, kept)
    assert "nothing new" in imported(project, log, "--count", 6).out
    imported(project, lines(logged()))
    assert written(project) == [*kept, CASE]


def private_call(email, card):
    ask = user(f"I am {email}, card {card}. Log in with swordfish")
    found = json.dumps({"note": f"Write to\n{email}", "phone": 4155552671, "token": "opensesame"})
    return logged(ask, calling("get_order", {"email": email, "password": "swordfish"}), result(found), name=None)


def test_private_details_reach_no_file_and_no_terminal(project):
    project.suite(cases=None)
    said = imported(project, lines(private_call("ann@corp.io", "4111 1111 1111 1111"))).said
    ledger = (project.root / "cases/orders/imported.ledger.json").read_text()
    text = (project.root / FILE).read_text()
    for detail in ("ann@", "4111 1", "swordfish", "4155552671", "opensesame"):
        assert detail not in text + ledger + said
    assert text.count("person1@example.com") == 3
    assert "cannot detect names" in said

    imported(project, lines(logged(user("Mail bob@corp.io the status"))))
    assert written(project)[-1]["ask"] == "Mail person2@example.com the status"

    other = project.write("cases/other.yaml", {"tools": ORDERS["tools"]})
    project("import", other, project.write("b", lines(private_call("cy@mail.net", "5555555555554444"))), "--no-mask")
    assert "cy@mail.net" in (project.root / "cases/other/imported.yaml").read_text()
    assert (project.root / "cases/other/imported.ledger.json").read_text() == ledger


def test_odd_texts_load_and_reports_say_what_unreviewed_labels_measure(project):
    project.suite(cases=None)
    arguments = {"<<": "null", "a": [1e30, None, "007", "x # y", "\x00\u2028\x85"], "": {}, "k" * 2000: True}
    failed = result("") | {"status": "error"}
    records = [logged(user("null"), calling("get_order", arguments), outcome) for outcome in (result(""), failed)]
    imported(project, lines(*records, logged(user("Hi"), {"role": "assistant", "content": "Yes?"}, user("null"))))
    caveat = "3 of 3 cases. Their labels measure agreement with production"
    assert caveat in project("run").said
    project.commit()
    assert caveat in project("compare", "--base", "main").said
    project.edit("unreviewed", "reviewed", FILE)
    assert "agreement with production" not in project("run").said


def test_bare_and_mangled_names_become_the_suites(project):
    project.write("cases/tools.json", [tool("orders.get"), tool("refund")])
    project.suite(tools=[{"file": "tools.json", "prefix": "shop_"}], cases=None)
    imported(project, lines(logged(name="shop_orders_get"), logged(user("Money back"), name="refund")))
    assert [case["expect"] for case in written(project)] == ["shop_orders.get", "shop_refund"]


def test_the_context_of_an_agent_is_left_out(project):
    def around(day, words):
        return [user(f"<env>Today is {day}.</env>"), user(f"Ticket of {day}: {words}\nBe brief.")]

    request = {"model": "m", "messages": around("2020-01-05", "Hello"), "tools": TOOLS}
    project.write("cases/request.json", request)
    project.suite(agent={"file": "request.json", "ask": "Hello"}, tools=None, system=None, cases=None)
    imported(project, lines(logged(*around("2021-11-30", ASK))))
    assert written(project) == [CASE]


def test_no_sync_starts_no_program(project):
    project.write("shop.py", "open('started', 'w').close()")
    project.suite(tools=[{"python": "shop:TOOLS"}], cases=None)
    assert "has no snapshot" in imported(project, lines(logged(user(ASK))), "--no-sync", code=2).said
    assert not (project.root / "started").exists()
