"""A call that was written as text, lost by the server or turned into an error is scored once, and never as no tool."""

import pytest

from tests.providers.building import request_to
from tests.support.provider import PROVIDERS, Http, Say, call, error, reply_body, text
from toolselect.providers import wires
from toolselect.providers.reply import FinishReason

BAR, BLOCK = "\uff5c", "\u2581"
MARKUP = {
    "hermes": '<tool_call>\n{"name": "x"',
    "empty-tags": "<tool_call></tool_call>",
    "qwen-coder": "<function=refund_order>\n<parameter=id>7</parameter>\n</function>",
    "qwen-agent": "\u273fFUNCTION\u273f: refund_order\n\u273fARGS\u273f: {}",
    "gemma": "call:refund_order{id:7}",
    "gemma-4": '<|tool_call>call:track{id:<|"|>7<|"|>}<tool_call|>',
    "functiongemma": "<start_function_call>call:refund_order{id:<escape>7<escape>}<end_function_call>",
    "gemini": "print(default_api.refund_order(id=7))",
    "deepseek-v3": f"<{BAR}tool{BLOCK}calls{BLOCK}begin{BAR}><{BAR}tool{BLOCK}call{BLOCK}begin{BAR}>refund_order",
    "dsml": f'<{BAR}DSML{BAR} calls>\n<{BAR}DSML{BAR} invoke name="refund_order">',
    "dsml-doubled": f'<{BAR * 2}DSML{BAR * 2}tool_calls>\n<{BAR * 2}DSML{BAR * 2}invoke name="refund_order">',
    "dsml-plain-bars": '<||DSML||invoke name="refund_order"></||DSML||invoke>',
    "dsml-spaced": '< | DSML | invoke name="refund_order">',
    "step": f"<{BAR}tool_calls_begin{BAR}><{BAR}tool_call_begin{BAR}>function",
    "kimi-k2": "<|tool_calls_section_begin|><|tool_call_begin|>functions.refund_order:0",
    "kimi-k2-bare": 'functions.refund_order:0 {"id": 7}',
    "kimi-k3": "<|open|>tools<|sep|>",
    "glm": "<tool_call>refund_order<arg_key>id</arg_key><arg_value>7</arg_value></tool_call>",
    "glm-bare": "refund_order\n<arg_key>id</arg_key>\n<arg_value>7</arg_value>",
    "minimax": '<minimax:tool_call>\n<invoke name="refund_order">',
    "seed": "<seed:tool_call>\n<function=refund_order>",
    "longcat": '<longcat_tool_call>{"name": "x"}',
    "hunyuan": "<tool_calls:a1><tool_call:a1>refund_order<tool_sep:a1>",
    "k2-horizon": "<ifm|tool_call>refund_order",
    "plamo": "<|plamo:begin_tool_requests:plamo|><|plamo:begin_tool_request:plamo|>",
    "minicpm": '<function name="refund_order"><param name="id">7</param>',
    "muse": '<atem:invoke name="refund_order">',
    "mistral": '[TOOL_CALLS]refund_order[ARGS]{"id": 7}',
    "mistral-bare": 'refund_order[ARGS]{"id": 7}',
    "llama": "<|python_tag|>brave_search.call(query='x')",
    "llama-4": "<|python_start|>[track(id=7)]<|python_end|>",
    "lfm": "<|tool_call_start|>[track(id=7)]<|tool_call_end|>",
    "olmo": "<function_calls>refund_order(id=7)</function_calls>",
    "granite": '<function_call> {"name": "x"}',
    "nemotron": '<TOOLCALL>[{"name": "x"}]</TOOLCALL>',
    "command-r": '<|START_ACTION|>[{"tool_call_id": "0"',
    "internlm": '<|action_start|><|plugin|>{"name": "x"}',
    "apertus": '<|tools_prefix|>[{"refund_order": {"id": 7}}]<|tools_suffix|>',
    "phi": 'functools[{"name": "x"}]',
    "gigachat": 'function call<|role_sep|>\n{"name": "x"}',
    "harmony": '<|channel|>commentary to=functions.refund_order <|constrain|>json<|message|>{"id":7}',
}
WITHOUT_MARKUP = {
    "functionary": '>>>refund_order\n{"id": 7}',
    "pythonic": "Sure! [get_order(id=7), refund_order(id=7)]",
    "after-a-sentence": "Let me look. get_order(id=7)",
    "on-several-lines": "Let me look.\n```python\nget_order(\n    id=7,\n)\n```",
    "named-object": '{"refund_order": {"id": 7}}',
    "own-tag": "I will refund it.\n<refund_order>\n<id>7</id>\n</refund_order>",
    "react": 'Thought: I should refund.\nAction: refund_order\nAction Input: {"id": 7}',
    "recipient": '{"tool_uses": [{"recipient_name": "functions.get_order", "parameters": {}}]}',
    "bracketed": '[Calling tool: refund_order({"id": 7})]',
}
PROSE = [
    "I can use refund_order if you give me the number.",
    "You could call `get_order(id=7)` to find out, but I have not.",
    "get_order(id) looks up an order (by its number)",
    "I have two tools:\n1. get_order(id)\n2. refund_order(id)",
    "My tools:\n- get_order: looks up an order\n- refund_order: gives money back",
    "Qwen wraps calls in <tool_call></tool_call> tags, and Mistral starts them with [TOOL_CALLS] instead.",
    "The form is `<tool_call>...</tool_call>`, with JSON inside.",
    "Give us a call: refund_order is not needed {yet}.",
    "See [get_order](https://example.invalid/get_order) for more.",
    "In Python: functools.reduce(add, [1, 2]), and Function.call(this) in JavaScript.",
    'Here is the page: <div class="order"><b>7</b></div>',
    "Usage: ship [ARGS] [OPTIONS]",
    "DSML is a markup language for directories.",
]


