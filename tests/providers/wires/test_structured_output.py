"""A request with a reply schema asks for JSON, and the JSON that comes back is its answer."""

import copy
import json

import pytest

from tests.providers.building import request_to
from tests.support.provider import PROVIDERS, Seen, reply_body, text
from tests.support.vendor_types import check_against_sdk
from toolselect.core.json_values import at
from toolselect.providers import wires
from toolselect.providers.reply import FinishReason

SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "input": {"type": "string"}},
    "required": ["name", "input"],
    "additionalProperties": False,
}
NAMED = {"name": "reply", "schema": SCHEMA, "strict": True}
BEDROCK_STRUCTURE = {"jsonSchema": {"name": "reply", "schema": json.dumps(SCHEMA)}}
ADDED_FIELDS = {
    "chat": {"response_format": {"type": "json_schema", "json_schema": NAMED}},
    "responses": {"text": {"format": {"type": "json_schema", **NAMED}}},
    "anthropic": {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
    "gemini": {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": SCHEMA}},
    "bedrock": {"outputConfig": {"textFormat": {"type": "json_schema", "structure": BEDROCK_STRUCTURE}}},
}


def body_for(provider, **fields):
    return wires.build(request_to(provider, **fields))[1]


@pytest.mark.parametrize("wire", wires.WIRES)
def test_each_format_asks_for_the_schema_in_its_own_way(wire):
    body = body_for(PROVIDERS[wire], reply_schema=SCHEMA)
    check_against_sdk(wire, body)
    assert body == body_for(PROVIDERS[wire]) | ADDED_FIELDS[wire]


@pytest.mark.parametrize(
    ("wire", "group", "kept", "replaced"),
    [
        ("chat", "response_format", {}, {"type": "json_object"}),
        ("responses", "text", {"verbosity": "low"}, {"format": {"schema": {"properties": {"other": {}}}}}),
        ("anthropic", "output_config", {"effort": "low"}, {"format": {"schema": {"properties": {"other": {}}}}}),
        ("gemini", "generationConfig", {"seed": 1}, {"responseMimeType": "text/plain"}),
        ("bedrock", "outputConfig", {}, {"textFormat": {"type": "other"}}),
    ],
)
def test_the_schema_replaces_a_format_in_params_and_keeps_its_neighbours(wire, group, kept, replaced):
    params = {group: kept | replaced}
    before = copy.deepcopy(params)
    body = body_for(PROVIDERS[wire], params=params, reply_schema=SCHEMA)
    check_against_sdk(wire, body)
    assert body[group] == kept | ADDED_FIELDS[wire][group]
    assert params == before


def test_openrouter_must_choose_a_host_that_takes_the_schema():
    assert at(body_for("openrouter", reply_schema=SCHEMA), "provider", "require_parameters") is True


@pytest.mark.parametrize("wire", wires.WIRES)
@pytest.mark.parametrize(("schema", "finish_reason"), [(SCHEMA, FinishReason.FINISHED), (None, FinishReason.MALFORMED)])
def test_json_that_looks_like_a_call_is_an_answer_only_where_it_was_asked_for(wire, schema, finish_reason):
    written = json.dumps({"name": "get_order", "input": "7"})
    request = request_to(PROVIDERS[wire], reply_schema=schema)
    path, sent = wires.build(request)
    seen = Seen(path=path, headers={}, raw=json.dumps(sent).encode(), time=0)
    reply = wires.read(request, 200, reply_body(seen, text(written)))
    assert (reply.text, reply.calls, reply.finish_reason) == (written, [], finish_reason)
