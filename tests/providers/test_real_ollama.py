"""Opt-in: three wire formats against a real Ollama. docs/development.md says how to run it."""

import os

import pytest

from tests.support.project import ORDERS, tool

ADDRESS = os.environ.get("TOOLSELECT_OLLAMA", "")
MODEL = os.environ.get("TOOLSELECT_OLLAMA_MODEL", "smollm2-1.7b-q8")
SMALL_CONTEXT = os.environ.get("TOOLSELECT_OLLAMA_512", "")
HOSTS = ["ollama", "openai", "anthropic"]


def pointed_at(address):
    return {"OLLAMA_HOST": address, "OPENAI_BASE_URL": f"{address}/v1", "ANTHROPIC_BASE_URL": address}


def models(host):
    return [{"model": f"{host}/{MODEL}", "params": {"temperature": 0, "max_tokens": 60}}]


@pytest.mark.skipif(not ADDRESS, reason="set TOOLSELECT_OLLAMA to a local Ollama's address")
@pytest.mark.parametrize("host", HOSTS)
def test_a_call_its_next_turn_and_a_history(project, host):
    history = [{"user": "Where is order 7?"}, {"call": "get_order", "with": {"id": 7}, "result": "It was lost."}]
    cases = [
        ORDERS["cases"][0]
        | {"steps": 2, "goal": "stop", "results": {"get_order": "Shipped.", "refund_order": "Done."}},
        {"id": "history", "history": history, "ask": "Refund order 7.", "expect": "refund_order"},
    ]
    project.suite(cases=cases, models=models(host), repeats=1)
    ran = project.json("run", env=pointed_at(ADDRESS))
    first, second = ran.json["answers"]
    assert (first["picked"], first["turns"], second["picked"]) == ("get_order", 2, "refund_order")
    assert project.json("replay").out == ran.out


@pytest.mark.skipif(not SMALL_CONTEXT, reason="set TOOLSELECT_OLLAMA_512 to an Ollama with a context of 512")
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("extra", [9, 60])
def test_a_cut_prompt_yields_no_score(project, host, extra):
    tools = [*ORDERS["tools"], *(tool(f"other_{index}", id={"type": "string"}) for index in range(extra))]
    project.suite(tools=tools, models=models(host))
    assert "cut the prompt" in project("run", env=pointed_at(SMALL_CONTEXT), code=3).err
    assert not project.recordings
