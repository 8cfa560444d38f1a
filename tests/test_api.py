import asyncio
import os
import subprocess
import sys

import pytest

import toolselect
from tests.support.project import BAD, GOOD, ORDERS, misled
from tests.support.provider import call


@pytest.fixture
def here(project, monkeypatch):
    for name in os.environ.keys() - project.env.keys():
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(project.root)
    project.suite()
    return project


def test_the_api_gives_what_the_command_gives(here):
    assert (toolselect.replay().complete, toolselect.replay().exit_code) == (False, 3)

    async def in_a_notebook():
        return toolselect.run("cases/orders.yaml", concurrency=2)

    report = asyncio.run(in_a_notebook())
    assert report.to_dict() == here.json("replay").json
    assert report.render() == here("replay").out
    assert report.tallies[["model", "score", "possible"]].values.tolist() == [["openai-chat/m", 9, 9]]
    assert report.answers.groupby("case")["credit"].sum().to_dict() == {"where": 3, "refund": 3, "hello": 3}
    assert len(toolselect.replay(cases="where", repeats=2).answers) == 2


def test_compare(here, provider):
    provider.script = misled
    here.commit()
    here.edit(GOOD, BAD)
    report = toolselect.compare(base="main", live=True)
    assert (report.verdict, report.exit_code, report.moved[0]["case"]) == ("regressed", 1, "where")
    assert report.tallies.set_index("side")["score"].to_dict() == {"base": 9, "head": 6}


def test_errors(here):
    with pytest.raises(toolselect.InputError, match="Did you mean where"):
        toolselect.replay(cases=["wher"])
    with pytest.raises(TypeError, match="Did you mean models"):
        toolselect.run(model="x")


def run_pytest(project, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-rA", *arguments]
    return subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True)


def test_the_plugin_makes_a_test_of_each_case_and_model(project, provider):
    where, refund, hello = ORDERS["cases"]
    project.suite(cases=[where, refund | {"min_score": 0.5}, hello], models=["groq/a", "groq/b"])
    project.write("test_own.py", "def test_own(): pass")
    provider.script = lambda _: call("get_order")
    project("run", "--model", "groq/a")
    provider.take()
    done = run_pytest(project, "--toolselect", "cases/orders.yaml")
    assert (done.returncode, provider.seen) == (1, [])
    assert "4 failed, 2 passed" in done.stdout
    assert "PASSED cases/orders.yaml::refund[groq/a]" in done.stdout
    assert "get_order x3, the wrong tool; wanted no tool" in done.stdout
    assert "3 answers are missing or stale" in done.stdout
    assert (
        "1 failed, 2 passed" in run_pytest(project, "--toolselect=cases/orders.yaml", ".", "-k", "lookup or own").stdout
    )
    project.edit("expect: none", "expect: nne")
    assert "Did you mean none?" in run_pytest(project, "--toolselect", "cases/orders.yaml").stdout


def test_the_plugin_keeps_what_the_users_own_tests_print_in_teardown(project):
    project.suite()
    fixture = "import pytest\n@pytest.fixture\ndef noisy():\n    yield\n    print('tidied' + ' up')\n"
    project.write("test_own.py", fixture + "def test_own(noisy): assert False")
    done = run_pytest(project, "--toolselect=cases/orders.yaml", ".")
    assert "4 failed" in done.stdout
    assert "tidied up" in done.stdout


def test_the_plugin_and_help_import_nothing_heavy(project):
    project.write("test_own.py", "import sys\ndef test_own(): assert 'toolselect.suite' not in sys.modules")
    assert run_pytest(project).returncode == 0
    project.suite()
    for arguments, absent in (
        (["--help"], ["pydantic", "yaml"]),
        (["replay"], ["pandas", "httpx", "urllib3", "genai_prices", "mcp"]),
    ):
        imports = project(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, code=None).err.split()
        assert not set(absent) & set(imports)


def test_the_plugin_in_addopts_adds_to_the_usual_tests_and_a_node_id_picks_one(project):
    project.suite()
    project("run")
    assert (
        "1 passed"
        in run_pytest(project, "--toolselect=cases/orders.yaml", "cases/orders.yaml::where[openai-chat/m]").stdout
    )
    project.write("tests/test_own.py", "def test_own(): pass")
    project.write("pytest.ini", "[pytest]\naddopts = --toolselect=cases/orders.yaml\ntestpaths = tests\n")
    assert "4 passed" in run_pytest(project).stdout


def test_an_env_file_lasts_for_one_call(here, provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    for key in ("first-key-1", "second-key-2"):
        path = here.write("keys.env", f"OPENAI_API_KEY={key}")
        assert toolselect.run(env_file=path, fresh=True).complete
        assert {seen.headers["authorization"] for seen in provider.take()} == {f"Bearer {key}"}
        assert "OPENAI_API_KEY" not in os.environ


def test_several_suites_share_one_budget_and_one_report(here, provider):
    here.write("cases/other.yaml", ORDERS | {"system": "You are another."})
    report = toolselect.run("cases", max_requests=12)
    assert (len(provider.take()), report.exit_code, report.complete) == (12, 3, False)
    assert {name: (own.exit_code, len(own.problems)) for name, own in report.suites.items()} == {
        "orders": (0, 0),
        "other": (3, 1),
    }
    assert list(report.tallies["suite"]) == ["orders", "other"]
    assert "Tokens and cost" not in report.render()
    assert "Tokens and cost" in report.render(full=True)
    assert len(toolselect.replay(["cases/orders.yaml"]).to_dict()["suites"]) == 1

    provider.script = misled
    toolselect.run("cases")
    here.commit()
    here.edit(GOOD, BAD)
    comparison = toolselect.compare("cases", live=True)
    assert (comparison.verdict, comparison.exit_code) == ("regressed", 1)
    assert [(move["suite"], move["case"]) for move in comparison.moved] == [("orders", "where")]
    assert list(comparison.answers.columns[:2]) == ["suite", "side"]
