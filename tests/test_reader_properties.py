"""Whatever a skill, a saved request, a log, a table, a config or a ledger holds, there is never a traceback."""

import json
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.jobs.test_import import RECORDS, calling, logged, result, user
from tests.scoring.test_labels import FIND
from tests.support.project import ORDERS, REPOSITORY, tool
from tests.test_properties import VALUES, damaged, seeded
from toolselect.core.location import Location
from toolselect.core.matchers import TESTS, as_written, matches
from toolselect.core.messages import Message
from toolselect.core.model import Model
from toolselect.core.tools import Search, Tool, Toolset
from toolselect.errors import InputError
from toolselect.evaluation.plan import cells_of
from toolselect.files.disk import DISK
from toolselect.jobs.check.job import check
from toolselect.jobs.generated import GeneratedCases
from toolselect.jobs.importing.job import import_cases
from toolselect.jobs.run.job import evaluate
from toolselect.jobs.tune.unfinished import take_back_unfinished
from toolselect.providers import wires
from toolselect.providers.reply import NoAnswer
from toolselect.providers.request import Request
from toolselect.recordings.tuning import read_ledger
from toolselect.reports import render
from toolselect.running.session import Session
from toolselect.suite.context import LoadContext
from toolselect.suite.load import load_suite
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.mcp_config import read_config
from toolselect.suite.tools.mcp_server import resolve_server

few = settings(seeded, max_examples=50)
ADDITIONS = REPOSITORY / "tests/recordings/format-1-additions"
MODELS = ["openai-chat/m", "openai/m", "anthropic/m", "gemini/m", "bedrock/m"]
HELLO = {"models": MODELS, "cases": [{"ask": "Hello", "expect": "none"}]}


@st.composite
def mistyped(draw, text):
    position = draw(st.integers(0, len(text)))
    typed = draw(st.text("-:#&*!|>'\"{}[],<`=$\\\t\r\n a1\0é", max_size=6))
    return text[:position] + typed + text[position + draw(st.integers(0, 12)) :]


@contextmanager
def suite_with(keys, files):
    """The path of a suite in a new folder. A clear error is as good as a result."""
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        for name, content in ({"suite.yaml": yaml.safe_dump(keys)} | files).items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        yield Path(folder, "suite.yaml")


def assert_can_be_sent(path):
    suite = load_suite(path)
    check(path, [], sync=False)
    for cell in cells_of(suite):
        assert json.dumps(wires.build(cell.request().request), allow_nan=False)


FRONT_MATTER = {
    "name": "review",
    "description": "Reviews SQL.",
    "disable-model-invocation": False,
    "metadata": {"a": 1},
}
SKILL = "---\nname: review\ndescription: Use when: SQL\n  is shown.\nargument-hint: [a] [b]\n---\nRead it.\n"


@few
@given(mistyped(SKILL) | damaged(FRONT_MATTER).map(lambda fields: f"---\n{yaml.safe_dump(fields)}---\n"))
def test_a_damaged_skill(text):
    with suite_with(HELLO | {"skills": "skills"}, {"skills/review/SKILL.md": text}) as path:
        assert_can_be_sent(path)


LISTED = "<skill><name>review</name><description>Reviews SQL.</description></skill>"
LOADER = tool("skill", "Loads one.", name={"type": "string", "enum": ["review"]})
HIDDEN = tool("find") | {"defer_loading": True}
LIMIT = {"limit": {"default": 3, "description": "Defaults to 8."}}
REQUESTS = {
    "chat": logged({"role": "system", "content": LISTED}, user("Hi"), calling("skill"), result("Read."), user("Go"))[
        "request"
    ]
    | {"tools": [{"type": "function", "function": LOADER}], "tool_choice": "auto"},
    "responses": {
        "instructions": LISTED,
        "input": [user([{"type": "input_text", "text": "Hi"}])],
        "tools": [
            {"type": "tool_search", "execution": "client", "parameters": {"properties": LIMIT}},
            {"type": "namespace", "name": "depot", "description": "A depot.", "tools": [{"type": "function"} | HIDDEN]},
            {"type": "function"} | LOADER,
        ],
    },
    "anthropic": {
        "system": [{"type": "text", "text": LISTED}],
        "messages": [user([{"type": "text", "text": "Hi"}])],
        "tools": [tool("search_tools", **LIMIT), HIDDEN, LOADER],
        "tool_choice": {"type": "tool", "name": "skill"},
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": LISTED}]},
        "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
        "tools": [{"functionDeclarations": [LOADER]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["skill"]}},
        "generationConfig": {"temperature": 0},
    },
    "bedrock": {
        "system": [{"text": LISTED}],
        "messages": [user([{"text": "Hi"}])],
        "toolConfig": {"tools": [{"toolSpec": LOADER}], "toolChoice": {"any": {}}},
        "inferenceConfig": {"maxTokens": 9},
    },
}


