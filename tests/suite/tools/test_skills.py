"""Skills: how they are read, offered, scored, checked, compared, drafted and tuned."""

import json
import sys

import pytest

from tests.jobs.test_tune import TUNE, many_cases
from tests.support.project import ORDERS, tool
from tests.support.provider import PROVIDERS, Say, call, text

SQL = "Review a SQL migration for locks."
NOTES = "Write release notes."
CASES = [
    {"id": "sql", "ask": "Is this migration safe?", "expect": "skill:sql-review"},
    {"id": "notes", "ask": "What shipped?", "expect": "skill:release-notes"},
]


def write_skill(project, name, description, folder="skills", more=""):
    content = f"---\nname: {name}\ndescription: {description}\n{more}---\n\n# Steps\nThe body of {name}.\n"
    return project.write(f"{folder}/{name}/SKILL.md", content)


@pytest.fixture
def skilled(project, provider):
    write_skill(project, "sql-review", SQL)
    write_skill(project, "release-notes", NOTES)
    provider.script = lambda seen: call("skill", name="sql-review")
    project.suite(skills="../skills", tools=None, cases=CASES, repeats=1)
    return project


def prompt(seen):
    return seen.turns[0]["content"]


@pytest.mark.parametrize("wire", PROVIDERS)
def test_skills_are_listed_in_the_prompt_and_picked_through_one_tool(skilled, provider, wire):
    skilled.suite(skills="../skills", cases=CASES, repeats=1, models=[f"{PROVIDERS[wire]}/m"])
    report = skilled.json("run")
    assert report.outcomes == {"sql": "best", "notes": "wrong_tool"}
    assert {answer["picked"] for answer in report.json["answers"]} == {"skill:sql-review"}
    seen = provider.seen[0]
    assert list(seen.tools) == ["get_order", "refund_order", "skill"]
    assert SQL.encode() in seen.raw and b"The body of" not in seen.raw
    diagnosis = report.json["diagnosis"]
    [confusion] = diagnosis["confusions"]
    assert (confusion["wanted"], confusion["picked"]) == ("skill:release-notes", "skill:sql-review")
    assert confusion["places"] == ["skills/release-notes/SKILL.md:3", "skills/sql-review/SKILL.md:3"]
    assert {row["tool"]: row["recall"] for row in diagnosis["tools"]} == {
        "skill:release-notes": 0,
        "skill:sql-review": 1,
    }
    assert diagnosis["risky"] == []


@pytest.mark.parametrize(
    "reply",
    [call("skill", name="other"), call("skill"), call("skill", name=["sql-review"]), call("skill:sql-review")],
)
def test_a_call_that_loads_no_skill_earns_nothing(skilled, provider, reply):
    provider.script = lambda seen: reply
    assert set(skilled.json("run").outcomes.values()) == {"unknown_tool"}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff---\r\nname: sql-review\r\ndescription: 'Use when: a table <locks>'\r\n---\r\nBody",
        "\n--- \nname: sql-review\ndescription: Use when: a table <locks>\n---",
        "---\ndescription: >\n  Use when:\n  a table <locks>\nmetadata:\n  version: 1\n---\n---\n",
        "---\nname: sql-review\ndescription: Use when: a\n  table <locks>\nlicense: MIT\n---\n",
        "---\nargument-hint: [file] [line]\ndescription: 'Use when: a table <locks>'\nglobs:\n- *.sql\n---\n",
    ],
)
def test_a_skill_as_people_write_it(skilled, provider, content):
    skilled.write("skills/sql-review/SKILL.md", content)
    assert skilled.json("run").outcomes["sql"] == "best"
    assert "<description>Use when: a table &lt;locks></description>" in prompt(provider.seen[0])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("# No front matter", "SKILL.md:1: A skill starts with its name and description"),
        ("---\nname: sql-review\n---\n", "has no description"),
        ("---\nname: sql-review\ndescription: Close issue #42\n---\n", "SKILL.md:3: YAML reads the rest"),
        ("---\nname: sql-review\ndescription: [a, b]\n---\n", "must be text"),
        ("---\nname: release-notes\ndescription: Twice.\n---\n", "skill:release-notes is repeated"),
    ],
)
def test_a_broken_skill_is_named(skilled, content, said):
    skilled.write("skills/sql-review/SKILL.md", content)
    assert said in skilled("run", code=2).said


