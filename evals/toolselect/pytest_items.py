"""A suite's cases as pytest tests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from toolselect.errors import ToolselectError
from toolselect.jobs.run.job import run
from toolselect.jobs.run.result import CaseCheck, RunResult
from toolselect.reports.formats.case_failures import failure_message, missing_message
from toolselect.running.session import Session
from toolselect.suite.selection import Selection
from toolselect.wording import printable


class SuiteCollector:
    """A pytest plugin that collects the named suite files."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
        return SuiteFile.from_parent(parent, path=file_path) if file_path in self._paths else None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """For each failure that it prints, pytest searches every quiet setup and teardown for output.

        Thousands of failures would take minutes. Those of cases do nothing, so pytest need not keep them.
        """
        reporter = session.config.pluginmanager.get_plugin("terminalreporter")
        if reporter is None or "" not in reporter.stats:
            return
        reporter.stats[""] = [report for report in reporter.stats[""] if report.sections or _is_python(report)]


class SuiteFile(pytest.File):
    """One suite, replayed once for all its tests."""

    def collect(self) -> Iterator["CaseTest"]:
        try:
            result = run(self.path, Selection(), Session())
        except ToolselectError as error:
            raise self.CollectError(printable(str(error))) from error
        for check in result.checks:
            name = printable(f"{check.case.id}[{check.model}]")
            yield CaseTest.from_parent(self, name=name, check=check, result=result)


class CaseTest(pytest.Item):
    """One case on one model."""

    def __init__(self, *, check: CaseCheck, result: RunResult, **node: Any) -> None:
        super().__init__(**node)
        self._check = check
        self._result = result
        self.extra_keyword_matches.update(check.case.tags)

    def runtest(self) -> None:
        if self._check.unanswered:
            pytest.fail(missing_message(self._check, self._result), pytrace=False)
        if self._check.failing:
            pytest.fail(failure_message(self._check), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # Building a traceback that is never shown would cost more than the whole replay.
        if excinfo.errisinstance(pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo)

    def reportinfo(self) -> tuple[Path, int, str]:
        location = self._check.case.location
        return location.file, (location.line or 1) - 1, self.name


def _is_python(report: pytest.TestReport) -> bool:
    return report.fspath.endswith(".py")
