"""Mistakes that look like outages, outages that look like answers, and shapes that are neither."""

import pytest

from tests.providers.building import request_to
from tests.support.project import tool
from tests.support.provider import RESET, Http, Say, call, error, text
from toolselect.providers import wires
from toolselect.providers.reply import Usage
from toolselect.providers.text_calls import is_written_call


def one_case(project, provider_name, expect="none"):
    project.suite(cases=[{"id": "only", "ask": "Hi", "expect": expect}], models=[f"{provider_name}/m"], repeats=1)


def choice(finish, message=None, **more):
    return Http(200, {"choices": [{"finish_reason": finish, "message": message or {"content": ""}, **more}]})


def candidate(finish, **more):
    return Http(200, {"candidates": [{"content": {}, "finishReason": finish}], **more})


@pytest.mark.parametrize(
    ("host", "reply", "outcome"),
    [
        ("openai-chat", choice("stop", {"content": "Hello.", "tool_calls": []}), "best"),
        ("openai-chat", choice("never_heard_of", {"content": "Hello."}), "truncated"),
        ("openai-chat", choice("function_call", {"function_call": {"name": "get_order"}}), "wrong_tool"),
        (
            "mistral",
            choice("stop", {"tool_calls": [{"function": {"name": "get_order", "arguments": {}}}]}),
            "wrong_tool",
        ),
        ("openrouter", choice("error", native_finish_reason="MALFORMED_FUNCTION_CALL"), "malformed"),
        ("groq", error(400, code="tool_use_failed", failed_generation='get_order{"id":7}</function>'), "malformed"),
        ("groq", error(400, code="output_parse_failed"), "malformed"),
        ("openrouter", error(400, metadata={"raw": '{"error": {"code": "tool_use_failed"}}'}), "malformed"),
        ("ollama", Http(500, {"error": "error parsing tool call: " + "1" * 300_000}), "malformed"),
        ("vllm", choice("stop", {"content": "<think>So the user"}), "truncated"),
        ("azure", error(400, code="content_filter"), "refused"),
        ("ollama", Http(500, {"error": "error parsing tool call: raw='{'"}), "malformed"),
        ("llamacpp", error(500, "Failed to parse tool call arguments as JSON"), "malformed"),
        ("gemini", candidate("MALFORMED_FUNCTION_CALL"), "malformed"),
        ("gemini", candidate("MAX_TOKENS"), "truncated"),
        ("gemini", candidate("STOP"), "empty"),
        ("anthropic", Http(200, {"content": [], "stop_reason": "schema_enforcement_failed"}), "malformed"),
        ("bedrock", Http(200, {"output": {}, "stopReason": "malformed_tool_use"}), "malformed"),
        ("bedrock", Http(424, {"message": "Model produced invalid sequence as part of ToolUse."}), "malformed"),
    ],
)
def test_what_the_model_did_is_scored_once(project, provider, host, reply, outcome):
    one_case(project, host)
    provider.script = lambda seen: reply if seen.number == 1 else text()
    assert project.json("run").outcomes == {"only": outcome}
    assert len(provider.seen) == 1


@pytest.mark.parametrize(
    ("host", "reply"),
    [
        ("openrouter", Http(200, {"error": {"code": 502, "message": "upstream closed"}})),
        ("openrouter", Http(200, {"choices": []})),
        ("openrouter", choice("error", {"content": "Part"}, error={"code": 503, "message": "gone"})),
        ("openrouter", error(402, headers={"retry-after": "0.1"})),
        ("deepseek", choice("insufficient_system_resource")),
        ("openai", Http(200, {"status": "failed", "error": {"code": "server_error", "message": "x"}, "output": []})),
        ("openai", Http(200, {"status": "queued", "error": None, "output": []})),
        ("openai", error(400, headers={"x-should-retry": "true"})),
        ("anthropic", error(529, type="overloaded_error")),
        ("gemini", error(429, "You exceeded your current quota", details=[{"quotaId": "PerMinute"}])),
        ("bedrock", Http(424, {"message": "The model failed."})),
        ("openai-chat", Http(200, "<html>Just a moment</html>")),
        ("openai-chat", Http(200, '{"choices": [{"mess')),
        ("openai-chat", Http(502, "<html>Bad gateway</html>")),
        ("openai-chat", RESET),
        ("vllm", choice("aborted", {"content": "Let me"})),
        ("openai-chat", error(429, headers={"retry-after": "Wed, 21 Oct 99999 07:28:00 GMT"})),
    ],
)
def test_an_outage_is_retried_and_never_recorded(project, provider, host, reply):
    one_case(project, host, "get_order")
    provider.script = lambda seen: reply if seen.number == 1 else call("get_order")
    assert project.json("run").scores == [(1, 1, 0)]
    assert (len(provider.seen), len(project.stored)) == (2, 1)


