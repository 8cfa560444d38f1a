"""Real frameworks against the listener, and requests that were captured from real clients."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.provider import text

PROGRAMS = Path(__file__).parent / "agents"
REFUSED = {
    "codex-default": "JavaScript",
    "codex-servers-not-ready": "JavaScript",
    "codex-websocket-turn": "JavaScript",
    "openai-agents-deferred": "has no native tool search",
    "codex-websocket-warmup": "offers no tools",
    "gemini-cli-router": "offers no tools",
    "opencode-title": "offers no tools",
}


@pytest.fixture
def frameworks(project):
    folder = os.environ.get("TOOLSELECT_FRAMEWORKS")
    if not folder:
        pytest.skip("set TOOLSELECT_FRAMEWORKS to a folder with the frameworks in venv/ and node_modules/")
    shutil.copytree(PROGRAMS, project.root, dirs_exist_ok=True)
    (project.root / "node_modules").symlink_to(Path(folder, "node_modules"))
    (project.root / "venv").symlink_to(Path(folder, "venv"))
    (project.root.parent / "home").mkdir()
    project.env["HOME"] = str(project.root.parent / "home")
    return project


@pytest.mark.parametrize(
    ("command", "model", "tools"),
    [
        ("venv/bin/python agents_sdk.py {ask}", "openai/m", ["get_order", "transfer_to_billing"]),
        ("venv/bin/python agents_sdk.py {ask} --billing", "openai/m", ["refund_order"]),
        ("venv/bin/python with_langchain.py {ask} openai:m", "openai-chat/m", ["get_order", "refund_order"]),
        ("venv/bin/python with_langchain.py {ask} anthropic:m", "anthropic/m", ["get_order", "refund_order"]),
        ("venv/bin/python with_pydantic_ai.py {ask} openai:m", "openai/m", ["get_order"]),
        ("venv/bin/python with_pydantic_ai.py {ask} google:m", "gemini/m", ["get_order"]),
        ("venv/bin/python raw_sdk.py {ask} chat", "openai-chat/m", ["get_order"]),
        ("venv/bin/python raw_sdk.py {ask} responses", "openai/m", ["get_order"]),
        ("venv/bin/python raw_sdk.py {ask} anthropic", "anthropic/m", ["get_order"]),
        ("venv/bin/python raw_sdk.py {ask} gemini", "gemini/m", ["get_order"]),
        ("node vercel.mjs {ask} openai", "openai/m", ["get_order"]),
        ("node vercel.mjs {ask} anthropic", "anthropic/m", ["get_order"]),
        ("env GEMINI_URL={url}/v1beta node vercel.mjs {ask} google", "gemini/m", ["get_order"]),
    ],
)
def test_a_framework_is_captured_and_its_cases_are_sent(frameworks, provider, command, model, tools):
    frameworks("init", "--agent", command)
    frameworks.edit("cases:\n", "cases:\n  - {ask: Hello there, expect: none}\n", "cases/agent.yaml")
    report = frameworks.json("run", "--no-sync")
    assert (report.json["tallies"][0]["model"], report.scores) == (model, [(3, 3, 0)])
    assert list(provider.seen[0].tools) == tools
    assert b"You h" in provider.seen[0].raw


def texts_of(value):
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in ("tools", "client_metadata", "internal_chat_message_metadata_passthrough"):
                yield from texts_of(item)
    elif isinstance(value, list):
        for item in value:
            yield from texts_of(item)
    elif isinstance(value, str) and len(value) > 80:
        yield value


def test_every_capture_is_sent_whole_or_refused_with_its_cause(project, provider, shared):
    provider.script = lambda _: text()
    captures = sorted((shared / "agents/captures").rglob("*.json"))
    assert len(captures) > len(REFUSED)
    for capture in captures:
        cases = [{"ask": f"A question for {capture.stem}", "expect": "none"}]
        project.suite(agent={"file": str(capture)}, tools=None, system=None, cases=cases, repeats=1)
        if capture.stem in REFUSED:
            assert REFUSED[capture.stem] in project("run", code=2).said
            continue
        project("run")
        [seen] = provider.take()
        sent = [turn["content"] or "" for turn in seen.turns]
        assert cases[0]["ask"] in sent
        assert b"Where is parcel PX-17?" not in seen.raw
        for part in texts_of(json.loads(capture.read_text())):
            lines = [line for line in part.splitlines() if line.strip()]
            # A few lines hold an id or an address, which is masked.
            assert sum(line in "\n".join(sent) for line in lines) >= 0.95 * len(lines), capture.stem


def test_python_refuses_a_function_that_pydantic_ai_renames(frameworks):
    source = (
        "from pydantic_ai import Agent\nagent = Agent()\n@agent.tool_plain(name='refund')\ndef pay(order: int): ...\n"
    )
    frameworks.write("shop.py", source)
    frameworks.suite(tools=[{"python": "shop:pay"}])
    [packages] = frameworks.root.glob("venv/lib/*/site-packages")
    if packages.parent.name != f"python{sys.version_info.major}.{sys.version_info.minor}":
        pytest.skip("the frameworks are installed for another Python")
    said = frameworks("check", code=2, env={"PYTHONPATH": str(packages)}).said
    assert "belongs to pydantic-ai" in said
    assert 'agent: {command: "python app.py {ask}"}' in said
