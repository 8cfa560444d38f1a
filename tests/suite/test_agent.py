"""The user's own program as the source of the prompt, the context and the tools."""

import json
import shutil
import signal
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import psutil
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


def system_of(project):
    return json.loads(snapshot(project))["system"]


@pytest.mark.parametrize(
    ("prompt", "old", "new"),
    [
        ('"The sale ends on 2020-03-01."', "2020-03-01", str(date.today())),
        ('f"Today is {datetime.date.today()}. Open 09:00, Monday."', "09:00, Monday", "10:00, Friday"),
    ],
)
def test_an_edit_to_or_beside_todays_date_is_an_edit(app, prompt, old, new):
    app.edit(SYSTEM, f"import datetime\nsystem = {prompt}", "app.py")
    app("check")
    app.edit(old, new, "app.py")
    app("check")
    assert new in system_of(app)


def test_the_time_of_day_is_no_edit(app):
    app.edit(SYSTEM, 'import time\nsystem = time.strftime("It is %H:%M.")', "app.py")
    app("check")
    app.write(SNAPSHOT, json.loads(snapshot(app)) | {"system": "It is 3:07."})
    app("check")
    assert system_of(app) == "It is 3:07."


def test_an_edit_among_lines_that_change_their_order_is_an_edit(app):
    order = "[:: (-1) ** len(pathlib.Path('starts.log').read_text().split())]"
    app.edit(SYSTEM, f"system = '\\n'.join(['Be brief', 'Be kind']{order})", "app.py")
    app("check")
    app.edit("'Be brief', 'Be kind'", "'Be rude', 'Be slow'", "app.py")
    app("check")
    assert sorted(system_of(app).splitlines()) == ["Be rude", "Be slow"]


def test_a_checkout_in_another_folder_with_more_files_is_no_edit(app):
    notes = "Notes: {pathlib.Path.home()}/.client/tmp/{pathlib.Path.cwd().name.lower()}/memory"
    skill = "Skill: {os.environ['PREFIX']}/node_modules/client/SKILL.md"
    tree = "''.join(f'\\n├───{name}' for name in os.listdir())"
    app.edit(SYSTEM, f'system = f"{notes}\\n{skill}\\n{{os.getcwd()}}/" + {tree} + "\\nBe brief."', "app.py")
    app("run", env={"PREFIX": "/usr/lib"})
    other = shutil.copytree(app.root, app.root.parent / "Elsewhere")
    app("check", cwd=other, env={"PREFIX": "/opt/node/lib"})
    assert (other / SNAPSHOT).read_text() == snapshot(app)
    app.edit("Be brief.", "Be kind.", "app.py")
    app("check", env={"PREFIX": "/usr/lib"})
    assert system_of(app).endswith("Be kind.")


def test_prose_about_secrets_is_sent_as_it_is(app):
    prose = "Basic arithmetic: sums. page_token: `next_cursor` or token=nextPageToken. api_key: Optional[str]"
    app.edit(SYSTEM, f"system = '{prose} password: open_sesame token=x7Kq92LmZ'", "app.py")
    app("check")
    assert system_of(app) == f"{prose} password: masked-secret-1 token=masked-secret-2"


def test_an_instruction_file_that_arrives_later_is_named(app):
    app("check")
    app.write("RULES.md", "Never refund an order twice in one day.\n")
    app.edit(SYSTEM, 'system = pathlib.Path("RULES.md").read_text()', "app.py")
    assert "include the text of RULES.md" in app("check").said


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize("ending", ["request", "timeout", "SIGINT", "SIGTERM", "SIGHUP"])
def test_nothing_is_left_running(app, ending):
    lines = [
        "import subprocess, time",
        "server = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'], start_new_session=True)",
        "pathlib.Path('pids').write_text(f'{os.getpid()} {server.pid}')",
        "" if ending == "request" else "time.sleep(60)",
    ]
    app.edit(SYSTEM, "\n".join([*lines, SYSTEM]), "app.py")
    agent_suite(app, {"command": COMMAND, "timeout": 3 if ending == "timeout" else 60})
    pids = app.write("pids", "")
    process = app.start("check")
    assert eventually(pids.read_text)
    if ending.startswith("SIG"):
        process.send_signal(getattr(signal, ending))
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert eventually(lambda: not any(is_running(int(pid)) for pid in pids.read_text().split()))


