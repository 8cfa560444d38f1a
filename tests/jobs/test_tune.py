"""`tune`, with a scripted picker and writer."""

import json
import random
import shutil
import sys
from pathlib import Path

import pytest

import toolselect
from tests.support.project import ORDERS, tool
from tests.support.provider import call, text
from toolselect.core.secrets import KEY_VARIABLES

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


@pytest.fixture
def vague(project, provider):
    provider.script = world()
    project.suite(tools=[ORDERS["tools"][0], tool("refund_order", VAGUE)], sample=True, cases=many_cases())
    return project


def prompts(provider):
    return [seen.ask for seen in provider.seen if seen.model == "writer"]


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
    assert len({seen.raw for seen in provider.seen}) == len(provider.take())
    assert vague.json(*TUNE, env=dict.fromkeys(KEY_VARIABLES)).out == live.out
    assert provider.seen == []


def test_near_copies_and_wordings_stay_on_one_side(vague, provider):
    cases = many_cases()
    copies = [
        case | {"ask": [f"{case['ask']} please", f"{case['ask'].split()[0]} {n}x"]} for n, case in enumerate(cases[1:2])
    ]
    copies += [case | {"ask": f"{case['ask']} now"} for case in cases]
    vague.suite(tools=[ORDERS["tools"][0], tool("refund_order", VAGUE)], sample=True, cases=cases + copies)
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
        vague.suite(
            system=f"Try {number}.",
            tools=[ORDERS["tools"][0], tool("refund_order", VAGUE)],
            sample=True,
            cases=many_cases(),
        )
        levels.append(vague.json(*TUNE).json["level"])
    assert levels == [0.04, 0.005, pytest.approx(0.01 / 6, abs=1e-6)]
    assert "used 3 times" in vague(*TUNE).said


def test_a_plain_case_that_it_breaks_counts_against_it(vague, provider):
    promises = [
        {"id": f"promise{n}", "ask": f"Keep {words(random.Random(n))}", "expect": "get_order", "sample": False}
        for n in range(6)
    ]
    vague.suite(tools=[ORDERS["tools"][0], tool("refund_order", VAGUE)], sample=True, cases=many_cases() + promises)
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
    provider.script = lambda seen: (
        text(json.dumps({"description": "Write full."}))
        if seen.model == "writer"
        else call("refund_order", kind="full" if b"Write full." in seen.raw else "all")
    )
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
    vague.suite(tools=f"tools/{name}", sample=True, cases=many_cases())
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
    vague.suite(tools={"python": "shop:TOOLS"}, sample=True, cases=many_cases())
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


def test_searched_cases_alone_show_no_gain_in_compare(vague, provider):
    tuned = vague.json(*TUNE).json
    searched = {seen.ask for seen in provider.seen[: tuned["searched"]]}
    cases = [case for case in many_cases() if case["ask"] in searched]
    vague.suite(tools=[ORDERS["tools"][0], tool("refund_order", VAGUE)], sample=True, cases=cases)
    vague.commit()
    vague.suite(tools=[ORDERS["tools"][0], tool("refund_order", BETTER)], sample=True, cases=cases)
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
