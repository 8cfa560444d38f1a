"""A verdict and its evidence as data, for a comparison and for the effect of distractors."""

from toolselect.core.json_values import Json
from toolselect.stats.verdict import Decision, GroupMove, Move, Total


def decision_data(decision: Decision) -> Json:
    return {
        "verdict": decision.verdict,
        "moved": [_move_row(move) for move in decision.moved],
        "unconfirmed": [_move_row(move) for move in decision.unconfirmed_moves],
        "groups": [_group_row(group) for group in decision.groups],
        "wordings": [_move_row(move) for move in decision.wording_moves],
        "totals": [_total_row(total) for total in decision.totals],
        "confirming_draws": decision.confirming_draws,
        "confirming_finished": decision.finished,
    }


def rounded_p(p: float) -> float:
    """A p-value to three significant digits."""
    return float(f"{p:.3g}")


def _move_row(move: Move) -> Json:
    share_before, share_after = move.shares
    row: Json = {
        "case": move.case,
        "direction": move.direction,
        "measure": move.metric,
        "confirmed": move.confirmed,
        "to": move.gainer,
        "models": move.models,
        "conditions": move.conditions,
        "before": {"share": round(share_before, 4), "picks": dict(move.before)},
        "after": {"share": round(share_after, 4), "picks": dict(move.after)},
        "worse_wordings": [wording + 1 for wording in move.worse_wordings],
        "p": None if move.p is None else rounded_p(move.p),
    }
    by_job = move.by_job
    if (by_job.before, by_job.after) != (move.before, move.after):
        row["jobs"] = {"to": by_job.gainer, "before": dict(by_job.before), "after": dict(by_job.after)}
    return row


def _group_row(group: GroupMove) -> Json:
    return {
        "tool": group.tool,
        "job": group.job,
        "direction": group.direction,
        "before": round(group.before, 4),
        "after": round(group.after, 4),
        "kind": group.kind,
        "measure": group.metric,
        "confirmed": group.confirmed,
        "cases": group.cases,
        "moved": [cells[0].case for cells in group.movers],
        "p": rounded_p(group.p),
    }


def _total_row(total: Total) -> Json:
    return {
        "measure": total.metric,
        "before": round(total.before, 9),
        "after": round(total.after, 9),
        "possible": total.possible,
        "p": rounded_p(total.test.p),
        "shown": total.significant_direction,
        "smallest_visible": round(total.smallest_visible, 1),
    }
