import csv
import io
import re

import pytest
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt

from tests.support.project import ORDERS, tool
from tests.support.provider import call, text

COMMANDS = [(["replay"], 0), (["compare"], 1)]


def test_no_control_character_reaches_any_output(hostile):
    for command, code in COMMANDS:
        for name in ("terminal", "json", "markdown", "html", "junit", "csv"):
            outcome = hostile(*command, "--format", name, code=code)
            assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", outcome.out + outcome.err), name
    assert "\x1b" not in hostile("show", "--", "-2+3").out + hostile("check").out


def test_outside_text_stays_in_code_spans_in_markdown(hostile):
    for command, code in COMMANDS:
        tokens = (
            MarkdownIt()
            .enable(["table", "strikethrough"])
            .parse(hostile(*command, "--format", "markdown", code=code).out)
        )
        inline = [child for token in tokens for child in token.children or []]
        assert any("@octocat" in child.content for child in inline if child.type == "code_inline")
        assert not [child for child in inline if child.type in ("link_open", "html_inline", "image")]
        assert not [
            child for child in inline if child.type == "text" and re.search(r"@|#12|http|img|big", child.content)
        ]
        for token in (token for token in tokens if token.type == "html_block"):
            assert re.fullmatch(r"(<details><summary>[\w ]+</summary>|</details>)\n", token.content)


def test_no_csv_cell_is_a_formula(hostile):
    for command, code in COMMANDS:
        rows = list(csv.DictReader(io.StringIO(hostile(*command, "--format", "csv", code=code).out)))
        assert len(rows) == 12 * (1 + code)
        assert {row["ask"] for row in rows} >= {"'=HYPERLINK(1)"}
        assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]


def test_junit_has_a_test_for_each_case_and_model(project, provider):
    where, refund, hello = ORDERS["cases"]
    project.suite(cases=[where, refund | {"min_score": 0.5}, hello])
    provider.script = lambda _: call("get_order")
    project("run")
    project.edit("Where is order 7?", "Where is order 8?")
    (suite,) = JUnitXml.fromstring(project("replay", "--format", "junit", code=3).out.encode())
    results = {case.name: case.result for case in suite}
    assert (suite.tests, suite.failures, suite.errors, results["refund"]) == (3, 1, 1, [])
    assert isinstance(results["where"][0], Error)
    assert isinstance(results["hello"][0], Failure)
    assert "get_order x3, the wrong tool; wanted no tool" in " ".join(results["hello"][0].text.split())


def test_junit_of_a_comparison(hostile):
    (suite,) = JUnitXml.fromstring(hostile("compare", "--format", "junit", code=1).out.encode())
    assert (suite.tests, suite.failures) == (3, 3)


@pytest.mark.parametrize("filler", ["word", "```|가"])
def test_a_comment_stays_within_githubs_limit(project, provider, filler):
    def suite(mark):
        tools = [tool(f"t{index}", " ".join(f"{filler}{n} {mark * 99}" for n in range(60))) for index in range(60)]
        cases = [{"id": f"{filler * 40}{index}", "ask": str(index), "expect": "t0"} for index in range(300)]
        project.suite(tools=tools, cases=cases, repeats=1, models=[{"model": "xai/m", "params": {"temperature": 0}}])

    provider.script = lambda seen: (
        provider.take(),
        provider.counts.clear(),
        text() if b"BB" in seen.raw else call("t0"),
    )[2]
    suite("A")
    project.commit()
    suite("B")
    comment = project("compare", "--live", "--format", "markdown", code=1).out
    assert len(comment) <= 65_536
    assert comment.startswith("**Regressed:**")
    assert "Cases that moved" in comment
