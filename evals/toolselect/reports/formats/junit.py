"""JUnit XML: a test for each case and model, or for each case of a comparison."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.reports.formats.case_failures import failure_message, missing_message
from toolselect.reports.formats.terminal import item_lines, plain
from toolselect.reports.prose import phrases
from toolselect.reports.prose.comparison import verdict_sentence
from toolselect.reports.prose.document import Report
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import Verdict
from toolselect.wording import printable

_VERDICT_STATES = {Verdict.REGRESSED: "failure", Verdict.UNDECIDED: "error", Verdict.UNRECORDED: "error"}


class _Test(NamedTuple):
    group: str
    name: str
    state: str | None = None
    message: str = ""


def render(report: Report) -> str:
    tests = list(_run_tests(report) if isinstance(report, RunResult) else _comparison_tests(report))
    name = printable(report.suite.name)
    totals = {"tests": str(len(tests))} | {
        f"{state}s": str(sum(test.state == state for test in tests)) for state in ("failure", "error")
    }
    root = Element("testsuites", totals, name="toolselect")
    suite = SubElement(root, "testsuite", totals, name=name, skipped="0", time="0")
    for test in tests:
        case = SubElement(suite, "testcase", classname=printable(f"{name}.{test.group}"), name=printable(test.name))
        if test.state:
            SubElement(case, test.state, message=test.message.partition("\n")[0]).text = test.message
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _run_tests(result: RunResult) -> Iterator[_Test]:
    for check in result.checks:
        test = _Test(check.model, check.case.id)
        if check.unanswered:
            yield test._replace(state="error", message=missing_message(check, result))
        else:
            yield test._replace(state="failure", message=failure_message(check)) if check.failing else test


def _comparison_tests(comparison: Comparison) -> Iterator[_Test]:
    yield _Test("compare", "verdict", _VERDICT_STATES.get(comparison.verdict), plain(verdict_sentence(comparison)))
    if comparison.verdict is not Verdict.UNRECORDED:
        worse = {move.case: move for move in comparison.decision.moved if move.direction is Direction.WORSE}
        for case in comparison.cases.old:
            if move := worse.get(case.id):
                message = "\n".join(item_lines(phrases.move_item(move), 0))
                yield _Test("cases", case.id, "failure" if move.confirmed else "error", message)
            else:
                yield _Test("cases", case.id)
