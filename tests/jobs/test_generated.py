"""The files that `draft` and `import` write, when a person changes them or a run is stopped."""

import json
import stat
import sys

import pytest

from tests.jobs.test_draft import DRAFT, cases_in, doubts_some, labels, last_words, requests_for, writes_and_picks
from tests.jobs.test_import import lines, logged, user
from tests.support.project import tool
from tests.support.provider import call, text

SUITE = "cases/orders.yaml"
COMMANDS = {"drafted": (*DRAFT, "--count", 20), "imported": ("import", SUITE, "log")}
each_kind = pytest.mark.parametrize("kind", COMMANDS)


@pytest.fixture(autouse=True)
def _suite_and_log(project, provider):
    provider.script = writes_and_picks
    project.suite(cases=None)
    project.write("log", lines(logged(), logged(user("I want my money back."), name="refund_order")))


def contents(project):
    return {path: path.read_text() for path in (project.root / "cases").rglob("*") if path.is_file()}


@each_kind
def test_deleting_the_file_starts_again(project, provider, kind):
    provider.script = doubts_some
    project(*COMMANDS[kind])
    before = contents(project)
    (project.root / f"cases/orders/{kind}.yaml").unlink()
    assert f"{kind}.yaml" in project("run", code=2).said
    project(*COMMANDS[kind])
    assert contents(project) == before


@each_kind
def test_a_run_that_was_stopped_before_the_ledger_repeats_nothing_and_mends_it(project, kind):
    name = f"cases/orders/{kind}.yaml"
    project(*COMMANDS[kind])
    cases = cases_in(project, name)
    project.write(f"cases/orders/{kind}.ledger.json", "{}")
    project(*COMMANDS[kind])
    assert cases_in(project, name) == cases
    project.write(name, cases[1:])
    project(*COMMANDS[kind])
    assert cases_in(project, name) == cases[1:]


@each_kind
def test_a_failed_write_leaves_the_suite_as_it_was(project, kind):
    before = contents(project)
    obstacle = project.root / f"cases/orders/{kind}.ledger.json"
    obstacle.mkdir(parents=True)
    assert "Cannot write" in project(*COMMANDS[kind], code=3).said
    assert contents(project) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_links_and_modes_stay(project):
    project(*DRAFT, "--count", 10)
    links = [project.root / "cases/orders" / name for name in ("drafted.yaml", "drafted.ledger.json")]
    for link in links:
        link.chmod(0o600)
        link.symlink_to(link.rename(project.root / link.name))
    project(*DRAFT, "--count", 20)
    assert labels(project).total() == 20
    assert [(link.is_symlink(), stat.S_IMODE(link.stat().st_mode)) for link in links] == [(True, 0o600)] * 2


@each_kind
@pytest.mark.parametrize("glob", ["orders/*.yaml", "orders/**/*.yaml"])
def test_a_glob_that_would_read_the_cases_twice_is_refused_before_any_request(project, provider, kind, glob):
    project.write("cases/orders/mine.yaml", [{"ask": "Hello", "expect": "none"}])
    project.suite(cases=[glob])
    assert "would also match" in project(*COMMANDS[kind], code=2).said
    assert provider.seen == []


def test_a_similar_name_in_the_suite_is_not_taken_for_the_file(project):
    project.write("cases/old-orders/drafted.yaml", [{"ask": "Hello", "expect": "none"}])
    project.suite(repeats=1, cases=["old-orders/*.yaml", {"ask": "Open orders/drafted.yaml", "expect": "none"}])
    project(*DRAFT, "--count", 10)
    assert project.json("run").scores == [(12, 12, 0)]


def test_a_renamed_tool_keeps_its_cases_and_gets_no_more(project):
    project(*DRAFT, "--count", 20)
    for name in (SUITE, "cases/orders/drafted.yaml"):
        project.write(name, (project.root / name).read_text().replace("refund_order", "pay_back"))
    assert "Nothing is missing" in project(*DRAFT, "--count", 20).said


def test_a_deleted_import_does_not_return_with_another_label(project):
    project(*COMMANDS["imported"])
    project.write("cases/orders/imported.yaml", cases_in(project, "cases/orders/imported.yaml")[1:])
    project.write("log", lines(logged(name="refund_order")))
    assert "nothing new" in project(*COMMANDS["imported"]).said


def test_requests_in_other_scripts_are_screened_and_kept(project, provider):
    good = ["荷物はいつ届きますか", "می\u200cخواهم بسته\u200cام را ببینم"]  # noqa: RUF001

    def script(seen):
        if seen.tools:
            return call("get_order")
        return text(json.dumps({"requests": ["get_orderを使って調べて", *good]}))

    provider.script = script
    project.suite(cases=None, tools=[tool("get_order")])
    assert "1 named a tool" in project(*DRAFT, "--count", 2).said
    assert [case["ask"] for case in cases_in(project)] == good


@pytest.mark.parametrize(
    ("detail", "stand_in"),
    [
        ("taro@corp.jp", "person1@example.com"),
        ("090-1234-5678", "+12015550101"),
        ("+81 90 1234 5678", "+12015550101"),
        ("4111111111111111", "4000000000000010"),
        ("sk-abcdef1234567890abcd", "masked-secret-1"),
        ("01-02-2027", "01-02-2027"),
    ],
)
def test_a_detail_is_masked_with_no_space_around_it_and_the_words_stay(project, detail, stand_in):
    project.write("log", lines(logged(user(f"これは{detail}です"))))
    project(*COMMANDS["imported"])
    assert cases_in(project, "cases/orders/imported.yaml")[0]["ask"] == f"これは{stand_in}です"


def test_an_opinion_counts_under_the_name_that_the_wire_format_needs(project, provider):
    provider.script = lambda seen: (
        call(next(iter(seen.tools))) if seen.tools else text(json.dumps({"requests": requests_for(last_words(seen))}))
    )
    project.suite(cases=None, tools=[tool("shop.orders/get")])
    project(*DRAFT, "--count", 3)
    assert labels(project) == {"shop.orders/get": 3}
