import pytest

from tests.support.project import tool
from tests.support.provider import Say
from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.providers.reply import call
from toolselect.scoring.arguments import check_arguments

GROUP = {"type": "object", "properties": {"status": {"enum": ["open", "closed"]}}, "required": ["status"]}
SCHEMA = {
    "type": "object",
    "properties": {
        "run": {"type": "string"},
        "race": {"type": "boolean", "nullable": True},
        "limit": {"type": "integer", "minimum": 1},
        "groups": {"type": "array", "items": {"$ref": "#/$defs/group"}},
        "main": {"anyOf": [{"$ref": "#/$defs/group"}, {"type": "null"}]},
        "free": {"type": "object"},
        "open": {"type": "object", "properties": {"a": {}}, "additionalProperties": True},
        "loop": {"$ref": "#/$defs/loop"},
    },
    "required": ["run"],
    "$defs": {"group": GROUP, "loop": {"$ref": "#/$defs/loop"}},
}


def problems(arguments, schema=SCHEMA):
    return [str(found) for found in check_arguments(call("t", arguments, ""), Tool("t", "", schema, Location("", 1)))]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"race": None, "free": {"x": 1}, "open": {"b": 1}, "main": None, "loop": 1}, None),
        ({"run": 5}, "run: 5 has the wrong type; wanted string"),
        ({"limit": 0}, "limit: 0 breaks minimum; wanted minimum: 1"),
        (
            {"groups": [{"status": "x"}]},
            'groups[0].status: "x" is not an allowed value; wanted one of "open" or "closed"',
        ),
        ({"main": {}}, 'main.status: missing; wanted one of "open" or "closed"'),
        ({"main": 3}, "main: 3 has the wrong type; wanted object with status or null"),
        ({"groups": [{"status": "open", "x": 1}]}, "groups[0].x: unknown field; wanted only status"),
    ],
)
def test_each_problem_has_a_path_and_the_shape_wanted(arguments, expected):
    assert problems({"run": "x"} | arguments) == ([expected] if expected else [])


def test_broken_json_says_where():
    assert problems('{"run": , "race": true}') == [
        'arguments: the JSON breaks at line 1, column 9, in {"run": , "race": true}; wanted an object'
    ]
    assert problems("[1]") == ["arguments: [1] is not a JSON object; wanted an object"]


@pytest.mark.parametrize("nothing", ["", "null", "{}", {}, None])
def test_every_form_of_no_arguments(nothing):
    assert problems(nothing) == ["run: missing; wanted string"]


def test_a_tool_without_arguments_takes_no_fields():
    assert problems({"x": 1}, {"type": "object", "properties": {}}) == ["x: unknown field; wanted no fields"]


def test_fields_declared_across_allof_are_known():
    parts = {"allOf": [{"$ref": "#/$defs/group"}, {"properties": {"b": {}}}], "$defs": {"group": GROUP}}
    assert problems({"status": "open", "b": 1}, parts) == []


def test_older_drafts_unions_and_nullable_enumerations():
    tagged = [{"properties": {"k": {"const": tag}, field: {}}, "required": [field]} for tag, field in ("am", "bn")]
    fields = {
        "size": {"type": "number", "minimum": 0, "exclusiveMinimum": True},
        "mode": {"type": "string", "enum": ["a"], "nullable": True},
    }
    assert problems({"size": 0, "mode": None}, {"properties": fields})[0].startswith("size: 0 breaks")
    assert problems({"size": 1, "mode": None, "x": 1}, {"properties": fields, "required": ["x"]}) == []
    assert problems({"x": {"k": "b"}}, {"properties": {"x": {"oneOf": tagged}}}) == ["x.n: missing; wanted a value"]


def test_problems_are_tallied_beside_the_score_and_a_remote_ref_is_never_fetched(project, provider):
    fetched = []
    provider.pages = type("Pages", (), {"get": lambda _, path, default: fetched.append(path) or default})()
    remote = tool("get_order", id={"type": "integer"}, other={"$ref": f"{provider.url}/schema.json"})
    project.suite(tools=[remote], cases=[{"ask": "Where?", "expect": "get_order"}], repeats=1)
    provider.script = lambda _: Say([("get_order", {"id": "seven", "other": 1})])
    report = project.json("run").json
    assert (report["tallies"][0]["score"], report["tallies"][0]["answers_with_argument_problems"]) == (1, 1)
    assert report["answers"][0]["argument_problems"] == [
        {"path": "id", "problem": '"seven" has the wrong type', "wanted": "integer"}
    ]
    assert not fetched
