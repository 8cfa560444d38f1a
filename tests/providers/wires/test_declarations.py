"""What each wire format declares about itself."""

from pathlib import Path

import pytest

from tests.providers.building import request_to
from tests.support.provider import PROVIDERS
from toolselect.core.location import Location
from toolselect.core.tools import Tool, Toolset
from toolselect.providers import limits, wires


@pytest.mark.parametrize("wire", ["chat", "responses", "bedrock"])
@pytest.mark.parametrize(
    ("name", "sent"),
    [("shop:orders.get", "shop_orders_get"), ("größe", "gr__e_d353a2"), ("x" * 65, "x" * 57 + "_9537c5")],
)
def test_the_usual_names_that_recordings_were_made_with(wire, name, sent):
    assert wires.WIRES[wire].tool_name(name) == sent


@pytest.mark.parametrize(
    ("wire", "name", "sent"),
    [
        ("anthropic", "2fa.check", "2fa_check"),
        ("anthropic", "x" * 128, "x" * 128),
        ("anthropic", "x" * 129, "x" * 121 + "_0ec9eb"),
        ("gemini", "shop:orders.get", "shop:orders.get"),
        ("gemini", "2fa check", "_2fa_check"),
        ("gemini", "x" * 129, "x" * 121 + "_0ec9eb"),
    ],
)
def test_the_other_names_that_recordings_were_made_with(wire, name, sent):
    assert wires.WIRES[wire].tool_name(name) == sent


@pytest.mark.parametrize(
    ("provider", "params", "limit"),
    [
        ("openai-chat", {}, None),
        ("openai-chat", {"max_completion_tokens": 50}, 50),
        ("openai", {}, None),
        ("openai", {"max_output_tokens": 50}, 50),
        ("anthropic", {}, 8192),
        ("anthropic", {"thinking": {"budget_tokens": 1000}}, 9192),
        ("gemini", {}, None),
        ("gemini", {"generation_config": {"max_output_tokens": 50}}, 50),
        ("bedrock", {}, None),
        ("bedrock", {"inferenceConfig": {"maxTokens": 50}}, 50),
    ],
)
def test_the_output_limit_of_a_built_body(provider, params, limit):
    request = request_to(provider, params=params)
    _, body = wires.build(request)
    assert wires.wire_for(request.model).output_limit(body) == limit


@pytest.mark.parametrize("wire", wires.WIRES)
def test_max_tokens_is_found_before_and_after_building(wire):
    request = request_to(PROVIDERS[wire], params={"max_tokens": 300})
    _, body = wires.build(request)
    assert wires.WIRES[wire].output_limit(request.model.params) == 300
    assert wires.WIRES[wire].output_limit(body) == 300


@pytest.mark.parametrize(
    ("provider", "warned_of"),
    [("openai", ["schema"]), ("anthropic", ["schema", "argument name"]), ("gemini", []), ("ollama", [])],
)
def test_schemas_that_may_be_refused(provider, warned_of):
    tool = Tool(name="t", description="", parameters={"properties": {"a b": {}}}, location=Location(Path()))
    violations = limits.toolset_violations(request_to(provider).model, Toolset((tool,)))
    for violation, subject in zip(violations, warned_of, strict=True):
        assert violation.text.startswith(f"{provider} may refuse the {subject}")
        assert not violation.blocks
