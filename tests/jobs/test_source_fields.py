"""Whatever a source shows to a model is in the key and is compared, and the rest is named."""

import json
import sys

import pytest

from tests.support.project import ORDERS, REPOSITORY, always_right, tool
from tests.support.provider import call
from toolselect.jobs.compare.base import load_base
from toolselect.recordings.keys import completeness_mark
from toolselect.running.session import Session
from toolselect.suite.load import load_suite

GET, REFUND = ({key: one[key] for key in ("name", "description", "parameters")} for one in ORDERS["tools"])
SERVER = {
    "mcp": [sys.executable, str(REPOSITORY / "tests/support/mcp_server.py")],
    "env": {"SHOP_TOKEN": "secret-token-1"},
}
SYSTEM = ORDERS["system"]
GOOD, BAD = "Look an order up first.", "Always refund first."
EXAMPLES = [{"id": 7}]
TEXT = {"type": "string"}
UPGRADE = "an upgrade of toolselect now sends"


def misled(seen):
    if seen.ask.startswith("Where") and BAD in prompt(seen):
        return call("refund_order")
    return always_right(seen)


def prompt(seen):
    return seen.turns[0]["content"]


def prompts(provider):
    return {prompt(seen) for seen in provider.take()}


def edits(report):
    return [(edit["subject"], edit["what"], edit["before"], edit["after"]) for edit in report.json["edits"]]


def with_file(project, content):
    project.write("cases/tools.json", content)
    project.suite(tools="tools.json")


def suite_of(project):
    return load_suite(project.root / "cases/orders.yaml")


def base_of(project):
    return load_base(suite_of(project), "HEAD", Session())


def snapshot_of(project):
    (path,) = project.root.glob("cases/*/*.snapshot.json")
    return path


def as_first_released(project):
    """Takes out what 0.1.0 did not write: the marks in the recordings, and the key in the snapshots."""
    for path in project.recordings:
        lines = {json.loads(line)["id"]: line for line in path.read_text().splitlines(keepends=True)}
        marks = {completeness_mark(blob_id).id for blob_id in lines}
        path.write_text("".join(line for blob_id, line in lines.items() if blob_id not in marks))
    for path in project.root.glob("cases/*/*.snapshot.json"):
        path.write_text(json.dumps({"tools": json.loads(path.read_text())["tools"]}, indent=2) + "\n")


def anthropic(one):
    return {"name": one["name"], "description": one["description"], "input_schema": one["parameters"]}


def mcp(one):
    return {"name": one["name"], "description": one["description"], "inputSchema": one["parameters"]}


@pytest.fixture
def committed(project, provider):
    provider.script = misled
    with_file(project, [GET, REFUND])
    project("run")
    project.commit()
    provider.take()
    return project


@pytest.fixture
def served(project, provider):
    """A committed suite whose server has no instructions."""
    provider.script = misled
    project.suite(tools=[SERVER])
    project("run")
    project.commit()
    provider.take()
    return project


@pytest.mark.parametrize(
    ("written", "field", "value"),
    [
        (GET | {"input_examples": EXAMPLES}, "input_examples", EXAMPLES),
        (anthropic(GET) | {"input_examples": EXAMPLES}, "input_examples", EXAMPLES),
        ({"type": "function", "function": GET, "input_examples": EXAMPLES}, "input_examples", EXAMPLES),
        ({"type": "function", "function": GET | {"input_examples": EXAMPLES}}, "input_examples", EXAMPLES),
        (GET | {"defer_loading": True}, "defer_loading", True),
        (anthropic(GET) | {"defer_loading": True}, "defer_loading", True),
        ({"type": "function", "function": GET, "defer_loading": True}, "defer_loading", True),
        ({"type": "function", **GET, "output_schema": TEXT}, "output_schema", TEXT),
        ({"functionDeclarations": [GET | {"response": {"type": "STRING"}}]}, "output_schema", TEXT),
        ({"functionDeclarations": [GET | {"responseJsonSchema": TEXT}]}, "output_schema", TEXT),
        ({"function_declarations": [GET | {"response_json_schema": TEXT}]}, "output_schema", TEXT),
    ],
)
def test_a_new_field_is_an_edit_and_is_not_put_down_to_the_upgrade(committed, written, field, value):
    with_file(committed, [written, REFUND])
    said = committed("replay", code=3).said
    assert f"{field} of get_order changed" in said
    assert "upgrade" not in said
    assert edits(committed.json("compare", code=3)) == [("get_order", field, "", json.dumps(value))]


