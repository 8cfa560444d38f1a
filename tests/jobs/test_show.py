import json
import os

import pytest

from tests.support.project import tool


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
