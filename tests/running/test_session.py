"""One session serves a whole command: many suites, many tool lists, and requests that belong to no case."""

import json
import os

import pytest
from msgspec.structs import replace

from tests.support.project import ORDERS, always_right
from tests.support.provider import PROVIDERS, call, text
from toolselect.core.messages import Message
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.jobs.run.job import evaluate
from toolselect.providers.reply import FinishReason
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.running.options import SendOptions
from toolselect.running.planned import PlannedRequest
from toolselect.running.session import Session
from toolselect.suite.load import load_suite


@pytest.fixture(autouse=True)
def loopback(project, monkeypatch):
    monkeypatch.setattr(os, "environ", project.env)


def score(result):
    return [(tally.score, tally.possible, tally.unanswered) for tally in result.tallies]


def test_two_suites_share_one_budget_and_keep_their_own_recordings(project, provider):
    first = load_suite(project.suite())
    second = load_suite(project.write("cases/second.yaml", ORDERS))
    with Session(SendOptions(max_requests=12)) as session:
        assert score(evaluate(first, session)) == [(9, 9, 0)]
        cut_short = evaluate(second, session)
    assert score(cut_short) == [(3, 3, 6)]
    assert "--max-requests 12 is spent" in cut_short.sending.problems[0]
    assert len(provider.seen) == 12
    assert project.json("replay", "cases/orders.yaml").scores == [(9, 9, 0)]
    assert project.json("replay", "cases/second.yaml", code=3).scores == [(3, 3, 6)]


def test_many_tool_lists_are_scored_on_one_budget_and_recorded_answers_are_free(project, provider):
    provider.script = lambda seen: call("get_order") if "Always" in seen.tools["get_order"] else always_right(seen)
    suite = load_suite(project.suite())
    greedy = suite.with_tools((replace(suite.tools[0], description="Always use this."), suite.tools[1]))
    with Session(SendOptions()) as session:
        scores = [score(evaluate(candidate, session)) for candidate in (suite, greedy, suite, greedy)]
    assert scores == [[(9, 9, 0)], [(4.5, 9, 0)]] * 2
    assert len(provider.seen) == 18
    assert len(project.recordings) == 1


def test_a_case_with_tools_of_its_own_keeps_them(project):
    own = {"ask": "Ping it.", "expect": "ping", "tools": [{"name": "ping", "description": "Pings."}]}
    suite = load_suite(project.suite(cases=[*ORDERS["cases"], own]))
    narrowed = suite.with_tools(suite.tools[:1])
    assert [[tool.name for tool in case.tools] for case in narrowed.cases] == [["get_order"]] * 3 + [["ping"]]


@pytest.mark.parametrize("name", PROVIDERS.values())
def test_a_model_is_asked_for_json_with_no_case(project, provider, name):
    # This would read as a call written as text, had the request not asked for JSON.
    written = {"name": "get_order", "arguments": {}}
    provider.script = lambda seen: text(json.dumps(written))
    suite = load_suite(project.suite())
    request = Request(
        model=Model(provider=name, id="writer", name="writer"),
        system="",
        toolset=Toolset(()),
        messages=(Message("user", "Write a call."),),
        reply_schema={"type": "object", "properties": {"name": {"type": "string"}}},
    )
    with Session(SendOptions()) as session:
        [reply] = session.replies_to([planned(request)], session.store(suite.recordings))
    assert (json.loads(reply.text), reply.finish_reason) == (written, FinishReason.FINISHED)

    assert "Nothing to prune: 1 answer is in use" in project("prune", "--yes", "--force").out
    replaying = Session()
    other = replace(request, reply_schema={"type": "object"})
    assert replaying.replies_to([planned(request), planned(other)], replaying.store(suite.recordings)) == [reply, None]
    assert len(provider.seen) == 1


def planned(request):
    return PlannedRequest(request=request, key=keys.first_turn(request), draw=Draw(number=1), subject="the writer")
