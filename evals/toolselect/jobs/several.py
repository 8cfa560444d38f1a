"""What a command finds on several suites."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct, field

from toolselect.core.location import display_path
from toolselect.errors import Exit
from toolselect.jobs.commands import command_words, compare_words
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.running.preflight import Estimate
from toolselect.stats.verdict import Verdict, rank_among_comparisons
from toolselect.suite.finding import SuiteFiles
from toolselect.suite.selection import Selection

Result = RunResult | Comparison

# As for one suite: a run that lacks answers has no result, and a regression stands whatever else is missing.
_RUN_CODES = (Exit.UNMEASURED, Exit.GATE_FAILED, Exit.OK)
_COMPARE_CODES = (Exit.GATE_FAILED, Exit.UNMEASURED, Exit.OK)


def verdict_of(comparison: Comparison) -> Verdict:
    """The worst among its candidates."""
    return min((part.verdict for part in comparison.parts), key=rank_among_comparisons)


class SuiteResults(Struct, kw_only=True, dict=True):
    """One result for each suite, in the order in which they were named. They are all runs, or all comparisons."""

    results: Sequence[Result]
    files: SuiteFiles
    selection: Selection
    removed: list[str] = field(default_factory=list)
    """The suites that a named folder held in the base, and holds no longer."""

    @property
    def runs(self) -> list[RunResult]:
        return runs_of(self)

    @property
    def comparisons(self) -> list[Comparison]:
        return [result for result in self.results if isinstance(result, Comparison)]

    @cached_property
    def _uses_of_names(self) -> Counter[str]:
        return Counter(result.suite.name for result in self.results)

    def name_of(self, result: Result) -> str:
        """The suite's name or, where two have the same, its path."""
        suite = result.suite
        return suite.name if self._uses_of_names[suite.name] == 1 else display_path(suite.path)

    def rank(self, result: Result) -> tuple[int, float]:
        """Lowest for the worst."""
        if isinstance(result, Comparison):
            return rank_among_comparisons(verdict_of(result)), _COMPARE_CODES.index(result.exit_code)
        return _RUN_CODES.index(result.exit_code), min(tally.share or 0 for tally in result.tallies)

    @property
    def worst_first(self) -> list[Result]:
        return sorted(self.results, key=self.rank)

    @property
    def verdict(self) -> Verdict:
        return min(map(verdict_of, self.comparisons), key=rank_among_comparisons)

    @property
    def exit_code(self) -> Exit:
        order = _COMPARE_CODES if self.comparisons else _RUN_CODES
        return min((result.exit_code for result in self.results), key=order.index)

    @property
    def dry_run(self) -> bool:
        return self.results[0].dry_run

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate for result in self.results for estimate in estimates_of(result)]

    @property
    def problems(self) -> list[str]:
        return problems_of(self)


def results_of(report: Result | SuiteResults) -> Sequence[Result]:
    return report.results if isinstance(report, SuiteResults) else [report]


def problems_of(report: Result | SuiteResults) -> list[str]:
    """What went wrong in sending, each thing once."""
    summaries = [result.sending for result in results_of(report)]
    problems = dict.fromkeys(problem for summary in summaries for problem in summary.problems)
    # Each suite meets the one budget with figures of its own.
    refusals = list(dict.fromkeys(summary.budget_refusal for summary in summaries if summary.budget_refusal))
    return [problem for problem in problems if problem not in refusals[:-1]]


def recording_command(report: Result | SuiteResults) -> list[str]:
    """The words of the command that records what is missing. Empty if nothing is."""
    named = report.files.named if isinstance(report, SuiteResults) else [report.suite.path]
    for result in results_of(report):
        if isinstance(result, RunResult) and result.gaps:
            return command_words("run", named, report.selection)
        if isinstance(result, Comparison) and result.lacks_answers:
            return compare_words(result, named, "--live", report.selection)
    return []


def runs_of(report: Result | SuiteResults) -> list[RunResult]:
    return [result for result in results_of(report) if isinstance(result, RunResult)]


def estimates_of(result: Result) -> list[Estimate]:
    if isinstance(result, Comparison):
        return result.to_record
    return result.estimates or []
