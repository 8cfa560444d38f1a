"""What a command says that it will cost, and what it records as the cost."""

import os

import genai_prices
import pytest

from tests.running.vendor import Vendor, with_usage
from tests.support.project import always_right, tool
from tests.support.provider import Http, reply_body
from toolselect.errors import InputError
from toolselect.evaluation.plan import cells_of
from toolselect.recordings.draws import Draw
from toolselect.running import host_state, preflight
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.preflight import ExtraDraws
from toolselect.running.session import Session
from toolselect.suite.load import load_suite

OWN_PRICE = {"input": 1, "output": 10, "cached": 0.1}
HAIKU = {"input": 1, "output": 5, "cached": 0.1, "cache_write": 1.25, "shortest_prefix": 4096, "needs_mark": True}
VENDORS = {
    "anthropic/claude-haiku-4-5": HAIKU,
    "openrouter/anthropic/claude-haiku-4.5": HAIKU,
    "bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0": HAIKU,
    "anthropic/claude-opus-5": HAIKU
    | {"input": 5, "output": 25, "cached": 0.5, "cache_write": 6.25, "shortest_prefix": 512},
    "bedrock/us.amazon.nova-pro-v1:0": {
        "input": 0.8,
        "output": 3.2,
        "cached": 0.2,
        "shortest_prefix": 1024,
        "needs_mark": True,
    },
    "gemini/gemini-3.5-flash": {"input": 1.5, "output": 9, "cached": 0.15, "shortest_prefix": 4096},
    "openai/gpt-5": {"input": 1.25, "output": 10, "cached": 0.125, "shortest_prefix": 1024},
    "mistral/mistral-large-2411": {"input": 2, "output": 6},
}