def test_what_no_model_sees_and_what_is_not_set_leave_the_key_alone(committed):
    unseen = {"title": "Get", "outputSchema": TEXT, "annotations": {"title": "Get"}, "_meta": {"a": 1}}
    unset = {"defer_loading": False, "input_examples": [], "allowed_callers": ["direct"], "output_schema": None}
    with_file(committed, {"instructions": None, "tools": [mcp(GET) | unseen, {"type": "function"} | REFUND | unset]})
    assert committed.json("compare").json["verdict"] == "unchanged"
    assert suite_of(committed).unsent == ()


def test_an_example_in_yaml_is_typed_as_its_schema_asks(project):
    project.write(
        "cases/shop/tools.yaml",
        "- {name: get_order, parameters: {properties: {v: {type: string}, n: {type: integer}}},\n"
        "   input_examples: [{v: 1.10, n: 7}]}\n- {name: refund_order}\n",
    )
    project.suite(tools="shop/tools.yaml")
    project("run")
    assert '"input_examples":[{"n":7,"v":"1.10"}]' in project.recorded_text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([GET | {"input_examples": ["order 7"]}], "input_examples of get_order must list arguments"),
        ([GET | {"defer_loading": "yes"}], "defer_loading must be true or false"),
        ([GET | {"response": "text"}], "response of get_order must be a JSON Schema"),
        ({"instructions": ["a"], "tools": [GET]}, "instructions for a list of tools must be text"),
    ],
)
def test_a_miswritten_field_is_refused(project, content, message):
    with_file(project, content)
    assert message in project("check", code=2).said


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: {"instructions": text, "tools": [mcp(GET), mcp(REFUND)]},
        lambda text: {"jsonrpc": "2.0", "id": 1, "result": {"instructions": text, "tools": [mcp(GET), mcp(REFUND)]}},
        lambda text: [{"type": "namespace", "name": "shop", "description": text, "tools": [GET, REFUND]}],
    ],
)
def test_instructions_in_a_file_are_sent_and_judged(project, provider, saved):
    provider.script = misled
    with_file(project, saved(GOOD))
    project("run")
    assert prompts(provider) == {f"{SYSTEM}\n\n{GOOD}"}
    project.commit()
    with_file(project, saved(BAD))
    is_namespace = isinstance(saved(BAD), list)
    cause = "the namespace of get_order and refund_order" if is_namespace else "the server instructions"
    assert f"{cause} changed" in project("replay", code=3).said
    report = project.json("compare", "--live", code=1)
    assert (edits(report), report.moved) == ([("", "instructions", GOOD, BAD)], [("where", "worse")])
    assert "[-Look an order up-] {+Always refund+} first." in project("compare", code=1).said


def test_adding_instructions_to_a_server_is_a_judged_edit(served):
    assert json.loads(snapshot_of(served).read_text())["instructions"] is None
    served.write("instructions.txt", BAD)
    report = served.json("compare", "--live", code=1)
    assert edits(report) == [("", "instructions", "", BAD)]
    assert base_of(served).notes == []
    assert suite_of(served).snapshots == (snapshot_of(served),)


def test_instructions_can_be_turned_off(served, provider):
    served.write("instructions.txt", BAD)
    served.suite(tools=[SERVER | {"instructions": False}])
    assert served.json("compare").json["verdict"] == "unchanged"
    served.commit()
    served.suite(tools=[SERVER])
    assert edits(served.json("compare", "--no-sync", code=3)) == [("", "instructions", "", BAD)]


