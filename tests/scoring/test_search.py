"""Tools behind a search: toolselect's own, a provider's and a captured client's."""

import json

import pytest

from tests.jobs.test_tune import TUNE, many_cases
from tests.support.project import tool
from tests.support.provider import PROVIDERS, Http, call, reply_body, text

TOOLS = [
    tool("find_parcel", "Look up one parcel by its code."),
    tool("book_redelivery", "Book a new delivery for a parcel."),
    tool("getWeather", "The forecast for a city."),
]
QUERIES = {"right": "parcels", "missed": "track my package", "wrong": "parcel", "guessed": "weather"}
PICKS = {"right": "find_parcel", "wrong": "book_redelivery", "guessed": "find_parcel", "blind": "find_parcel"}
CASES = [{"id": ask, "ask": ask, "expect": "find_parcel"} for ask in (*QUERIES, "lazy", "blind")]


def searcher(seen):
    if not seen.results and seen.ask in QUERIES:
        return call("tool_search", query=QUERIES[seen.ask])
    return call(PICKS[seen.ask]) if seen.ask in PICKS else text()


@pytest.fixture
def searching(project, provider):
    provider.script = searcher
    project.suite(tools=TOOLS, search="bm25", cases=CASES, repeats=1)
    return project


@pytest.mark.parametrize("wire", PROVIDERS)
def test_three_failures_are_told_apart(searching, provider, wire):
    report = searching.json("run", "--model", f"{PROVIDERS[wire]}/m")
    assert {answer["case"]: (answer["outcome"], answer["search_failure"]) for answer in report.json["answers"]} == {
        "right": ("best", None),
        "missed": ("not_found", "not_found"),
        "wrong": ("wrong_tool", "chose_wrongly"),
        "guessed": ("not_found", "not_found"),
        "lazy": ("no_call", "not_searched"),
        "blind": ("unknown_tool", "not_searched"),
    }
    offered = {(seen.ask, bool(seen.results)): list(seen.tools) for seen in provider.seen}
    assert offered["right", False] == offered["missed", True] == ["tool_search"]
    assert offered["right", True] == ["tool_search", "find_parcel", "book_redelivery"]
    assert offered["guessed", True] == ["tool_search", "getWeather"]
    assert not any(b"defer_loading" in seen.raw for seen in provider.seen)
    assert report.json["unsent"] == []
    search = report.json["tallies"][0]["search"]
    assert (search["not_searched"], search["not_found"], search["chose_wrongly"]) == (2, 2, 1)


def test_the_report_gives_the_query_the_rank_and_the_saving(searching):
    rivals = [tool(f"track_{n}", "Track my package. " + "Words. " * 50) for n in range(7)]
    long = tool("find_parcel", "Look up one package by its code. " + "More words. " * 60)
    searching.suite(tools=[long, *rivals], search="bm25", cases=CASES[1:2], repeats=1)
    said = searching("run").said
    assert '"track my package" x1 gave find_parcel rank 8, and only the first 5 are found' in said
    report = searching.json("replay").json
    assert report["diagnosis"]["search"]["misses"][0]["rank"] == 8
    search = report["tallies"][0]["search"]
    assert 0 < search["saved_tokens"] < search["deferred_tokens"]
    assert "< These tools can now be called: track_0" in searching("show", "cases/orders.yaml", "missed").out


def test_a_replay_needs_no_search_library(searching, tmp_path):
    live = searching.json("run")
    (tmp_path / "bm25s.py").write_text("raise ImportError")
    assert searching.json("replay", env={"PYTHONPATH": str(tmp_path)}).out == live.out
    searching.commit()
    searching("prune", "--yes")
    assert searching.json("replay").out == live.out
    [path] = searching.recordings
    path.write_text(path.read_text().replace('"ranking":[0', '"ranking":[99'))
    assert "searches is missing or wrong" in searching("replay", code=2).said


