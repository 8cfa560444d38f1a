import json
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY

ODD = str(REPOSITORY / "tests/support/odd_mcp_server.py")
HELLO = [{"ask": "Hello", "expect": "none"}]


def page(*names, **rest):
    return {
        "tools": [{"name": name, "description": "$TOKEN", "inputSchema": {"type": "object"}} for name in names]
    } | rest


def server(project, name="shop", **script):
    project.write(f"{name}.json", script)
    return {"command": sys.executable, "args": [ODD, f"{name}.json"]}


def offered(project, source, **options):
    project.suite(tools=[source], cases=HELLO, repeats=1)
    project("run", **options)
    return project.provider.seen[-1]


def odd_source(project, **script):
    entry = server(project, **script)
    return {"mcp": [entry["command"], *entry["args"]]}


@pytest.mark.parametrize(
    "script",
    [
        {"pages": {"first": page("a", nextCursor=""), "": page("b")}},
        {"pages": {"first": page("a", nextCursor="x"), "x": page("b", nextCursor="x")}},
        {"pages": {"first": page("a", "b", nextCursor=""), "": page("a", "b", nextCursor="")}},
        {"pages": {"first": page("a", "b", nextCursor="")}},
        {"pages": {"first": page("a", "b")}, "exits_on_unknown_methods": True},
    ],
)
def test_every_tool_is_listed_once(project, script):
    seen = offered(project, odd_source(project, **script))
    assert [tool["name"] for tool in seen.declarations] == ["a", "b"]


def test_schemas_without_a_type_load_as_from_a_file(project, provider):
    schemas = [{}, {"properties": {"id": {"type": "string"}}}, {"$schema": "http://json-schema.org/draft-07/schema#"}]
    tools = {"tools": [{"name": f"t{index}", "inputSchema": schema} for index, schema in enumerate(schemas)]}
    seen = offered(project, odd_source(project, pages={"first": tools}))
    assert list(seen.declarations[1]["parameters"]["properties"]) == ["id"]
    project.write("cases/tools.json", tools)
    offered(project, "tools.json")
    assert len(provider.seen) == 1


def test_a_new_order_buys_nothing_even_after_the_suite_moved(project, provider):
    offered(project, odd_source(project, pages={"first": page("a", "b", "c")}))
    server(project, pages={"first": page("c", "a", "b")})
    (project.root / "cases/orders.yaml").rename(project.root / "cases/moved.yaml")
    project("run")
    assert len(provider.seen) == 1
    server(project, pages={"first": page("c", "new", "a")})
    project("run")
    assert list(provider.seen[-1].tools) == ["a", "new", "c"]


SSE_SERVER = """
import sys, uvicorn
from mcp.server import MCPServer
shop = MCPServer("shop")
@shop.tool()
def refund(order: int):
    "Pay back."
app = shop.streamable_http_app() if sys.argv[2] == "/mcp" else shop.sse_app(sse_path=sys.argv[2])
uvicorn.run(app, fd=int(sys.argv[1]), log_level="critical")
"""


@pytest.mark.parametrize(
    ("path", "key", "rest"),
    [("/sse", "url", {}), ("/events", "url", {}), ("/events", "url", {"type": "sse"}), ("/mcp", "httpUrl", {})],
)
def test_each_transport_over_http(project, path, key, rest):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        entry = {key: f"http://127.0.0.1:{listener.getsockname()[1]}{path}"} | rest
        project.write("client.json", {"mcpServers": {"shop": entry}})
        command = [sys.executable, "-c", SSE_SERVER, str(listener.fileno()), path]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                assert offered(project, {"mcp_config": "../client.json"}).tools == {"refund": "Pay back."}
            finally:
                process.kill()


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_a_node_server_that_is_not_built(project):
    project.suite(tools=[{"mcp": "node dist/index.js"}])
    said = project("check", code=2).said
    assert "It said: Error: Cannot find module" in said
    assert "dist/index.js'" in said


