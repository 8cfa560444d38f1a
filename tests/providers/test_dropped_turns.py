"""Ollama drops the oldest turns of a conversation until the rest fits its context, and says nothing."""

import json

import pytest

from tests.support.provider import Http, Say, reply_body

CONTEXT = 4096


def size(body, messages, bytes_per_token):
    return int(len(json.dumps([body.get("tools"), messages])) / bytes_per_token)


def serve_like_ollama(provider, count):
    provider.pages["/api/ps"] = Http(200, {"models": [{"name": "m:latest", "context_length": CONTEXT}]})

    def script(seen):
        body = reply_body(seen, Say(text="Hello.", input_tokens=count(seen)))
        return Http(200, body | {"system_fingerprint": "fp_ollama"})

    provider.script = script


def dropping(bytes_per_token, whole_sizes):
    def count(seen):
        system = [turn for turn in seen.turns if turn["role"] == "system"]
        turns = [turn for turn in seen.turns if turn["role"] != "system"]
        whole_sizes.append(size(seen.body, system + turns, bytes_per_token))
        while len(turns) > 1 and size(seen.body, system + turns, bytes_per_token) >= CONTEXT:
            turns.pop(0)
        return size(seen.body, system + turns, bytes_per_token)

    return count


def write_suite(project, characters):
    words = "lengthy wording " * 2000
    history = [{role: words[: characters // 20].strip()} for role in ["user", "assistant"] * 10]
    project.suite(cases=[{"history": history, "ask": "Thanks!", "expect": "none"}], models=["ollama/m"])


@pytest.mark.parametrize(
    ("bytes_per_token", "characters", "fits"),
    [
        (4, 15_100, True),
        (4, 15_300, False),
        (4, 19_000, False),
        (2.5, 9000, True),
        (2.5, 9200, False),
        (6, 23_300, True),
    ],
)
def test_a_prompt_that_just_fits_is_told_from_one_that_just_does_not(
    project, provider, bytes_per_token, characters, fits
):
    whole_sizes = []
    serve_like_ollama(provider, dropping(bytes_per_token, whole_sizes))
    write_suite(project, characters)
    ran = project.json("run", code=0 if fits else 3)
    assert (whole_sizes[0] < CONTEXT) == fits
    assert ran.scores == [(3, 3, 0) if fits else (0, 0, 3)]
    assert ("OLLAMA_CONTEXT_LENGTH=" in ran.said) != fits
    assert len(provider.seen) == (4 if fits else 3)


def test_a_prompt_with_room_to_spare_costs_no_further_request(project, provider):
    serve_like_ollama(provider, dropping(4, []))
    write_suite(project, 10_000)
    assert (project.json("run").scores, len(provider.seen)) == ([(3, 3, 0)], 3)


def test_a_server_that_reports_one_count_for_everything_is_not_accused(project, provider):
    serve_like_ollama(provider, lambda _: 4000)
    write_suite(project, 14_000)
    assert project.json("run").scores == [(3, 3, 0)]
