"""The cells and tables that reports of runs and of comparisons share."""

from toolselect.reports.prose.blocks import Table, span
from toolselect.running.preflight import Estimate
from toolselect.scoring.tallies import StepTally, Tally
from toolselect.wording import dollars, number

STEPS_HEADER = ["Got there", "Median turns", "Loops", "Forbidden"]


def score_text(tally: Tally) -> str:
    """Such as "33.5 of 45", with no separator of thousands."""
    score = number(tally.score).replace(",", "")
    return f"{score} of {tally.possible}"


def score_cell(tally: Tally | None) -> str:
    """A line each for the points, the share with its interval, and any missing answers."""
    if tally is None:
        return ""
    lines = []
    if tally.possible:
        lines.append(score_text(tally))
    if tally.share is not None and tally.interval:
        low, high = tally.interval
        lines.append(f"{tally.share:.0%} ({low * 100:.0f}-{high:.0%})")
    if tally.unanswered:
        lines.append(f"{tally.unanswered} unanswered")
    return "\n".join(lines)


def steps_cells(steps: StepTally) -> list[str]:
    """The cells under STEPS_HEADER."""
    turns = "" if steps.median_turns is None else number(steps.median_turns)
    return [f"{steps.reached} of {steps.attempts}", turns, str(steps.loops), str(steps.forbidden)]


def estimate_table(estimates: list[Estimate]) -> Table:
    rows = []
    for estimate in estimates:
        row = [
            span(estimate.model),
            f"{estimate.requests:,}",
            f"{estimate.input_tokens:,}",
            f"{estimate.output_tokens:,}",
            dollars(estimate.cost),
            dollars(estimate.cost_uncached),
        ]
        rows.append(row)
    return Table(header=["Model", "Requests", "Tokens in", "Tokens out", "Cost", "If uncached"], rows=rows)
