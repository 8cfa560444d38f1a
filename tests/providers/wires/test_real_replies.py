"""Real replies from many hosts, read where they lie."""

import json

import pytest

from tests.providers.building import request_to
from tests.support.project import tool
from tests.support.provider import Http, call
from toolselect.providers import wires
from toolselect.providers.reply import Fault, NoAnswer

PROVIDER = {"openai-chat": "openai-chat", "openai-responses": "openai"}


@pytest.fixture(scope="module")
def replies(shared):
    return [json.loads(line) for line in (shared / "wire/responses.jsonl").read_text().splitlines()]


def expected_outcome(reply):
    """For a case that expects no tool. None where the reply is no answer."""
    tags = set(reply["tags"])
    if reply["expect"]["calls"] or "tool-use-failed" in tags:
        return "unknown_tool" if "not-in-offered" in tags else "wrong_tool"
    if tags & {"blocked", "refusal"}:
        return "refused"
    if reply["expect"]["error"] or tags & {"finish:queued", "finish:OTHER"}:
        return None
    if "citationsContent" in json.dumps(reply["body"]):
        return "best"
    if "<think>" in json.dumps(reply["body"]) and "</think>" not in json.dumps(reply["body"]):
        return "truncated"
    named = dict.fromkeys(("call-written-as-text", "finish-tool-calls-without-call"), "malformed")
    named |= {"truncated": "truncated", "no-text-no-call": "empty"}
    return next((outcome for tag, outcome in named.items() if tag in tags), "best")


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses", "anthropic", "gemini", "bedrock"])
def test_every_answer_is_scored_once_and_replays(project, provider, replies, api):
    own = {reply["id"]: reply for reply in replies if reply["api"] == api and expected_outcome(reply)}
    cases = [
        {"id": name, "ask": name, "expect": "none", "tools": [tool(offered) for offered in reply["offered"]]}
        for name, reply in own.items()
    ]
    project.suite(cases=cases, models=[f"{PROVIDER.get(api, api)}/m"], repeats=1)
    provider.script = lambda seen: Http(own[seen.ask]["status"], own[seen.ask]["body"])
    ran = project.json("run")
    assert ran.outcomes == {name: expected_outcome(reply) for name, reply in own.items()}
    for answer in ran.json["answers"]:
        assert answer["calls"] == own[answer["case"]]["expect"]["calls"] or own[answer["case"]]["expect"]["error"]
    assert len(provider.seen) == len(own)
    assert project.json("replay").out == ran.out


def read(reply):
    request = request_to(PROVIDER.get(reply["api"], reply["api"]))
    return wires.read(request, reply["status"], reply["body"])


def test_first_arguments(replies):
    for reply in (reply for reply in replies if reply["expect"]["calls"]):
        nothing = None if "unparsable-arguments" in reply["tags"] else {}
        assert read(reply).calls[0].arguments == (reply["expect"]["first_arguments"] or nothing), reply["id"]


def test_every_failure_is_classed(replies):
    stops = ("API key", "Model not found", "on-demand", "is not supported", "insufficient_quota")
    for reply in (reply for reply in replies if not expected_outcome(reply)):
        status, body = reply["status"], json.dumps(reply["body"])
        if status in (401, 402, 403, 404) or any(words in body for words in stops):
            expected = Fault.MODEL
        elif status == 429:
            expected = Fault.RATE_LIMIT
        else:
            is_outage = (status == 500 and "Context size" not in body) or not reply["expect"]["error"]
            expected = Fault.OUTAGE if is_outage else Fault.REQUEST
        with pytest.raises(NoAnswer) as raised:
            read(reply)
        assert raised.value.fault is expected, reply["id"]


def test_groq_scores_a_rejected_call_by_its_name(project, provider, replies):
    (reply,) = (reply for reply in replies if "tool-use-failed" in reply["tags"])
    name = reply["offered"][0]
    project.suite(tools=[tool(name)], cases=[{"ask": "a", "expect": name}], models=["groq/m"], repeats=1)
    provider.script = lambda seen: Http(400, reply["body"]) if seen.number == 1 else call("other")
    assert project.json("run").scores == [(1, 1, 0)]
