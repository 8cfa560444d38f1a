import resource

import pytest

from tests.support.provider import call, text

HEAD = "tools:\n  - name: get_order\n  - name: refund_order\nmodels: [openai-chat/m]\nrepeats: 1\n"


def test_mistakes_are_reported_together_each_with_its_line_and_remedy(project, provider):
    project.write("cases/extra.json", '[\n {"name": "other"},\n {"name": "get_order"}\n]')
    project.write(
        "cases/orders.yaml",
        """\
tools:
  - name: get_order
    descripton: Look up.
  - name: refund_order
  - name: refund_order
distractors: extra.json
repeat: 3
models: [opnai/m]
cases:
  - id: a
    ask: One
    ask: Two
    expect: get_ordr
  - id: a
    ask: Schließe das Ticket #42
    expect:
  - id: b
    ask: Three
    expect: {tool: get_order, width: {id: 1}}
    accept: {refund_order: 5}
  - id: b
    ask: Four
    expect: none
""",
    )
    lines = project("run", code=2).err.splitlines()
    for place, words in [
        ("orders.yaml:3", "Unknown key descripton. Did you mean description?"),
        ("orders.yaml:5", "The tool name refund_order is repeated (first at cases/orders.yaml:4)"),
        ("extra.json:3", "The distractor get_order shares its name with a real tool"),
        ("orders.yaml:7", "Unknown key repeat. Did you mean repeats?"),
        ("orders.yaml:8", "Did you mean openai?"),
        ("orders.yaml:12", "The key ask is repeated"),
        ("orders.yaml:13", "get_ordr names no offered tool. Did you mean get_order?"),
        ("orders.yaml:14", "The id a is repeated"),
        ("orders.yaml:15", "Put the text in quotes"),
        ("orders.yaml:16", "expect is blank"),
        ("orders.yaml:19", "Unknown key width. Did you mean with?"),
        ("orders.yaml:20", "less than or equal to 1"),
        ("orders.yaml:21", "The id b is repeated"),
    ]:
        assert any(line.startswith(f"cases/{place}: ") and words in line for line in lines), (place, lines)
    assert not provider.seen


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("{ask: Hi}", "has no expect"),
        ("{expect: none}", "has no ask"),
        ("{ask: Hi, expect: []}", "expect is blank"),
        ("{ask: Hi, there, expect: none}", "The key there has no value"),
        ("{ask: {a: b}, expect: none}", "must be text"),
        ("{ask: Hi, expect: get_order, accept: [get_order]}", "labelled twice"),
        ("{ask: Hi, expect: none, tool_choice: get_ordr}", "Did you mean get_order?"),
        ("{ask: Hi, expect: none, results: {get_order: x}}", "no effect without steps"),
        ("{ask: Hi, expect: none, steps: 2, never: [refund]}", "Did you mean refund_order?"),
        ("{ask: Hi, expect: none, history: [{assistant: Hello}]}", "must begin with a user turn"),
        ("{ask: Hi, expect: none, history: [{user: a}, {call: get_order}]}", "either result or error"),
        ("{ask: Hi, expect: none, tools: [{name: a, parameters: {id: {type: string}}}]}", "JSON Schema of an object"),
        ("{ask: Hi, expect: {tool: a, with: {idd: 1}}, tools: [{name: a, parameters: {properties: {id: {}}}}]}", "id?"),
        ("{ask: Hi, expect: none, system_file: gone.md}", "There is no file cases/gone.md"),
        ("ask: What is the # of orders?", "Put the text in quotes"),
        ("ask: &nbsp shows on the page", "as an anchor"),
        (
            "{ask: Hi, expect: none, tools: [{name: a, inputSchema: {}, description: City, state}]}",
            "state has no value",
        ),
        ("{ask: Hi, expect: none, tools: [{function: {name: a}, parameters: {type: object}}]}", "outside the tool"),
        ("{ask: Hi, expect: none, tools: [{function: {name: a, args: {type: object}}}]}", "Unknown key args"),
        (
            "{ask: Hi, expect: {tool: a, with: {n: '5'}}, "
            "tools: [{name: a, parameters: {properties: {n: {type: integer}}}}]}",
            "n of a is integer",
        ),
        ("{ask: Hi, expect: none, system_file: empty.md}", "empty.md is empty"),
        ("ask: Note: this", "not valid YAML"),
        ("ask: !urgent fix it", "as a tag"),
        ("ask: *bold* text", "quote"),
        ("Just some words", "There is no file"),
    ],
)
def test_a_mistake_in_a_case(project, case, message):
    project.write("cases/orders.yaml", f"{HEAD}cases:\n  - {case}\n")
    project.write("cases/empty.md", "\n")
    said = project("replay", code=2).said
    assert message in said
    assert "cases/orders.yaml:7:" in said


