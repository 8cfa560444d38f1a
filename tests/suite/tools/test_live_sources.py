import json
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY
from tests.support.provider import call, text

SERVER = [sys.executable, str(REPOSITORY / "tests/support/mcp_server.py")]
TOKEN = {"MY_TOKEN": "secret-token-1"}
HELLO = [{"ask": "Hello", "expect": "none"}]


def snapshot(project):
    (path,) = project.root.glob("cases/*/*.snapshot.json")
    return path.read_text()


def test_a_stdio_server_is_paged_gets_no_key_and_is_not_started_by_replay(project, provider):
    project.suite(tools=[{"mcp": SERVER, "env": {"SHOP_TOKEN": "${MY_TOKEN}"}}])
    provider.script = lambda _: call("get_order")
    ran = project.json("run", env=TOKEN)
    assert provider.seen[0].tools == {"get_order": "Look up an order. Keys seen: []"} | {
        "refund_order": "Pay the customer back."
    }
    assert list(provider.seen[0].declarations[0]["parameters"]["properties"]) == ["z", "a"]
    assert ran.json["diagnosis"]["risky"] == []
    assert "secret-token" not in snapshot(project)
    assert project.json("replay").out == project.json("run", "--no-sync").out == ran.out
    assert "${MY_TOKEN} is not set" in project("run", code=2).said


def test_a_provider_key_cannot_be_handed_to_a_server(project):
    project.suite(tools=[{"mcp": SERVER, "env": {"SHOP_TOKEN": "${OPENAI_API_KEY}"}}])
    assert "is a provider's key" in project("check", code=2).said


def test_a_server_over_http_named_in_a_clients_file(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        with subprocess.Popen([*SERVER, str(listener.fileno())], pass_fds=[listener.fileno()]) as server:
            try:
                entry = {"url": url, "headers": {"x-token": "${MY_TOKEN}"}}
                project.write(".mcp.json", {"mcpServers": {"shop": entry, "other": {"command": "no-such-program"}}})
                assert "Cannot list the tools of other" in project("init", ".mcp.json", code=2, env=TOKEN).said
                assert "with 2 tools" in project("init", ".mcp.json", "--server", "shop", env=TOKEN).said
            finally:
                server.kill()
    assert "secret-token" not in snapshot(project)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"mcp": "no-such-program"}, "there is no such program"),
        ({"mcp": [sys.executable, "-c", "raise SystemExit('bad flag')"]}, "It said: bad flag"),
        ({"mcp": [sys.executable, "-c", "import time; time.sleep(60)"], "timeout": 0.5}, "no list in 0.5 s"),
        ({"python": "absent:TOOLS"}, "No module named 'absent'"),
    ],
)
def test_a_source_that_fails_says_why(project, source, message):
    project.suite(tools=[source])
    assert message in project("check", code=2).said
    assert "has no snapshot" in project("replay", code=2).said


def test_snapshot_names_never_change(project):
    project.suite(
        tools=[{"mcp": "uvx mcp-server-git", "env": {"A": "b"}}, {"mcp": ["shop", "serve"]}, {"python": "shop:TOOLS"}]
    )
    said = project("replay", code=2).said
    for name in ["mcp-server-git-d6b0d7.snapshot.json", "mcp-a446f7.snapshot.json", "python-53b8ca.snapshot.json"]:
        assert f"has no snapshot cases/orders/{name}" in said


def test_the_port_of_a_failing_server_is_not_taken_for_a_line(project):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        project.write("cases/orders.yaml", f"tools:\n  - mcp: {url}\n")
        assert f"cases/orders.yaml:2: Cannot list the tools of {url}: " in project("check", code=2).said


@pytest.mark.skipif(not shutil.which("mcp-server-git"), reason="mcp-server-git and mcp-server-time are not on PATH")
def test_real_servers_as_tools_and_as_distractors(project, provider):
    project.suite(tools=[{"mcp": "mcp-server-git"}], distractors=[{"mcp": "mcp-server-time"}], cases=HELLO, repeats=1)
    project("run")
    plain, crowded = sorted((set(seen.tools) for seen in provider.seen), key=len)
    assert {"git_status", "git_commit"} <= plain
    assert crowded - plain == {"get_current_time", "convert_time"}


MODULE = '''
import os
from typing import Annotated, Literal
from pydantic import BaseModel, Field

print("noise")
assert "OPENAI_API_KEY" not in os.environ

def get_order(number: int, detail: Annotated[Literal["short", "full"], Field(description="How much.")] = "short"):
    """Look up an order.

    Args:
        number: The order's number.

    Note: Never use this for refunds.
    """
get_order.read_only = True

def ping():
    """Check the line."""

class Line(BaseModel):
    title: str

class Refund(BaseModel):
    """Pay back."""
    zone: str = Field(description="Where.")
    lines: list[Line] | None = None

TOOLS = [get_order, ping, Refund]
'''


def test_python_functions_and_models(project, provider):
    project.write("src/shop.py", MODULE)
    project.suite(tools=[{"python": "shop:TOOLS"}], cases=HELLO, repeats=1)
    project("run", project.root / "cases/orders.yaml", cwd="/")
    get, ping, refund = provider.seen[0].declarations
    assert get["description"] == "Look up an order.\n\nNote: Never use this for refunds."
    assert get["parameters"] == {
        "type": "object",
        "properties": {
            "number": {"type": "integer", "description": "The order's number."},
            "detail": {"type": "string", "enum": ["short", "full"], "default": "short", "description": "How much."},
        },
        "required": ["number"],
        "additionalProperties": False,
    }
    assert ping["parameters"] == {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    assert (list(refund["parameters"]["properties"]), refund["parameters"]["required"]) == (["zone", "lines"], ["zone"])
    assert refund["parameters"]["$defs"]["Line"]["additionalProperties"] is False
    assert list(refund["parameters"]["$defs"]["Line"]["properties"]) == ["title"]
    assert json.loads(snapshot(project))["tools"][0]["read_only"] is True


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        ("on_done: typing.Callable[[], None]", "cannot express on_done"),
        ("link: socket.socket", "cannot express link"),
        ("number", "The argument number of broken has no type"),
        ("**options: int", "cannot take **options"),
    ],
)
def test_what_json_schema_cannot_express_fails_by_name(project, signature, message):
    project.write("shop.py", f"import socket, typing\ndef broken({signature}): ...\n")
    project.suite(tools=[{"python": "shop:broken"}], cases=HELLO)
    assert message in project("check", code=2).said


def test_an_edit_made_in_code_cannot_pass_as_unchanged(project, provider):
    project.write("shop.py", MODULE)
    project.suite(tools=[{"python": "shop:TOOLS"}], cases=HELLO)
    provider.script = lambda _: text()
    project("run")
    project.commit()
    project.edit("Check the line.", "Check the wire.", "shop.py")
    assert project.json("compare", "--no-sync").json["verdict"] == "unchanged"
    assert [edit["after"] for edit in project.json("compare", code=3).json["edits"]] == ["Check the wire."]
