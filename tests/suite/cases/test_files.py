import csv
import json

import pytest

from tests.support.project import ORDERS
from tests.support.provider import call, text

CLEAN = (
    'id,ask,expect,accept\nwhere,"Where, please?",get_order,\nrefund,Refund it,get_order,refund_order\nhi,Hello,none,\n'
)
EXPECTED = {"where": "best", "refund": "second_choice", "hi": "best"}
ROWS = list(csv.DictReader(CLEAN.splitlines()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", CLEAN),
        ("c.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("c.csv", "sep=;\n" + CLEAN.replace(",", ";").replace('"Where; please?"', "Where, please?")),
        ("c.tsv", CLEAN.replace(",", "\t").replace("\t please", ", please")),
        ("C.CSV", CLEAN.replace("id,ask,expect", "ID, Ask ,EXPECT").replace("none", "None")),
        ("c.csv", "Our cases, 2027,,\n\n" + CLEAN.replace("\n", ",\n,,,,\n")),
        ("c.jsonl", "\ufeff" + "\r\n\r\n".join(json.dumps(row | {"accept": row["accept"] or None}) for row in ROWS)),
        ("c.json", json.dumps([{key: value for key, value in row.items() if value} for row in ROWS])),
    ],
)
def test_files_as_people_save_them(project, provider, name, content):
    project.write(f"cases/shop/{name}", content)
    project.suite(cases=f"shop/{name}", repeats=1)
    assert project.json("run").outcomes == EXPECTED
    assert {seen.ask for seen in provider.seen} == {"Where, please?", "Refund it", "Hello"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Prompt,Tool\nHi,none\n", "columns: {ask: Prompt, expect: Tool}"),
        ("ask,expect\nHi, there,none\n", "c.csv:2: This row has more cells"),
        ('ask,expect\n"Hi,none\nBye,none\n', "c.csv:2: This row is not valid CSV"),
        ("ask,expect,acept\nHi,none,get_order\n", "Did you mean accept?"),
        ("ask,expect,Ask\nHi,none,Bye\n", "two columns called ask"),
        ('ask,expect\n"Two\nlines",none\nHi,\n', "c.csv:4: This case has no expect"),
        ("ask,expect\n", "holds no cases"),
    ],
)
def test_an_ambiguous_table_is_refused(project, content, message):
    project.write("cases/shop/c.csv", content)
    project.suite(cases="shop/c.csv")
    assert message in project("run", code=2).said


def test_own_columns_and_files_mixed_with_cases(project):
    project.write("cases/shop/c.csv", "Tool,Prompt,System\nget_order|refund_order,Refund 9,Sales\n")
    project.write("cases/shop/more.yaml", ORDERS["cases"][:1])
    own = {"file": "shop/c.csv", "columns": {"ask": "prompt", "expect": "Tool"}, "tags": "sheet"}
    project.suite(cases=[own, "shop/more.yaml", ORDERS["cases"][2]], repeats=1)
    report = project.json("run")
    assert report.scores == [(3, 3, 0)]
    assert "The column System is not used" in report.err
    assert project.json("replay", "--tag", "sheet").scores == [(1, 1, 0)]


def test_all_of_bfcl_runs(project, provider, shared):
    folder = shared / "data/cases/bfcl"
    truth = {
        row["id"]: next(iter(row["ground_truth"][0]))
        for path in folder.glob("possible_answer/*")
        for row in map(json.loads, path.read_text().splitlines())
    }
    right = {}
    for row in (json.loads(line) for path in folder.glob("*.json") for line in path.read_text().split("\n") if line):
        ask = next(message["content"] for message in row["question"][0] if message["role"] == "user")
        right[ask, *(one["name"].replace(".", "_") for one in row["function"])] = truth.get(row["id"])

    def script(seen):
        name = right[seen.ask, *seen.tools]
        return call(name.replace(".", "_")) if name else text()

    provider.script = script
    project.suite(tools=None, system=None, cases=f"{folder}/*.json", repeats=1)
    assert project.json("run").scores == [(600, 600, 0)]
    assert not [seen for seen in provider.seen if b'"type":"dict"' in seen.raw or b'"type":"float"' in seen.raw]
    assert sum(seen.turns[0]["role"] == "system" for seen in provider.seen) == 12


def test_azure_runs_and_its_stale_labels_are_reported_by_row(project, provider, shared):
    folder = shared / "data/cases/azure"
    rows = list(csv.reader((folder / "requests.csv").read_text().splitlines()))
    source = {"file": str(folder / "requests.csv"), "columns": {"ask": "Test Prompt", "expect": "Tool Name"}}
    project.suite(tools=str(folder / "tools.mcp.json"), cases=[source], repeats=1)
    said = project("check", code=2).err
    stale = [number for number, row in enumerate(rows, 1) if row[0] == "redis_create"]
    assert "has 4 mistakes" in said
    assert all(f"requests.csv:{number}: The label redis_create" in said for number in stale)
    project.suite(tools=str(folder / "tools.mcp.json"), cases=[source | {"exclude": "redis_create"}], repeats=1)
    provider.script = lambda _: (provider.take(), provider.counts.clear(), call("redis_list"))[2]
    assert project.json("run").scores == [(sum(row[0] == "redis_list" for row in rows), 474, 0)]


