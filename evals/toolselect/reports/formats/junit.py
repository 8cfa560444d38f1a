"""JUnit XML: a test for each case and model, or for each case of a comparison."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import CaseCheck, RunResult
from toolselect.reports.formats.case_failures import failure_message, missing_message
from toolselect.reports.formats.terminal import item_lines, plain
from toolselect.reports.prose.caveats import caveat_lines
from toolselect.reports.prose.decision import move_item
from toolselect.reports.prose.document import Report
from toolselect.reports.prose.verdict import verdict_sentence
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import Move, Verdict
from toolselect.wording import printable

# JUnit's words for a test that failed, and for one that could not be decided.
_Problem = Literal["failure", "error"]

_VERDICT_PROBLEMS: dict[Verdict, _Problem] = {
    Verdict.REGRESSED: "failure",
    Verdict.UNDECIDED: "error",
    Verdict.UNRECORDED: "error",
}


class _Test(NamedTuple):
    group: str
    name: str
    problem: _Problem | None = None
    message: str = ""


def render(report: Report) -> str:
    return render_suites({report.suite.name: report})


def render_suites(reports: Mapping[str, Report]) -> str:
    tests = {printable(name): _tests(report) for name, report in reports.items()}
    root = Element("testsuites", _totals(list(chain.from_iterable(tests.values()))), name="toolselect")
    for name, of_suite in tests.items():
        _add_suite(root, name, of_suite)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _tests(report: Report) -> list[_Test]:
    if isinstance(report, RunResult):
        return [_run_test(check, report) for check in report.checks]
    return _comparison_tests(report)


def _totals(tests: list[_Test]) -> dict[str, str]:
    problems = Counter(test.problem for test in tests)
    return {"tests": str(len(tests)), "failures": str(problems["failure"]), "errors": str(problems["error"])}


def _add_suite(root: Element, suite_name: str, tests: list[_Test]) -> None:
    suite = SubElement(root, "testsuite", _totals(tests), name=suite_name, skipped="0", time="0")
    for test in tests:
        classname = printable(f"{suite_name}.{test.group}")
        testcase = SubElement(suite, "testcase", classname=classname, name=printable(test.name))
        if test.problem:
            first_line = test.message.partition("\n")[0]
            problem = SubElement(testcase, test.problem, message=first_line)
            problem.text = test.message
        elif test.message:
            SubElement(testcase, "system-out").text = test.message


def _run_test(check: CaseCheck, result: RunResult) -> _Test:
    if check.unanswered:
        return _Test(group=check.model, name=check.case.id, problem="error", message=missing_message(check, result))
    if check.failing:
        return _Test(group=check.model, name=check.case.id, problem="failure", message=failure_message(check))
    return _Test(group=check.model, name=check.case.id)


def _comparison_tests(comparison: Comparison) -> list[_Test]:
    tests = []
    for number, part in enumerate(comparison.parts, 1):
        suffix = f".{number}" if comparison.candidates else ""
        tests += [test._replace(group=test.group + suffix) for test in _tests_of_one_comparison(part)]
    return tests


def _tests_of_one_comparison(comparison: Comparison) -> list[_Test]:
    sentences = [
        verdict_sentence(comparison),
        *(line.text for line in caveat_lines(comparison)),
    ]
    verdict = _Test(
        group="compare",
        name="verdict",
        problem=_VERDICT_PROBLEMS.get(comparison.verdict),
        message=plain("\n".join(sentences)),
    )
    tests = [verdict]
    if comparison.verdict is Verdict.UNRECORDED or comparison.decision.mixed_versions:
        return tests

    losses = {move.case: move for move in comparison.decision.moved if move.direction is Direction.WORSE}
    for case in comparison.cases.old:
        tests.append(_compared_case_test(case.id, losses.get(case.id), comparison))
    return tests


def _compared_case_test(case_id: str, loss: Move | None, comparison: Comparison) -> _Test:
    if loss is None:
        return _Test(group="cases", name=case_id)
    return _Test(
        group="cases",
        name=case_id,
        problem="failure" if loss.confirmed else "error",
        message="\n".join(item_lines(move_item(loss, comparison.suite.cases_by_id), depth=0)),
    )