def tools_of(tokens):
    filler = [tool(f"tool_{n}", f"Tool {n} does a thing. " * 18, id={"type": "integer"}) for n in range(tokens // 125)]
    return [tool("get_order"), tool("refund_order"), *filler]


@pytest.mark.parametrize("tokens", [750, 3000, 6000])
def test_an_estimate_is_within_a_quarter_of_each_vendors_bill(project, provider, tokens):
    project.suite(models=list(VENDORS), tools=tools_of(tokens), repeats=5)
    vendors = {name.partition("/")[2]: Vendor(length=lambda *_: 150, **rules) for name, rules in VENDORS.items()}
    provider.script = lambda seen: vendors[seen.model](seen)
    estimates = {item["model"]: item["cost"] for item in project.json("run", "--dry-run").json["estimates"]}
    recorded = {tally["model"]: tally["cost"] for tally in project.json("run").json["tallies"]}
    bills = {name: vendors[name.partition("/")[2]].bill for name in VENDORS}
    assert estimates == pytest.approx(bills, rel=0.25)
    assert recorded == pytest.approx(bills)


def test_an_estimate_counts_cache_writes_and_a_users_lower_limit(project, provider):
    model = {"model": "anthropic/claude-haiku-4-5", "params": {"max_tokens": 20}}
    project.suite(models=[model], tools=tools_of(6000), cases=[{"ask": "Hello!", "expect": "none"}], repeats=1)
    [estimate] = project.json("run", "--dry-run").json["estimates"]
    assert estimate["output_tokens"] == 20
    assert estimate["cost"] == pytest.approx(estimate["cost_uncached"] * 1.25, rel=0.01)


def test_the_estimate_is_printed_once_and_only_if_something_is_sent(project, provider):
    steps = {"ask": "Where is it?", "expect": "refund_order", "steps": 2, "results": {"get_order": "Found."}}
    project.suite(models=["openai/gpt-5"], cases=[steps])
    assert "Estimate" not in project("run", env={"OPENAI_API_KEY": None}, code=3).err
    lines = project("run").err.splitlines()
    assert lines[0].startswith("Estimate: 3 requests")
    assert "for about $0.0" in lines[0]
    assert lines[0].endswith("The cap is $10, and --max-cost changes it.")
    assert not any("Estimate" in line for line in lines[1:])
    assert "Estimate" not in project("run").err


def test_the_estimate_says_when_it_is_over_the_cap(project):
    project.suite(models=["openai/gpt-5"], repeats=30)
    assert "That is over the cap of $0.1," in project("run", "--max-cost", 0.1, code=None).err


def test_a_dry_run_with_a_cap_refuses_an_unpriced_model(project):
    project.suite()
    assert "no price is known" in project("run", "--dry-run", "--max-cost", 1, code=2).said


def first_draws(project, *models):
    """The suite, and for each model its first draw of every case."""
    suite = load_suite(project.suite(models=list(models)))
    requests = [cell.request(Draw(number=1)) for cell in cells_of(suite)]
    return suite, [[item for item in requests if item.request.model is model] for model in suite.models]


def test_an_estimate_spreads_what_may_follow_over_its_pool(project):
    _, (first, second) = first_draws(project, "openai/gpt-5", "openai/gpt-5-mini")
    [alone] = preflight.estimate(first)
    one, other = preflight.estimate(first, ExtraDraws(first + second, usual=60, most=120), ExtraDraws(second, 6, 9))
    assert (one.requests, one.confirming_draws, one.most_confirming_draws, one.later_turns) == (3, 30, 60, 0)
    assert (other.requests, other.confirming_draws, other.later_turns, other.output_tokens) == (0, 30, 6, 36 * 150)
    assert (one.cost, one.most_cost) == pytest.approx((11 * alone.cost, 21 * alone.cost), rel=1e-3)


def test_what_was_announced_is_printed_and_its_prices_are_checked_first(project, provider, monkeypatch):
    monkeypatch.setattr(os, "environ", project.env)
    suite, (priced, unpriced) = first_draws(project, "openai/gpt-5", "openai/unheard-of")
    with Session(SendOptions(max_cost=1)) as session:
        session.announce(priced, confirming=ExtraDraws(unpriced, usual=0, most=10))
        with pytest.raises(InputError, match="no price is known for openai/unheard-of"):
            session.record(priced, session.store(suite.recordings))
    assert not provider.seen

    lines = []
    with Session(SendOptions(max_cost=1), Callbacks(log=lines.append)) as session:
        session.announce(priced, confirming=ExtraDraws(priced, usual=40, most=400))
        assert not lines
        session.record(priced, session.store(suite.recordings))
    assert lines[0].startswith("Estimate: 3 requests and about 40 confirming draws (at most 400), for about $0.0")


def recorded_cost(project, provider, model, *, tier=None, **usage):
    project.suite(models=[model], cases=[{"ask": "Hello!", "expect": "none"}], repeats=1)
    usage = {"prompt": 1000, "output": 100} | usage
    provider.script = lambda seen: Http(
        200, with_usage(seen, reply_body(seen, always_right(seen)), **usage) | {"service_tier": tier}
    )
    return project.json("run").json["tallies"][0]["cost"]


@pytest.mark.parametrize(
    ("name", "price", "requested", "served", "factor"),
    [
        ("openai/gpt-5", None, "flex", "flex", 0.5),
        ("openai/gpt-5", None, "flex", None, 0.5),
        ("openai/gpt-5", None, "flex", "default", 1),
        ("openai/gpt-5", None, None, "priority", 2),
        ("azure/gpt-5", None, "priority", "priority", 2),
        ("openai/m", {"input": 1.25, "output": 10}, "flex", "flex", 0.5),
        ("openai/m", {"input": 1.25, "output": 10}, "priority", None, 2),
        ("groq/m", {"input": 1.25, "output": 10}, "flex", "flex", 1),
    ],
)
def test_an_answer_is_priced_in_the_tier_that_served_it(project, provider, name, price, requested, served, factor):
    model = {"model": name, "price": price, "params": {"service_tier": requested}}
    assert recorded_cost(project, provider, model, tier=served) == pytest.approx(0.00225 * factor)


@pytest.mark.parametrize(("requested", "served", "factor"), [("flex", "default", 1), ("auto", "priority", 2)])
def test_the_cap_holds_when_a_dearer_tier_serves(project, provider, requested, served, factor):
    project.suite(models=[{"model": "openai/gpt-5", "params": {"service_tier": requested}}])
    vendor = Vendor(input=1.25 * factor, output=10 * factor, length=lambda *_: 10**6)
    provider.script = lambda seen: Http(200, vendor(seen).body | {"service_tier": served})
    project("run", "--max-cost", 0.01, code=3)
    assert 0 < vendor.bill <= 0.01


@pytest.mark.parametrize(("price", "cost"), [(OWN_PRICE, 0.00225), (OWN_PRICE | {"cache_write": 2}, 0.003)])
def test_a_suites_own_price_bills_cache_writes(project, provider, price, cost):
    model = {"model": "anthropic/m", "price": price}
    assert recorded_cost(project, provider, model, written=1000) == pytest.approx(cost)


@pytest.mark.parametrize(
    ("name", "host", "listed", "prompt"),
    [
        ("gemini/models/gemini-3.5-flash", "google", "gemini-3.5-flash", 1000),
        (
            "bedrock/arn:aws:bedrock:eu-west-1:1:inference-profile/eu.amazon.nova-pro-v1:0",
            "aws",
            "amazon.nova-pro-v1:0",
            1000,
        ),
        ("openrouter/anthropic/claude-haiku-4.5:nitro", "openrouter", "anthropic/claude-haiku-4.5", 1000),
        ("anthropic/claude-sonnet-4-5", "anthropic", "claude-sonnet-4-5", 200_000),
        ("anthropic/claude-sonnet-4-5", "anthropic", "claude-sonnet-4-5", 200_001),
    ],
)
def test_an_answer_costs_what_the_list_says(project, provider, name, host, listed, prompt):
    usage = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=400, output_tokens=100)
    expected = float(genai_prices.calc_price(usage, listed, provider_id=host).total_price)
    assert recorded_cost(project, provider, name, prompt=prompt, read=400) == pytest.approx(expected)


@pytest.mark.parametrize(("tier", "timeout", "answers"), [("flex", None, 3), ("flex", 0.05, 0), (None, None, 0)])
def test_flex_outwaits_the_usual_timeout_unless_one_is_given(project, provider, monkeypatch, tier, timeout, answers):
    monkeypatch.setattr(os, "environ", project.env)
    monkeypatch.setattr(host_state, "_HOSTED_TIMEOUT", 0.05)
    suite, [requests] = first_draws(project, {"model": "openai/gpt-5", "params": {"service_tier": tier}})
    provider.script = Vendor(delay=0.4)
    with Session(SendOptions(timeout=timeout, max_requests=3)) as session:
        session.record(requests, session.store(suite.recordings))
    assert len(project.stored) == answers
