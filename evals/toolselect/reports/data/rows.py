"""The rows for tallies, answers and estimates, which runs and comparisons share."""

from toolselect.core.arithmetic import sum_if_known
from toolselect.core.json_values import Json
from toolselect.providers.reply import SearchResult
from toolselect.running.preflight import Estimate
from toolselect.scoring.answer import Answer
from toolselect.scoring.tallies import Scores, StepTally, Tally
from toolselect.scoring.violations import SchemaViolation

FLAT_COLUMNS = (
    "model",
    "condition",
    "case",
    "repeat",
    "picked",
    "outcome",
    "credit",
    "argument_problems",
    "expected",
    "calls",
    "reached",
    "path",
    "ended",
    "turns",
    "ask",
    "text",
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "cost",
    "latency",
)
TALLY_COLUMNS = (
    "model",
    "condition",
    "score",
    "possible",
    "unanswered",
    "interval",
    "cases",
    "cases_always_passed",
    "answers_with_argument_problems",
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "cost",
    "median_latency",
    "tool_list_tokens",
    "tool_list_cost",
    "steps",
    "share",
    "served_by",
    "dates",
)


def tally_row(tally: Tally) -> Json:
    row: Json = {
        "model": tally.model,
        "condition": tally.condition,
        "score": tally.score,
        "possible": tally.possible,
        "unanswered": tally.unanswered,
        "interval": tally.interval,
        "cases": tally.cases,
        "cases_always_passed": tally.cases_always_passed,
        "answers_with_argument_problems": tally.answers_with_argument_problems,
        "input_tokens": tally.spending.input_tokens,
        "cached_tokens": tally.spending.cached_tokens,
        "output_tokens": tally.spending.output_tokens,
        "cost": tally.spending.cost,
        "median_latency": tally.spending.median_latency,
        "tool_list_tokens": tally.spending.tool_list_tokens,
        "tool_list_cost": tally.spending.tool_list_cost,
        "steps": None if tally.steps is None else _steps_row(tally.steps),
        "share": None if tally.share is None else round(tally.share, 4),
        "served_by": tally.served_by,
        "dates": tally.dates,
    }
    if search := tally.search:
        failures = {failure.value: answers for failure, answers in search.failures.items()}
        row["search"] = failures | {"deferred_tokens": search.deferred_tokens, "saved_tokens": search.saved_tokens}
    return row


def _steps_row(steps: StepTally) -> Json:
    row = {
        "attempts": steps.attempts,
        "reached": steps.reached,
        "median_turns": steps.median_turns,
        "loops": steps.loops,
        "forbidden": steps.forbidden,
        "unfinished": steps.unfinished,
    }
    if steps.misreported is not None:
        row["misreported"] = steps.misreported
    return row


def answer_row(answer: Answer) -> Json:
    row: Json = {
        "model": answer.model,
        "condition": answer.condition,
        "case": answer.case.id,
        "repeat": answer.repeat,
        "picked": answer.picked,
        "outcome": answer.outcome.value,
        "credit": answer.credit,
        "argument_problems": [_violation_row(violation) for violation in answer.argument_problems],
        "calls": [call.name for call in answer.reply.calls],
    }
    if answer.case.wordings:
        row["wording"] = answer.case.ask_of(answer.repeat)
    if answer.picked in answer.case.selectors:
        row["job"] = answer.job_of(answer.reply.calls[0])
    if answer.lead_in:
        row["passed_over"] = [call.name for call in answer.lead_in.calls]
        row["searches"] = [_search_row(search, answer) for search in answer.lead_in.searches]
        row["search_failure"] = answer.search_failure
    attempt = answer.attempt
    if attempt:
        row["reached"] = attempt.reached
        row["path"] = attempt.path
        row["ended"] = attempt.end.value
        row["turns"] = len(attempt.replies)
    return row


def _search_row(search: SearchResult, answer: Answer) -> Json:
    ranks = filter(None, map(search.rank_of, answer.case.expected))
    return {"query": search.query, "found": search.found, "rank": min(ranks, default=None)}


def _violation_row(violation: SchemaViolation) -> Json:
    return {"path": violation.path, "problem": violation.problem, "wanted": violation.wanted}


def flat_rows(scores: Scores) -> list[Json]:
    """One row an answer, with the keys of FLAT_COLUMNS. Those about steps are absent where a case has none."""
    return [_flat_row(answer) for answer in scores.answers]


def _flat_row(answer: Answer) -> Json:
    row = answer_row(answer)
    # A table has the wording under `ask`, and the same columns for every suite.
    for key in ("wording", "job", "passed_over", "searches", "search_failure"):
        row.pop(key, None)

    # A cell of a table cannot hold a list.
    row["argument_problems"] = "; ".join(map(str, answer.argument_problems))
    row["calls"] = " > ".join(row["calls"])
    if answer.attempt:
        row["path"] = " > ".join(row["path"])

    row["expected"] = answer.case.wanted
    row["ask"] = answer.case.ask_of(answer.repeat)
    row["text"] = answer.reply.text
    turns = answer.turns
    row["input_tokens"] = sum(reply.usage.input for reply, _ in turns)
    row["cached_tokens"] = sum(reply.usage.cached for reply, _ in turns)
    row["output_tokens"] = sum(reply.usage.output for reply, _ in turns)
    row["cost"] = sum_if_known((record.stats.cost for _, record in turns), digits=10)
    row["latency"] = round(sum(record.stats.latency for _, record in turns), 3)
    return row


def estimate_row(estimate: Estimate) -> Json:
    return {
        "model": estimate.model,
        "requests": estimate.requests,
        "input_tokens": estimate.input_tokens,
        "output_tokens": estimate.output_tokens,
        "cost": estimate.cost,
        "cost_uncached": estimate.cost_uncached,
        "confirming_draws": estimate.confirming_draws,
        "most_confirming_draws": estimate.most_confirming_draws,
        "later_turns": estimate.later_turns,
        "most_cost": estimate.most_cost,
    }
