"""The report of `replay` and `run`, in words."""

from toolselect.core.suite import Suite
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import (
    Block,
    Items,
    Line,
    Section,
    Table,
    Tone,
    drop_empty,
    span,
)
from toolselect.reports.prose.diagnosis import diagnosis_sections, risky_section
from toolselect.reports.prose.effects import effect_blocks
from toolselect.reports.prose.failures import gap_line, problem_lines
from toolselect.reports.prose.losses import failed_paths_list, lost_points_list
from toolselect.reports.prose.provenance import measured_on, mixed_score_lines, source_items
from toolselect.reports.prose.searching import search_section
from toolselect.reports.prose.tables import (
    STEPS_HEADER,
    estimate_blocks,
    score_cell,
    score_line,
    score_text,
    steps_cells,
)
from toolselect.reports.prose.unreviewed import unreviewed_caveats
from toolselect.running.preflight import Estimate
from toolselect.scoring.tallies import Tally
from toolselect.wording import count, dollars

_MOST_CONDITIONS_SIDE_BY_SIDE = 3
_MOST_GAPS = 20
NO_SCORE = "There is no score, since every answer is missing or stale."


def run_document(result: RunResult) -> list[Section]:
    suite = result.suite
    if result.estimates is not None:
        return drop_empty([Section(run_title(suite), dry_run_blocks(result.estimates), leads=True)])

    cases = suite.cases_by_id
    gaps = [gap_line(gap, cases) for gap in result.gaps[:_MOST_GAPS]]
    failure = Section("", [*problem_lines(result.sending.problems), *gaps], leads=True)
    if not result.answers:
        sources = Section("Measured on", [Items(source_items(suite))])
        return drop_empty([failure, Section(run_title(suite), [Line(NO_SCORE)], leads=True), sources])

    below_minimum = [below_minimum_line(tally, result) for tally in result.below_minimum]
    scores = [_score_table(result), *below_minimum, *warning_lines(result), *effect_blocks(result)]
    sections = [
        failure,
        Section(run_title(suite), scores, leads=True),
        risky_section(result.diagnosis, cases),
        search_section(result),
        Section("Lost points", [lost_points_list(result.lost_points)]),
        Section("Past the first call", [steps_table(result.tallies), failed_paths_list(result.failed_paths, cases)]),
        *diagnosis_sections(result),
        Section("Measured on", [Items(measured_on(result.provenances) + source_items(suite))]),
        Section("Tokens and cost", [_cost_table(result.tallies)], folded=True),
    ]
    return drop_empty(sections)


def run_title(suite: Suite) -> str:
    return f"{span(suite.name)}: {count(len(suite.cases), 'case')}, {_repeats(suite)}"


def _repeats(suite: Suite) -> str:
    """Such as "3 repeats", or "1 to 3 repeats" where the cases differ."""
    repeats = {suite.repeats_of(case) for case in suite.cases} or {suite.repeats}
    most = count(max(repeats), "repeat")
    return most if len(repeats) == 1 else f"{min(repeats):,} to {most}"


def dry_run_blocks(estimates: list[Estimate]) -> list[Block]:
    if not estimates:
        return [Line("Nothing would be sent: every answer is recorded.")]
    return [*estimate_blocks(estimates), Line("Nothing was sent. These are estimates.")]


def _score_table(result: RunResult) -> Table:
    if len(result.suite.conditions) > _MOST_CONDITIONS_SIDE_BY_SIDE:
        return _scores_with_a_row_per_condition(result)
    return _scores_with_a_column_per_condition(result)


def _scores_with_a_row_per_condition(result: RunResult) -> Table:
    rows = []
    for tally in result.tallies:
        rows.append([span(tally.model), span(tally.condition), score_line(tally)])
    return Table(header=["Model", "Condition", "Score, share (95% interval)"], rows=rows, charted=True)


def _scores_with_a_column_per_condition(result: RunResult) -> Table:
    conditions = result.suite.conditions
    tallies = {(tally.model, tally.condition): tally for tally in result.tallies}
    rows = []
    for model in result.suite.models:
        row = [span(model.name)]
        for condition in conditions:
            row.append(score_cell(tallies.get((model.name, condition))))
        rows.append(row)
    return Table(header=["Model", *map(span, conditions)], rows=rows, charted=True)


def below_minimum_line(tally: Tally, result: RunResult) -> Line:
    subject = f"{span(tally.model)}, {span(tally.condition)}"
    return Line(f"Below the minimum of {result.min_score:.0%}: {subject}, {score_text(tally)}.", tone=Tone.BAD)


def warning_lines(result: RunResult) -> list[Line]:
    """Reasons to doubt the scores."""
    texts = [
        f"{span(model)} never called a tool. It or its server may lack tool support." for model in result.never_calls
    ]
    texts += unreviewed_caveats(result.suite)
    return mixed_score_lines(result.provenances) + [Line(text, tone=Tone.WARNING) for text in texts]


def steps_table(tallies: list[Tally]) -> Table:
    rows = []
    for tally in tallies:
        if tally.steps:
            rows.append([span(tally.model), span(tally.condition), *steps_cells(tally.steps)])
    return Table(header=["Model", "Condition", *STEPS_HEADER], rows=rows)


def _cost_table(tallies: list[Tally]) -> Table:
    return Table(
        header=["Model", "Tokens\nin", "Tokens\nout", "Cost", "Median\nlatency", "Tool list,\na request"],
        rows=[_cost_row(tally) for tally in tallies if tally.possible],
    )


def _cost_row(tally: Tally) -> list[str]:
    spending = tally.spending
    tokens_in = f"{spending.input_tokens:,}"
    # Many servers cache, and give no figures for it.
    if spending.cached_tokens:
        share = spending.cached_tokens / max(1, spending.input_tokens)
        tokens_in += f"\n{share:.0%} cached" if share >= 0.01 else "\nunder 1% cached"
    tool_list = []
    if spending.tool_list_tokens is not None:
        tool_list.append(f"~{spending.tool_list_tokens:,} tokens")
    if spending.tool_list_cost:
        tool_list.append(dollars(spending.tool_list_cost))
    return [
        f"{span(tally.model)}\n{span(tally.condition)}",
        tokens_in,
        f"{spending.output_tokens:,}",
        dollars(spending.cost),
        f"{spending.median_latency or 0:.2f} s",
        "\n".join(tool_list),
    ]
