"""The default terminal report: one screen, at any size."""

import re
import shlex
import subprocess

import pytest
from rich.cells import cell_len

from tests.support.project import BAD, GOOD, KEY, ORDERS, REPOSITORY, always_right, tool
from tests.support.provider import Http, call, error, reply_body, text
from toolselect.cli import progress

LONG_MODELS = [f"openai-chat/meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8-r{number}" for number in range(9)]
TOOLS = [
    tool(f"warehouse_inventory_operation_{number}", "在庫を調べる. Looks at the stock. " * 9) for number in range(12)
]


def fits(outcome):
    lines = outcome.out.splitlines()
    assert len(lines) <= 40, outcome.out
    assert max(map(cell_len, lines)) <= 80, outcome.out
    return outcome


def in_one_log(project, *arguments, **options):
    log, _ = project.start(*arguments, stderr=subprocess.STDOUT, **options).communicate()
    return log


def large_suite(project, **changes):
    cases = []
    for number in range(12):
        ask = f"{number} Please tell me, in some detail, what has become of the parcel that I sent last week."
        cases.append({"ask": ask, "expect": TOOLS[number]["name"]})
    distractors = {f"the_tools_of_a_server_with_a_long_name_{n}": [tool(f"other_{n}")] for n in range(4)}
    settings = {"tools": TOOLS, "models": LONG_MODELS, "cases": cases, "repeats": 1, "distractors": distractors}
    project.suite(**settings | changes)


def often_wrong(seen):
    number = int(seen.ask.split()[0])
    return call(TOOLS[(number + len(seen.tools) * (number % 3)) % 12]["name"] if number % 4 else TOOLS[1]["name"])


@pytest.mark.parametrize("name", ["triage", "orders", "skills", "followup"])
def test_an_example_fits_and_full_keeps_every_lost_point(project, name):
    suite = REPOSITORY / f"cases/{name}.yaml"
    screen = fits(project("replay", suite))
    for part in ("Cost", "What to fix", "Lost points", "--full", "toolselect compare"):
        assert part in screen.out
    lost = project.json("replay", suite).json["lost_points"]
    assert len(re.findall(r"(?m)^    -\d", project("replay", suite, "--full").out)) == len(lost)
    left_out = re.search(r"(\d+) cases? that lost points", screen.said)
    shown = len(re.findall(r" lost [\d.]+ of \d+: wanted", screen.said))
    assert shown + (int(left_out[1]) if left_out else 0) == len({row["case"] for row in lost})


@pytest.mark.parametrize("changes", [{}, {"steps": 2, "order": "shuffled", "distractors": None}, {"search": "bm25"}])
def test_a_large_run_fits_with_all_that_matters(project, provider, changes):
    provider.script = often_wrong
    large_suite(project, **changes)
    assert "Nothing was sent" in fits(project("run", "--dry-run")).out
    outcome = fits(project("run", "--min-score", "0.99", code=1))
    for part in (LONG_MODELS[0], "Below the minimum", "What to fix", "Lost points", "Left out:", "Next, "):
        assert part in outcome.out, outcome.out
    assert len(in_one_log(project, "run").splitlines()) <= 42

    project.edit("Please tell me", "Tell me")
    stale = fits(project("replay", code=3))
    assert stale.out.startswith("Not scored:")
    assert "Score" not in stale.out


def test_names_are_whole_in_every_table(project, provider):
    provider.script = often_wrong
    large_suite(project, models=LONG_MODELS[:3], search="bm25", steps=2, tags=None)
    successors = ["--model", f"{LONG_MODELS[0]}={LONG_MODELS[1]}", "--model", f"{LONG_MODELS[0]}={LONG_MODELS[2]}"]
    for arguments in (["run", "--dry-run"], ["run"], ["compare", *successors]):
        report = project(*arguments, "--full", code=None).out
        assert max(map(cell_len, report.splitlines())) <= 80
        assert report.count("openai-chat/") == len(re.findall("|".join(LONG_MODELS), report)) > 0
    fits(project("compare", *successors, code=None))


def test_a_fix_gives_each_name_with_its_own_place_and_description(project, provider):
    provider.script = lambda seen: call("refund_order")
    project.suite(cases=ORDERS["cases"][:1])
    project("run")
    lines = (project.root / "cases/orders.yaml").read_text().splitlines()
    for options in ([], ["--full"]):
        found = re.findall(r'(\w+), at cases/orders.yaml:(\d+): "(.*?)"', project("replay", *options).said)
        assert [(name, description) for name, _, description in found] == [
            ("refund_order", GOOD),
            ("get_order", "Look up one order by its number."),
        ]
        assert [lines[int(line) - 1] for _, line, _ in found] == ["- name: refund_order", "- name: get_order"]


def test_a_request_stands_for_a_generated_id(branch):
    unnamed = [{"ask": "Where is order 7?", "expect": "get_order"}, {"ask": "Hello there!", "expect": "none"}]
    branch.suite(cases=[*unnamed, ORDERS["cases"][1]])
    branch("run")
    branch.commit()
    branch.suite(cases=[unnamed[0], ORDERS["cases"][1]])
    branch.edit(GOOD, BAD)
    said = branch("compare", "--live", "--full", code=1).said
    assert said.startswith('Regressed: with the edit, "Where is order 7?" is worse')
    assert 'no longer tested: "Hello there!"' in said
    assert re.findall(r"where-is-order-7-\w+\S*(?: Why)?", said) == [re.search(r"where-is-order-7-\w+: Why", said)[0]]
    assert "where-is" not in branch("replay").said
    assert re.findall(r"where-is-order-7-\w+ (\S+)", branch("replay", "--full").said) == ["lost"]


