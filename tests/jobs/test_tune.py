"""`tune`, with a scripted picker and writer."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

import pytest

import toolselect
from tests.support.project import ORDERS, always_right, tool
from tests.support.provider import call, text
from toolselect.core.secrets import KEY_VARIABLES
from toolselect.files.literals import find_literals
from toolselect.jobs.tune.job import tune
from toolselect.jobs.tune.text_edits import could_run_as_code, source_edit
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.session import Session
from toolselect.suite.load import load_suite
from toolselect.suite.selection import Selection

TUNE = ("tune", "--writer", "openai-chat/writer")
VAGUE = "Handle it."
BETTER = 'Pay the customer back: it\'s for any "refund".'
SUITE = "cases/orders.yaml"


def words(rng):
    return " ".join("".join(rng.choices("abcdefghij", k=6)) for _ in range(4))


def many_cases(number=90):
    rng = random.Random(1)
    kinds = [("Where", "get_order"), ("Refund", "refund_order"), ("Hello", "none")] * (number // 3)
    return [{"ask": f"{start} {words(rng)}", "expect": label} for start, label in kinds]


def picks(seen):
    if seen.ask.startswith("Hello"):
        return text()
    is_clear = "refund" in seen.tools["refund_order"]
    return call("refund_order" if seen.ask.startswith("Refund") and is_clear else "get_order")


def world(draft=BETTER, picker=picks):
    def script(seen):
        if seen.model != "writer":
            return picker(seen)
        is_for_refunds = "tool refund_order" in seen.ask or "of refund_order" in seen.ask
        first_request = seen.ask.partition('- "')[2].partition('"')[0]
        return text(json.dumps({"description": draft.replace("ASK", first_request) if is_for_refunds else ""}))

    return script


def fills_in_the_kind(seen):
    if seen.model == "writer":
        return text(json.dumps({"description": "Write full."}))
    return call("refund_order", kind="full" if b"Write full." in seen.raw else "all")


def write_suite(project, description=VAGUE, **changes):
    tools = [ORDERS["tools"][0], tool("refund_order", description)]
    project.suite(**{"tools": tools, "sample": True, "cases": many_cases()} | changes)


@pytest.fixture
def vague(project, provider):
    provider.script = world()
    write_suite(project)
    return project


def prompts(provider):
    return [seen.ask for seen in provider.seen if seen.model == "writer"]


def test_a_draft_gets_no_credit_for_what_an_earlier_one_mended(vague, provider):
    def script(seen):
        return text(json.dumps({"description": BETTER})) if seen.model == "writer" else picks(seen)

    provider.script = script
    write_suite(vague, cases=many_cases(150))
    assert [edit["tool"] for edit in vague.json(*TUNE).json["edits"]] == ["refund_order"]


def test_a_gain_is_proved_on_cases_that_the_writer_never_saw(vague, provider):
    before = (vague.root / SUITE).read_text()
    report = vague.json(*TUNE).json
    assert report["verdict"] == "improved"
    assert [(edit["tool"], edit["before"], edit["after"]) for edit in report["edits"]] == [
        ("refund_order", VAGUE, BETTER)
    ]
    assert report["interval"][0] < report["gain"] < report["interval"][1]
    assert (report["outsiders"]["gain"], report["uses"]) == (0, 1)
    sealed = {seen.ask for seen in provider.seen[-2 * report["held_out"] :]}
    assert len(sealed) == report["held_out"]
    assert report["gain"] == round(100 * sum(ask.startswith("Refund") for ask in sealed) / len(sealed), 2)
    assert not any(ask in prompt for ask in sealed for prompt in prompts(provider))
    assert prompts(provider)[0].startswith('The description to rewrite: "')
    assert (vague.root / SUITE).read_text() == before


def test_a_search_resumes_free_and_replays_with_no_key(vague, provider):
    assert vague.json(*TUNE, "--max-requests", 70, code=3).json["verdict"] is None
    live = vague.json(*TUNE)
    assert len({seen.raw for seen in provider.seen}) == len(provider.take()) == live.json["answers_used"]
    assert vague.json(*TUNE, env=dict.fromkeys(KEY_VARIABLES)).out == live.out
    assert provider.seen == []


def test_near_copies_and_wordings_stay_on_one_side(vague, provider):
    cases = many_cases()
    copies = [cases[1] | {"ask": [f"{cases[1]['ask']} please", "Refund it"]}]
    copies += [case | {"ask": f"{case['ask']} now"} for case in cases]
    write_suite(vague, cases=cases + copies)
    report = vague.json(*TUNE).json
    searched = {seen.ask for seen in provider.seen[: report["searched"]]}
    assert all((case["ask"] in searched) == (f"{case['ask']} now" in searched) for case in cases)


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ("Always use this tool for a refund.", "pushed the model"),
        ("For a refund. " + "More words. " * 20, "grew too much"),
        ("A refund, as in: ASK", "quoted a test request"),
    ],
)
def test_a_draft_that_breaks_a_rule_is_never_tried(vague, provider, draft, reason):
    provider.script = world(draft)
    report = vague(*TUNE, "--apply")
    assert "Not shown" in report.said
    assert reason in report.said
    assert all(seen.tools.get("refund_order", VAGUE) == VAGUE for seen in provider.seen)


def test_each_further_use_of_the_sealed_cases_needs_more_evidence(vague, provider):
    levels = [vague.json(*TUNE).json["level"]]
    for number in range(2):
        write_suite(vague, system=f"Try {number}.")
        levels.append(vague.json(*TUNE).json["level"])
    assert levels == [0.04, 0.005, pytest.approx(0.01 / 6, abs=1e-6)]
    assert "used 3 times" in vague(*TUNE).said


def test_new_answers_are_a_new_use_even_after_a_prune_or_a_rename(vague):
    assert vague.json(*TUNE).json["uses"] == 1
    vague("prune", "--yes", "--force")
    assert vague.json(*TUNE).json["uses"] == 2
    write_suite(vague, distractors=[tool("weather")])
    (vague.root / SUITE).rename(vague.root / "cases/shop.yaml")
    assert vague.json(*TUNE).json["uses"] == 3


def test_a_search_that_is_cut_short_notes_its_cases(vague):
    report = vague.json(*TUNE, "--max-requests", 70, code=3).json
    ledger = json.loads((vague.root / "recordings/orders/tuning.json").read_text())
    assert len(ledger["searched"]) == report["searched"]


def test_a_model_that_changed_since_an_old_base_proves_nothing(vague, provider):
    vague("run")
    for path in vague.recordings:
        path.write_text(re.sub(r'"time":"\d{4}', '"time":"2020', path.read_text()))
    provider.script = world(picker=always_right)
    report = vague.json(*TUNE).json
    assert (report["verdict"], report["gain"], len(report["edits"])) == ("not_shown", 0, 1)


def test_the_report_ends_on_the_verdict_and_gives_the_cost(vague):
    write_suite(vague, models=["openai-chat/gpt-4o-mini"])
    priced = ("tune", "--writer", "openai-chat/gpt-4o")
    vague.provider.script = lambda seen: picks(seen) if seen.tools else text(json.dumps({"description": BETTER}))
    said = vague(*priced).said
    assert said.index("The edits") < said.index("which cost") < said.index("Improved")
    assert vague.json(*priced).json["cost"] > 0


def test_progress_is_that_of_the_whole_search(vague, monkeypatch):
    for name, value in vague.env.items():
        monkeypatch.setenv(name, value)
    totals = set()
    with Session(SendOptions(), Callbacks(show_progress=lambda _, total: totals.add(total))) as session:
        tune(load_suite(vague.root / SUITE), Selection(), session, writer=TUNE[-1], tools=[], apply=False)
    assert len(totals) == 1


def test_a_plain_case_that_it_breaks_counts_against_it(vague, provider):
    promises = [
        {"id": f"promise{n}", "ask": f"Keep {words(random.Random(n))}", "expect": "get_order", "sample": False}
        for n in range(6)
    ]
    write_suite(vague, cases=many_cases() + promises)
    first = vague.json(*TUNE).json
    sealed = next(
        case for case in promises if case["ask"] not in {seen.ask for seen in provider.seen[: first["searched"]]}
    )
    shutil.rmtree(vague.root / "recordings")

    def breaks_one(seen):
        return call("refund_order") if seen.ask == sealed["ask"] and BETTER in seen.tools.values() else picks(seen)

    provider.script = world(picker=breaks_one)
    report = vague.json(*TUNE, "--apply").json
    assert (report["verdict"], report["broken_cases"], report["applied"]) == ("regressed", [sealed["id"]], [])


def test_an_edit_must_serve_every_model(vague, provider):
    def second_is_misled(seen):
        if seen.model == "other" and seen.ask.startswith("Refund"):
            return call("get_order" if BETTER in seen.tools.values() else "refund_order")
        return picks(seen)

    both = ("--model", "openai-chat/m", "--model", "openai-chat/other")
    assert list(vague.json(*TUNE, *both).json["models"]) == ["openai-chat/m", "openai-chat/other"]
    shutil.rmtree(vague.root / "recordings")
    provider.script = world(picker=second_is_misled)
    assert vague.json(*TUNE, *both).json["edits"] == []


def test_only_the_named_tools_are_rewritten(vague):
    assert vague.json(*TUNE, "--tool", "get_*").json["edits"] == []
    assert "matches none" in vague(*TUNE, "--tool", "nothing", code=2).said


def test_a_parameter_is_rewritten_where_its_value_was_wrong(project, provider):
    cases = [case | {"expect": {"tool": "refund_order", "with": {"kind": "full"}}} for case in many_cases()]
    refund = tool("refund_order", kind={"type": "string", "description": VAGUE})
    project.suite(
        tools=[tool("get_order", kind={"type": "string", "description": VAGUE}), refund], sample=True, cases=cases
    )
    provider.script = fills_in_the_kind
    report = project.json(*TUNE, "--apply").json
    assert [(edit["tool"], edit["parameter"]) for edit in report["edits"]] == [("refund_order", "kind")]
    assert project.json("run").scores == [(90, 90, 0)]
    assert (project.root / SUITE).read_text().count(VAGUE) == 1


def test_a_small_suite_is_refused_before_anything_is_sent(project, provider):
    project.suite()
    assert "toolselect draft" in project(*TUNE, code=2).said
    assert provider.seen == []


def test_a_dry_run_sends_nothing(vague, provider):
    assert "openai-chat/writer" in vague(*TUNE, "--dry-run", "--apply").out
    assert provider.seen == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.yaml", "# mine\n- name: get_order\n- name: refund_order\n  description: Handle it.  # why\n"),
        ("t.yaml", "\ufeff- {name: get_order}\r\n- {name: refund_order, description: 'Handle it.'} # mine\r\n"),
        ("t.yaml", "- name: refund_order\n  description: > # mine\n    Handle\n    it.\n\n- name: get_order\n"),
        (
            "t.json",
            '[\n\t{"description": "Handle it.", "name": "get_order"},\n'
            '\t{"description": "Handle it.", "name": "refund_order"}]',
        ),
    ],
)
def test_apply_changes_only_the_description_in_a_file(vague, provider, name, content):
    path = vague.write(f"cases/tools/{name}", content)
    write_suite(vague, tools=f"tools/{name}")
    assert vague.json(*TUNE, "--apply").json["applied"] == [f"cases/tools/{name}"]
    edited = path.read_bytes().decode()
    start = content.rindex("Handle")
    assert edited.startswith(content[: start - 1])
    assert edited.endswith(content[content.rindex("it.") + 4 :])
    assert vague.json("run").scores == [(90, 90, 0)]


def test_apply_edits_a_docstring_and_compare_reuses_the_proof(vague, provider):
    source = f'def get_order():\n    """Look up."""\n\n\ndef refund_order():\n    """{VAGUE}"""\n'
    source += "\n\nTOOLS = [get_order, refund_order]\n"
    vague.write("shop.py", source)
    write_suite(vague, tools={"python": "shop:TOOLS"})
    vague("run")
    vague.commit()
    tuned = vague.json(*TUNE, "--apply").json
    assert tuned["applied"] == ["shop.py"]
    provider.take()
    report = vague("compare", "--live", "--no-confirm")
    assert len(provider.take()) < tuned["searched"]
    report = vague("compare", "--live")
    assert "Improved" in report.said
    assert f"The {tuned['searched']} cases that tune searched" in report.said


def test_apply_edits_an_argument_in_a_docstring(project, provider):
    source = f'def refund_order(kind: str):\n    """Refund.\n\n    Args:\n        kind: {VAGUE}\n    """\n'
    path = project.write("shop.py", source + "\n\nTOOLS = [refund_order]\n")
    path.chmod(0o750)
    cases = [case | {"expect": {"tool": "refund_order", "with": {"kind": "full"}}} for case in many_cases()]
    write_suite(project, tools={"python": "shop:TOOLS"}, cases=cases)
    provider.script = fills_in_the_kind
    assert project.json(*TUNE, "--apply").json["applied"] == ["shop.py"]
    assert path.read_text().startswith(source.replace(VAGUE, "Write full."))
    assert path.stat().st_mode & 0o777 == 0o750


def test_apply_does_not_edit_a_text_that_an_alias_carries_elsewhere(vague):
    vague.edit(f"description: {VAGUE}", f"description: &shared {VAGUE}")
    vague.edit("system: You help with orders.\n", "")
    vague.edit("repeats: 3", "system: *shared")
    before = (vague.root / SUITE).read_text()
    assert "replaced alone" in vague.json(*TUNE, "--apply").json["not_applied"]
    assert (vague.root / SUITE).read_text() == before


@pytest.mark.parametrize(
    ("name", "source", "new", "is_refused"),
    [
        ("a.py", 'x = "TEXT"', 'It\'s "{a}" \\', False),
        ("a.py", 'x = f"TEXT"', "A {b}", True),
        ("a.py", """x = loads('{"description": "TEXT"}')""", "A' + b + 'c", True),
        ("a.py", 'x = f"""{a} "TEXT" """', "A {b}", True),
        ("a.js", """x = parse('{"description": "TEXT"}')""", "A' + b + 'c", True),
        ("a.js", '/* "TEXT" */', "A */ b", True),
        ("a.js", 'x = "TEXT"', "It's `a`", False),
        ("a.go", "x := `TEXT`", "A` + b + `c", True),
    ],
)
def test_a_rewrite_cannot_leave_its_literal(name, source, new, is_refused):
    source = source.replace("TEXT", VAGUE)
    [place] = find_literals(VAGUE, {Path(name): source})
    assert could_run_as_code(source, place, new) == is_refused


@pytest.mark.parametrize("source", ["x = `TEXT`", 'x = `{\n"description": "TEXT"}`'])
def test_a_rewrite_is_escaped_in_a_template(source):
    vague = source.replace("TEXT", VAGUE)
    [place] = find_literals(VAGUE, {Path("a.js"): vague})
    assert source_edit(vague, place, "`a` ${b}") == source.replace("TEXT", r"\`a\` \${b}")


def test_searched_cases_alone_show_no_gain_in_compare(vague, provider):
    tuned = vague.json(*TUNE).json
    searched = {seen.ask for seen in provider.seen[: tuned["searched"]]}
    cases = [case for case in many_cases() if case["ask"] in searched]
    write_suite(vague, cases=cases)
    vague.commit()
    write_suite(vague, BETTER, cases=cases)
    assert vague.json("compare", "--live").json["verdict"] == "within_chance"


@pytest.mark.parametrize(
    ("copies", "cause"), [("", "must be rebuilt"), (f'OTHER = "{VAGUE}"\n', "not found exactly once")]
)
def test_apply_leaves_the_files_alone_where_it_cannot_do_what_was_proved(vague, copies, cause):
    program = (Path(__file__).parents[1] / "suite/agents/plain.py").read_text()
    program = program.replace("Give the customer their money back.", VAGUE).replace(
        "<question>{ask}</question>", "{ask}"
    )
    program = program.replace('    {"role": "user", "content": "The shop is in Oslo."},\n', "")
    vague.write("built.txt", program)
    source = vague.write("app.py", program + copies)
    vague.suite(
        agent={"command": f"{sys.executable} built.txt {{ask}}"},
        tools=None,
        system=None,
        sample=True,
        cases=many_cases(),
    )
    said = vague(*TUNE, "--apply").said
    assert cause in said
    assert BETTER in said
    assert source.read_text() == program + copies


def test_the_python_function(vague, monkeypatch):
    for name, value in vague.env.items():
        monkeypatch.setenv(name, value)
    report = toolselect.tune(vague.root / SUITE, writer="openai-chat/writer")
    assert (report.verdict, report.edits[0]["after"]) == ("improved", BETTER)
    assert "Improved" in report.render("markdown")
