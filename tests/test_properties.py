"""Any input gives a right result or a clear error, never a traceback."""

import copy
import json
import random
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from tests.support.project import REPOSITORY
from tests.support.provider import PROVIDERS, Say, Seen, reply_body
from toolselect.core.location import Location
from toolselect.core.messages import Message, ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.errors import InputError
from toolselect.evaluation.plan import cells_of
from toolselect.jobs.check.job import check
from toolselect.jobs.run.job import evaluate
from toolselect.providers import wires
from toolselect.providers.redaction import Redactor
from toolselect.providers.reply import NoAnswer, call
from toolselect.providers.request import RecordedTurn, Request
from toolselect.reports import render
from toolselect.running.session import Session
from toolselect.scoring.arguments import check_arguments
from toolselect.suite.load import load_suite

FIRST = REPOSITORY / "tests/recordings/format-1"
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
WORDS = st.sampled_from(
    [
        *("name", "type", "tool", "with", "file", "properties", "enum", "$ref", "anyOf", "allOf", "items"),
        *("required", "error", "none", "object", "call", "user", "json"),
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=6)
    | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@st.composite
def damaged(draw, original):
    value = copy.deepcopy(original)
    for _ in range(draw(st.integers(1, 2))):
        if places := list(slots(value)):
            parent, key = places[draw(st.integers(0, len(places) - 1))]
            if draw(st.integers(0, 4)):
                parent[key] = draw(VALUES)
            else:
                del parent[key]
    return value


def read_suite(text):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        path = Path(folder, "suite.yaml")
        path.write_text(text, errors="replace")
        check(path, [], sync=False)
        for cell in cells_of(load_suite(path)):
            assert json.dumps(wires.build(cell.request().request), allow_nan=False)
            assert cell.case.expected


@seeded
@given(damaged(yaml.safe_load((FIRST / "cases/first.yaml").read_text())))
def test_a_damaged_suite(suite):
    read_suite(yaml.safe_dump(suite))


@seeded
@given(st.integers(0, 900), st.integers(0, 20), st.text("-:#&*!|>'\"{}[],?<\t\n a1\\\0é", max_size=6))
def test_a_mistyped_suite(position, length, typed):
    text = (FIRST / "cases/first.yaml").read_text()
    read_suite(text[:position] + typed + text[position + length :])


@seeded
@given(st.text(min_size=1).filter(str.strip))
def test_any_request_is_read_as_written(ask):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "suite.yaml")
        path.write_text(yaml.safe_dump({"tools": [], "cases": [{"ask": ask, "expect": "none"}]}))
        assert load_suite(path).cases[0].ask == ask


@pytest.mark.parametrize("wire", PROVIDERS)
@seeded
@given(data=st.data(), status=st.sampled_from([200, 200, 200, 400, 429, 500]))
def test_a_damaged_reply(wire, data, status):
    request = Request(Model(PROVIDERS[wire], "m", "m"), "", Toolset(()), (Message("user", "Hi"),))
    path, sent = wires.build(request)
    good = reply_body(Seen(path, {}, json.dumps(sent), 0), Say([("get", {"id": 1}), ("put", {})], "Hm"))
    failed = {"error": {"code": "tool_use_failed", "message": "m", "failed_generation": "{}", "metadata": {}}}
    body = Redactor([]).body(request.model, data.draw(damaged(good) | damaged(failed) | VALUES), b"")
    with suppress(NoAnswer):
        reply = wires.read(request, status, body)
        assert all(json.dumps(made.name)[1:-1] in json.dumps(body) for made in reply.calls)
        assert min(astuple(reply.usage)[:4]) >= 0
        if reply.calls and status == 200 and not body.get("error"):
            turn = RecordedTurn(reply, body, (ToolResult("ok"),) * len(reply.calls))
            assert wires.build(Request(request.model, "", request.toolset, request.messages, None, (turn,)))


SCHEMA = {
    "properties": {"name": {"enum": [1]}, "tool": {"anyOf": [{"$ref": "#"}, {"type": "array", "items": {"const": 1}}]}},
    "required": ["name"],
}


@seeded
@given(damaged(SCHEMA), st.dictionaries(WORDS, VALUES))
def test_any_arguments_against_any_schema(schema, arguments):
    problems = check_arguments(call("t", arguments, ""), Tool("t", "", schema, Location(Path())))
    assert all(problem.problem and problem.wanted for problem in problems)


LINES = [line for path in FIRST.glob("recordings/first/*") for line in path.read_text().splitlines()]


def replayed(lines):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "recordings/first").mkdir(parents=True)
        for index in range(3):
            Path(folder, f"recordings/first/{index}.jsonl").write_text("\n".join([*lines[index::3], ""]))
        Path(folder, "first.yaml").write_text((FIRST / "cases/first.yaml").read_text())
        return evaluate(load_suite(Path(folder, "first.yaml")), Session())


@settings(seeded, max_examples=150)
@given(data=st.data(), index=st.integers(0, len(LINES) - 1))
def test_a_damaged_line_is_refused_or_touches_only_its_own_answer(data, index):
    line = json.dumps(data.draw(damaged(json.loads(LINES[index]))))
    try:
        result = replayed([*LINES[:index], line, *LINES[index + 1 :]])
    except InputError as error:
        assert f"{index % 3}.jsonl:{index // 3 + 1}:" in str(error)
    else:
        assert abs(sum(tally.score for tally in result.tallies) - 35) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_scores_do_not_depend_on_the_order_of_arrival(seed):
    shuffled = random.Random(seed).sample(LINES, len(LINES))
    assert render(replayed(shuffled), "json") == render(replayed(LINES), "json")