def one_damaged(originals):
    return st.one_of([damaged(original) for original in originals])


@few
@given(one_damaged(REQUESTS.values()))
def test_a_damaged_request_of_an_agent(request_body):
    with suite_with(HELLO | {"agent": {"file": "sent.json"}}, {"sent.json": request_body}) as path:
        assert_can_be_sent(path)


LOGS = [*RECORDS.values(), logged(user("Hi"), calling("get_order", {"id": 7}), result("Sent."))]


@few
@given(one_damaged(LOGS).map(json.dumps) | mistyped(json.dumps([logged()], indent=1)))
@example(json.dumps({"request": {"input": " "}, "response": RECORDS["responses"]["response"]}))
def test_a_damaged_log_gives_no_case_that_does_not_load(log):
    with suite_with({"tools": ORDERS["tools"]}, {"log": log}) as path:
        added = import_cases(load_suite(path, needs_cases=False), [path.with_name("log")]).added
        try:
            assert len(load_suite(path).cases) == added.total()
        except InputError as error:
            pytest.fail(str(error))


TABLE = "# Orders\n\n| ask | expect | tags |\n|---|---|---|\n| Where is `7`? | get_order | a |\n| A \\| b | none | |\n"


@few
@given(mistyped(TABLE))
def test_a_mistyped_table(table):
    with suite_with(ORDERS | {"cases": "table.md"}, {"table.md": table}) as path:
        assert_can_be_sent(path)


CONFIG = {
    "inputs": [{"id": "t", "default": "d"}],
    "servers": {
        "a": {"command": "a", "args": ["${input:t}"], "env": {"T": "${userHome}"}, "envFile": "suite.yaml", "cwd": "."},
        "b": {"url": "http://127.0.0.1/mcp", "headers": {"T": "t"}, "excludeTools": ["x"]},
    },
}
TOML = '[mcp_servers.a]\ncommand = "a"\nargs = ["b"]\ncwd = "."\nenv = {T = 1}\nenv_vars = ["T"]\n'


@few
@given(
    st.tuples(st.just("mcp.json"), damaged(CONFIG).map(json.dumps) | mistyped(json.dumps(CONFIG)))
    | st.tuples(st.just("config.toml"), mistyped(TOML))
)
def test_a_damaged_client_config(file):
    """No server is started."""
    name, text = file
    with suite_with({}, {}) as path:
        config = read_config(text, path.with_name(name))
        context = LoadContext(path=path, files=DISK, sync=False, strict=True)
        for server in config.enabled_names():
            assert resolve_server(SourceSpec({"mcp_config": name, "server": server}), config, context, {}).command


MATCHERS = st.recursive(
    VALUES | st.lists(st.none() | st.integers() | st.text("a1", max_size=2), min_size=2, max_size=2),
    lambda inner: st.dictionaries(st.sampled_from(list(TESTS)), inner, min_size=1, max_size=2),
    max_leaves=2,
)


@few
@given(st.sampled_from(list(FIND["parameters"]["properties"])), MATCHERS, VALUES)
def test_any_matcher_against_any_value(name, wanted, value):
    case = {"ask": "Hi", "expect": {"tool": "find", "with": {name: wanted}}}
    with suite_with({"tools": [FIND], "cases": [case]}, {}) as path:
        pins = load_suite(path).cases[0].labels[0].pins
        assert name in json.loads(as_written(pins))
        assert matches({name: value}, pins) in (True, False)


