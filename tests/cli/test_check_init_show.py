import json
import os

import jsonschema_rs
import pytest
import yaml

from tests.support.project import ORDERS, REPOSITORY, tool


def test_from_a_tool_file_to_a_first_score(project):
    project.write("shop.json", ORDERS["tools"])
    project.write(".gitignore", "*.pyc")
    project("init", "shop.json", "--model", "openai-chat/m")
    assert "There are no cases yet" in project("check", code=2).said
    project.edit("  # - ask", "  - ask", "cases/shop.yaml")
    project.edit("  #   ", "    ", "cases/shop.yaml")
    assert "6 answers are to be recorded" in project("check").said
    assert project.json("run").scores == [(3, 6, 0)]
    assert (project.root / ".gitignore").read_text() == "*.pyc\n/reports/\n"
    before = (project.root / "cases/shop.yaml").read_text()
    assert "overwrites nothing" in project("init", "shop.json", "--name", "Shop", code=2).said
    assert (project.root / "cases/shop.yaml").read_text() == before


def test_a_failed_init_leaves_nothing(project):
    assert "There is no file" in project("init", "absent.json", code=2).said
    assert not list(project.root.iterdir())


def test_the_editor_schema_accepts_real_suites_and_refuses_typos(project):
    validator = jsonschema_rs.validator_for(project("schema").json)
    for path in [*REPOSITORY.glob("cases/*.yaml"), *REPOSITORY.glob("tests/recordings/format-1/cases/*.yaml")]:
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid(ORDERS | {"cases": [{"ask": "Hi", "expect": "none", "acept": "x"}]})


def test_the_example_has_no_findings(example):
    assert "no findings" in example("check", "--strict").said


FLAWED = [
    {"name": "mystery"},
    tool("issue_lookup", "Look up issue information."),
    tool("find_user", "Find a person by their email address."),
    tool("user_search", "Query the staff directory."),
    tool("label", "Changes the labels of a ticket.", action={"enum": ["add", "remove"]}),
    tool("sort_list", "Orders the rows of a table.", order={"type": "string", "description": "One of: up, down."}),
    tool("close_issue", "Closes a ticket. To reopen it, use reopen_issue."),
    tool("broken", "Has a schema that is no schema.", size={"type": "huge"}),
]


def test_each_finding_has_its_place_and_can_be_silenced(project):
    cases = [{"id": name, "ask": "Hi", "expect": name} for name in ("mystery", "label")]
    cases.append({"ask": "Bye", "expect": "none", "tool_choice": "required"})
    project.suite(tools=FLAWED, cases=cases)
    said = project("check", "--strict", code=1, env={"OPENAI_API_KEY": None}).said
    for words in [
        *("no-description:", "cases/orders.yaml:3: mystery", "vague-description:", "find_user and user_search"),
        *("action is add or remove", "order takes up, down", "points to reopen_issue", "bad-schema:", "cannot-score:"),
        *("mystery and label, and their labels disagree", "untested-tool:", "OPENAI_API_KEY is not set"),
    ]:
        assert words in said
    project.suite(tools=FLAWED, cases=cases, ignore=["untested-tool", "overlap:find_*", "verb-argument:other"])
    said = project("check").said
    assert ("untested-tool:" in said, "overlap:" in said, "verb-argument:" in said) == (False, False, True)
    project.edit("untested-tool", "untested")
    assert "Did you mean untested-tool?" in project("check", "--strict", code=1).said


def test_a_long_list_without_families_and_stale_recordings(project):
    project.suite()
    project("run")
    project.suite(tools=[*ORDERS["tools"], *(tool(f"verb{index}_noun{index}") for index in range(20))])
    said = project("check").said
    assert "no-families:" in said
    assert "stale:" in said


@pytest.mark.parametrize(("name", "most"), [("git", 0), ("playwright", 2), ("notion", 2), ("github", 20)])
def test_design_findings_stay_few_on_real_catalogues(project, shared, name, most):
    project.suite(
        tools=str(shared / f"data/toolsets/{name}.mcp.json"), cases=ORDERS["cases"][2:], ignore="untested-tool"
    )
    assert project("check").out.count(".mcp.json:") <= most


def test_show_gives_the_exact_request_and_each_reply(project, provider):
    project.suite(models=["anthropic/m"])
    project("run", "--case", "where")
    assert project("show", "cases/orders.yaml", "where", "--request-only").json == provider.seen[0].body
    said = project("show", "where").said
    assert "POST /v1/messages" in said
    assert "Repeat 3: best, credit 1 get_order({})" in said
    assert "No reply is recorded" in project("show", "where", "--model", "gemini/g").said


TEMPLATE = (
    "{{ bos_token }}{% for tool in tools %}{{ tool.function | tojson }}{% break %}{% endfor %}"
    "{% for message in messages %}{% generation %}"
    "<{{ message.role }}>{{ message.content }}{% endgeneration %}{% endfor %}"
)


def test_a_chat_template_renders_as_a_server_would(project):
    project.suite(tools=[tool("get_order", "Größe <a>"), tool("refund_order")])
    config = {"bos_token": {"content": "<s>"}, "chat_template": [{"name": "tool_use", "template": TEMPLATE}]}
    first = json.dumps(tool("get_order", "Größe <a>"), ensure_ascii=False)
    rendered = project("show", "where", "--template", project.write("tokenizer_config.json", config)).out
    assert rendered == f"<s>{first}<system>You help with orders.<user>Where is order 7?"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ ''.__class__.__mro__[1].__subclasses__() }}", "unsafe"),
        ("{{ if .System }}{{ end }}", "not a Jinja template"),
    ],
)
def test_a_template_runs_in_the_sandbox(project, template, message):
    project.suite()
    assert message in project("show", "where", "--template", project.write("t.jinja", template), code=2).said


@pytest.mark.skipif("TOOLSELECT_QWEN3_TEMPLATE" not in os.environ, reason="set TOOLSELECT_QWEN3_TEMPLATE to its file")
def test_qwen3s_template(project):
    history = [{"user": "Where?"}, {"call": "get_order", "with": {"id": 7}, "result": "Lost."}]
    project.suite(cases=[{"id": "a", "history": history, "ask": "Refund it.", "expect": "refund_order"}])
    rendered = project("show", "a", "--template", os.environ["TOOLSELECT_QWEN3_TEMPLATE"]).out
    assert '<tools>\n{"type": "function", "function": {"name": "get_order"' in rendered
    assert '<tool_call>\n{"name": "get_order", "arguments": {"id": 7}}\n</tool_call>' in rendered
    assert rendered.endswith("Refund it.<|im_end|>\n<|im_start|>assistant\n")