def test_text_stays_as_typed(project, provider):
    project.write(
        "cases/orders.yaml",
        """\
tools:
  - name: 404
    description: 1.10
    parameters:
      type: object
      properties:
        on: {type: string, enum: [yes, no, 1.10, 2026-01-02]}
        n: {type: [number, null], default: 1e3, minimum: 010}
models: [openai-chat/m]
repeats: 1
cases:
  - {id: 007, ask: no, expect: {tool: 404, with: {on: 1.10}}, tags: [1.0]}
  - {id: 1.50, ask: 2026-01-02, expect: None}
  - {id: true, ask: null, expect: none}
  - id: comment  # a real comment
    ask: "Close #42"  # and another
    expect: none
""",
    )
    provider.script = lambda seen: call("404", on="1.10") if seen.ask == "no" else text()
    assert project.json("run").outcomes == dict.fromkeys(["007", "1.50", "true", "comment"], "best")
    assert {seen.ask for seen in provider.seen} == {"no", "2026-01-02", "null", "Close #42"}
    assert provider.seen[0].tools == {"404": "1.10"}
    assert provider.seen[0].declarations[0]["parameters"]["properties"] == {
        "on": {"type": "string", "enum": ["yes", "no", "1.10", "2026-01-02"]},
        "n": {"type": ["number", "null"], "default": 1000.0, "minimum": "010"},
    }
    assert project.json("replay", "--tag", "1.0").scores == [(1, 1, 0)]


def test_derived_ids_do_not_depend_on_position(project):
    cases = [{"ask": "Where is it?", "expect": name} for name in ("get_order", "refund_order")]
    cases += [{"ask": "환불해 주세요", "expect": "none"}, {"ask": "Where is it!", "expect": "none"}]
    found = []
    for ordered in (cases, cases[::-1]):
        project.suite(cases=ordered, repeats=1)
        found.append(project.json("run").outcomes)
    assert found[0] == found[1]
    assert len(found[0]) == 4


def test_derived_ids_never_change(project):
    cases = [{"ask": "Where is it?", "expect": name} for name in ("get_order", "none", "none")]
    project.suite(cases=[*cases, {"ask": "?", "expect": "none"}], repeats=1)
    assert list(project.json("run").outcomes) == [
        "where-is-it-25b0",
        "where-is-it-c1f0",
        "where-is-it-c1f0-2",
        "case-8488",
    ]


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 12)
)
LONG_BOMB = f"a: &a {'x' * 2_000_000}\nb: [{', '.join(['*a'] * 1000)}]\n"
DEEP_ALIASES = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [[[[[*a{n - 1}]]]]]\n" for n in range(1, 400))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tools.yaml", lambda: BOMB, "aliases expanded"),
        ("tools.yaml", lambda: LONG_BOMB, "aliases expanded"),
        ("tools.yaml", lambda: "&a [*a]", "names no finished anchor"),
        ("tools.yaml", lambda: "[" * 200_000, "nested deeper"),
        ("tools.yaml", lambda: DEEP_ALIASES, "nested deeper"),
        ("tools.json", lambda: "[" * 200_000, "nested deeper"),
        ("tools.json", lambda: " " * (33 << 20), "larger than the limit"),
        ("tools.json", lambda: '[{"name": "a", "name": "b"}]', "The key name is repeated"),
        ("tools.json", lambda: '[\n{"name": "a"},\n]', "tools.json:3: This is not valid JSON"),
        ("tools.json", lambda: "[]".encode("utf-16"), "not UTF-8"),
        ("tools.yaml", lambda: "- name: caf\xe9".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(project, name, content, message):
    project.write(f"cases/shop/{name}", content())
    project.suite(tools=f"shop/{name}")
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))  # noqa: E731
    assert message in project("replay", code=2, preexec_fn=cap).said


def test_a_reply_past_the_limit_is_refused(project, provider):
    project.suite(repeats=1)
    provider.script = lambda _: text("x" * (9 << 20))
    assert "larger than the limit of 8 MB" in project("run", code=3).err


def test_no_name_in_a_suite_becomes_a_path(project, provider, tmp_path):
    names = ["../../../out", "/tmp/out", "Same", "same", "CON"]
    project.suite(
        models=[{"model": f"gemini/{name}", "name": name} for name in names],
        cases=[{"id": name, "ask": f"Hello {name}", "expect": "none"} for name in names],
        distractors={name: [{"name": f"extra{index}"}] for index, name in enumerate(names)},
        repeats=1,
    )
    assert project.json("run").scores == [(5, 5, 0)] * 30
    files = {path.parent.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"project/cases", "project/recordings/orders", "project/reports/orders"}
    assert all(seen.path.count("/") == 3 for seen in provider.seen)
    assert "Rename it" in project("run", project.write("cases/...yaml", "x: 1"), code=2).said


def test_a_null_or_blank_key_is_unset_and_pins_take_the_schemas_type(project, provider):
    project.write(
        "cases/orders.yaml",
        """\
system: Be brief.
tools:
  - name: find
    parameters:
      type: object #always
      properties: {zip: {anyOf: [{$ref: "#/$defs/zip"}, {type: "null"}]}}
      $defs: {zip: {type: string}}
distractors: [{name: extra}]
models: [openai-chat/m]
repeats: 1
cases:
  - id: null
    ask: ~
    history: [{user: Find it.}]
    system: null
    distractors:
    min_score:
    never:
    expect: {tool: find, with: {zip: 90210}}
""",
    )
    provider.script = lambda _: call("find", zip="90210")
    assert project.json("run").scores == [(1, 1, 0)] * 2
    assert [turn["content"] for turn in provider.seen[0].turns] == ["Be brief.", "Find it."]