def test_a_distractors_instructions_are_sent_only_in_its_condition(project, provider):
    project.write("instructions.txt", GOOD)
    project.suite(tools=[tool("ping")], distractors=[SERVER], cases=[{"ask": "Hello", "expect": "none"}], repeats=1)
    project("run")
    assert {len(seen.tools): prompt(seen) for seen in provider.seen} == {1: SYSTEM, 3: f"{SYSTEM}\n\n{GOOD}"}


def test_instructions_are_stored_once_and_pruned_only_when_out_of_use(committed):
    for text in (BAD, GOOD):
        with_file(committed, {"instructions": text, "tools": [GET, REFUND]})
        committed("run")
    committed("prune", "--yes", "--force")
    assert (committed.recorded_text.count(GOOD), committed.recorded_text.count(BAD)) == (1, 0)
    assert committed.json("replay").scores == [(9, 9, 0)]


def test_pruning_keeps_the_sign_that_recordings_are_complete(committed):
    committed("run", "--fresh")
    committed("prune", "--yes", "--force")
    with_file(committed, {"instructions": GOOD, "tools": [GET, REFUND]})
    assert [gap["reason"] for gap in committed.json("replay", code=3).json["missing"]] == [
        "the server instructions changed"
    ]


def test_an_upgrade_is_named_as_the_cause_until_the_answers_are_recorded_again(committed):
    as_first_released(committed)
    assert committed.json("replay").scores == [(9, 9, 0)]
    tools = [GET | {"input_examples": EXAMPLES}, REFUND | {"defer_loading": True}]
    with_file(committed, {"instructions": GOOD, "tools": tools})
    committed.commit()
    cause = f"{UPGRADE} the input_examples of get_order, defer_loading of refund_order and the server instructions"
    assert cause in committed("replay", code=3).said
    assert cause in committed("check", code=None).said
    assert cause in base_of(committed).notes[0]
    assert edits(committed.json("compare", code=3)) == []

    committed.edit("money back", "cash back", "cases/tools.json")
    assert f"the description of refund_order changed, and {cause}" in committed("replay", code=3).said
    committed.edit("cash back", "money back", "cases/tools.json")
    assert committed.json("compare", "--live").json["verdict"] == "unchanged"

    committed.edit(GOOD, BAD, "cases/tools.json")
    committed.edit('"id": 7', '"id": 8', "cases/tools.json")
    (gap,) = committed.json("replay", code=3).json["missing"]
    assert gap["reason"] == "the input_examples of get_order changed and the server instructions changed"


def test_a_new_source_is_not_put_down_to_the_upgrade(committed):
    as_first_released(committed)
    committed.suite(tools=["tools.json", {"instructions": GOOD, "tools": [tool("ping") | {"defer_loading": True}]}])
    assert [gap["reason"] for gap in committed.json("replay", code=3).json["missing"]] == ["ping was added"]


def test_an_old_snapshot_of_a_server_without_instructions_stays_valid(served, provider):
    as_first_released(served)
    served.commit()
    assert served.json("replay").scores == served.json("run").scores == [(9, 9, 0)]
    assert not provider.seen
    assert served.git("diff", "--numstat").split()[:2] == ["1", "0"]
    assert served.json("compare").json["verdict"] == "unchanged"


@pytest.mark.parametrize("env", [{}, {"LOG_LEVEL": "debug"}])
def test_the_first_arrival_of_instructions_is_no_edit(served, provider, env):
    as_first_released(served)
    served.write("instructions.txt", BAD)
    served.commit()
    assert served.json("replay").scores == [(9, 9, 0)]
    served.suite(tools=[SERVER | {"env": SERVER["env"] | env}])
    assert f"{UPGRADE} the server instructions" in served("check", code=None).said
    report = served.json("compare", "--live")
    assert (report.json["verdict"], edits(report)) == ("unchanged", [])
    assert prompts(provider) == {f"{SYSTEM}\n\n{BAD}"}
    assert "was saved before an upgrade of toolselect" in base_of(served).notes[0]