def test_only_the_named_tools_are_deferred(searching, provider):
    tools = [{"tools": TOOLS, "instructions": "Parcel tools."}]
    searching.suite(tools=tools, search="bm25", deferred=["book_*"], cases=CASES[-1:], repeats=1)
    assert searching.json("run").outcomes == {"blind": "best"}
    assert list(provider.seen[0].tools) == ["find_parcel", "getWeather", "tool_search"]
    assert provider.seen[0].raw.count(b"Parcel tools.") == 1


def test_a_model_that_searches_for_ever_earns_nothing(searching, provider):
    provider.script = lambda seen: call("tool_search", query=seen.ask)
    cases = [{"id": ask, "ask": ask, "expect": label} for ask, label in (("parcel", "find_parcel"), ("hi", "none"))]
    searching.suite(tools=TOOLS, search="bm25", cases=cases, repeats=1)
    assert searching.json("run").outcomes == {"parcel": "wrong_tool", "hi": "wrong_tool"}


def test_steps_search_again_and_history_counts_as_found(searching, provider):
    def script(seen):
        if seen.ask == "Earlier":
            return call("getWeather")
        turns = [("tool_search", {"query": "weather"}), ("getWeather", {}), ("find_parcel", {})]
        turns += [("tool_search", {"query": "find_parcel"}), ("find_parcel", {})]
        name, arguments = turns[len(seen.results)]
        return call(name, **arguments)

    provider.script = script
    history = [{"user": "Earlier"}, {"call": "getWeather", "result": "Rain."}]
    cases = [
        {"id": "steps", "ask": "Go", "expect": "find_parcel", "steps": 4, "results": {"getWeather": "Rain."}},
        {"id": "history", "history": history, "ask": "And tomorrow?", "expect": "getWeather"},
    ]
    searching.suite(tools=TOOLS, search="bm25", cases=cases, repeats=1)
    steps, past = searching.json("run").json["answers"]
    assert (steps["path"], steps["reached"]) == (["getWeather", "find_parcel", "tool_search", "find_parcel"], True)
    assert past["outcome"] == "best"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"search": "native"}, "openai-chat has no native tool search"),
        ({"search": None, "deferred": ["find_*"]}, "Add search: bm25"),
        ({"deferred": ["fnid_parcel"]}, "deferred: fnid_parcel matches no tool"),
        ({"tools": [*TOOLS, tool("tool_search")]}, "tool_search is the name of the tool that searches"),
        ({"search": "regex"}, "search must be 'bm25' or 'native'"),
        ({"cases": [CASES[0] | {"tool_choice": "find_parcel"}]}, "tool_choice cannot force find_parcel"),
    ],
)
def test_mistakes_are_refused_before_anything_is_sent(searching, provider, changes, said):
    searching.suite(**{"tools": TOOLS, "search": "bm25", "cases": CASES} | changes)
    assert said in searching("run", code=2).said
    assert provider.seen == []


def test_check_lists_the_tools_that_their_own_words_miss(searching):
    cases = [
        {"ask": "Track my package.", "expect": "find_parcel"},
        {"ask": "Forecasts for Oslo?", "expect": "getWeather"},
    ]
    searching.suite(tools=TOOLS, search="bm25", cases=cases, ignore="untested-tool")
    said = searching("check").said
    assert 'find_parcel, missed by 1 of its 1 request: "Track my package." does not match it' in said
    assert "getWeather" not in said


def asks_in_its_own_words(seen):
    if seen.model == "writer":
        return text(json.dumps({"description": "Refund money." if "did not find it" in seen.ask else ""}))
    if seen.ask.startswith("Hello"):
        return text()
    if "tool_search" in seen.tools and not seen.results:
        return call("tool_search", query=seen.ask)
    wanted = "pay_back" if seen.ask.startswith("Refund") else "get_order"
    return call(wanted) if wanted in seen.tools else text()


SHOP = [tool("get_order", "Where an order is."), tool("pay_back", "Return money.")]