EDIT = {"tool": "get_order", "parameter": "id", "before": "Old.", "after": ""}
TUNING = {"searched": ["a"], "proofs": [{"id": "a", "tools": ["t"], "sealed": ["b"]}], "applying": [EDIT]}


@few
@given(damaged({"get_order": ["a"]}) | VALUES, damaged(TUNING))
def test_damaged_ledgers(written, tuning):
    files = {
        "suite/drafted.yaml": "# None.",
        "suite/drafted.ledger.json": written,
        "recordings/suite/tuning.json": tuning,
    }
    with suite_with(ORDERS, files) as path:
        suite = load_suite(path)
        with suppress(InputError):
            assert GeneratedCases(suite, "drafted").written == written
        assert take_back_unfinished(suite, read_ledger(suite.recordings)) is suite


SEARCHED = [
    json.loads(line)
    for path in sorted(ADDITIONS.glob("recordings/search/*.jsonl"))
    for line in path.read_text().splitlines()
]


@st.composite
def with_a_damaged_search(draw):
    """In the `searches` of a line, or in a reply that searches."""
    places = []
    for index, line in enumerate(SEARCHED):
        if "searches" in line:
            places.append((index, "searches"))
        if "tool_search" in json.dumps(line.get("body")):
            places.append((index, "body"))
    index, field = draw(st.sampled_from(places))
    line = SEARCHED[index] | {field: draw(damaged(SEARCHED[index][field]))}
    return [*SEARCHED[:index], line, *SEARCHED[index + 1 :]]


@few
@given(with_a_damaged_search())
def test_a_damaged_search_touches_only_its_own_answer(lines):
    keys = yaml.safe_load((ADDITIONS / "cases/search.yaml").read_text())
    with suite_with(keys, {"recordings/suite/a.jsonl": "".join(json.dumps(line) + "\n" for line in lines)}) as path:
        report = evaluate(load_suite(path), Session())
        assert abs(sum(tally.score for tally in report.tallies) - 3) <= 1
        assert render(report, "json")


NATIVE_SEARCHES = {
    "anthropic": {
        "type": "message",
        "stop_reason": "tool_use",
        "content": [
            {"type": "server_tool_use", "id": "s", "name": "tool_search_tool_bm25", "input": {"query": "find"}},
            {
                "type": "tool_search_tool_result",
                "tool_use_id": "s",
                "content": {"tool_references": [{"type": "tool_reference", "tool_name": "find"}]},
            },
            {"type": "tool_use", "id": "c", "name": "find", "input": {}},
        ],
    },
    "openai": {
        "status": "completed",
        "output": [
            {"type": "tool_search_call", "execution": "server", "arguments": {"paths": ["find"]}},
            {"type": "tool_search_output", "tools": [{"type": "namespace", "name": "n", "tools": [{"name": "find"}]}]},
            {
                "type": "tool_search_call",
                "execution": "client",
                "call_id": "s",
                "arguments": {"query": "a", "limit": 1},
            },
            {"type": "function_call", "call_id": "c", "name": "find", "namespace": "n", "arguments": "{}"},
        ],
    },
}


@pytest.mark.parametrize("provider", NATIVE_SEARCHES)
@few
@given(data=st.data())
def test_a_damaged_reply_from_a_providers_search(provider, data):
    hidden = Tool("find", "", {}, Location(Path()), deferred=True)
    request = Request(Model(provider, "m", "m"), "", Toolset((hidden,), search=Search()), (Message("user", "Hi"),))
    assert wires.read(request, 200, NATIVE_SEARCHES[provider]).searches
    with suppress(NoAnswer):
        for search in wires.read(request, 200, data.draw(damaged(NATIVE_SEARCHES[provider]))).searches:
            assert all(isinstance(text, str) for text in (search.query, *search.found))
