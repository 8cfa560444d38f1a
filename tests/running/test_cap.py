"""The bill never passes the cap, and the cap buys answers."""

import base64
import random
import signal
import threading
import time

import pytest

from tests.running.vendor import Vendor, limit_of
from tests.support.project import ORDERS, always_right
from tests.support.provider import PROVIDERS, RESET, Http, Say, call, error, reply_body


def priced(provider="openai-chat", **params):
    return {"model": f"{provider}/m", "price": {"input": 3, "output": 15}, "params": params}


def answered(report):
    return report.scores[0][1]


def outcomes(report):
    return {answer["outcome"] for answer in report.json["answers"]}


def long_after_the_first(_, number):
    return 30 if number == 1 else 32_000


@pytest.mark.parametrize("name", PROVIDERS.values())
def test_the_cap_holds_when_replies_turn_very_long_and_most_of_it_buys_answers(project, provider, name):
    project.suite(models=[priced(name, max_tokens=64_000) if name == "anthropic" else priced(name)], repeats=30)
    provider.script = vendor = Vendor(length=long_after_the_first)
    report = project.json("run", "--max-cost", 5, code=3)
    assert vendor.bill <= 5
    assert report.json["tallies"][0]["cost"] > 3
    assert outcomes(report) == {"best"}


@pytest.mark.parametrize("seed", range(6))
def test_the_cap_holds_with_any_mix_of_lengths_and_lost_replies(project, provider, seed):
    rng = random.Random(seed)
    cap = rng.choice([0.05, 0.3, 2])
    project.suite(models=[priced(), priced("gemini"), priced("anthropic")], repeats=40)
    provider.script = vendor = Vendor(
        bytes_per_token=1,
        length=lambda *_: rng.choice([30, 30, 30, 900, 5000, 10**6]),
        spoil=lambda _: rng.choice([None, None, None, RESET, Http(200, "<html>"), error(504)]),
    )
    project("run", "--max-cost", cap, code=3)
    assert 0 < vendor.bill <= cap


@pytest.mark.parametrize(
    "ask", ["注文はどこですか" * 2000, base64.b64encode(bytes(range(256)) * 140).decode()], ids=len
)
def test_the_cap_holds_for_a_prompt_of_one_token_a_byte(project, provider, ask):
    cases = [ORDERS["cases"][0], {"id": "dense", "ask": ask, "expect": "get_order"}]
    project.suite(models=[priced(max_tokens=50)], cases=cases, repeats=20)
    provider.script = vendor = Vendor(bytes_per_token=1)
    project("run", "--max-cost", 0.6, code=3)
    assert 0.45 < vendor.bill <= 0.6


def test_a_small_cap_is_nearly_all_spent_on_answers(project, provider):
    project.suite(models=[priced()], system="You help with orders. " * 200, repeats=30)
    provider.script = vendor = Vendor()
    report = project.json("run", "--max-cost", 0.05, code=3)
    assert 0.044 < report.json["tallies"][0]["cost"] == pytest.approx(vendor.bill)
    assert vendor.bill <= 0.05


def test_one_case_that_is_too_dear_does_not_stop_the_others(project, provider):
    huge = {"id": "huge", "ask": "Where? " * 20_000, "expect": "get_order"}
    project.suite(models=[priced()], cases=[huge, *ORDERS["cases"]])
    provider.script = Vendor()
    assert project.json("run", "--max-cost", 0.05, code=3).scores == [(9, 9, 3)]


@pytest.mark.parametrize(
    "lost",
    [RESET, Http(200, "<html>"), Http(200, {"surprise": 1}), Http(200, {"error": {"message": "Oops"}}), error(504)],
    ids=["reset", "not JSON", "unknown shape", "error inside", "gateway timeout"],
)
def test_a_lost_reply_counts_against_the_cap(project, provider, lost):
    cases = [{"id": f"c{n}", "ask": f"Where is order {n}?", "expect": "get_order"} for n in range(200)]
    project.suite(models=[priced()], cases=cases, repeats=1)
    provider.script = vendor = Vendor(length=lambda *_: 400, spoil=lambda number: None if number == 1 else lost)
    assert "may have been billed" in project("run", "--max-cost", 0.5, code=3).said
    assert vendor.bill <= 0.5