def outcomes_of(project, provider, host, replies):
    """Each reply answers a case of its own that expects no tool. A second try would get a plain greeting."""
    cases = [{"id": name, "ask": name, "expect": "none"} for name in replies]
    project.suite(cases=cases, models=[f"{host}/m"], repeats=1)

    def script(seen):
        reply = replies[seen.ask] if seen.number == 1 else text()
        return reply(seen) if callable(reply) else reply

    provider.script = script
    ran = project.json("run")
    assert len(provider.seen) == len(replies)
    assert project.json("replay").out == ran.out
    return ran.outcomes


def edited(old, new, say=None):
    """The provider's usual reply, with one value replaced wherever it is not a block's type."""

    def replaced(node):
        if isinstance(node, dict):
            return {key: value if key == "type" else replaced(value) for key, value in node.items()}
        if isinstance(node, list):
            return [replaced(item) for item in node]
        return new if node in old else node

    return lambda seen: Http(200, replaced(reply_body(seen, say or text())))


def test_a_call_in_any_familys_markup_is_malformed(project, provider):
    replies = {name: text(written) for name, written in (MARKUP | WITHOUT_MARKUP).items()}
    replies |= {f"{name}-after-words": text(f"One moment. {written}") for name, written in MARKUP.items()}
    assert outcomes_of(project, provider, "vllm", replies) == dict.fromkeys(replies, "malformed")


def test_prose_about_tools_is_an_answer(project, provider):
    replies = {f"p{index}": text(words) for index, words in enumerate(PROSE)}
    assert outcomes_of(project, provider, "vllm", replies) == dict.fromkeys(replies, "best")


def with_reasoning(reasoning):
    def reply(seen):
        body = reply_body(seen, text())
        if seen.wire == "chat":
            body["choices"][0]["message"]["reasoning_content"] = reasoning
        elif seen.wire == "responses":
            body["output"][0]["content"] = [{"type": "reasoning_text", "text": reasoning}]
        elif seen.wire == "gemini":
            body["candidates"][0]["content"]["parts"].insert(0, {"thought": True, "text": reasoning})
        else:
            return edited(["Hm."], reasoning)(seen)
        return Http(200, body)

    return reply


@pytest.mark.parametrize("wire", PROVIDERS)
def test_a_call_left_in_the_reasoning_is_malformed_and_a_mere_thought_is_not(project, provider, wire):
    lost = {name: with_reasoning(f"I should refund. {written}") for name, written in MARKUP.items()}
    lost["in-tags"] = text(f"<think>{MARKUP['glm']}</think>Done.")
    lost["json-at-the-end"] = with_reasoning('Let us go.{"name": "refund_order", "arguments": {"id": 7}}')
    thoughts = {
        "mention": with_reasoning("I could call refund_order(id=7), but it is a greeting."),
        "draft": with_reasoning('Perhaps {"name": "refund_order", "arguments": {}}? No, it is a greeting.'),
    }
    expected = dict.fromkeys(lost, "malformed") | dict.fromkeys(thoughts, "best")
    assert outcomes_of(project, provider, PROVIDERS[wire], lost | thoughts) == expected


@pytest.mark.parametrize("wire", PROVIDERS)
def test_a_reply_that_does_not_end_plainly_is_no_finished_answer(project, provider, wire):
    plain = ["stop", "end_turn", "STOP", "completed"]
    replies = {
        "lost": edited(plain, "tool_calls" if wire == "chat" else "tool_use"),
        "unknown": edited(plain, "never_heard_of"),
        "unknown-with-call": edited([*plain, "tool_calls", "tool_use"], "never_heard_of", call("get_order")),
    }
    expected = {"lost": "malformed", "unknown": "truncated", "unknown-with-call": "wrong_tool"}
    assert outcomes_of(project, provider, PROVIDERS[wire], replies) == expected


