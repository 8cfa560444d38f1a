import itertools
import random
import signal
import socket
import threading
import time
from email.utils import formatdate

import pytest

from tests.support.project import always_right
from tests.support.provider import RESET, Http, Provider, call, error


def many(size):
    return [{"id": f"c{index}", "ask": f"Where is order {index}?", "expect": "get_order"} for index in range(size)]


def slowly(seconds):
    def script(seen):
        time.sleep(seconds)
        return always_right(seen)

    return script


def test_concurrency_is_a_ceiling_that_is_reached(project, provider):
    project.suite(cases=many(7))
    together = threading.Barrier(4)

    def script(seen):
        if len(provider.seen) > 1:
            together.wait(timeout=30)
        return always_right(seen)

    provider.script = script
    assert project.json("run", "--concurrency", 4).scores == [(21, 21, 0)]
    assert provider.most_in_flight == 4


def test_hosts_run_side_by_side(project, provider):
    both = threading.Barrier(2)
    provider.script = lambda seen: (both.wait(timeout=30), always_right(seen))[1]
    with Provider(provider.script) as other:
        project.suite(models=["ollama/a", {"model": "vllm/b", "base_url": other.url}])
        assert project.json("run").scores == [(9, 9, 0)] * 2


def test_a_local_server_gets_one_request_at_a_time_and_one_prefix_after_another(project, provider):
    project.suite(models=["ollama/a", "ollama/b"], distractors=[{"name": "extra"}])
    provider.script = slowly(0.005)
    project("run")
    assert provider.most_in_flight == 1
    runs = [key for key, _ in itertools.groupby((seen.model, len(seen.tools)) for seen in provider.seen)]
    assert runs == [("a", 2), ("a", 3), ("b", 2), ("b", 3)]


@pytest.mark.parametrize(
    "hint",
    [
        lambda: error(429, headers={"retry-after-ms": "700"}),
        lambda: error(429, headers={"retry-after": "0.7"}),
        lambda: error(503, headers={"retry-after-ms": "0", "retry-after": "1"}),
        lambda: error(429, headers={"retry-after": formatdate(time.time() + 2, usegmt=True)}),
        lambda: error(429, details=[{"@type": "google.rpc.RetryInfo", "retryDelay": "0.7s"}]),
    ],
)
def test_no_request_comes_before_a_wait_hint_has_passed(project, provider, hint):
    project.suite()
    provider.script = lambda seen: hint() if len(provider.seen) == 1 else always_right(seen)
    project("run")
    assert provider.seen[1].time - provider.seen[0].time >= 0.7


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(401), "The key was refused"),
        (error(400, "API key not valid", details=[{"reason": "API_KEY_INVALID"}]), "The key was refused"),
        (error(404), "The model is unknown"),
        (Http(200, {"error": {"code": "invalid_api_key"}}), "The key was refused"),
        (error(400, "bad is not a valid model ID"), "The model is unknown"),
        (error(429, code="insufficient_quota"), "credit or quota is spent"),
        (error(400, "Your credit balance is too low"), "credit or quota is spent"),
        (error(429, details=[{"violations": [{"quotaId": "RequestsPerDay"}]}]), "credit or quota is spent"),
        (error(429, headers={"retry-after": "3600"}), "asks for a wait of 3,600 s"),
        (error(400, "temperature is odd"), "temperature is odd"),
    ],
)
def test_a_hopeless_model_stops_within_a_few_requests_and_the_others_finish(project, provider, refusal, cause):
    bad = {"model": "openai-chat/bad", "params": {"temperature": 9}}
    project.suite(cases=many(20), models=[bad, "openai-chat/good"])
    provider.script = lambda seen: refusal if seen.model == "bad" else always_right(seen)
    report = project.json("run", code=3)
    assert report.scores == [(0, 0, 60), (60, 60, 0)]
    assert report.err.count(cause) == 1
    assert sum(seen.model == "bad" for seen in provider.seen) <= 5


def test_a_missing_key_stops_that_model_alone(project):
    project.suite(models=["groq/a", "openai-chat/b"])
    report = project.json("run", code=3, env={"GROQ_API_KEY": None})
    assert report.scores == [(0, 0, 9), (9, 9, 0)]
    assert "GROQ_API_KEY is not set" in report.err


@pytest.mark.parametrize(
    ("status", "message", "invalid"),
    [
        (400, "too long", range(19)),
        (404, "No endpoints support this tool_choice", range(2)),
        (403, "Blocked by guardrail", range(2)),
        (429, "Request too large for this tier", range(2)),
    ],
)
def test_invalid_requests_fail_their_own_cases_alone(project, provider, status, message, invalid):
    project.suite(cases=many(20))
    asks = [f"Where is order {index}?" for index in invalid]
    provider.script = lambda seen: error(status, message) if seen.ask in asks else always_right(seen)
    report = project.json("run", code=3)
    assert report.scores == [(60 - 3 * len(asks), 60 - 3 * len(asks), 3 * len(asks))]
    assert report.err.count(message) == 1


def test_a_server_that_is_not_running_is_named(project):
    project.suite(models=["ollama/m"])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"Cannot connect to http://{address}" in project("run", code=3, env={"OLLAMA_HOST": address}).err


def test_a_provider_that_stays_down_is_given_up(project, provider):
    project.suite(cases=many(50))
    provider.script = lambda _: error(503, "down", {"retry-after-ms": "5"})
    assert project.json("run", code=3).scores == [(0, 0, 150)]
    assert len(provider.seen) < 60


def test_thirty_percent_of_failures_change_no_tally(project, provider):
    rng = random.Random(3)
    failures = [
        *(error(429), error(429, headers={"retry-after-ms": "50"}), error(500), RESET, "hang"),
        *(Http(502, "<html>"), Http(200, {"error": {"code": 502, "message": "upstream"}})),
    ]

    def script(seen):
        outcome = rng.choice(failures) if rng.random() < 0.3 else None
        if outcome == "hang":
            time.sleep(1.5)
            return call("refund_order")
        return outcome or call("get_order" if "7" not in seen.ask else "refund_order")

    project.suite(cases=many(60))
    provider.script = script
    assert project.json("run", "--timeout", 1).scores == [(162, 180, 0)]
    assert len(project.stored) == 180


def test_ctrl_c_keeps_what_has_arrived_and_says_how_to_resume(project, provider):
    project.suite(cases=many(10))
    stalled, release = threading.Event(), threading.Event()

    def script(seen):
        if len(provider.seen) == 12:
            stalled.set()
            release.wait(30)
        return always_right(seen)

    provider.script = script
    process = project.start("run", "--concurrency", 1)
    assert stalled.wait(30)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=20)
    release.set()
    assert (process.returncode, len(project.stored)) == (3, 11)
    assert "Run the same command again to resume" in err
    project("run")
    assert len(provider.seen) == 31
