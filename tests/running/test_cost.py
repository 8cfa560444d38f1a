import json
import time

import pytest

from tests.running.vendor import limit_of
from tests.support.project import always_right
from tests.support.provider import Http, Say, call, error, reply_body

PRICED = {"model": "openai-chat/m", "price": {"input": 100, "output": 100}, "params": {"max_tokens": 20}}


class AnthropicCache:
    """A prefix is cached up to each mark, from 1,024 tokens, once the request that wrote it has been answered."""

    def __init__(self):
        self.cached = set()

    def __call__(self, seen):
        blocks = [*seen.body["tools"], *seen.body["system"]]
        prefixes = [json.dumps(blocks[: i + 1]) for i, block in enumerate(blocks) if "cache_control" in block]
        prefixes = [prefix for prefix in prefixes if len(prefix) // 4 >= 1024]
        read = max((len(prefix) // 4 for prefix in prefixes if prefix in self.cached), default=0)
        written = max((len(prefix) // 4 for prefix in prefixes), default=0) - read
        time.sleep(0.05)
        self.cached.update(prefixes)
        usage = {"input_tokens": len(json.dumps(seen.body)) // 4 - read - written, "output_tokens": 30}
        usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        return Http(200, reply_body(seen, call("crash_list")) | {"usage": usage})


def test_nine_tenths_of_the_examples_input_are_cache_reads(example, provider):
    provider.script = AnthropicCache()
    for tally in example.json("run", "--model", "anthropic/claude-haiku-4-5").json["tallies"]:
        assert tally["cached_tokens"] >= 0.9 * tally["input_tokens"]
        assert 0 < tally["tool_list_cost"] < tally["cost"] / 45


def test_only_claude_gets_cache_points_on_bedrock(project, provider):
    project.suite(models=["bedrock/us.anthropic.claude-haiku-4-5-v1:0", "bedrock/meta.llama4"])
    project("run")
    assert {("claude" in seen.model, b"cachePoint" in seen.raw) for seen in provider.seen} == {
        (True, True),
        (False, False),
    }


def test_a_dry_run_estimates_and_sends_nothing(project, provider):
    project.suite(models=[PRICED, "openai-chat/unheard-of", "ollama/m"])
    estimates = project.json("run", "--dry-run", env={"OPENAI_API_KEY": None}).json["estimates"]
    assert [item["requests"] for item in estimates] == [9, 9, 9]
    assert estimates[0]["cost"] == pytest.approx((estimates[0]["input_tokens"] + estimates[0]["output_tokens"]) / 1e4)
    assert [item["cost"] for item in estimates[1:]] == [None, 0]
    assert "Nothing was sent" in project("run", "--dry-run").said
    assert not provider.seen
    assert [path.name for path in project.root.iterdir()] == ["cases"]


def test_max_requests_counts_retries_and_a_second_run_goes_on(project, provider):
    project.suite()
    provider.script = lambda seen: error(500) if len(provider.seen) == 2 else always_right(seen)
    report = project.json("run", "--max-requests", 5, code=3)
    assert (len(provider.seen), report.scores) == (5, [(4, 4, 5)])
    assert "--max-requests 5 is spent" in report.err
    project("run", "--max-requests", 5)


def test_max_cost_counts_requests_in_flight(project, provider):
    project.suite(models=[PRICED], repeats=30)

    def script(_):
        time.sleep(0.05)
        return Say(text="Hi", input_tokens=180)

    provider.script = script
    report = project.json("run", "--max-cost", 0.21, code=3)
    assert len(provider.seen) == 10
    assert report.json["tallies"][0]["cost"] == pytest.approx(0.2)


def test_max_cost_refuses_without_a_price(project, provider):
    project.suite()
    assert "no price is known" in project("run", "--max-cost", 1, code=2).said
    assert not provider.seen


def test_answers_keep_the_price_at_which_they_were_recorded(project, provider):
    project.suite(models=[PRICED, "openrouter/m"])

    def script(seen):
        usage = {"prompt_tokens": 80, "completion_tokens": 20} | ({} if limit_of(seen) else {"cost": 0.5})
        return Http(200, reply_body(seen, always_right(seen)) | {"usage": usage})

    provider.script = script
    project("run")
    project.edit("input: 100", "input: 1")
    assert [tally["cost"] for tally in project.json("replay").json["tallies"]] == pytest.approx([0.09, 4.5])


def test_max_cost_holds_when_replies_suddenly_grow_long(project, provider):
    project.suite(models=[{"model": "anthropic/m", "price": {"input": 3, "output": 15}}], repeats=20)

    def script(seen):
        usage = {"input_tokens": 100, "output_tokens": 20 if len(provider.seen) == 1 else 6000}
        time.sleep(0.05)
        return Http(200, reply_body(seen, always_right(seen)) | {"usage": usage})

    provider.script = script
    assert 0.3 < project.json("run", "--max-cost", 0.5, code=3).json["tallies"][0]["cost"] <= 0.5


def test_a_failure_that_was_billed_counts_against_the_budget(project, provider):
    project.suite(models=[PRICED])
    provider.script = lambda _: Http(200, {"choices": [{"finish_reason": "error"}], "usage": {"cost": 0.04}})
    assert "--max-cost 0.1 is spent" in project("run", "--max-cost", 0.1, code=3).err
    assert len(provider.seen) == 2