def test_a_cap_that_failures_used_up_names_the_failure(project, provider):
    project.suite(models=[priced()])
    provider.script = lambda _: error(504, "The gateway gave up.")
    said = project("run", "--max-cost", 0.05, code=3).said
    assert "--max-cost 0.05 is spent" in said
    assert "openai-chat/m: The last failure was: HTTP 504: The gateway gave up." in said


def test_a_failure_that_another_try_cured_is_not_named(project, provider):
    project.suite(models=[priced()], repeats=1)
    provider.script = lambda seen: error(503) if len(provider.seen) == 1 else always_right(seen)
    assert "failure" not in project("run", "--max-requests", 2, code=3).said


def test_an_answer_with_no_usage_counts_against_the_cap(project, provider):
    project.suite(models=[priced()], repeats=100)
    vendor = Vendor(length=lambda *_: 400)
    provider.script = lambda seen: Http(200, vendor(seen).body | {"usage": None})
    assert "unknown cost" in project("run", "--max-cost", 0.5, code=3).said
    assert vendor.bill <= 0.5


def test_a_prompt_that_the_server_cut_is_paid_for(project, provider):
    project.suite(models=[priced("ollama")], system="You help with orders. " * 2000)
    provider.script = lambda _: Say(text="Hi", input_tokens=2048)
    assert "for $0.0064" in project("run", code=3).said


@pytest.mark.parametrize("cap", [[], ["--max-cost", 5]], ids=str)
def test_a_flaky_provider_does_not_use_up_a_generous_cap(project, provider, cap):
    project.suite(models=[priced()], repeats=100)
    provider.script = Vendor(spoil=lambda number: RESET if number % 4 == 1 else None)
    assert project.json("run", *cap).scores == [(300, 300, 0)]


def test_errors_that_are_not_billed_cost_nothing(project, provider):
    project.suite(models=[priced(max_tokens=30)])
    vendor = Vendor()
    provider.script = lambda seen: error(503) if len(provider.seen) % 2 else vendor(seen)
    assert "unknown cost" not in project("run", "--max-cost", 0.02).said


def test_requests_in_flight_at_ctrl_c_are_counted(project, provider):
    project.suite(models=[priced(max_tokens=1000)])
    provider.script = Vendor(delay=3)
    process = project.start("run")
    while not provider.seen:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "unknown cost may add up to $0.01" in process.communicate()[1]


@pytest.mark.parametrize(
    ("model", "cap", "is_limited"),
    [
        ("openai-chat/gpt-4o-mini", [], False),
        ("openai/gpt-5", ["--max-cost", 100], False),
        (priced(max_tokens=2000), ["--max-cost", 2.5], False),
        ("openai/gpt-5", [], True),
    ],
)
def test_a_cap_that_covers_the_requests_in_flight_does_not_slow_them(project, provider, model, cap, is_limited):
    project.suite(models=[model], repeats=43)
    full = threading.Barrier(64, timeout=20)

    def script(seen):
        if len(provider.seen) > 1:
            full.wait()
        return always_right(seen)

    provider.script = script
    project("run", *cap)
    assert len(provider.seen) == 129
    assert bool({limit_of(seen) for seen in provider.seen} - {None, 2000}) == is_limited


def broken_call(seen):
    return reply_body(seen, Say([("get_order", '{"id": ')]))


def words_that_break_off(seen):
    return reply_body(seen, Say(text="Let me"))


@pytest.mark.parametrize(
    "options",
    [{}, {"cut": broken_call}, {"cut": words_that_break_off}],
    ids=["length", "broken arguments", "an ordinary stop"],
)
def test_a_reply_that_our_limit_cut_is_asked_again_and_the_limit_is_in_no_key(project, provider, options):
    project.suite(models=[priced()])
    provider.script = vendor = Vendor(length=lambda seen, _: 6000 if "Hello" in seen.ask else 30, **options)
    report = project.json("run", "--max-cost", 1)
    assert report.scores == [(9, 9, 0)]
    assert len(project.stored) == 9 < len(provider.seen)
    assert f"for ${vendor.bill:.4f}" in report.err
    assert project.json("replay").scores == [(9, 9, 0)]


def test_a_reply_that_never_ends_is_left_unanswered_and_the_others_are_bought(project, provider):
    project.suite(models=[priced()], repeats=20)
    provider.script = vendor = Vendor(length=lambda seen, _: 10**6 if "Where" in seen.ask else 30)
    report = project.json("run", "--max-cost", 1, code=3)
    assert report.scores == [(40, 40, 20)]
    assert "where: The reply was cut short by the output limit that toolselect sent" in report.said
    assert "Raise the cap with --max-cost" in report.said
    assert vendor.bill <= 1