@pytest.mark.parametrize("override", [False, True])
def test_a_programs_own_env_file_leads_to_no_provider(app, provider, override):
    app.write(".env", f"OPENAI_BASE_URL={provider.url}\nOPENAI_API_KEY={KEY}\n")
    app.edit("import sys", f"import sys, dotenv\ndotenv.load_dotenv(override={override})", "app.py")
    said = app("check", code=2 if override else 0).said
    assert ("which was refused" in said) == override
    assert provider.seen == []


def test_check_knows_the_agents_tool_choice(app):
    app.edit('"tools": tools', '"tools": tools, "tool_choice": "required"', "app.py")
    assert "cannot-score" in app("check", code=None).said
    agent_suite(app, models=["ollama/m"])
    assert "ignores tool_choice: required" in app("check", code=None).said


def test_the_page_shows_the_context(app):
    assert "The shop is in Oslo." in app("run", "--format", "html").out


def test_bare_labels_name_prefixed_tools_beside_an_agent(app, provider):
    provider.script = lambda _: call("shop_track")
    app.write("cases/more.json", [tool("track")])
    cases = [{"ask": "Track it.", "expect": "track"}]
    agent_suite(app, tools=[{"file": "more.json", "prefix": "shop_"}], cases=cases)
    assert app.json("run").scores == [(3, 3, 0)]


def test_a_pull_request_that_adopts_an_agent_is_compared_with_the_old_tools(app):
    app.suite()
    app("run")
    app.commit()
    agent_suite(app)
    app.edit(GOOD, BAD, "app.py")
    assert app.json("compare", "--live", code=1).moved == [("where", "worse")]


def test_reports_point_to_the_description_in_the_source(app):
    app.edit(GOOD, BAD, "app.py")
    source = (app.root / "app.py").read_text()
    line = source[: source.index(BAD)].count("\n") + 1
    assert f"app.py:{line}" in app("run").said


def test_each_wording_takes_the_place_of_the_words_in_a_saved_request(app, provider):
    messages = [{"role": "user", "content": "Context."}, {"role": "user", "content": "Q: Old words"}]
    app.write("cases/request.json", {"messages": messages, "tools": [tool("get_order")]})
    cases = [{"ask": ["One?", "Two?"], "expect": "get_order"}]
    agent_suite(app, {"file": "request.json", "ask": "Old words"}, cases=cases, repeats=2)
    app("run")
    assert sorted(seen.turns[-1]["content"] for seen in provider.seen) == ["Q: One?", "Q: Two?"]


def test_a_program_on_bedrocks_sdk_is_captured(app):
    pytest.importorskip("botocore")
    spec = {"name": "get_order", "inputSchema": {"json": {"type": "object"}}}
    lines = [
        "import sys, botocore.session",
        "client = botocore.session.Session().create_client('bedrock-runtime', region_name='us-east-1')",
        "messages = [{'role': 'user', 'content': [{'text': sys.argv[1]}]}]",
        "client.converse(modelId='m', messages=messages)",
        f"client.converse_stream(modelId='m', messages=messages, toolConfig={ {'tools': [{'toolSpec': spec}]} })",
    ]
    app.write("app.py", "\n".join(lines))
    app("init", "--agent", COMMAND)
    assert yaml.safe_load((app.root / "cases/agent.yaml").read_text())["models"] == ["bedrock/m"]


def test_a_prompt_that_was_cut_inside_an_emoji_is_refused(app):
    app.edit(SYSTEM, r'system = "You help with orders \ud83d"', "app.py")
    assert "half of a character" in app("check", code=2).said
    assert not (app.root / SNAPSHOT).exists()