def test_what_is_no_skill_for_the_model_is_left_out(skilled, provider):
    write_skill(skilled, "deploy", "Deploy it.", more="disable-model-invocation: true\n")
    write_skill(skilled, "undo", "Undo it.", more='disable-model-invocation: "true"\n')
    (skilled.root / "skills/loop").symlink_to(".")
    write_skill(skilled, "example", "An example.", folder="skills/sql-review/assets")
    write_skill(skilled, "nested", "In a group.", folder="skills/team")
    skilled.write("skills/broken/SKILL.md", "nothing")
    skilled.suite(skills={"skills": "../skills", "exclude": "broken"}, tools=None, cases=CASES)
    assert "Skipped deploy" in skilled("run").said
    names = provider.seen[0].declarations[0]["parameters"]["properties"]["name"]["enum"]
    assert names == ["release-notes", "sql-review", "nested"]


def test_mistakes_in_the_suite(skilled):
    skilled.suite(skills="../nowhere", cases=CASES)
    assert "There is no SKILL.md in ../nowhere" in skilled("run", code=2).said
    skilled.suite(skills="../skills", tools=[tool("skill")], cases=CASES)
    assert "skill is the name of the tool that loads skills" in skilled("run", code=2).said
    skilled.suite(skills="../skills", cases=[{"ask": "Hi", "expect": "skill:sql-reveiw"}])
    assert "skill:sql-review" in skilled("run", code=2).said


@pytest.mark.parametrize("source", ["../others", {"skills": "../others"}, [{"skills": "../others", "include": "l*"}]])
def test_skills_as_distractors(skilled, provider, source):
    write_skill(skilled, "lint", "Lint it.", folder="others")
    provider.script = lambda seen: call("skill", name="lint" if "Lint it." in prompt(seen) else "sql-review")
    skilled.suite(skills="../skills", tools=None, distractors=source, cases=CASES[:1], repeats=1)
    answers = skilled.json("run").json["answers"]
    assert [(answer["condition"], answer["outcome"]) for answer in answers] == [
        ("plain", "best"),
        ("distractors", "distractor"),
    ]


def test_a_set_of_distractors_may_still_be_called_skills(project):
    project.write("cases/more.json", [tool("ping")])
    project.suite(distractors={"skills": "more.json"})
    assert [tally["condition"] for tally in project.json("run").json["tallies"]] == ["plain", "skills"]


def test_never_history_and_steps(skilled, provider):
    history = [{"user": "Check it."}, {"call": "skill:sql-review", "result": "Loaded."}]
    cases = [
        {"id": "banned", "ask": "Banned", "expect": "get_order", "never": "skill"},
        {"id": "on", "ask": "On", "expect": "get_order", "accept": "sql-review", "steps": 2},
        {"id": "past", "history": history, "expect": "get_order"},
    ]
    provider.script = lambda seen: call("get_order") if seen.results else call("skill", name="sql-review")
    skilled.suite(skills="../skills", cases=cases, repeats=1)
    report = skilled.json("run")
    assert report.outcomes == {"banned": "forbidden", "on": "second_choice", "past": "best"}
    assert report.json["answers"][1]["path"] == ["skill:sql-review", "get_order"]
    later = {seen.ask: seen for seen in provider.seen if seen.results}
    assert later["On"].results == ["# Steps\nThe body of sql-review."]
    function = later["Check it."].turns[2]["tool_calls"][0]["function"]
    assert function == {"name": "skill", "arguments": '{"name": "sql-review"}'}


def test_init_and_check(project):
    write_skill(project, "sql-review", SQL, folder=".agents/skills")
    write_skill(project, "Long--Name", "Word " * 220, folder=".agents/skills")
    assert "with 2 skills" in project("init", ".agents/skills").said
    assert "skills:\n  - ../.agents/skills\n" in (project.root / "cases/skills.yaml").read_text()
    said = project("check").said
    assert "bad-skill" in said and "1,099 characters" in said and "lower-case" in said


