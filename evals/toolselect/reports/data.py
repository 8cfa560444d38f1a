"""A result as plain data: the JSON report, and the rows of CSV and DataFrames."""

from dataclasses import asdict, is_dataclass
from typing import Any

from toolselect.core.json_values import Json
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.document import Report
from toolselect.scoring.answer import Answer
from toolselect.scoring.tallies import Scores, Tally
from toolselect.stats.verdict import Decision, Move

FORMAT = 1


def report_data(report: Report) -> Json:
    own = _run(report) if isinstance(report, RunResult) else _comparison(report)
    return {"format": FORMAT, "suite": report.suite.name, **own}


def tally_row(tally: Tally) -> Json:
    return asdict(tally) | {"share": tally.share and round(tally.share, 4)}


def answer_row(answer: Answer) -> Json:
    row: Json = {
        "model": answer.model,
        "condition": answer.condition,
        "case": answer.case.id,
        "repeat": answer.repeat,
        "picked": answer.picked,
        "outcome": answer.outcome.value,
        "credit": answer.credit,
        "argument_problems": [problem._asdict() for problem in answer.argument_problems],
        "calls": [call.name for call in answer.reply.calls],
    }
    if attempt := answer.attempt:
        row |= {"reached": attempt.reached, "path": attempt.path, "ended": attempt.end.value}
        row["turns"] = len(attempt.replies)
    return row


def flat_rows(scores: Scores) -> list[Json]:
    """One row an answer, with no lists in it."""
    rows = []
    for answer in scores.answers:
        row, usage = answer_row(answer), answer.reply.usage
        row["argument_problems"] = "; ".join(map(str, answer.argument_problems))
        row |= {key: " > ".join(row[key]) for key in ("calls", "path") if key in row}
        row |= {"expected": answer.case.wanted, "ask": answer.case.ask, "text": answer.reply.text}
        row |= {"input_tokens": usage.input, "cached_tokens": usage.cached, "output_tokens": usage.output}
        rows.append(row | {"cost": answer.stats.cost, "latency": answer.stats.latency})
    return rows


FLAT_COLUMNS = (
    *("model", "condition", "case", "repeat", "picked", "outcome", "credit", "argument_problems", "expected", "calls"),
    *("reached", "path", "ended", "turns", "ask", "text"),
    *("input_tokens", "cached_tokens", "output_tokens", "cost", "latency"),
)


def _rows(items: Any) -> Any:
    return [vars(item) if is_dataclass(item) else item for item in items] if isinstance(items, list) else items


def _run(result: RunResult) -> Json:
    root, effects = result.suite.root, result.distractor_effects
    diagnosis = {name: _rows(value) for name, value in vars(result.diagnosis).items()}
    diagnosis["confusions"] = [
        row | {"places": [location.under(root) for location in row["places"]]} for row in diagnosis["confusions"]
    ]
    diagnosis["leads"] = [vars(lead) | {"p": _rounded(lead.p)} for lead in result.leads]
    order = result.order_effect
    diagnosis["order_effect"] = order and vars(order) | {"p": _rounded(order.p)}
    sets = {name: _decision(decision) for name, decision in effects.items()}
    effect = {
        "verdict": result.distractor_verdict,
        "moved": [move | {"condition": name} for name, one in sets.items() for move in one.pop("moved")],
        "conditions": sets,
    }
    return {
        "tallies": [tally_row(tally) for tally in result.tallies],
        "answers": [answer_row(answer) for answer in result.answers],
        "distractor_effect": effect if effects else None,
        "lost_points": [{"case": entry.case.id, **vars(loss)} for entry in result.lost_points for loss in entry.losses],
        "diagnosis": diagnosis,
        "missing": _rows(result.gaps),
        **({} if result.estimates is None else {"estimates": _rows(result.estimates)}),
    }


def _comparison(comparison: Comparison) -> Json:
    cases = comparison.cases
    return {
        "base": {"name": comparison.base_name, "tallies": [tally_row(tally) for tally in comparison.base.tallies]},
        "head": {"tallies": [tally_row(tally) for tally in comparison.head.tallies]},
        **_decision(comparison.decision),
        "kind": comparison.kind,
        "edits": _rows(comparison.edits),
        "cases": {
            "added": cases.added,
            "reworded": cases.reworded,
            "removed": cases.removed,
            "own_labels": cases.own_labels,
            "left_out": cases.left_out,
            "drifted": comparison.drifted_cases,
        },
        "estimates": _rows(comparison.to_record),
    }


def _decision(decision: Decision) -> Json:
    totals = [
        {"measure": t.metric, "before": round(t.before, 9), "after": round(t.after, 9), "possible": t.possible}
        | {"p": _rounded(t.test.p), "shown": t.shown, "smallest_visible": round(t.smallest_visible, 1)}
        for t in decision.totals
    ]
    return {
        "verdict": decision.verdict,
        "moved": [_move(move) for move in decision.moved],
        "unconfirmed": [_move(move) for move in decision.suspects],
        "totals": totals,
        "confirming_draws": decision.confirming_draws,
        "confirming_finished": decision.finished,
    }


def _move(move: Move) -> Json:
    before, after = move.shares
    return {
        "case": move.case,
        "direction": move.direction,
        "measure": move.metric,
        "confirmed": move.confirmed,
        "to": move.gainer,
        "models": move.models,
        "conditions": move.conditions,
        "before": {"share": round(before, 4), "picks": dict(move.before)},
        "after": {"share": round(after, 4), "picks": dict(move.after)},
        "p": None if move.p is None else _rounded(move.p),
    }


def _rounded(p: float) -> float:
    return float(f"{p:.3g}")
