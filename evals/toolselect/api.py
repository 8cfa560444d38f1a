"""The Python API. It calls the same jobs as the commands do."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypedDict, Unpack

import click

from toolselect import reports
from toolselect.core.json_values import Json
from toolselect.errors import InputError
from toolselect.jobs.compare import job as compare_job
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.importing import job as import_job
from toolselect.jobs.open_suite import open_suite
from toolselect.jobs.run import job as run_job
from toolselect.jobs.several import Result, SuiteResults, problems_of, results_of, runs_of
from toolselect.jobs.tune import job as tune_job
from toolselect.jobs.tune.result import TuneResult
from toolselect.providers.environment import env_file
from toolselect.reports.data import FLAT_COLUMNS, TALLY_COLUMNS, flat_rows, tally_row
from toolselect.reports.formats import tune as tune_format
from toolselect.reports.save import save_pages, save_reports
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.session import Session
from toolselect.scoring.tallies import Scores
from toolselect.suite.finding import SuiteFiles, find_suites
from toolselect.suite.selection import Selection
from toolselect.wording import suggest

if TYPE_CHECKING:
    import pandas

_CALLBACKS = Callbacks(log=logging.getLogger("toolselect").info)

Suites = str | Path | Iterable[str | Path] | None
"""A suite, a folder of suites, or a list of either. None is the only suite under cases/."""


class Narrowing(TypedDict, total=False):
    """The keywords that narrow or widen a suite."""

    models: str | Iterable[str]
    cases: str | Iterable[str]
    tags: str | Iterable[str]
    conditions: str | Iterable[str]
    distractors: bool | None
    repeats: int | None


class LiveOptions(Narrowing, total=False):
    """Those, and the keywords that limit what is sent or give it keys."""

    concurrency: int | None
    max_requests: int | None
    max_cost: float | None
    timeout: float | None
    dry_run: bool
    env_file: str | Path | None


class _Report:
    def __init__(self, report: Result | SuiteResults) -> None:
        if any(result.sending.interrupted for result in results_of(report)):
            raise KeyboardInterrupt
        self._report = report
        self.exit_code = int(report.exit_code)
        self.problems = problems_of(report)

    @cached_property
    def suites(self) -> dict[str, Self]:
        """Each suite's own report, under its name."""
        if isinstance(self._report, SuiteResults):
            return {self._report.name_of(result): type(self)(result) for result in self._report.results}
        return {self._report.suite.name: self}

    @cached_property
    def tallies(self) -> "pandas.DataFrame":
        return self._data_frame(lambda scores: list(map(tally_row, scores.tallies)), list(TALLY_COLUMNS))

    @cached_property
    def answers(self) -> "pandas.DataFrame":
        return self._data_frame(flat_rows, list(FLAT_COLUMNS))

    def _data_frame(self, rows_of: Callable[[Scores], list[Json]], columns: list[str]) -> "pandas.DataFrame":
        import pandas

        report = self._report
        results = results_of(report)
        if isinstance(results[0], Comparison):
            columns.insert(0, "side")
        if isinstance(report, SuiteResults):
            columns.insert(0, "suite")
        rows = []
        for name, result in zip(self.suites, results, strict=True):
            for side, scores in result.sides.items():
                for row in rows_of(scores):
                    row["suite"] = name
                    row["side"] = side
                    rows.append(row)
        return pandas.DataFrame(rows, columns=columns)

    def to_dict(self) -> Json:
        data: Json = json.loads(self.render("json"))
        return data

    def render(self, format: str = "terminal", *, full: bool = False) -> str:
        """The terminal's format is one screen, unless `full` is set."""
        if format not in reports.FORMATS:
            raise InputError(f"There is no format {format}. {suggest(format, reports.FORMATS)}")
        save_pages(self._report, format)
        return click.unstyle(reports.render(self._report, format, full=full))

    def save(self) -> list[Path]:
        return [path for result in results_of(self._report) for path in save_reports(result)]

    def __repr__(self) -> str:
        return self.render()


class RunReport(_Report):
    """What `replay` and `run` return. Check `complete`, since missing answers raise nothing."""

    @property
    def complete(self) -> bool:
        return not any(result.gaps for result in runs_of(self._report))


class CompareReport(_Report):
    """What `compare` returns."""

    def __init__(self, report: Comparison | SuiteResults) -> None:
        super().__init__(report)
        self.verdict = report.verdict.value

    @property
    def moved(self) -> list[Json]:
        """With several suites, each entry also has `suite`."""
        if not isinstance(self._report, SuiteResults):
            return list(self.to_dict()["moved"])
        return [move | {"suite": name} for name, report in self.suites.items() for move in report.moved]


