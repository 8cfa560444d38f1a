"""What is sent, checked against the vendors' own SDK types."""

import json

import pytest

from tests.support.project import KEY, ORDERS, tool
from tests.support.provider import PROVIDERS, call, text
from tests.support.vendor_types import check_against_sdk, shapes
from toolselect.core.hosts import HOSTS

NESTED = {
    "type": "object",
    "properties": {"zone": {"$ref": "#/$defs/Zone"}, "at": {"anyOf": [{"type": "string"}, {"type": "null"}]}},
    "$defs": {"Zone": {"enum": ["a", "b"]}},
}
TOOLS = [{"name": "orders.get", "description": "Get.", "parameters": NESTED}, {"name": "ping"}]
HISTORY = [
    {"user": "Check both."},
    {
        "assistant": "On it.",
        "calls": [
            {"call": "orders.get", "with": {"zone": "a"}, "result": {"ok": True}},
            {"call": "ping", "error": "Down."},
        ],
    },
]


def send_everything(project, provider, model):
    cases = [
        {"ask": "plain"},
        {"history": HISTORY},
        {"history": HISTORY, "ask": "And now?"},
        {"ask": "required", "tool_choice": "required"},
        {"ask": "named", "tool_choice": "orders.get"},
        {"ask": "no tools", "tools": [], "expect": "none"},
    ]
    params = {"temperature": 0.7, "max_tokens": 300}
    project.suite(
        tools=TOOLS,
        cases=[{"expect": "orders.get"} | case for case in cases],
        models=[{"model": model, "params": params}],
        repeats=1,
    )
    provider.script = lambda seen: call(next(iter(seen.tools))) if seen.tools else text()
    assert project.json("run", "--concurrency", 1).scores == [(6, 6, 0)]
    return provider.take()


@pytest.mark.parametrize("wire", PROVIDERS)
def test_one_suite_makes_valid_requests_on_every_wire_format(project, provider, wire):
    sent = send_everything(project, provider, f"{PROVIDERS[wire]}/us.anthropic.claude-haiku-4-5-v1:0")
    for seen in sent:
        check_against_sdk(wire, seen.body)
        assert seen.model == "us.anthropic.claude-haiku-4-5-v1:0"
        assert "0.7" in json.dumps(seen.body)
    first = sent[0]
    assert list(first.tools) == ["orders.get" if wire == "gemini" else "orders_get", "ping"]
    assert json.dumps(NESTED) in json.dumps(first.body)
    assert [seen.results for seen in sent if seen.results] == [['{"ok": true}', "Down."]] * 2


@pytest.mark.parametrize("wire", PROVIDERS)
def test_requests_have_the_shape_of_accepted_ones(project, provider, shared, wire):
    api = {"chat": "openai-chat", "responses": "openai-responses"}.get(wire, wire)
    accepted = [json.loads(line) for line in (shared / "wire/requests.jsonl").read_text().splitlines()]
    known = {shape for request in accepted if request["api"] == api for shape in shapes(request["body"])}
    ours = {shape for seen in send_everything(project, provider, f"{PROVIDERS[wire]}/m") for shape in shapes(seen.body)}
    # Settings and marks that no accepted request happens to use. The SDK types vouch for these.
    unseen = {"cache_control", "is_error", "tool_choice", "temperature", "system"}
    unseen |= {"max_tokens", "max_completion_tokens", "maxtokens", "max_output_tokens", "maxoutputtokens"}
    assert {shape for shape in ours - known if not unseen & set(shape.split("."))} == set()


@pytest.mark.parametrize(
    ("host", "extras"),
    [
        ("openai-chat", {"model", "messages", "tools"}),
        ("openrouter", {"model", "messages", "tools"}),
        ("openai", {"model", "input", "instructions", "tools", "store"}),
        ("anthropic", {"model", "messages", "system", "tools", "max_tokens"}),
        ("gemini", {"contents", "systemInstruction", "tools"}),
        ("bedrock", {"messages", "system", "toolConfig"}),
    ],
)
def test_no_setting_is_sent_that_the_user_did_not_write(project, provider, host, extras):
    project.suite(models=[f"{host}/m"], repeats=1)
    project("run")
    body = provider.seen[0].body
    assert set(body) == extras
    if host == "openai":
        assert (body["store"], body["tools"][0]["strict"]) == (False, False)


