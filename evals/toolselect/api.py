"""The Python API. It calls the same jobs as the commands do."""

import json
import logging
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import click

from toolselect import reports
from toolselect.core.json_values import Json
from toolselect.errors import InputError
from toolselect.jobs.compare import job as compare_job
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.importing import job as import_job
from toolselect.jobs.open_suite import open_suite
from toolselect.jobs.run import job as run_job
from toolselect.jobs.run.result import RunResult
from toolselect.jobs.tune import job as tune_job
from toolselect.jobs.tune.result import TuneResult
from toolselect.providers.environment import env_file
from toolselect.reports.data import FLAT_COLUMNS, TALLY_COLUMNS, flat_rows, tally_row
from toolselect.reports.formats import tune as tune_format
from toolselect.reports.save import save_reports
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.session import Session
from toolselect.suite.selection import Selection
from toolselect.wording import suggest

if TYPE_CHECKING:
    import pandas

_CALLBACKS = Callbacks(log=logging.getLogger("toolselect").info)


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
    def __init__(self, report: RunResult | Comparison) -> None:
        if report.sending.interrupted:
            raise KeyboardInterrupt
        self._report = report
        self.exit_code = int(report.exit_code)
        self.problems = report.sending.problems

    @cached_property
    def tallies(self) -> "pandas.DataFrame":
        rows = {side: list(map(tally_row, scores.tallies)) for side, scores in self._report.sides.items()}
        return _data_frame(rows, list(TALLY_COLUMNS))

    @cached_property
    def answers(self) -> "pandas.DataFrame":
        rows = {side: flat_rows(scores) for side, scores in self._report.sides.items()}
        return _data_frame(rows, list(FLAT_COLUMNS))

    def to_dict(self) -> Json:
        data: Json = json.loads(self.render("json"))
        return data

    def render(self, format: str = "terminal") -> str:
        if format not in reports.FORMATS:
            raise InputError(f"There is no format {format}. {suggest(format, reports.FORMATS)}")
        return click.unstyle(reports.render(self._report, format))

    def save(self) -> list[Path]:
        return save_reports(self._report)

    def __repr__(self) -> str:
        return self.render()


class RunReport(_Report):
    """What `replay` and `run` return. Check `complete`, since missing answers raise nothing."""

    def __init__(self, result: RunResult) -> None:
        super().__init__(result)
        self.complete = not result.gaps


class CompareReport(_Report):
    """What `compare` returns."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.verdict = comparison.verdict.value

    @property
    def moved(self) -> list[Json]:
        return list(self.to_dict()["moved"])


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


def replay(suite: str | Path | None = None, *, min_score: float | None = None, **only: Unpack[Narrowing]) -> RunReport:
    """Scores the recorded answers, with no key and no network."""
    _require_known(only, Narrowing)
    with Session(callbacks=_CALLBACKS) as session:
        return RunReport(run_job.run(suite, _selection(only), session, min_score=min_score))


def run(
    suite: str | Path | None = None,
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
        result = run_job.run(
            suite, _selection(options), session, sync=sync, min_score=min_score, fresh=fresh, confirm=confirm
        )
    if result.is_whole:
        save_reports(result)
    return RunReport(result)


def compare(
    suite: str | Path | None = None,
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
        head = open_suite(suite, sync=sync, log=session.log)
        comparison = compare_job.compare(
            head, _selection(options), session, base_name=base_name, confirm=confirm, margin=margin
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


def _data_frame(rows_by_side: dict[str, list[Json]], columns: list[str]) -> "pandas.DataFrame":
    import pandas

    if "" in rows_by_side:
        return pandas.DataFrame(rows_by_side[""], columns=columns)
    rows = []
    for side, of_side in rows_by_side.items():
        rows += [row | {"side": side} for row in of_side]
    return pandas.DataFrame(rows, columns=["side", *columns])
