"""The user's own program as the source of the prompt, the context and the tools."""

import json
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest
import yaml

from tests.support.project import BAD, GOOD, KEY, ORDERS, tool
from tests.support.provider import PROVIDERS, call, text

COMMAND = f"{sys.executable} app.py {{ask}}"
SNAPSHOT = "cases/orders/agent.snapshot.json"
SYSTEM = 'system = "You help with orders."'


def picks(seen):
    said = json.dumps(seen.turns)
    if "Hello!" in said:
        return text()
    return call("refund_order" if "Refund" in said or BAD in seen.tools.values() else "get_order")


def agent_suite(project, agent=None, **changes):
    project.suite(**{"agent": agent or {"command": COMMAND}, "tools": None, "system": None} | changes)


@pytest.fixture
def app(project, provider):
    provider.script = picks
    shutil.copy(Path(__file__).parent / "agents/plain.py", project.root / "app.py")
    agent_suite(project)
    return project


def starts(project):
    return (project.root / "starts.log").read_text().split()


def snapshot(project):
    return (project.root / SNAPSHOT).read_text()


@pytest.mark.parametrize("provider_name", PROVIDERS.values())
def test_a_case_is_sent_as_the_program_would_send_it(app, provider, provider_name):
    agent_suite(app, models=[f"{provider_name}/m"], repeats=1)
    report = app.json("run")
    assert report.scores == [(3, 3, 0)]
    sent = next(seen.raw.decode() for seen in provider.seen if b"Where" in seen.raw)
    places = [sent.index(part) for part in ("The shop is in Oslo.", "<question>Where is order 7?</question>")]
    assert places == sorted(places)
    assert "You help with orders." in sent
    assert "Hello from toolselect" not in sent
    assert report.json["answers"][0]["case"] == "where"


def test_the_program_gets_a_dummy_key_and_goes_no_further(app, provider):
    assert "a message of 20 characters" in app("check").said
    assert starts(app) == ["toolselect-dummy-key"]
    assert not (app.root / "went-on.log").exists()
    assert provider.seen == []
    assert "It holds" not in app("check").said


def test_an_edit_to_the_source_gets_a_verdict_and_a_replay_runs_nothing(app):
    app("run")
    app.commit()
    app.edit(GOOD, BAD, "app.py")
    report = app.json("compare", "--live", code=1)
    assert report.moved == [("where", "worse")]
    assert [(edit["subject"], edit["what"]) for edit in report.json["edits"]] == [("refund_order", "description")]
    app("prune", "--yes", "--force")
    before = len(starts(app))
    assert app.json("replay").scores == [(6, 9, 0)]
    assert len(starts(app)) == before


def test_an_edit_to_the_context_is_named_and_measured(app):
    app("run")
    app.commit()
    app.edit("Oslo", "Rome", "app.py")
    app("check")
    assert "the agent's context changed" in app("replay", code=3).said
    report = app.json("compare", "--live")
    assert (report.json["verdict"], report.json["edits"][0]["what"]) == ("within_chance", "context")
    assert "Rome" in app("show", "where").out


def test_the_agents_tool_choice_is_sent_unless_a_case_has_its_own(app, provider):
    app.edit('"tools": tools', '"tools": tools, "tool_choice": "required"', "app.py")
    agent_suite(app, repeats=1, cases=[ORDERS["cases"][0], ORDERS["cases"][2] | {"tool_choice": "auto"}])
    app("run")
    assert {b"Hello!" in seen.raw: seen.body.get("tool_choice") for seen in provider.seen} == {
        False: "required",
        True: None,
    }


def test_history_follows_the_context_and_the_suites_tools_follow_the_agents(app, provider):
    case = {"history": [{"user": "Hi."}, {"assistant": "Yes?"}], "ask": "Where is it?", "expect": "get_order"}
    agent_suite(app, tools=[tool("track")], cases=[case], repeats=1)
    app("run")
    [seen] = provider.seen
    assert [turn["content"] for turn in seen.turns[1:]] == [
        "The shop is in Oslo.",
        "Hi.",
        "Yes?",
        "<question>Where is it?</question>",
    ]
    assert list(seen.tools) == ["get_order", "refund_order", "track"]


def test_words_that_the_program_repeats_in_its_prompt_are_replaced_there_too(app, provider):
    app.edit(SYSTEM, 'system = f"The user asks: {ask}"', "app.py")
    agent_suite(app, cases=ORDERS["cases"][:1], repeats=1)
    app("run")
    assert provider.seen[0].turns[0]["content"] == "The user asks: Where is order 7?"


def test_a_program_with_no_place_for_the_words_reads_them_as_typed(app):
    agent_suite(app, {"command": [sys.executable, "app.py"]})
    assert app.json("run").scores == [(9, 9, 0)]


def test_nothing_private_enters_the_snapshot(app):
    private = ["ann@corp.io", "+47 22 85 50 50", "4111 1111 1111 1111", "ghp_" + "a1" * 18, "hunter2-hunter2"]
    private += ["0b5f4c1e-8a57-4d0e-9c55-3f1f0a6e2b77", "/Users/ann"]
    details = f"' '.join({private}) + f' in {{os.getcwd()}} or {{pathlib.Path.home()}}/notes ' + os.environ['DB_TOKEN']"
    app.edit(SYSTEM, f"system = {details}", "app.py")
    home = app.root.parent / "someone"
    said = app("check", env={"DB_TOKEN": "hunter2-hunter2", "HOME": str(home)}).said
    for detail in [*private, str(app.root), "someone", "u-81723", KEY]:
        assert detail not in snapshot(app)
    assert "in /project or /home/user/notes" in snapshot(app)
    assert "1 e-mail address" in said
    assert "cannot detect names" in said