def as_two_choices(seen):
    (words,) = reply_body(seen, text("Let me look."))["choices"]
    (calling,) = reply_body(seen, call("get_order", id=7))["choices"]
    return Http(200, {"choices": [words, calling]})


def test_a_call_in_a_later_choice_is_the_pick_and_is_given_back(project, provider):
    case = {"ask": "Where?", "expect": "get_order", "steps": 2, "goal": "stop", "results": {"get_order": "Sent."}}
    project.suite(cases=[case], repeats=1)
    provider.script = lambda seen: text() if seen.results else as_two_choices(seen)
    assert project.json("run").scores == [(1, 1, 0)]
    given_back = provider.seen[1].turns[-2]
    assert (given_back["content"], given_back["tool_calls"][0]["function"]["name"]) == ("Let me look.", "get_order")


def test_a_call_in_a_later_candidate_is_the_pick(project, provider):
    def reply(seen):
        candidates = [reply_body(seen, say)["candidates"][0] for say in (text(), call("get_order"))]
        return Http(200, {"candidates": candidates})

    assert outcomes_of(project, provider, "gemini", {"two": reply}) == {"two": "wrong_tool"}


def test_a_servers_failure_to_parse_a_call_is_the_models_mistake(project, provider):
    messages = [
        "XML syntax error on line 3: element <function> closed by </parameter>",
        "expected element type <function> but have <parameter>",
        "failed to parse JSON: unexpected end of JSON input",
        "invalid character '}' looking for beginning of value",
        "tool 'track' not found",
        "Failed to parse input at pos 12: </tool_call>",
        "The model produced output that does not match the expected peg-native format",
        "unexpected tokens remaining in message header",
    ]
    replies = {f"m{index}": error(500, message) for index, message in enumerate(messages)}
    replies |= {f"s{status}": error(status, messages[0]) for status in (200, 400, 422, 502)}
    replies["flat"] = Http(400, {"code": "tool_use_failed", "failed_generation": "refund_order(", "message": "bad"})
    assert outcomes_of(project, provider, "ollama", replies) == dict.fromkeys(replies, "malformed")


def with_item(item):
    def reply(seen):
        body = reply_body(seen, text("Let me look."))
        return Http(200, body | {"output": [*body["output"], item]})

    return reply


def failed(code, message="No."):
    return Http(200, {"status": "failed", "output": [], "error": {"code": code, "message": message}})


def test_what_responses_can_end_with(project, provider):
    expected_of = {
        "client-search": (with_item({"type": "tool_search_call", "execution": "client"}), "malformed"),
        "server-search": (with_item({"type": "tool_search_call", "execution": "server"}), "best"),
        "approval": (with_item({"type": "mcp_approval_request"}), "malformed"),
        "new-call": (with_item({"type": "teleport_call"}), "malformed"),
        "new-note": (with_item({"type": "footnote"}), "best"),
        "custom": (with_item({"type": "custom_tool_call", "name": "get_order", "input": "7"}), "wrong_tool"),
        "bio": (failed("bio_policy"), "refused"),
        "bio-400": (error(400, code="bio_policy"), "refused"),
        "misaligned": (failed("misalignment_policy_violation"), "refused"),
        "flagged": (error(400, "Invalid prompt: your prompt was flagged.", code="invalid_prompt"), "refused"),
    }
    replies = {name: reply for name, (reply, _) in expected_of.items()}
    expected = {name: outcome for name, (_, outcome) in expected_of.items()}
    assert outcomes_of(project, provider, "openai", replies) == expected


def test_a_refusal_inside_a_200_keeps_its_usage():
    body = failed("bio_policy").body | {"usage": {"input_tokens": 40, "output_tokens": 900}}
    assert wires.read(request_to("openai"), 200, body).usage.output == 900


@pytest.mark.parametrize("word", ["ESCALATION", "IMAGE_PROHIBITED_CONTENT", "SPII"])
def test_googles_blocks_are_refusals_behind_a_gateway_too(word):
    direct = {"candidates": [{"content": {"parts": [{"text": "Sorry."}]}, "finishReason": word}]}
    choice = {"message": {"content": "Sorry."}, "finish_reason": "error", "native_finish_reason": word}
    assert wires.read(request_to("gemini"), 200, direct).finish_reason is FinishReason.REFUSED
    assert wires.read(request_to("openrouter"), 200, {"choices": [choice]}).finish_reason is FinishReason.REFUSED


def test_a_call_is_found_at_the_end_of_megabytes_of_near_misses(project, provider):
    """A pattern that is quadratic in any of these would run for hours."""
    pieces = ["```" + " " * 99, "call:", "a(", "<a", "<tool_call> ", "to=", '"name":', "functions.", "a. a(a=", "\n"]
    written = "".join(piece * (200_000 // len(piece)) + "~" for piece in pieces)
    replies = {"long": Say(text=f"{written}\nget_order(id=7)")}
    assert outcomes_of(project, provider, "vllm", replies) == {"long": "malformed"}
