"""The limits in docs/suites.md, each under a cap on memory."""

import pytest

from tests.support.provider import calls

MEMORY_CAP = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))"
SUITE = "cases/orders.yaml"
TEXT = "x" * (1 << 20)
HEAD = "tools: [{name: t}]\nmodels: [openai-chat/m]\nrepeats: 1\n"


def refusal(project, *arguments):
    said = project(*arguments, prelude=MEMORY_CAP, code=2).said
    assert project.provider.seen == []
    return said


def huge_file(project, name):
    """It is sparse, so it takes no room."""
    with project.write(name, "").open("ab") as stream:
        stream.truncate(4 << 30)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("history", f"[&a {{user: {TEXT}}}{', *a' * 99}]"),
        ("results", f"{{t: {{json: [&a {TEXT}{', *a' * 99}]}}}}"),
    ],
    ids=["history", "results"],
)
def test_what_aliases_expand(project, key, value):
    project.write(SUITE, f"{HEAD}cases: [{{ask: Hi, expect: t, steps: 2, {key}: {value}}}]")
    assert f"{key} passes the limit of 32 MB" in refusal(project, "run")


def test_a_turn_too_large_to_record_is_not_bought(project, provider):
    provider.script = lambda _: calls(*"t" * 65)
    project.write(SUITE, f"{HEAD}cases: [{{ask: Hi, expect: t, steps: 2, goal: stop, results: {{t: {TEXT}}}}}]")
    assert "passes the limit of 64 MB" in project("run", prelude=MEMORY_CAP, code=2).said
    assert len(provider.seen) == len(project.stored) == 1
    assert project.json("replay", code=3).outcomes


def test_many_large_skills(project):
    first = project.write("cases/skills/0/SKILL.md", f"---\ndescription: A skill.\n---\n{TEXT * 4}")
    for number in range(1, 500):
        (first.parents[1] / str(number)).mkdir()
        (first.parents[1] / str(number) / "SKILL.md").hardlink_to(first)
    project.suite(skills="skills")
    assert "SKILL.md files pass the limit of 64 MB" in refusal(project, "run")


@pytest.mark.parametrize(
    ("name", "keys", "arguments", "message"),
    [
        ("cases/log.jsonl", {"cases": "log.jsonl"}, ["run"], "toolselect import SUITE cases/log.jsonl"),
        ("cases/log.json.gz", {"cases": "log.json.gz"}, ["run"], "toolselect import SUITE cases/log.json.gz"),
        ("cases/table.md", {"cases": "table.md"}, ["run"], "limit of 32 MB"),
        ("cases/skills/a/SKILL.md", {"skills": "skills"}, ["run"], "limit of 32 MB"),
        ("cases/mcp.json", {"tools": {"mcp_config": "mcp.json"}}, ["run"], "limit of 32 MB"),
        ("cases/sent.json", {"agent": {"file": "sent.json"}, "system": None}, ["run"], "limit of 32 MB"),
        (".env", {}, ["run", "--env-file", ".env"], "limit of 128 KB"),
        ("cases/orders/drafted.ledger.json", {}, ["draft", "--writer", "openai-chat/m"], "limit of 32 MB"),
        ("recordings/orders/tuning.json", {}, ["tune", "--writer", "openai-chat/m"], "limit of 32 MB"),
    ],
)
def test_a_huge_file(project, name, keys, arguments, message):
    project.suite(**keys)
    project.write("cases/orders/drafted.yaml", "# Emptied.\n")
    huge_file(project, name)
    assert message in refusal(project, *arguments)


def test_a_huge_snapshot_of_an_agent_is_made_again(project):
    project.write("cases/sent.json", {"model": "m", "input": "Hi", "tools": [{"type": "function", "name": "t"}]})
    project.suite(agent={"file": "sent.json"}, system=None)
    huge_file(project, "cases/orders/agent.snapshot.json")
    assert "limit of 32 MB" in refusal(project, "replay")
    assert "Saved what the agent sends" in project("check", prelude=MEMORY_CAP).said


@pytest.mark.parametrize(
    ("name", "content", "keys", "message"),
    [
        ("t.md", "|ask|expect|\n|-|-|\n" + "|a|b|\n" * 400_000, {"cases": "t.md"}, "limit of 200,000 lines"),
        ("c.toml", "a = " + "[" * 100_000, {"tools": {"mcp_config": "c.toml"}}, "not valid TOML"),
    ],
    ids=["cells", "nesting"],
)
def test_a_small_file_that_is_costly_to_parse(project, name, content, keys, message):
    project.write(f"cases/{name}", content)
    project.suite(**keys)
    assert message in refusal(project, "run")
