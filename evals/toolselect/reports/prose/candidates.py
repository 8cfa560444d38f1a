"""The table of candidates to succeed a model, and what the margin showed of each."""

from toolselect.jobs.compare.candidates import Candidate, candidates_of, cheapest_that_passed
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.blocks import Block, Line, Table, Tone, span, span_list
from toolselect.stats.verdict import MarginTest
from toolselect.wording import count, dollars, number


def candidate_blocks(comparison: Comparison) -> list[Block]:
    candidates = candidates_of(comparison)
    if not candidates:
        return []
    has_several_old = sum(1 for candidate in candidates if not candidate.replaces) > 1
    rows = [_row(candidate, name_old_model=has_several_old) for candidate in candidates]
    header = ["Model", "Score", "Verdict", "For 1,000\nrequests", "Latency:\nmedian, 95%"]
    return [Table(header=header, rows=rows), _choice(candidates)]


def _row(candidate: Candidate, *, name_old_model: bool) -> list[str]:
    model = span(candidate.model)
    if candidate.replaces and name_old_model:
        model += f"\nfor {span(candidate.replaces)}"
    latency = ""
    if candidate.median_latency is not None:
        latency = f"{candidate.median_latency:.2f}, {candidate.p95_latency:.2f} s"
    return [
        model,
        "" if candidate.share is None else f"{candidate.share:.0%}",
        candidate.verdict.replace("_", " ") if candidate.verdict else "(old model)",
        dollars(candidate.cost_per_1000),
        latency,
    ]


def _choice(candidates: list[Candidate]) -> Line:
    unpriced = [item.model for item in candidates if item.passed and item.cost_per_1000 is None]
    no_price = f"No price is known for {span_list(dict.fromkeys(unpriced))}, which passed." if unpriced else ""
    cheapest = cheapest_that_passed(candidates)
    if cheapest is None:
        return Line(no_price or "No candidate passed.", tone=Tone.WARNING)
    choice = f"Cheapest that passed: {span(cheapest.model)}, at {dollars(cheapest.cost_per_1000)} for 1,000 requests."
    return Line(f"{no_price} {choice}".strip(), tone=Tone.GOOD)


def margin_clause(test: MarginTest) -> str:
    margin = f"a loss of more than {count(round(100 * test.margin, 3), 'point')} in 100"
    if test.is_ruled_out:
        return f"{margin} is ruled out"
    return f"{margin} is not ruled out (it may be up to {number(round(100 * test.bound, 1))})"


def how_to_settle(test: MarginTest, repeats: int) -> str:
    """`repeats` is the most that any case has now."""
    if test.times_the_answers is None:
        return (
            "The old model's recorded answers are too few to settle that. If it still answers, "
            f"{span('compare --live')} asks it again. Otherwise, choose another {span('--margin')} or add cases."
        )
    option = span(f"--live --repeats {test.times_the_answers * repeats}")
    needed = count(test.answers_needed or 0, "answer")
    return f"About {needed} a model would settle that, in place of {test.answers}: use {option}."