def test_a_failure_leads_with_its_cause_and_says_it_once(project, provider):
    project.suite(models=["anthropic/m"])
    for options in ([], ["--full"]):
        log = in_one_log(project, "run", *options, env={"ANTHROPIC_API_KEY": None})
        assert "ANTHROPIC_API_KEY" in log.splitlines()[0]
        assert log.count("anthropic/m:") == 1
        assert "─" not in log
    project.commit()
    project.edit(GOOD, BAD)
    provider.script = lambda seen: error(401, f"Bad key {KEY}")
    outcome = project("compare", "--live", code=3)
    assert outcome.out.startswith("Cut short: anthropic/m")
    assert "Bad key" in outcome.err
    assert KEY not in outcome.said


def test_a_crowded_comparison_keeps_its_verdict_and_every_kind_of_caveat(project, provider):
    def script(seen):
        return text() if BAD in seen.tools.values() and seen.ask.startswith("0") else call(TOOLS[0]["name"])

    def cases(numbers, expect, **more):
        return [
            {"id": f"{'a-long-id-' * 5}{n}", "ask": f"{n} parcel", "expect": TOOLS[expect]["name"], **more}
            for n in numbers
        ]

    provider.script = script
    large_suite(project, cases=cases(range(40), 0), models=LONG_MODELS[:3], repeats=2, distractors={"a": [tool("a")]})
    project("run")
    project.commit()
    kept = cases([0], 0) + cases(range(1, 10), 1) + cases(range(10, 20), 0, sample=True)
    reworded = [case | {"ask": f"{case['ask']}?"} for case in cases(range(20, 30), 0, tags=["unreviewed"])]
    large_suite(
        project,
        tools=[entry | {"description": BAD} for entry in TOOLS],
        cases=kept + reworded,
        models=LONG_MODELS[:2],
        repeats=2,
        distractors=None,
        waive={case["id"]: "It moves to another server. " * 9 for case in kept[1:]},
    )
    said = fits(project("compare", "--live", code=1)).said.lower()
    assert said.startswith("regressed:")
    for caveat in ("waive", "relabelled", "cases removed|removed cases", "models removed|removed models"):
        assert re.search(caveat, said), caveat
    for caveat in ("distractors removed|removed distractors", "weakened", "reworded", "unreviewed", "12 edits|edited"):
        assert re.search(caveat, said), caveat


def test_a_long_next_command_can_be_pasted(project):
    suite = project.write(f"{'a folder with a long name/' * 4}cases/orders.yaml", ORDERS)
    arguments = [str(suite.relative_to(project.root)), "--case", "where"]
    command = fits(project("replay", *arguments, code=3)).out.partition("record what is missing:\n")[2]
    assert shlex.split(command.replace("\\\n", "")) == ["toolselect", "run", *arguments]


def test_the_share_that_was_cached_is_given_only_where_the_server_reports_one(project, provider):
    def caching(seen):
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}}
        return Http(200, reply_body(seen, always_right(seen)) | {"usage": usage})

    project.suite()
    assert "cached" not in project("run", "--full").out
    provider.script = caching
    assert "60% cached" in project("run", "--fresh", "--full").out


def test_progress_in_a_log_is_silent_while_nothing_arrives(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with progress._occasional_lines() as show_progress:
        for done in (0, 0, 3, 3, 3, 4):
            show_progress(done, 9)
    assert capsys.readouterr().err == "3 of 9 answers\n4 of 9 answers\n"


def test_a_ranking_and_a_successors_verdict_each_say_what_they_speak_of(project, provider):
    provider.script = lambda seen: text() if seen.model == "b" and "Where" in seen.ask else always_right(seen)
    project.suite(models=["openai-chat/a", "openai-chat/b"])
    assert "cannot be told apart on requests like these" in project("run").said
    verdict = project("compare", "--model", "openai-chat/a=openai-chat/b", "--live", code=1)
    assert "That speaks of these very cases" in verdict.said


def test_an_agents_snapshot_is_called_the_agents(project):
    request = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    project.write("cases/request.json", request | {"tools": [{"type": "function", "function": tool("get_order")}]})
    project.suite(agent={"file": "request.json"}, tools=None, system=None, cases=ORDERS["cases"][:1])
    project("run")
    project.commit()
    for arguments in (["replay"], ["replay", "--full"], ["compare", "--no-sync"]):
        said = project(*arguments).said
        assert "agent's prompt and tools" in said
        assert "servers and modules" not in said


def test_many_failures_fit_the_screen_with_standard_error(project, provider):
    provider.script = lambda seen: text() if seen.model < "m5" else error(400, f"No {seen.model}. " + "Sorry. " * 50)
    project.suite(models=[f"openai-chat/m{number}" for number in range(10, 70, 2)], repeats=1)
    log = in_one_log(project, "run")
    assert len(log.splitlines()) <= 45
    assert re.search(r"Left out: \d+ failures", log)
    assert in_one_log(project, "run", "--full").count("The request was refused") == 10
