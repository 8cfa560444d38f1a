"""The cells and tables that reports of runs and of comparisons share."""

from toolselect.core.arithmetic import sum_if_known
from toolselect.reports.prose.blocks import Block, Line, Table, span
from toolselect.running.preflight import Estimate
from toolselect.scoring.tallies import StepTally, Tally
from toolselect.wording import count, dollars, number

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


def score_line(tally: Tally) -> str:
    """The same on one line."""
    return score_cell(tally).replace("\n", ", ")


def cost_cell(tallies: list[Tally]) -> str:
    costs = [tally.spending.cost for tally in tallies if tally.possible]
    return dollars(sum_if_known(costs, digits=10)) if costs else ""


def steps_cells(steps: StepTally) -> list[str]:
    """The cells under STEPS_HEADER."""
    turns = "" if steps.median_turns is None else number(steps.median_turns)
    reached = f"{steps.reached} of {steps.attempts}"
    if steps.misreported:
        reached += f"\n{steps.misreported} misreported"
    return [reached, turns, str(steps.loops), str(steps.forbidden)]


def estimate_blocks(estimates: list[Estimate]) -> list[Block]:
    """The table, and a line on the requests that may follow, which its tokens and costs include."""
    sentences = []
    if later_turns := sum(estimate.later_turns for estimate in estimates):
        sentences.append(f"The estimate includes about {count(later_turns, 'later turn')}.")
    if most := sum(estimate.most_confirming_draws for estimate in estimates):
        usual = count(sum(estimate.confirming_draws for estimate in estimates), "confirming draw")
        sentences.append(f"The estimate includes {usual}, the usual number. The largest is {most:,}.")
    most_cost = sum_if_known((estimate.most_cost for estimate in estimates), digits=6)
    if sentences and most_cost:
        sentences.append(f"With the most that may follow, the cost would be {dollars(most_cost)}.")
    return [_estimate_table(estimates), Line(" ".join(sentences))]


def _estimate_table(estimates: list[Estimate]) -> Table:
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
