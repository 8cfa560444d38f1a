import json

import pytest

from tests.support.project import tool
from tests.support.provider import text

SCHEMA = {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "integer"}}, "required": ["z"]}
UPPER = {"type": "OBJECT", "properties": {"z": {"type": "STRING"}, "a": {"type": "INTEGER"}}, "required": ["z"]}
NAMED = {"name": "get", "description": "Gets."}
HELLO = [{"ask": "Hello", "expect": "none"}]


def offered(project, provider, tools):
    project.suite(tools=tools, cases=HELLO, repeats=1)
    provider.script = lambda _: text()
    outcome = project("run")
    return provider.take()[0].declarations, outcome.err


@pytest.mark.parametrize("suffix", ["json", "yaml"])
@pytest.mark.parametrize(
    "content",
    [
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [NAMED | {"inputSchema": SCHEMA, "futureKey": 1}]}},
        {"model": "m", "messages": [], "tools": [{"type": "function", "function": NAMED | {"parameters": SCHEMA}}]},
        [{"type": "function", **NAMED, "parameters": SCHEMA, "strict": False}, {"type": "web_search"}],
        [NAMED | {"input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}],
        {"tools": [{"function_declarations": [NAMED | {"parameters": UPPER}]}, {"googleSearch": {}}], "toolConfig": {}},
        {"toolConfig": {"tools": [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}]}},
    ],
)
def test_every_spelling_gives_the_same_tool(project, provider, content, suffix):
    project.write(f"cases/shop/tools.{suffix}", content)
    declarations, _ = offered(project, provider, f"shop/tools.{suffix}")
    assert json.dumps(declarations) == json.dumps([NAMED | {"parameters": SCHEMA}])


def test_globs_filters_and_inline_tools_mix_in_order(project, provider):
    project.write("cases/shop/b.yaml", [tool("b_one"), tool("b_two"), tool("other")])
    project.write("cases/shop/a.json", [tool("a_one")])
    sources = [tool("inline"), {"file": "shop/*.*", "include": ["a_*", "b_*"], "exclude": "*_two"}]
    assert [one["name"] for one in offered(project, provider, sources)[0]] == ["inline", "a_one", "b_one"]
    project.edit("b_*", "b_on")
    assert "b_on matches no tool. Did you mean b_one?" in project("run", code=2).said


def test_real_catalogues_lose_nothing(project, provider, shared):
    for path in sorted((shared / "data/toolsets").glob("*.mcp.json")):
        declarations, notes = offered(project, provider, str(path))
        written = [one for one in json.loads(path.read_text())["tools"] if one["name"] != "ui_get"]
        assert json.dumps([one["parameters"] for one in declarations]) == json.dumps(
            [t["inputSchema"] for t in written]
        )
        assert ("Skipped ui_get" in notes) == path.name.startswith("github")


@pytest.mark.parametrize(
    ("name", "size", "skipped"),
    [
        ("korean-assistant.openai", 25, None),
        ("customer-service.anthropic", 3, None),
        ("movies.gemini", 3, None),
        ("assistant.bedrock", 8, None),
        ("edge/server-tool.anthropic", 4, "tool_search_tool_bm25"),
        ("edge/cache-point.bedrock", 2, "cachePoint"),
        ("edge/no-args-empty-description.gemini", 2, None),
        ("edge/json-schema-refs.gemini", 1, None),
    ],
)
def test_real_files_in_other_spellings(project, provider, shared, name, size, skipped):
    declarations, notes = offered(project, provider, str(shared / f"data/toolsets/{name}.json"))
    assert len(declarations) == size
    assert {one["parameters"]["type"] for one in declarations} == {"object"}
    assert f"Skipped {skipped}" in notes if skipped else "Skipped" not in notes