def test_every_host_gets_its_path_and_its_key(project, provider):
    project.suite(models=[f"{name}/{name}" for name in HOSTS], cases=ORDERS["cases"][:1], repeats=1)
    project("run", env={"OLLAMA_HOST": provider.url.removeprefix("http://")})
    sent = {seen.model: seen for seen in provider.seen}
    paths = {"openai": "/responses", "anthropic": "/v1/messages", "bedrock": "/model/bedrock/converse"}
    paths |= {"gemini": "/v1beta/models/gemini:generateContent"}
    paths |= {"azure-responses": "/openai/v1/responses"}
    vertex = "projects/shop/locations/global/publishers"
    paths |= {"vertex": f"/v1beta1/{vertex}/google/models/vertex:generateContent"}
    paths |= {"vertex-anthropic": f"/v1/{vertex}/anthropic/models/vertex-anthropic:rawPredict"}
    paths |= dict.fromkeys(("azure", "groq"), "/openai/v1/chat/completions")
    paths |= dict.fromkeys(("ollama", "cerebras"), "/v1/chat/completions")
    assert {name: seen.path for name, seen in sent.items()} == dict.fromkeys(HOSTS, "/chat/completions") | paths
    keys = {"anthropic": ("x-api-key", KEY), "gemini": ("x-goog-api-key", KEY), "azure": ("api-key", KEY)}
    keys |= {"azure-responses": ("api-key", KEY)}
    for name, seen in sent.items():
        expected = [] if name == "ollama" else [keys.get(name, ("authorization", f"Bearer {KEY}"))]
        assert [header for header in seen.headers.items() if KEY in header[1]] == expected
    assert sent["anthropic"].headers["anthropic-version"] == "2023-06-01"


def test_the_rules_of_single_hosts(project, provider):
    models = ["mistral/mistral", "deepseek/deepseek", "gemini/gemini"]
    models.append({"model": "openrouter/anthropic/claude-x", "params": {"top_p": 0.5}})
    project.suite(tools=TOOLS, cases=[{"history": HISTORY, "ask": "Now?", "expect": "none"}], models=models, repeats=1)
    project("run")
    sent = {seen.model: seen.body for seen in provider.seen}
    messages = sent["mistral"]["messages"]
    assert [message["role"] for message in messages[-3:]] == ["tool", "assistant", "user"]
    assert [made["id"] for made in messages[2]["tool_calls"]] == ["call00001", "call00002"]
    assert sent["deepseek"]["messages"][2]["reasoning_content"] == ""
    assert ["thoughtSignature" in part for part in sent["gemini"]["contents"][1]["parts"]] == [False, True, False]
    assert sent["anthropic/claude-x"]["provider"] == {"require_parameters": True}
    assert sent["anthropic/claude-x"]["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("host", "changes", "message"),
    [
        ("openai", {"tools": [tool("orders.get"), tool("orders_get")]}, "would both reach openai as orders_get"),
        ("groq", {"tools": [tool(f"t{index}") for index in range(129)]}, "at most 128 tools"),
        ("anthropic", {"tools": [tool(f"t{index}") | {"strict": True} for index in range(21)]}, "20 strict"),
        ("ollama", {"choice": "required"}, "ollama ignores tool_choice: required"),
        ("llamacpp", {"choice": "get_order"}, "llamacpp ignores tool_choice"),
        ("bedrock", {"choice": "none"}, "bedrock ignores tool_choice"),
    ],
)
def test_what_a_host_would_refuse_or_ignore_stops_everything_before_it_is_paid_for(
    project, provider, host, changes, message
):
    case = {"ask": "Hello", "expect": "none", "tool_choice": changes.get("choice", "auto")}
    project.suite(tools=changes.get("tools", ORDERS["tools"]), cases=[case], models=["gemini/g", f"{host}/m"])
    assert message in project("run", code=2).said
    assert message in project("check", code=2).said
    assert not provider.seen


def test_a_limit_that_is_only_reported_is_a_warning(project):
    project.suite(tools=[tool(f"t{index}") for index in range(129)], cases=ORDERS["cases"][2:])
    assert "reported to take at most 128" in project("run").err