def test_compare_judges_switching_search_on(project, provider):
    provider.script = asks_in_its_own_words
    cases = [
        {"id": "refund", "ask": "Refund it.", "expect": "pay_back"},
        {"id": "where", "ask": "Where is it?", "expect": "get_order"},
    ]
    project.suite(tools=SHOP, cases=cases)
    project("run")
    project.commit()
    new = {"id": "new", "ask": "Refund that.", "expect": "pay_back", "tools": SHOP}
    project.suite(tools=SHOP, cases=[*cases, new], search="bm25")
    assert "the tool search changed" in project("replay", code=3).said
    report = project.json("compare", "--live", code=1)
    assert sorted(report.moved) == [("new", "worse"), ("refund", "worse")]
    assert [edit["what"] for edit in report.json["edits"]] == ["search", "deferred tools"]
    assert project.json("compare", code=1).out == report.out


def test_tune_mends_a_description_that_search_misses(project, provider):
    provider.script = asks_in_its_own_words
    cases = [case | {"expect": case["expect"].replace("refund_order", "pay_back")} for case in many_cases()]
    project.suite(tools=SHOP, cases=cases, search="bm25", sample=True)
    report = project.json(*TUNE, "--apply").json
    assert (report["verdict"], report["added_tokens"], report["applied"]) == ("improved", 0, ["cases/orders.yaml"])
    assert project.json("run").scores == [(90, 90, 0)]


def real_exchange(shared, host, note):
    exchanges = map(json.loads, (shared / "wire/exchanges.jsonl").read_text().splitlines())
    return next(item for item in exchanges if item["note"] == note and host in item["url"])


RATES = [tool("get_exchange_rate", "An exchange rate."), tool("stock_lookup", "A share's price.")]


@pytest.mark.parametrize(
    ("host", "note", "query"),
    [
        ("anthropic", "server bm25", "USD EUR exchange rate currency conversion"),
        ("openai", "server", "get_exchange_rate"),
    ],
)
def test_a_providers_real_search(project, provider, shared, host, note, query):
    provider.script = lambda seen: Http(200, real_exchange(shared, host, note)["body"])
    cases = [{"id": item["name"], "ask": item["name"], "expect": item["name"]} for item in RATES]
    project.suite(tools=RATES, search="native", cases=cases, repeats=1, models=[f"{host}/m"])
    report = project.json("run")
    assert report.outcomes == {"get_exchange_rate": "best", "stock_lookup": "not_found"}
    assert report.json["answers"][0]["searches"] == [{"query": query, "found": ["get_exchange_rate"], "rank": None}]
    *functions, search = provider.seen[0].body["tools"]
    assert all(function["defer_loading"] for function in functions) and search["type"].startswith("tool_search")


@pytest.mark.parametrize(
    ("host", "second"),
    [("anthropic", "tool_reference result, then the call"), ("openai", "tool_search_output, then the call")],
)
def test_a_clients_real_search_is_answered_as_the_client_did(project, provider, shared, host, second):
    exchanges = [real_exchange(shared, host, "client search call"), real_exchange(shared, host, second)]
    provider.script = lambda seen: Http(200, exchanges[len(seen.turns) > 1]["body"])
    project.write("cases/request.json", exchanges[0]["request"])
    cases = [{"id": "rate", "ask": "USD to EUR?", "expect": "get_exchange_rate"}]
    project.suite(agent={"file": "request.json"}, tools=None, system=None, cases=cases, repeats=1, models=[f"{host}/m"])
    assert project.json("run").outcomes == {"rate": "best"}

    def outline(request):
        return sorted((item.get("name", item.get("execution")), "defer_loading" in item) for item in request["tools"])

    first, later = provider.seen
    assert outline(first.body) == outline(later.body) == outline(exchanges[0]["request"])
    real = exchanges[1]["request"]
    if host == "openai":
        assert later.turns[-1] == real["input"][-1]
    else:
        assert later.results[0][:1] == real["messages"][-1]["content"][0]["content"]