def test_compare_judges_a_description_behind_a_link(skilled, provider):
    (skilled.root / "linked").mkdir()
    for name in ("sql-review", "release-notes"):
        (skilled.root / "linked" / name).symlink_to(f"../skills/{name}")
    (skilled.root / "linked/circle").symlink_to("circle")
    skilled.suite(skills="../linked", tools=None, cases=CASES[:1])
    provider.script = lambda seen: call("skill", name="sql-review") if SQL in prompt(seen) else text()
    skilled("run")
    skilled.commit()
    skilled.edit("The body", "Another body", "skills/sql-review/SKILL.md")
    assert skilled.json("compare").json["verdict"] == "unchanged"
    skilled.edit(SQL, "Helps.", "skills/sql-review/SKILL.md")
    assert "the description of skill:sql-review changed" in skilled("replay", code=3).said
    report = skilled.json("compare", "--live", code=1)
    assert report.moved == [("sql", "worse")]
    assert [(edit["subject"], edit["after"]) for edit in report.json["edits"]] == [("skill:sql-review", "Helps.")]


def test_draft_writes_cases_for_skills(skilled, provider):
    def script(seen):
        if seen.tools:
            return call("skill", name="sql-review" if "table" in seen.ask else "release-notes")
        wants_sql = seen.ask.startswith("skill:sql-review")
        return text(json.dumps({"requests": ["Will this block the table?" if wants_sql else "What went out?"]}))

    provider.script = script
    skilled.suite(skills="../skills", tools=None, cases=[])
    skilled("draft", "--writer", "openai-chat/writer", "--count", 2)
    assert skilled.json("run").scores == [(2, 2, 0)]


def tuning_world(better):
    def script(seen):
        if seen.model == "writer":
            return text(json.dumps({"description": better if "skill:refunds" in seen.ask else ""}))
        if seen.ask.startswith("Where"):
            return call("get_order")
        return call("skill", name="refunds") if seen.ask.startswith("Refund") and "money" in prompt(seen) else text()

    return script


def tuning_cases():
    return [case | {"expect": case["expect"].replace("refund_order", "skill:refunds")} for case in many_cases()]


@pytest.mark.parametrize("written", ["Handle it.  # short", "Use when: it helps", ">\n  Handle\n  it."])
def test_tune_rewrites_only_the_description(project, provider, written):
    path = write_skill(project, "refunds", written, more="argument-hint: [a] [b]\nlicense: MIT\n")
    provider.script = tuning_world("Gives money back: all of it.")
    project.suite(skills="../skills", tools=ORDERS["tools"][:1], sample=True, cases=tuning_cases())
    assert project.json(*TUNE, "--apply").json["applied"] == ["skills/refunds/SKILL.md"]
    assert path.read_text().endswith("\nlicense: MIT\n---\n\n# Steps\nThe body of refunds.\n")
    assert project.json("run").scores == [(90, 90, 0)]


def test_tune_keeps_to_the_limit_of_a_description(project, provider):
    write_skill(project, "refunds", "x" * 1000)
    provider.script = tuning_world("money " + "x" * 1020)
    project.suite(skills="../skills", tools=ORDERS["tools"][:1], sample=True, cases=tuning_cases())
    assert project.json(*TUNE).json["edits"] == []


AGENT = """
import json, os, pathlib, sys, urllib.request
description = pathlib.Path("skills/refunds/SKILL.md").read_text().splitlines()[2].partition(": ")[2].strip('"')
system = f"<skill><name>refunds</name><description>{description}</description></skill>"
schema = {"type": "object", "properties": {"name": {"type": "string"}}}
tools = [{"type": "function", "function": {"name": name, "parameters": schema}} for name in ("skill", "get_order")]
messages = [{"role": "system", "content": system}, {"role": "user", "content": sys.argv[1]}]
body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
"""