@pytest.mark.parametrize("model", [priced(max_tokens=100), priced("anthropic")], ids=["the user's", "the format's"])
def test_a_reply_that_another_limit_cut_is_scored_once(project, provider, model):
    project.suite(models=[model])
    provider.script = Vendor(length=lambda *_: 10**6)
    assert outcomes(project.json("run", "--max-cost", 5)) == {"truncated"}
    assert len(provider.seen) == 9


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("openai-chat", {"max_completion_tokens": 100_000}),
        ("openai", {"max_output_tokens": 100_000}),
        ("gemini", {"generationConfig": {"maxOutputTokens": 100_000}}),
        ("bedrock", {"inferenceConfig": {"maxTokens": 100_000}}),
        ("openrouter", {"reasoning": {"max_tokens": 100}}),
        ("anthropic", {"max_tokens": 100_000, "thinking": {"type": "enabled", "budget_tokens": 10_000}}),
    ],
)
def test_our_limit_replaces_a_high_one_and_leaves_room_to_think(project, provider, name, params):
    project.suite(models=[priced(name, **params)])
    provider.script = Vendor()
    project("run", "--max-cost", 0.5)
    assert len(provider.seen) == 9
    assert max(limit_of(seen) for seen in provider.seen) < 33_000


def test_a_limit_above_the_models_maximum_does_not_fail_the_run(project, provider):
    project.suite(models=[priced()], repeats=30)
    provider.script = Vendor(longest_reply=4096)
    assert project.json("run").scores == [(90, 90, 0)]
    assert len(provider.seen) <= 94


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."),
        (400, "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens."),
        (402, "This request requires more credits, or fewer max_tokens."),
        (413, "Request too large for model m on tokens per minute (TPM): Limit 6000, Requested 9000"),
    ],
)
def test_other_refusals_of_our_limit_do_not_fail_the_run(project, provider, status, message):
    project.suite(models=[priced("groq")])
    provider.script = lambda seen: error(status, message) if seen.body.get("max_tokens", 0) > 3000 else Vendor()(seen)
    assert project.json("run").scores == [(9, 9, 0)]


def test_a_cut_that_arrives_as_an_error_is_asked_again(project, provider):
    project.suite(models=[priced()], repeats=1)
    message = "Could not finish the message because max_tokens or model output limit was reached."
    provider.script = lambda seen: error(400, message) if len(provider.seen) == 1 else always_right(seen)
    assert project.json("run", "--max-cost", 2).scores == [(3, 3, 0)]
    first, second = [limit_of(seen) for seen in provider.seen if seen.ask == provider.seen[0].ask]
    assert second > first


def test_the_default_cap_is_ten_dollars_and_spares_local_and_unpriced_models(project, provider):
    steps = {
        "id": "steps",
        "ask": "Refund it.",
        "expect": "refund_order",
        "steps": 2,
        "results": {"get_order": "Found."},
    }
    project.suite(models=[priced(), "ollama/free", "openai-chat/unpriced"], cases=[steps], repeats=30)
    vendor = Vendor(length=lambda *_: 32_000)

    def script(seen):
        return vendor(seen) if seen.model == "m" else call("refund_order" if seen.results else "get_order")

    vendor.answer = lambda _: call("get_order")
    provider.script = script
    said = project("run", code=3).said
    assert 9 < vendor.bill <= 10
    assert "The default cap of $10 is spent" in said
    assert "raise the cap with --max-cost" in said
    others = [seen for seen in provider.seen if seen.model != "m"]
    assert len(others) == 120
    assert not any(limit_of(seen) for seen in others)


def test_a_hosts_own_charge_counts_against_the_default_cap(project, provider):
    project.suite(models=["openrouter/unlisted"], repeats=30)
    usage = {"prompt_tokens": 80, "completion_tokens": 20, "cost": 0.75}
    provider.script = lambda seen: Http(200, reply_body(seen, always_right(seen)) | {"usage": usage})
    assert answered(project.json("run", code=3)) == len(provider.seen) == 13


def test_a_fresh_pass_keeps_to_the_cap(project, provider):
    project.suite(models=[priced()], repeats=10)
    project("run")
    provider.script = vendor = Vendor(length=long_after_the_first)
    project("run", "--fresh", "--max-cost", 1, code=3)
    assert vendor.bill <= 1
