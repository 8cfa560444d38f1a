"""The summary of a command on several suites, in words."""

from collections import defaultdict

from toolselect.core.arithmetic import sum_if_known
from toolselect.errors import Exit
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.jobs.several import Result, SuiteResults, estimates_of, verdict_of
from toolselect.reports.prose.blocks import Item, Items, Line, Section, Table, Tone, drop_empty, span, span_list
from toolselect.reports.prose.caveats import caveats_of
from toolselect.reports.prose.effects import distractor_line
from toolselect.reports.prose.failures import gap_line, problem_lines
from toolselect.reports.prose.run import below_minimum_line, warning_lines
from toolselect.reports.prose.tables import cost_cell, score_line
from toolselect.reports.prose.verdict import verdict_sentence
from toolselect.running.preflight import Estimate
from toolselect.scoring.tallies import Scores
from toolselect.stats.verdict import Verdict
from toolselect.wording import count, dollars, number

_TONES = {Exit.OK: Tone.GOOD, Exit.GATE_FAILED: Tone.BAD, Exit.UNMEASURED: Tone.WARNING}


def summary_document(several: SuiteResults) -> list[Section]:
    opening = [headline(several), *problem_lines(several.problems), *caveats_by_topic(several).values()]
    return drop_empty([Section("", [*opening, suite_table(several), Items(finding_items(several))])])


def headline(several: SuiteResults) -> Line:
    """How many suites ended in each way, with the names of the worst."""
    total = count(len(several.results), "suite")
    if several.dry_run:
        requests = count(sum(estimate.requests for estimate in several.estimates), "request")
        cost = _estimated_cost(several.estimates)
        price = "at a cost that is not known" if cost is None else f"for about {dollars(cost)}"
        return Line(f"Nothing was sent. The estimate for {total} is {requests}, {price}.")

    by_state: defaultdict[str, list[str]] = defaultdict(list)
    for result in several.worst_first:
        by_state[state_of(result).capitalize()].append(several.name_of(result))
    (worst, names), *others = by_state.items()
    sentences = [f"{worst}: {len(names)} of {total} ({span_list(names, most=3)})."]
    if not others:
        sentences = [f"{worst}: {total}."]
    sentences += [f"{state}: {len(names)}." for state, names in others]
    return Line(" ".join(sentences), tone=_TONES[several.exit_code])


def state_of(result: Result) -> str:
    if isinstance(result, Comparison):
        return verdict_of(result).replace("_", " ")
    if result.exit_code is Exit.UNMEASURED:
        return "incomplete"
    return "below the minimum" if result.below_minimum else "measured"


def caveats_by_topic(several: SuiteResults) -> dict[str, Line]:
    """A line for each kind of caveat, with the suites that have it."""
    lines = {}
    if several.removed:
        text = f"Suites removed, and no longer tested: {span_list(several.removed, most=8)}."
        lines["removed suites"] = Line(text, tone=Tone.WARNING)
    suites: defaultdict[str, list[str]] = defaultdict(list)
    for comparison in several.comparisons:
        topics = [caveat.topic for caveat in caveats_of(comparison)]
        if comparison.suite.has_old_snapshots:
            topics.append("snapshots that were not refreshed")
        for topic in topics:
            suites[topic].append(several.name_of(comparison))
    for topic, names in suites.items():
        lines[topic] = Line(f"{topic.capitalize()}: in {span_list(names, most=8)}.", tone=Tone.WARNING)
    return lines


def suite_table(several: SuiteResults) -> Table:
    """A row a suite, the worst first."""
    header = ["Suite", "Lowest score (95% interval)", "Cost", "Result"]
    if several.dry_run:
        header = ["Suite", "Requests", "Cost"]
    elif several.comparisons:
        header = ["Suite", "Before", "After", "Verdict"]
    rows = [[span(several.name_of(result)), *_cells(result)] for result in several.worst_first]
    return Table(header=header, rows=rows)


def _cells(result: Result) -> list[str]:
    if result.dry_run:
        estimates = estimates_of(result)
        return [f"{sum(estimate.requests for estimate in estimates):,}", dollars(_estimated_cost(estimates))]
    if isinstance(result, Comparison):
        return [_total(result.base), _total(result.head), state_of(result)]
    scored = [tally for tally in result.tallies if tally.possible]
    if not scored:
        return ["", "", state_of(result)]
    lowest = min(scored, key=lambda tally: tally.share or 0)
    return [score_line(lowest), cost_cell(scored), state_of(result)]


def _estimated_cost(estimates: list[Estimate]) -> float | None:
    return sum_if_known((estimate.cost for estimate in estimates), digits=6)


def _total(scores: Scores) -> str:
    possible = sum(tally.possible for tally in scores.tallies)
    return f"{number(sum(tally.score for tally in scores.tallies))} of {possible:,}" if possible else ""


def finding_items(several: SuiteResults) -> list[Item]:
    """The main news of each suite that has any."""
    if several.dry_run:
        return []
    items = []
    for result in several.worst_first:
        texts = _comparison_findings(result) if isinstance(result, Comparison) else _run_findings(result)
        items += [Item(f"{span(several.name_of(result))}: {text}") for text in texts]
    return items


def _comparison_findings(comparison: Comparison) -> list[str]:
    return [verdict_sentence(part) for part in comparison.parts if part.verdict is not Verdict.UNCHANGED]


def _run_findings(result: RunResult) -> list[str]:
    cases = result.suite.cases_by_id
    lines = [gap_line(gap, cases) for gap in result.gaps[:1]]
    lines += [below_minimum_line(tally, result) for tally in result.below_minimum]
    lines += warning_lines(result)
    for condition, effect in result.distractor_effects.items():
        if effect.verdict in (Verdict.REGRESSED, Verdict.UNDECIDED):
            lines.append(distractor_line(condition, effect, cases))
    return [line.text for line in lines]