def test_tune_rewrites_a_skill_that_an_agent_lists(project, provider):
    write_skill(project, "refunds", "Handle it.")
    project.write("app.py", AGENT)
    provider.script = tuning_world("Gives money back.")
    agent = {"command": [sys.executable, "app.py", "{ask}"]}
    project.suite(agent=agent, tools=None, system=None, sample=True, cases=tuning_cases())
    assert project.json(*TUNE, "--apply").json["applied"] == ["skills/refunds/SKILL.md"]
    assert project.json("run").scores == [(90, 90, 0)]


@pytest.mark.parametrize(("capture", "loader"), [("opencode-openai", "skill"), ("gemini-cli-yolo", "activate_skill")])
def test_labels_work_on_a_real_clients_own_skill_tool(project, provider, shared, capture, loader):
    provider.script = lambda seen: call(loader, name="sql-review")
    pinned = {"id": "pinned", "ask": "Check it.", "expect": {"tool": loader, "with": {"name": "sql-review"}}}
    agent = {"file": str(shared / f"agents/captures/{capture}.json")}
    project.suite(agent=agent, tools=None, system=None, cases=[*CASES, pinned], repeats=1)
    assert project.json("run").outcomes == {"sql": "best", "notes": "wrong_tool", "pinned": "best"}
    assert provider.seen[0].raw.count(b"<name>sql-review</name>") == 1


def test_an_agent_that_lists_its_skills_in_a_message(project, provider):
    listing = "These skills are available:\n\n- sql-review: Checks SQL.\n- team:notes: Writes notes.\n"
    messages = [{"role": "user", "content": listing}, {"role": "user", "content": "Hi"}]
    tools = [{"type": "function", "function": tool("Skill", skill={"type": "string"}, args={"type": "string"})}]
    project.write("cases/request.json", {"model": "m", "messages": messages, "tools": tools})
    provider.script = lambda seen: Say([("Skill", {"skill": "team:notes", "args": "v2"})])
    cases = [{"id": "notes", "ask": "What shipped?", "expect": "skill:team:notes"}, CASES[0]]
    project.suite(agent={"file": "request.json"}, tools=None, system=None, cases=cases)
    assert project.json("run").outcomes == {"notes": "best", "sql": "wrong_tool"}
    write_skill(project, "lint", "Lint it.")
    project.suite(agent={"file": "request.json"}, skills="../skills", tools=None, system=None, cases=cases)
    assert "The agent lists skills itself" in project("run", code=2).said


def test_import_labels_a_skill_and_passes_over_the_preamble(skilled):
    def exchange(ask, name, arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        reply = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
        request = {"messages": [{"role": "user", "content": ask}], "tools": [{"function": tool("skill")}]}
        return json.dumps({"request": request, "response": {"choices": [{"message": reply}]}}) + "\n"

    log = exchange("Check 0042.sql", "skill", {"name": "sql-review"}) + exchange("Hm", "think", {})
    skilled.write("log.jsonl", log + exchange("What went out?", "release-notes", {}))
    skilled.suite(skills="../skills", tools=[tool("think")], preamble="think", cases=[])
    said = skilled("import", "cases/orders.yaml", "log.jsonl").said
    assert "skill:sql-review 1" in said and "called the preamble" in said
    assert "skill:release-notes" not in said and "a tool that the suite lacks" in said


def test_a_skill_called_in_words_is_no_text_answer(skilled, provider):
    provider.script = lambda seen: text('{"name": "sql-review", "arguments": {}}')
    skilled.suite(skills="../skills", cases=[{"id": "hi", "ask": "Hi", "expect": "none"}])
    assert skilled.json("run").outcomes == {"hi": "malformed"}


def test_a_new_case_with_its_own_tools_meets_the_bases_skills(skilled, provider):
    provider.script = lambda seen: call("skill", name="sql-review") if SQL in prompt(seen) else text()
    skilled.suite(skills="../skills", tools=None, cases=CASES[1:])
    skilled.commit()
    skilled.edit(SQL, "Helps.", "skills/sql-review/SKILL.md")
    skilled.suite(skills="../skills", tools=None, cases=[CASES[1], CASES[0] | {"tools": [tool("ping")]}])
    assert ("sql", "worse") in skilled.json("compare", "--live", code=1).moved