def test_a_new_server_beside_an_old_snapshot_is_a_judged_edit(served):
    as_first_released(served)
    served.commit()
    served.suite(tools=[SERVER, {"instructions": BAD, "tools": [tool("ping")]}])
    assert ("", "instructions", "", BAD) in edits(served.json("compare", "--live", code=1))


def test_a_snapshots_new_name_hides_nothing(served):
    served.suite(tools=[SERVER | {"env": SERVER["env"] | {"SHOP_INSTRUCTIONS": BAD}}])
    assert "has no snapshot" in served("compare", "--no-sync", code=2).said
    assert edits(served.json("compare", "--live", code=1)) == [("", "instructions", "", BAD)]


@pytest.mark.parametrize("option", [{"exclude": "ping"}, {"include": "*_order"}])
def test_a_filter_hides_nothing(committed, option):
    pinging = {"instructions": GOOD, "tools": [anthropic(tool("ping", "Pings.")) | {"allowed_callers": ["code"]}]}
    with_file(committed, [GET, REFUND, pinging])
    committed.commit()
    committed.suite(tools=[{"file": "tools.json"} | option])
    report = committed.json("compare", code=3)
    assert edits(report) == [("", "instructions", GOOD, ""), ("ping", "removed", "Pings.", "")]
    assert suite_of(committed).unsent == ()


def request(**fields):
    return {"model": "m", "tools": [GET, REFUND], **fields}


@pytest.mark.parametrize(
    ("saved", "subject"),
    [
        (lambda v: [GET | {"allowed_callers": [v]}, REFUND], "allowed_callers of get_order"),
        (lambda v: [{"function": GET, "allowed_callers": [v]}, REFUND], "allowed_callers of get_order"),
        (lambda v: [GET | {"behavior": v}, REFUND], "behavior of get_order"),
        (lambda v: [anthropic(GET) | {"future_hint": v}, REFUND], "future_hint of get_order"),
        (lambda v: [GET, REFUND, {"type": "web_search", "search_context_size": v}], "web_search"),
        (lambda v: [GET, REFUND, {"type": "custom", "custom": {"name": "sql", "description": v}}], "sql"),
        (lambda v: [GET, REFUND, {"type": "tool_search", "description": v, "parameters": {}}], "tool_search"),
        (lambda v: [{"functionDeclarations": [GET, REFUND], "retrieval": {"a": v}}], "retrieval in a tools file"),
        (lambda v: {"toolConfig": {"tools": [GET, REFUND], "toolChoice": {v: {}}}}, "toolChoice in a tools file"),
        (lambda v: request(tool_choice=v), "tool_choice in a tools file"),
        (lambda v: request(toolConfig={"functionCallingConfig": {"mode": v}}), "toolConfig in a tools file"),
        (lambda v: request(system=v), "the system prompt (system) in a tools file"),
        (lambda v: request(instructions=v), "the system prompt (instructions) in a tools file"),
        (
            lambda v: request(messages=[{"role": "developer", "content": v}]),
            "the system prompt (messages) in a tools file",
        ),
    ],
)
def test_what_cannot_be_sent_is_named_and_so_is_an_edit_to_it(committed, saved, subject):
    with_file(committed, saved("one"))
    replayed = committed.json("replay")
    assert replayed.scores == [(9, 9, 0)]
    assert subject in replayed.err
    (sentence,) = suite_of(committed).unsent
    assert sentence.startswith(f"toolselect does not send {subject}: ")

    def changes():
        return [sentence.partition(",")[0] for sentence in base_of(committed).unsent_changes]

    assert changes() == [f"The change adds {subject}"]
    committed.commit()
    assert changes() == []
    with_file(committed, saved("two"))
    assert changes() == [f"The change edits {subject}"]
    with_file(committed, [GET, REFUND])
    assert changes() == [f"The change removes {subject}"]
