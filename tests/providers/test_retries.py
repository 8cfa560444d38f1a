"""Which errors are worth another try, and how long one try may take."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue

import pytest

from tests.support.provider import RESET, Http, call, error, text
from toolselect.running.connection import Abandoned
from toolselect.running.transport import WorkerPool

ONE_CASE = [{"ask": "Where?", "expect": "get_order"}]


@pytest.mark.parametrize(
    ("host", "reply"),
    [
        ("openai", error(429, "Request too large for m on tokens per min (TPM): Limit 90000, Requested 400.")),
        ("openai", error(429, "Rate limit reached on requests per day (RPD). Please try again in 20ms.")),
        ("groq", error(498, "Flex tier capacity exceeded")),
        ("gemini", Http(429, [error(429, details=[{"quotaId": "RequestsPerMinute"}]).body])),
        ("ollama", error(500, "model runner has unexpectedly stopped")),
        ("openrouter", error(500, "unexpected end of JSON input")),
        ("anthropic", Http(200, {"content": [{"type": "text", "text": "Let"}], "stop_reason": "server_timeout"})),
    ],
)
def test_what_may_pass_is_tried_again(project, provider, host, reply):
    project.suite(cases=ONE_CASE, models=[f"{host}/m"], repeats=1)
    provider.script = lambda seen: reply if seen.number == 1 else call("get_order")
    assert project.json("run").scores == [(1, 1, 0)]


@pytest.mark.parametrize(
    ("host", "reply", "words"),
    [
        ("openai", error(429, "Request too large for m: Limit 30000, Requested 250000."), "was refused"),
        ("openai", error(400, "Invalid prompt: it is empty.", code="invalid_prompt"), "was refused"),
        ("ollama", error(400, "invalid character '}' looking for beginning of value"), "was refused"),
        ("gemini", Http(429, [error(429, details=[{"quotaId": "RequestsPerDay"}]).body]), "quota is spent"),
        ("gemini", Http(429, [error(429, "Quota exceeded for 'Requests per day per user'").body]), "quota is spent"),
        ("openrouter", error(429, "Rate limit exceeded: free-models-per-day"), "quota is spent"),
        ("gemini", Http(400, [error(400, "API key not valid.").body]), "key was refused"),
        ("gemini", Http(200, {"candidates": [{"finishReason": "PUP_LIMITED_DISABLED"}]}), "disabled the account"),
    ],
)
def test_what_cannot_pass_is_tried_once_and_not_scored(project, provider, host, reply, words):
    project.suite(cases=ONE_CASE, models=[f"{host}/m"], repeats=1)
    provider.script = lambda _: reply
    report = project.json("run", code=3)
    assert (report.scores, len(provider.seen), project.recordings) == ([(0, 0, 1)], 1, [])
    assert words in report.said


@contextmanager
def endless_server(start, piece):
    """Answers each connection with `start`, and then with `piece` again and again."""

    def drip(connection):
        with connection, suppress(OSError):
            connection.recv(1 << 16)
            connection.sendall(start)
            while True:
                connection.sendall(piece)
                time.sleep(0.05)

    def serve():
        with suppress(OSError):
            while True:
                threading.Thread(target=drip, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (b"HTTP/1.1 200 OK\r\nx-slow: ", b"a"),
        (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
        (b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1;", b"a"),
        (b"HTTP/1.1 200 OK\r\n\r\n", b" "),
    ],
)
def test_the_timeout_holds_for_the_whole_exchange(project, start, piece):
    project.suite(cases=ONE_CASE, repeats=1)
    with endless_server(start, piece) as url:
        ran = project("run", "--timeout", 0.2, code=3, env={"OPENAI_BASE_URL": url})
    assert "No reply came in 0.2 s" in ran.said


def outcomes_of(url, timeouts):
    """What one worker, whose own timeout is a fifth of a second, gets for requests with these timeouts."""
    pool = WorkerPool(url, 0.2)
    pool.grow_to(1)
    outcomes = SimpleQueue()
    for timeout in timeouts:
        pool.send(pool.prepare("POST", f"{url}/chat/completions", {}, b'{"messages": [1]}', timeout), outcomes.put)
    results = [outcomes.get(timeout=60) for _ in timeouts]
    pool.close()
    return results


def test_a_request_may_have_a_timeout_of_its_own(provider):
    provider.script = lambda _: time.sleep(0.8) or text()
    answered, timed_out, answered_again = outcomes_of(provider.url, [30, None, 30])
    assert (answered.status, type(timed_out), timed_out.charge, answered_again.status) == (200, Abandoned, None, 200)


def test_only_a_failure_to_connect_is_surely_free(provider):
    provider.script = lambda _: RESET
    assert outcomes_of(provider.url, [30])[0].charge is None
    with socket.socket() as bound_but_not_listening:
        bound_but_not_listening.bind(("127.0.0.1", 0))
        assert outcomes_of(f"http://127.0.0.1:{bound_but_not_listening.getsockname()[1]}", [30])[0].charge == 0


@pytest.mark.parametrize("depth", [300, 5000])
def test_a_reply_that_is_too_deep_to_store_is_bought_once(project, provider, depth):
    project.suite(cases=ONE_CASE, repeats=1)
    body = '{"choices": [{"message": {"content": "Hi"}}], "logprob": NaN, "x": ' + "[" * depth + "]" * depth + "}"
    provider.script = lambda _: Http(200, body)
    assert "nested too deeply" in project("run", code=3).said
    assert len(provider.take()) == 1