def test_functionchat_brings_its_distractor_sets(project, provider, shared):
    project.suite(tools=None, cases=str(shared / "data/cases/functionchat/FunctionChat-Singlecall.jsonl"), repeats=1)
    provider.script = lambda seen: call(next(iter(seen.tools)))
    scores = {tally["condition"]: (tally["score"], tally["possible"]) for tally in project.json("run").json["tallies"]}
    assert list(scores) == ["plain", "4_random", "4_close", "8_random", "8_close"]
    assert scores["plain"] == (80, 80)
    assert {len(seen.tools) for seen in provider.seen} == {1, 4, 8}


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        ({"role": None, "content": "Hi"}, "A message's role is null. Make it system, user or assistant."),
        ({"role": 7, "content": "Hi"}, "A message's role is 7."),
        ({"role": ["user"], "content": "Hi"}, 'A message\'s role is ["user"].'),
        ({"role": "system", "content": None}, "The content of a system message must be text."),
    ],
)
def test_a_miswritten_bfcl_message_is_refused(project, message, problem):
    row = {"id": "irrelevance_0", "question": [[message]], "function": [{"name": "get"}]}
    project.write("cases/bfcl.jsonl", json.dumps(row))
    project.suite(cases="bfcl.jsonl")
    assert f"cases/bfcl.jsonl:1: {problem}" in project("check", code=2).said


def test_a_functionchat_list_without_a_name_is_refused(project):
    lists = [{"type": kind, "content": [{"function": {"name": name}}]} for kind, name in (("exact", "a"), (None, "b"))]
    row = {"function_name": "a", "query": [{"serial_num": 1, "content": "Hi"}], "tools": lists}
    project.write("cases/chat.jsonl", json.dumps(row))
    project.suite(cases="chat.jsonl")
    assert "not in FunctionChat's single-call form" in project("check", code=2).said


MARKDOWN = """# Prompts

## Orders

| **Tool** | Prompt |
|:--|:--|
| `get_order` | Where is \\<id>, a \\| b, or `<x>` *? |

```
| Tool | Prompt |
```

## Other

Prompt | Tool
--|--
Hello <name> | none
"""
MARKDOWN_FILE = {"file": "c.md", "columns": {"ask": "Prompt", "expect": "Tool"}}


def test_markdown_tables_under_headings(project, provider):
    project.write("cases/c.md", MARKDOWN.replace("\n", "\r\n"))
    project.suite(cases=[MARKDOWN_FILE], repeats=1)
    assert project.json("run").scores == [(2, 2, 0)]
    assert {seen.ask for seen in provider.seen} == {"Where is <id>, a | b, or `<x>` *?", "Hello <name>"}


def test_no_row_of_markdown_is_lost_in_silence(project):
    project.write("cases/c.md", MARKDOWN + "Hi | none | more\n\n| Bye | none |\n\nPromt | Tool\n--|--\nYo | none\n")
    project.suite(cases=[MARKDOWN_FILE])
    said = project("check", code=2).said
    for message in ("c.md:18: This row has more cells", "c.md:20: These rows", "c.md:22: This table needs"):
        assert message in said


def test_bfcl_parallel_relevance_and_java(project, provider):
    fields = {"a": {"type": "HashMap"}, "b": {"type": "ArrayList", "items": {"type": "long"}}}
    functions = [{"name": name, "parameters": {"type": "dict", "properties": fields}} for name in ("put", "get")]
    question = [[{"role": "user", "content": "Go"}]]
    rows = [{"id": name, "question": question, "function": functions} for name in ("parallel_0", "live_relevance_0")]
    project.write("cases/b.json", "\n".join(map(json.dumps, rows)))
    project.write("cases/possible_answer/b.json", json.dumps({"id": "parallel_0", "ground_truth": [{"get": {}}] * 2}))
    project.suite(cases="b.json", repeats=1)
    provider.script = lambda _: call("get")
    assert project.json("run").outcomes == {"parallel_0": "incomplete", "live_relevance_0": "best"}
    sent = provider.seen[0].body["tools"][0]["function"]["parameters"]["properties"]
    assert (sent["a"]["type"], sent["b"]) == ("object", {"type": "array", "items": {"type": "integer"}})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "multi_turn_base_0", "question": [[], []], "involved_classes": []}, "multi-turn files"),
        ({"request": {"messages": []}, "response": {}}, "toolselect import"),
        ({"resourceSpans": []}, "toolselect import"),
    ],
)
def test_a_file_of_another_kind_is_one_mistake(project, row, message):
    project.write("cases/c.jsonl", f"{json.dumps(row)}\n" * 200)
    project.suite(cases="c.jsonl")
    said = project("check", code=2).said
    assert "has 1 mistake:" in said
    assert message in said


def test_a_file_that_was_emptied_down_to_its_comments(project):
    project.write("cases/shop/drafted.yaml", "# Model-labelled.\n")
    project.suite(cases=["shop/drafted.yaml", *ORDERS["cases"]], repeats=1)
    assert project.json("run").scores == [(3, 3, 0)]
    project.suite(cases="shop/drafted.yaml")
    assert "There are no cases yet" in project("run", code=2).said


def test_a_tool_too_large_to_record_is_refused_before_it_is_sent(project, provider):
    examples = f"[&a {'x' * (1 << 20)}{', *a' * 69}]"
    project.write("cases/shop/tools.yaml", f"- name: big\n  parameters: {{type: object, examples: {examples}}}\n")
    project.suite(tools="shop/tools.yaml", cases=[ORDERS["cases"][2]])
    assert "big passes the limit of 32 MB" in project("run", code=2).said
    assert provider.seen == []
