"""The Python API. It calls the same jobs as the commands do."""

import json
import logging
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import click

from toolselect import reports
from toolselect.core.json_values import Json
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.jobs.compare import job as comparing
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.job import evaluate
from toolselect.jobs.run.result import RunResult
from toolselect.reports.data import FLAT_COLUMNS, flat_rows, tally_row
from toolselect.reports.save import save_reports
from toolselect.running.options import SendOptions
from toolselect.scoring.tallies import Scores, Tally
from toolselect.suite.load import find_suite, load_suite
from toolselect.suite.selection import Selection, select
from toolselect.wording import suggest

if TYPE_CHECKING:
    import pandas

_log = logging.getLogger("toolselect")


class Narrowing(TypedDict, total=False):
    models: str | Iterable[str]
    cases: str | Iterable[str]
    tags: str | Iterable[str]
    conditions: str | Iterable[str]
    distractors: bool | None
    repeats: int | None


class LiveOptions(Narrowing, total=False):
    concurrency: int | None
    max_requests: int | None
    max_cost: float | None
    timeout: float | None
    dry_run: bool


class _Report:
    def __init__(self, report: RunResult | Comparison, sides: dict[str, Scores]) -> None:
        if report.sending.interrupted:
            raise KeyboardInterrupt
        self._report = report
        self._sides = sides
        self.exit_code = int(report.exit_code)
        self.problems = report.sending.problems

    @cached_property
    def tallies(self) -> "pandas.DataFrame":
        rows = {side: [tally_row(tally) for tally in scores.tallies] for side, scores in self._sides.items()}
        return _frame(rows, [*Tally.__dataclass_fields__, "share"])

    @cached_property
    def answers(self) -> "pandas.DataFrame":
        return _frame({side: flat_rows(scores) for side, scores in self._sides.items()}, list(FLAT_COLUMNS))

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
    def __init__(self, result: RunResult) -> None:
        super().__init__(result, {"": result})
        self.complete = not result.gaps


class CompareReport(_Report):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison, {"base": comparison.base, "head": comparison.head})
        self.verdict = comparison.verdict.value

    @property
    def moved(self) -> list[Json]:
        return list(self.to_dict()["moved"])


def replay(suite: str | Path | None = None, *, min_score: float | None = None, **only: Unpack[Narrowing]) -> RunReport:
    """Scores the recorded answers, with no key and no network."""
    selection = _selection(only, Narrowing)
    return RunReport(evaluate(select(_open(suite, sync=False), selection), min_score=min_score))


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
    selection = _selection(options, LiveOptions)
    chosen = select(_open(suite, sync=sync), selection)
    result = evaluate(chosen, _live(options), min_score=min_score, fresh=fresh, confirm=confirm)
    if result.is_whole:
        save_reports(result)
    return RunReport(result)


def compare(
    suite: str | Path | None = None,
    base: str | Path | None = None,
    *,
    live: bool = False,
    confirm: bool = True,
    sync: bool = True,
    **options: Unpack[LiveOptions],
) -> CompareReport:
    """Judges the suite as it is now against a git ref or a second suite file."""
    selection = _selection(options, LiveOptions)
    spending = _live(options) if live or options.get("dry_run") else None
    named = None if base is None else str(base)
    return CompareReport(comparing.compare(_open(suite, sync=sync), selection, named, spending, confirm=confirm))


def _open(suite: str | Path | None, *, sync: bool) -> Suite:
    loaded = load_suite(find_suite(suite), sync=sync)
    for note in loaded.notes:
        _log.info(note)
    return loaded


def _selection(options: Any, known: type) -> Selection:
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"Unknown option {name}. {suggest(name, known.__annotations__)}")
    chosen = {name: value for name, value in options.items() if name in Narrowing.__annotations__ and value is not None}
    for name in chosen.keys() & {"models", "cases", "tags", "conditions"}:
        chosen[name] = [chosen[name]] if isinstance(chosen[name], str) else list(chosen[name])
    return Selection(**chosen)


def _live(options: Any) -> SendOptions:
    limits = {name: value for name, value in options.items() if name not in Narrowing.__annotations__}
    return SendOptions(**limits, log=_log.info)


def _frame(sides: dict[str, list[Json]], columns: list[str]) -> "pandas.DataFrame":
    import pandas

    if "" in sides:
        return pandas.DataFrame(sides[""], columns=columns)
    rows = [row | {"side": side} for side, own in sides.items() for row in own]
    return pandas.DataFrame(rows, columns=["side", *columns])
