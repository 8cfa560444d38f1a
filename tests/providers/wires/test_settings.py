"""Settings, addresses and the optional fields of tools reach each host in the form that it accepts."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.providers.building import request_to
from tests.support.project import ORDERS
from tests.support.provider import PROVIDERS
from tests.support.vendor_types import check_against_sdk, shapes
from toolselect.core.hosts import HOSTS
from toolselect.core.location import Location
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.providers import limits, wires
from toolselect.providers.endpoint import endpoint_for

LIMIT_PATHS = dict.fromkeys(HOSTS, ".max_tokens") | {
    "openai": ".max_output_tokens",
    "openai-chat": ".max_completion_tokens",
    "azure": ".max_completion_tokens",
    "gemini": ".generationconfig.maxoutputtokens",
    "bedrock": ".inferenceconfig.maxtokens",
    "azure-responses": ".max_output_tokens",
    "vertex": ".generationconfig.maxoutputtokens",
}


def bodies_sent(project, provider, models, **changes):
    project.suite(models=models, cases=ORDERS["cases"][:1], repeats=1, **changes)
    project("run")
    return {seen.model: seen.body for seen in provider.take()}


def limits_in(body):
    return [shape for shape in shapes(body) if "max" in shape]


def test_every_host_gets_one_limit_under_its_own_name(project, provider):
    params = {"max_tokens": 321, "max_output_tokens": 5000, "maxTokens": 6000}
    sent = bodies_sent(
        project, provider, [{"model": f"{host}/{host[:3]}{host[-1]}", "params": params} for host in HOSTS]
    )
    for host, path in LIMIT_PATHS.items():
        body = sent[f"{host[:3]}{host[-1]}"]
        assert limits_in(body) == [path]
        assert wires.WIRES[HOSTS[host].wire].output_limit(body) == 321


@pytest.mark.parametrize(
    ("host", "params", "path", "limit"),
    [
        ("ollama", {"max_completion_tokens": 50}, ".max_tokens", 50),
        ("groq", {"max_completion_tokens": 900, "max_tokens": 50}, ".max_completion_tokens", 50),
        ("llamacpp", {"n_predict": -1, "max_tokens": 50}, ".max_tokens", 50),
        ("llamacpp", {"max_tokens": -1}, ".max_tokens", None),
        ("openrouter", {"reasoning": {"max_tokens": 50}}, ".reasoning.max_tokens", None),
        ("ollama", {"options": {"max_tokens": 50}}, ".options.max_tokens", None),
        ("gemini", {"generation_config": {"max_output_tokens": 900}, "max_tokens": 50}, LIMIT_PATHS["gemini"], 50),
        ("bedrock", {"inferenceConfig": {"maxTokens": 900}, "max_tokens": 50}, LIMIT_PATHS["bedrock"], 50),
    ],
)
def test_only_a_limit_that_will_be_obeyed_counts(host, params, path, limit):
    request = request_to(host, params=params)
    _, body = wires.build(request)
    assert (limits_in(body), wires.wire_for(request.model).output_limit(body)) == ([path], limit)


def test_another_server_behind_openai_chat_keeps_the_older_name(project, provider):
    models = [{"model": f"openai-chat/{name}", "base_url": provider.url} for name in ("mine", "gpt-5", "alias")]
    models.append({"model": "openai-chat/qwen3:8b"})
    for model in models:
        model["params"] = {"max_completion_tokens" if model["model"].endswith("alias") else "max_tokens": 50}
    assert {name: limits_in(body) for name, body in bodies_sent(project, provider, models).items()} == {
        "mine": [".max_tokens"],
        "qwen3:8b": [".max_tokens"],
        "gpt-5": [".max_completion_tokens"],
        "alias": [".max_completion_tokens"],
    }


def test_claude_on_bedrock_gets_a_limit_that_it_accepts(project, provider):
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 2000}}
    models = ["bedrock/us.anthropic.claude-opus-5", "bedrock/anthropic.claude-3-haiku", "bedrock/amazon.nova-pro"]
    models.append({"model": "bedrock/us.anthropic.claude-sonnet-4-6", "params": thinking})
    sent = bodies_sent(project, provider, models)
    assert {name.rpartition(".")[2]: body.get("inferenceConfig") for name, body in sent.items()} == {
        "claude-opus-5": {"maxTokens": 8192},
        "claude-sonnet-4-6": {"maxTokens": 10192},
        "claude-3-haiku": None,
        "nova-pro": None,
    }


@pytest.mark.parametrize(
    ("host", "params", "expected"),
    [
        ("anthropic", {"stop": "END"}, {"stop_sequences": ["END"]}),
        ("anthropic", {"reasoning_effort": "low"}, {"output_config": {"effort": "low"}}),
        ("openai-chat", {"stop_sequences": ["END"], "random_seed": 7}, {"stop": ["END"], "seed": 7}),
        ("openai", {"verbosity": "low", "topP": 0.5}, {"text": {"verbosity": "low"}, "top_p": 0.5}),
        ("gemini", {"stop_sequences": ["END"]}, {"generationConfig": {"stopSequences": ["END"]}}),
        ("gemini", {"presence_penalty": 0.5}, {"generationConfig": {"presencePenalty": 0.5}}),
        ("gemini", {"generation_config": {"topK": 3}, "seed": 7}, {"generationConfig": {"topK": 3, "seed": 7}}),
        ("gemini", {"service_tier": "flex"}, {"serviceTier": "flex"}),
        ("bedrock", {"service_tier": "flex"}, {"serviceTier": {"type": "flex"}}),
        ("bedrock", {"serviceTier": {"type": "flex"}}, {"serviceTier": {"type": "flex"}}),
        ("bedrock", {"seed": 7}, {"additionalModelRequestFields": {"seed": 7}}),
    ],
)
def test_a_setting_goes_under_the_hosts_name(project, provider, host, params, expected):
    body = bodies_sent(project, provider, [{"model": f"{host}/m", "params": params}])["m"]
    check_against_sdk(HOSTS[host].wire, body)
    assert {key: body[key] for key in expected} == expected


def test_mistrals_sdk_knows_every_setting_that_it_is_sent(project, provider):
    from mistralai.client.models import ChatCompletionRequest

    params = {"seed": 7, "max_completion_tokens": 50, "stop_sequences": ["END"]}
    body = bodies_sent(project, provider, [{"model": "mistral/m", "params": params}])["m"]
    assert (body["random_seed"], body["max_tokens"], body["stop"]) == (7, 50, ["END"])
    assert set(body) <= set(ChatCompletionRequest.model_fields)


def test_openai_gets_properties_and_items_spelled_out(project, provider):
    listing = {"type": "object", "properties": {"ids": {"type": "array"}, "type": {"const": {"type": "array"}}}}
    tools = [{"name": "get_order", "parameters": {"type": "object"}}, {"name": "list", "parameters": listing}]
    project.suite(tools=tools, models=["openai/a", "openai-chat/b"], cases=ORDERS["cases"][:1], repeats=1)
    project("run")
    assert len(provider.seen) == 2
    for seen in provider.seen:
        bare, with_array = (tool["parameters"] for tool in seen.declarations)
        assert bare == {"type": "object", "properties": {}}
        assert with_array["properties"] == listing["properties"] | {"ids": {"type": "array", "items": {}}}


@pytest.mark.parametrize(
    ("host", "written", "path"),
    [
        ("azure", "/openai/", "/openai/v1/chat/completions"),
        ("azure", "/team/openai/v1/", "/team/openai/v1/chat/completions"),
        ("azure", "/openai/deployments/d/chat/completions?api-version=2025-01-01", "/openai/v1/chat/completions"),
        ("groq", "/openai", "/openai/v1/chat/completions"),
        ("anthropic", "/v1", "/v1/messages"),
        ("gemini", "/v1beta/", "/v1beta/models/m:generateContent"),
    ],
)
def test_no_part_of_a_path_is_sent_twice(project, provider, host, written, path):
    project.suite(models=[f"{host}/m"], repeats=1)
    project("run", env={HOSTS[host].url_env: provider.url + written})
    assert provider.seen[0].path == path


@pytest.mark.parametrize(
    ("model_id", "region"),
    [
        ("arn:aws:bedrock:eu-west-3:123456789012:inference-profile/p", "eu-west-3"),
        ("arn:aws-us-gov:bedrock:us-gov-west-1::foundation-model/m", "us-gov-west-1"),
        ("arn:aws:bedrock:example.invalid/:1:x", "ap-south-1"),
        ("arn:aws:bedrock:s3:1:x", "ap-south-1"),
        ("amazon.nova-pro-v1:0", "ap-south-1"),
    ],
)
def test_an_arn_names_its_region(monkeypatch, model_id, region):
    monkeypatch.delenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", raising=False)
    monkeypatch.setenv("AWS_REGION", "ap-south-1")
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy")
    endpoint = endpoint_for(Model(provider="bedrock", id=model_id, name="m"))
    assert endpoint.base == f"https://bedrock-runtime.{region}.amazonaws.com"


def test_of_two_gemini_keys_we_take_the_one_that_googles_sdk_takes(project, provider, monkeypatch):
    from google.genai._api_client import get_env_api_key

    keys = {"GEMINI_API_KEY": "gemini-key-1", "GOOGLE_API_KEY": "google-key-2"}
    for name, value in keys.items():
        monkeypatch.setenv(name, value)
    project.suite(models=["gemini/m"], repeats=1)
    project("run", env=keys)
    assert provider.seen[0].headers["x-goog-api-key"] == get_env_api_key()


@pytest.mark.parametrize(
    ("host", "body", "tier"),
    [
        ("openai", {"output": [], "service_tier": "fast"}, "priority"),
        ("openai-chat", {"choices": [{"message": {}}], "service_tier": "flex"}, "flex"),
        ("anthropic", {"type": "message", "content": [], "usage": {"service_tier": "standard"}}, "standard"),
        ("gemini", {"usageMetadata": {"trafficType": "ON_DEMAND_FLEX"}}, "flex"),
        ("gemini", {"usageMetadata": {"serviceTier": "PRIORITY"}}, "priority"),
        ("bedrock", {"output": {"message": {}}, "serviceTier": {"type": "flex"}}, "flex"),
        ("bedrock", {"output": {"message": {}}}, ""),
    ],
)
def test_the_tier_that_a_reply_names(host, body, tier):
    assert wires.read(request_to(host), 200, body).usage.tier == tier


@pytest.mark.parametrize(
    "params", [{"service_tier": "FLEX"}, {"serviceTier": "flex"}, {"serviceTier": {"type": "flex"}}]
)
def test_the_tier_that_is_asked_for(params):
    for host in PROVIDERS.values():
        model = request_to(host, params=params).model
        assert wires.wire_for(model).requested_tier(model) == "flex"


@pytest.mark.parametrize("model_id", ["anthropic.claude-opus-5", "anthropic.claude-3-haiku", "amazon.nova-pro"])
def test_marks_cache_says_what_is_built(model_id):
    for host in HOSTS:
        request = replace(request_to(host), system="Be brief.", model=Model(provider=host, id=model_id, name="m"))
        assert wires.wire_for(request.model).marks_cache(request.model) == ("cache" in json.dumps(wires.build(request)))


SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}
PLAIN = Tool(name="plain", description="Plain.", parameters=SCHEMA, location=Location(Path()))
FULL = replace(PLAIN, name="full", strict=True, input_examples=({"id": 7},), deferred=True, output_schema=SCHEMA)
WITH_EXAMPLES = 'Plain.\n\nInput examples:\n{"id": 7}'


def sent_and_unsent(wire):
    request = replace(request_to(PROVIDERS[wire]), toolset=Toolset((PLAIN, FULL)))
    _, body = wires.build(request)
    check_against_sdk(wire, body)
    warnings = [violation.text for violation in limits.toolset_violations(request.model, request.toolset)]
    assert warnings == limits.unsent(request.model, request.toolset)
    return body, [warning.partition(" of full, ")[0].split()[-1] for warning in warnings]


def test_a_tools_fields_on_anthropic():
    body, unsent = sent_and_unsent("anthropic")
    _, full, search = body["tools"]
    assert (full["description"], full["input_examples"], full["defer_loading"]) == ("Plain.", [{"id": 7}], True)
    assert ("cache_control" in full, "cache_control" in search) == (False, True)
    assert (search["name"], unsent) == ("tool_search_tool_bm25", ["output_schema"])


def test_a_tools_fields_on_responses():
    body, unsent = sent_and_unsent("responses")
    _, full, search = body["tools"]
    assert (full["description"], full["output_schema"], full["defer_loading"]) == (WITH_EXAMPLES, SCHEMA, True)
    assert (search, unsent) == ({"type": "tool_search"}, [])


def test_a_tools_fields_on_gemini():
    body, unsent = sent_and_unsent("gemini")
    full = body["tools"][0]["functionDeclarations"][1]
    assert (full["description"], full["responseJsonSchema"]) == (WITH_EXAMPLES, SCHEMA)
    assert unsent == ["defer_loading", "strict"]


@pytest.mark.parametrize("wire", ["chat", "bedrock"])
def test_a_tools_fields_elsewhere(wire):
    body, unsent = sent_and_unsent(wire)
    assert json.dumps(WITH_EXAMPLES) in json.dumps(body)
    assert unsent == ["defer_loading", "output_schema"]


def test_gemini_is_said_to_lack_strict(project):
    project.suite(tools=[tool | {"strict": True} for tool in ORDERS["tools"]], models=["gemini/m"])
    assert "gemini cannot be sent the strict of get_order and refund_order" in project("run").said