class TuneReport:
    """What `tune` returns. `verdict` is None if it was cut short."""

    def __init__(self, result: TuneResult) -> None:
        if result.sending.interrupted:
            raise KeyboardInterrupt
        self._result = result
        self.exit_code = int(result.exit_code)
        self.problems = result.sending.problems
        data = self.to_dict()
        self.verdict: str | None = data["verdict"]
        self.gain: float | None = data["gain"]
        self.edits: list[Json] = data["edits"]

    def to_dict(self) -> Json:
        data: Json = json.loads(self.render("json"))
        return data

    def render(self, format: str = "terminal") -> str:
        if format not in reports.TUNE_FORMATS:
            raise InputError(f"tune has no format {format}. {suggest(format, reports.TUNE_FORMATS)}")
        return click.unstyle(tune_format.render(self._result, format))

    def __repr__(self) -> str:
        return self.render()


def replay(suite: Suites = None, *, min_score: float | None = None, **only: Unpack[Narrowing]) -> RunReport:
    """Scores the recorded answers, with no key and no network."""
    _require_known(only, Narrowing)
    with Session(callbacks=_CALLBACKS) as session:
        return RunReport(run_job.run_suites(_find(suite), _selection(only), session, min_score=min_score))


def run(
    suite: Suites = None,
    *,
    min_score: float | None = None,
    fresh: bool = False,
    confirm: bool = False,
    sync: bool = True,
    **options: Unpack[LiveOptions],
) -> RunReport:
    """Asks the models for what is not yet recorded, then scores."""
    _require_known(options, LiveOptions)
    with env_file(options.get("env_file")), Session(_send_options(options), _CALLBACKS) as session:
        report = run_job.run_suites(
            _find(suite), _selection(options), session, sync=sync, min_score=min_score, fresh=fresh, confirm=confirm
        )
    for result in runs_of(report):
        if result.is_whole:
            save_reports(result)
    return RunReport(report)


def compare(
    suite: Suites = None,
    base: str | Path | None = None,
    *,
    live: bool = False,
    confirm: bool = True,
    margin: float | None = None,
    sync: bool = True,
    **options: Unpack[LiveOptions],
) -> CompareReport:
    """Judges the suite as it is now against a git ref or a second suite file."""
    _require_known(options, LiveOptions)
    send_options = _send_options(options) if live or options.get("dry_run") else None
    base_name = None if base is None else str(base)
    with env_file(options.get("env_file")), Session(send_options, _CALLBACKS) as session:
        load = partial(open_suite, sync=sync, log=session.log)
        comparison = compare_job.compare(
            _find(suite), _selection(options), session, load=load, base_name=base_name, confirm=confirm, margin=margin
        )
    return CompareReport(comparison)


def import_cases(
    suite: str | Path, *files: str | Path, count: int = import_job.DEFAULT_COUNT, mask: bool = True, sync: bool = True
) -> import_job.ImportResult:
    """Adds cases from production's logs and traces to the suite."""
    loaded = open_suite(suite, sync=sync, log=_CALLBACKS.log, needs_cases=False)
    return import_job.import_cases(loaded, [Path(file) for file in files], count=count, mask=mask)


def tune(
    suite: str | Path | None = None,
    *,
    writer: str,
    tools: str | Iterable[str] = (),
    apply: bool = False,
    sync: bool = True,
    **options: Unpack[LiveOptions],
) -> TuneReport:
    """Rewrites descriptions, and tests them on cases that the search never saw."""
    _require_known(options, LiveOptions)
    with env_file(options.get("env_file")), Session(_send_options(options), _CALLBACKS) as session:
        loaded = open_suite(suite, sync=sync, log=session.log)
        result = tune_job.tune(loaded, _selection(options), session, writer=writer, tools=_as_list(tools), apply=apply)
    return TuneReport(result)


def _require_known(options: Mapping[str, object], known: type) -> None:
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"Unknown option {name}. {suggest(name, known.__annotations__)}")


def _selection(options: Narrowing) -> Selection:
    return Selection(
        models=_as_list(options.get("models")),
        cases=_as_list(options.get("cases")),
        tags=_as_list(options.get("tags")),
        conditions=_as_list(options.get("conditions")),
        distractors=options.get("distractors"),
        repeats=options.get("repeats"),
    )


def _as_list(names: str | Iterable[str] | None) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(names)


def _send_options(options: LiveOptions) -> SendOptions:
    return SendOptions(
        concurrency=options.get("concurrency"),
        max_requests=options.get("max_requests"),
        max_cost=options.get("max_cost"),
        timeout=options.get("timeout"),
        dry_run=options.get("dry_run", False),
    )


def _find(suite: Suites) -> SuiteFiles:
    if suite is None:
        return find_suites([])
    if isinstance(suite, str | os.PathLike):
        return find_suites([suite])
    names = list(suite)
    if not names:
        raise InputError("The list of suites is empty. Name at least one file or folder.")
    return find_suites(names, is_list=True)