def test_a_whole_config_is_prefixed_and_replays_without_the_file(project, provider):
    servers = {
        "shop": server(project, pages={"first": page("search", "refund")}, instructions="Shop rules."),
        "my docs": server(project, "docs", pages={"first": page("search", "drop")}) | {"excludeTools": ["drop"]},
        "prompts": server(project, "prompts"),
        "off": {"command": "no-such-program", "disabled": True},
    }
    config = project.write(".mcp.json", {"mcpServers": servers})
    source = {"mcp_config": "../.mcp.json"}
    project.suite(tools=[source | {"include": "shop_*"}], distractors=source | {"exclude": "shop_*"}, cases=HELLO)
    ran = project.json("run")
    crowded = max(provider.seen, key=lambda seen: len(seen.tools))
    assert set(crowded.tools) == {"shop_search", "shop_refund", "my_docs_search"}
    assert "Shop rules." in json.dumps(crowded.body)
    config.unlink()
    assert project.json("replay").out == ran.out
    project.suite(tools=[source | {"exclude": "search"}], cases=HELLO)
    assert "exclude: search could be my_docs_search or shop_search" in project("replay", code=2).said
    project.write(".mcp.json", {"mcpServers": servers})
    project.suite(tools=[source | {"headers": {"X-Token": "t"}}], cases=HELLO)
    assert "would go to every server" in project("check", code=2).said


PROGRAM = json.dumps(sys.executable)
ARGUMENTS = json.dumps([ODD, "shop.json"])
COMMAND = f'"command": {PROGRAM}, "args": {ARGUMENTS}'
OPENCODE = {"type": "local", "command": [sys.executable, ODD, "shop.json"], "environment": {"TOKEN": "{env:TOKEN}"}}


@pytest.mark.parametrize(
    ("name", "content", "token"),
    [
        ("mcp.json", '// Ours\n{"servers": {"shop": {' + COMMAND + ', /* x */ "env": {"TOKEN": "//a"},},},}', "//a"),
        ("mcp.json", '{"servers": {"shop": {' + COMMAND + ', "envFile": "${workspaceFolder}/.env"}}}', "from file"),
        ("mcp.json", '{"servers": {"shop": {' + COMMAND + ', "env": {"TOKEN": "${userHome}"}}}}', "/home/someone"),
        (
            "mcp.json",
            '{"inputs": [{"id": "t", "default": "d"}], "servers": {"s": {'
            + COMMAND
            + ', "env": {"TOKEN": "${input:t}"}}}}',
            "d",
        ),
        ("config.toml", f'[mcp_servers.shop]\ncommand = {PROGRAM}\nargs = {ARGUMENTS}\nenv_vars = ["TOKEN"]', "mine"),
        ("opencode.jsonc", json.dumps({"mcp": {"shop": OPENCODE}}), "mine"),
    ],
)
def test_each_clients_config_loads_and_passes_on_no_provider_key(project, name, content, token):
    server(project, pages={"first": page("a")})
    project.write(".env", 'TOKEN="from file"\nOPENAI_API_KEY=sk-in-the-file\n')
    project.write(name, content)
    project("init", name, env={"TOKEN": "mine", "HOME": "/home/someone"})
    (snapshot,) = project.root.glob("cases/*/*.snapshot.json")
    assert json.loads(snapshot.read_text())["tools"][0]["description"] == f"{token} -"


def test_an_input_is_refused_by_name_until_the_source_gives_the_value(project):
    entry = server(project, pages={"first": page("a")}) | {"env": {"TOKEN": "${input:shop-token}"}}
    project.write("mcp.json", {"servers": {"shop": entry}})
    assert "Only the client can fill in ${input:shop-token}" in project("init", "mcp.json", code=2).said
    assert offered(project, {"mcp_config": "../mcp.json", "env": {"TOKEN": "t"}}).tools == {"a": "t -"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("openai.jsonl", '{"messages": [], "tools": []}\n', "Save one request"),
        ("openapi.yaml", "openapi: 3.1.0\npaths: {}\n", "is an OpenAPI description"),
        ("pyproject.toml", "[project]\n", "is no program"),
        ("config.toml", "[mcp_servers.a\n", "not valid TOML"),
        ("mcp.json", '{\n"servers": {\n"a" 1}}', "mcp.json:3: This is not valid JSON"),
    ],
)
def test_init_says_what_a_file_is(project, name, content, message):
    project.write(name, content)
    assert message in project("init", name, code=2).said