def test_codex_finds_the_suites_tools_with_its_own_search(project, provider, shared):
    def script(seen):
        if seen.wire == "chat":
            return searcher(seen)
        body = reply_body(seen, call("find_parcel"))
        if seen.turns[-1].get("type") != "tool_search_output":
            arguments = {"query": "parcel", "limit": 1}
            body["output"] = [
                {"type": "tool_search_call", "execution": "client", "call_id": "c", "arguments": arguments}
            ]
        return Http(200, body)

    provider.script = script
    agent = {"file": str(shared / "agents/captures/codex-gpt-5.5.json")}
    project.suite(agent=agent, tools=TOOLS, system=None, cases=CASES[:1], repeats=1, models=["openai/m"])
    assert project.json("run").outcomes == {"right": "best"}
    first, later = provider.take()
    assert "exec_command" in first.tools and b"find_parcel" not in first.raw
    assert [item["name"] for item in later.turns[-1]["tools"]] == ["find_parcel"]


def namespace(name):
    functions = [{"type": "function", "defer_loading": True, **tool("find", f"Find {name}.")}]
    return {"type": "namespace", "name": name, "description": f"About {name}.", "tools": functions}


def test_namespaces_are_sent_and_tell_namesakes_apart(project, provider):
    def script(seen):
        body = reply_body(seen, call("find"))
        body["output"][-1]["namespace"] = "depot"
        return Http(200, body)

    provider.script = script
    tools = [{"type": "tool_search"}, namespace("depot"), namespace("shop")]
    project.write("cases/request.json", {"model": "m", "input": "Hi", "tools": tools})
    cases = [{"id": name, "ask": name, "expect": f"{name}__find"} for name in ("depot", "shop")]
    project.suite(agent={"file": "request.json"}, tools=None, system=None, cases=cases, repeats=1, models=["openai/m"])
    assert project.json("run").outcomes == {"depot": "best", "shop": "wrong_tool"}
    body = provider.seen[0].body
    assert "instructions" not in body
    assert [(item["name"], item["description"], item["tools"][0]["name"]) for item in body["tools"][:2]] == [
        ("depot", "About depot.", "find"),
        ("shop", "About shop.", "find"),
    ]


def test_a_found_tool_is_called_in_its_own_namespace(project, provider):
    def script(seen):
        if not seen.results:
            return call("tool_search", query="depot")
        body = reply_body(seen, call("find"))
        body["output"][-1]["namespace"] = seen.ask
        return Http(200, body)

    provider.script = script
    cases = [{"id": name, "ask": name, "expect": "find"} for name in ("depot", "shop")]
    project.suite(tools=[namespace("depot")], search="bm25", cases=cases, repeats=1, models=["openai/m"])
    assert project.json("run").outcomes == {"depot": "best", "shop": "unknown_tool"}
    found = provider.seen[-1].body["tools"][-1]
    assert (found["type"], found["name"], found["tools"][0]["name"]) == ("namespace", "depot", "find")


def test_a_clients_search_offers_what_the_history_has_called(project, provider):
    provider.script = lambda seen: call("getWeather") if "getWeather" in seen.tools else text()
    search = {"type": "tool_search", "execution": "client", "description": "Searches."}
    project.write("cases/request.json", {"model": "m", "input": "Hi", "tools": [search]})
    history = [{"user": "Weather?"}, {"call": "getWeather", "result": "Rain."}]
    cases = [{"id": "again", "history": history, "ask": "And tomorrow?", "expect": "getWeather"}]
    project.suite(agent={"file": "request.json"}, tools=TOOLS, system=None, cases=cases, repeats=1, models=["openai/m"])
    assert project.json("run").outcomes == {"again": "best"}
    assert [item.get("name", item["type"]) for item in provider.seen[0].body["tools"]] == ["getWeather", "tool_search"]


def test_a_miss_is_listed_once_and_a_hidden_tool_has_no_position(searching):
    rivals = [tool("track", "Track a package.")]
    searching.suite(tools=TOOLS, distractors=rivals, search="bm25", order="shuffled", cases=CASES[1:2], repeats=6)
    diagnosis = searching.json("run").json["diagnosis"]
    assert [miss["count"] for miss in diagnosis["search"]["misses"]] == [12]
    assert diagnosis["order_effect"] is None