@pytest.mark.parametrize(
    ("host", "body"),
    [
        *((host, {"answer": "Hello."}) for host in ("openai-chat", "openai", "anthropic", "gemini", "bedrock")),
        ("openai-chat", choice("stop", {"content": "Hi", "toolCalls": [{"name": "get_order"}]}).body),
        ("gemini", {"candidates": [{"content": {"parts": [{"text": "Hi"}, {"function_call": {"name": "x"}}]}}]}),
    ],
)
def test_an_unknown_shape_is_an_error_and_not_no_tool(project, provider, host, body):
    one_case(project, host)
    provider.script = lambda _: Http(200, body)
    report = project.json("run", code=3)
    assert report.scores == [(0, 0, 1)]
    assert "a shape that toolselect does not know" in report.err
    assert not project.recordings


@pytest.mark.parametrize(
    ("written", "is_call"),
    [
        ('<tool_call>\n{"name": "x"', True),
        ("<function=get_order>{}</function>", True),
        ('[TOOL_CALLS][{"name": "get_order"}]', True),
        ('```json\n{"name": "track", "arguments": {}}\n```', True),
        ('Sure. {"name": "get_order", "parameters": {"id": 7}}', True),
        ("[get_order(id=7)]", True),
        ("Let me look.\n\nget_order(id=7)", True),
        ('{"name": "Ada", "age": 36}', False),
        ("Models wrap calls in a <tool_call> tag, which servers parse.", False),
        ("get_order(id) would look it up, if you gave me the number.", False),
        ("print(7)", False),
    ],
)
def test_a_call_written_as_text(written, is_call):
    assert is_written_call(written, {"get_order"}) is is_call


@pytest.mark.parametrize(
    ("host", "body", "usage"),
    [
        ("gemini", {"usageMetadata": {"promptTokenCount": 40, "thoughtsTokenCount": 63}}, Usage(40, 0, 0, 63)),
        (
            "anthropic",
            {"content": [], "type": "message", "usage": {"input_tokens": 5, "cache_read_input_tokens": 90}},
            Usage(95, 90),
        ),
        (
            "xai",
            {**choice("stop").body, "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 19}},
            Usage(10, 0, 0, 9),
        ),
        (
            "azure",
            {**choice("stop").body, "usage": {"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 12}}},
            Usage(10, 10),
        ),
    ],
)
def test_tokens_mean_the_same_everywhere(host, body, usage):
    assert wires.read(request_to(host), 200, body).usage == usage


def long_tools():
    return [tool("get_order"), *(tool(f"t{index}", "one two three four five six " * 30) for index in range(40))]


@pytest.mark.parametrize("host", ["ollama", "openai-chat"])
def test_a_cut_prompt_yields_no_score(project, provider, host):
    project.suite(tools=long_tools(), cases=[{"ask": "Hi", "expect": "none"}], models=[f"{host}/m"])
    provider.script = lambda _: Say(text="Hello.", input_tokens=2050)
    report = project.json("run", code=3)
    assert (report.scores, len(provider.seen), project.recordings) == ([(0, 0, 3)], 1, [])
    assert "cut the prompt" in report.err
    assert "OLLAMA_CONTEXT_LENGTH=" in report.err


@pytest.mark.parametrize(("tokens", "code"), [(600, 3), (599, 0)])
def test_ollama_is_asked_for_its_context_so_that_a_slight_cut_shows(project, provider, tokens, code):
    one_case(project, "ollama")
    provider.pages["/api/ps"] = Http(200, {"models": [{"name": "m:latest", "context_length": 600}]})
    body = choice("stop", {"content": "Hi"}).body | {"system_fingerprint": "fp_ollama"}
    provider.script = lambda _: Http(200, body | {"usage": {"prompt_tokens": tokens}})
    assert ("cut the prompt" in project("run", code=code).err) == bool(code)


def test_a_server_that_drops_most_of_each_schema_is_not_accused(project, provider):
    padded = tool("get_order")
    padded["parameters"]["$defs"] = {f"d{index}": {"description": "word " * 200} for index in range(50)}
    project.suite(tools=[padded], cases=[{"ask": "Hi", "expect": "none"}], models=["ollama/m"])
    provider.script = lambda _: Say(text="Hello.", input_tokens=256)
    assert project.json("run").scores == [(3, 3, 0)]


@pytest.mark.parametrize(("context", "tokens", "condition", "code"), [(2048, 1026, "", 3), (3016, 1510, "no-", 0)])
def test_a_cut_to_half_the_context_is_told_from_a_prompt_of_that_size(
    example, provider, context, tokens, condition, code
):
    provider.pages["/api/ps"] = Http(200, {"models": [{"name": "m", "context_length": context}]})
    body = choice("stop", {"content": "Hi"}).body | {"system_fingerprint": "fp_ollama"}
    provider.script = lambda _: Http(200, body | {"usage": {"prompt_tokens": tokens}})
    outcome = example("run", "--model", "ollama/m", f"--{condition}distractors", code=code)
    assert ("cut the prompt" in outcome.err) == bool(code)