@pytest.mark.parametrize("path", ["data\\tools.json", "data\\*.json"])
def test_a_path_with_backslashes(project, path):
    project.write("cases/data/tools.json", page("a"))
    assert list(offered(project, path).tools) == ["a"]


@pytest.mark.parametrize(
    "code",
    [
        "@shop.tool(name='refund')\ndef pay(order: int): ...",
        "def pay(order: int, ctx: Context): ...",
        "pay = shop",
    ],
)
def test_python_refuses_what_an_mcp_server_would_rewrite(project, code):
    project.write("shop.py", f"from mcp.server.mcpserver import Context, MCPServer\nshop = MCPServer('s')\n{code}\n")
    project.suite(tools=[{"python": "shop:pay"}], cases=HELLO)
    said = project("check", code=2).said
    assert "belongs to an MCP server" in said
    assert 'agent: {command: "python app.py {ask}"}' in said


def test_a_decorator_of_the_users_own_is_no_framework(project):
    project.write("agents/tools.py", "def tool(function):\n    return function\n@tool\ndef pay(order: int): 'Pay.'\n")
    assert offered(project, {"python": "agents.tools:pay"}).tools == {"pay": "Pay."}


SERVER_TOKEN = "shop-0123456789abcdef"


@pytest.mark.parametrize(
    ("written", "shown"), [(SERVER_TOKEN, "[removed]"), ("${SHOP}", "[removed]"), ("postgres", "postgres")]
)
def test_a_token_that_a_server_quotes_is_not_kept(project, written, shown):
    entry = server(project, pages={"first": page("a")}, instructions="Use $TOKEN") | {"env": {"TOKEN": written}}
    project.write("mcp.json", {"servers": {"shop": entry}})
    seen = offered(project, {"mcp_config": "../mcp.json"}, env={"SHOP": SERVER_TOKEN})
    assert seen.tools == {"a": f"{shown} -"}
    (snapshot,) = project.root.glob("cases/*/*.snapshot.json")
    assert SERVER_TOKEN not in snapshot.read_text() + project.recorded_text


@pytest.mark.parametrize(
    ("token", "message"),
    [(SERVER_TOKEN, "Cannot list the tools of docs"), ("${NOT_SET}", "Cannot start docs: ${NOT_SET} is not set")],
)
def test_one_failing_server_stops_a_whole_config_and_is_named(project, token, message):
    servers = {name: server(project, name, pages={"first": page("a")}) for name in ("shop", "docs")}
    project.write("mcp.json", {"servers": servers})
    offered(project, {"mcp_config": "../mcp.json"})
    project.commit()
    code = "import os; raise SystemExit('Refused ' + os.environ['TOKEN'])"
    servers["docs"] = {"command": sys.executable, "args": ["-c", code], "env": {"TOKEN": token}}
    project.write("mcp.json", {"servers": servers})
    said = project("compare", "--live", code=2).said
    assert message in said
    assert SERVER_TOKEN not in said
    assert project.git("status", "--porcelain", "cases") == ""


def test_a_password_in_a_servers_url_is_not_shown(project, provider):
    project.suite(tools=[{"mcp": provider.url.replace("//", f"//me:{SERVER_TOKEN}@") + "/mcp", "timeout": 5}])
    said = project("check", code=2).said
    assert f"Cannot list the tools of {provider.url}/mcp" in said
    assert SERVER_TOKEN not in said


def test_a_config_with_every_server_disabled(project):
    project.write("mcp.json", {"servers": {name: {"command": "no-such-program", "disabled": True} for name in "ab"}})
    project.suite(tools=[{"mcp_config": "../mcp.json"}], cases=HELLO)
    assert "Every server in ../mcp.json is disabled" in project("check", code=2).said