def test_a_projects_instruction_file_is_named(app):
    app.write("RULES.md", "Never refund an order twice in one day.\n")
    app.edit(SYSTEM, 'system = pathlib.Path("RULES.md").read_text()', "app.py")
    assert "include the text of RULES.md" in app("check").said


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%A, %B %d, %Y", "%a %b %d %Y", "%d/%m/%Y at %H:%M", "%Y-%m-%dT%H:%M:%S.%f"]
)
def test_a_date_or_an_id_that_changes_between_starts_is_no_edit(app, form):
    changing = f"f'Now: {{datetime.datetime.now():{form}}}.\\nSession s{{secrets.token_hex(4)}}, pid {{os.getpid()}}.'"
    app.edit(SYSTEM, f"import datetime, secrets\nsystem = {changing} + '\\nBe brief.'", "app.py")
    app("check")
    content = json.loads(snapshot(app))
    earlier = (date.today() - timedelta(days=45)).strftime(form)
    content["system"] = f"Now: {earlier}.\n" + content["system"].partition("\n")[2]
    app.write(SNAPSHOT, content)
    saved = snapshot(app)
    app("check")
    assert snapshot(app) == saved
    app.edit("Be brief.", "Be kind.", "app.py")
    app("check")
    assert json.loads(snapshot(app))["system"] == content["system"].replace("brief", "kind")


def test_an_edited_date_is_an_edit(app):
    app.edit(SYSTEM, 'system = "Returns end on 2031-03-01 at 17:00."', "app.py")
    app("check")
    app.edit("2031-03-01", "2031-04-01", "app.py")
    app("check")
    assert "2031-04-01" in snapshot(app)


def test_a_request_that_misses_the_listener_is_refused_unless_its_host_is_allowed(app, provider):
    host = provider.url.partition("//")[2]
    agent_suite(app, {"command": COMMAND, "env": {"FIXED_URL": provider.url}})
    said = app("check", code=2).said
    assert f"It tried to reach {host}, which was refused" in said
    assert "OPENAI_BASE_URL" in said
    assert provider.seen == []
    agent_suite(app, {"command": COMMAND, "env": {"FIXED_URL": provider.url}, "allow": [host]})
    app("check", code=2)
    assert provider.seen


def test_a_tunnel_is_refused_too(app, provider):
    host = provider.url.partition("//")[2]
    agent_suite(app, {"command": COMMAND, "env": {"FIXED_URL": f"https://{host}"}})
    assert f"It tried to reach {host}, which" in app("check", code=2).said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import sys", "import sys, missing_module", "It said: ModuleNotFoundError: No module named 'missing_module'"),
        (', "tools": tools', "", "It sent 2 requests without tools"),
        ("<question>{ask}</question>", "Something else", "must pass on what it is given"),
        (SYSTEM, "import time; time.sleep(60)", "The agent ran for 3 s"),
        ('"temperature": 0.5', '"previous_response_id": "r1"', "content that the provider has stored"),
    ],
)
def test_a_program_that_gives_nothing_to_test_is_refused_with_the_cause(app, old, new, cause):
    agent_suite(app, {"command": COMMAND, "timeout": 3 if "sleep" in new else 60})
    app.edit(old, new, "app.py")
    assert cause in app("check", code=2).said
    assert not (app.root / SNAPSHOT).exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agent": {"command": "no-such-program {ask}"}}, "Cannot start the agent: no-such-program"),
        ({"agent": {"timeout": 5}}, "either a command"),
        ({"system": "Mine."}, "The agent gives the system prompt. Remove system."),
    ],
)
def test_a_mistake_under_agent_is_named(app, changes, cause):
    agent_suite(app, **changes)
    assert cause in app("check", code=2).said


def test_without_a_snapshot_a_replay_says_how_to_make_one(app):
    assert "toolselect check" in app("replay", code=2).said
    assert not (app.root / "starts.log").exists()


def test_init_proposes_the_model_and_the_settings_that_it_saw(app):
    assert "with 2 tools" in app("init", "--agent", COMMAND).said
    written = yaml.safe_load((app.root / "cases/agent.yaml").read_text())
    assert written["agent"] == {"command": COMMAND}
    assert written["models"] == [{"model": "openai-chat/m", "params": {"temperature": 0.5}}]


@pytest.mark.parametrize("provider_name", PROVIDERS.values())
def test_a_saved_request_in_any_format_is_sent_again_with_other_words(project, provider, provider_name):
    history = [{"user": "Find order 1."}, {"call": "get_order", "with": {"id": 1}, "result": "Sent."}]
    history += [{"assistant": "It is on its way."}]
    case = {"history": history, "ask": "Where is order 7?", "expect": "get_order", "tool_choice": "required"}
    project.suite(cases=[case], repeats=1, models=[f"{provider_name}/m"])
    project("run")
    [first] = provider.take()
    project.write("cases/request.json", first.body)
    cases = [{"ask": "Where is order 8?", "expect": "get_order"}]
    agent_suite(project, {"file": "request.json"}, cases=cases, repeats=1, models=[f"{provider_name}/m"])
    project("run")
    [second] = provider.take()
    expected = first.raw.decode().replace("order 7", "order 8")
    if provider_name == "gemini":
        expected = expected.replace('"Sent."', json.dumps('{"output": "Sent."}'))
    assert second.body == json.loads(expected)
    (project.root / "cases/request.json").unlink()
    assert project.json("run").scores == [(1, 1, 0)]
