"""The report of `replay` and `run`, as data."""

from toolselect.core.case import Case
from toolselect.core.json_values import Json
from toolselect.evaluation.missing import Gap
from toolselect.jobs.run.result import RunResult
from toolselect.reports.data.decision import decision_data
from toolselect.reports.data.diagnosis import diagnosis_data
from toolselect.reports.data.rows import answer_row, estimate_row, tally_row
from toolselect.scoring.losses import Loss


def run_data(result: RunResult) -> Json:
    data: Json = {
        "tallies": [tally_row(tally) for tally in result.tallies],
        "answers": [answer_row(answer) for answer in result.answers],
        "distractor_effect": _distractor_effect(result),
        "lost_points": _lost_points(result),
        "diagnosis": diagnosis_data(result),
        "missing": [_gap_row(gap) for gap in result.gaps],
    }
    if result.estimates is not None:
        data["estimates"] = [estimate_row(estimate) for estimate in result.estimates]
    return data


def _distractor_effect(result: RunResult) -> Json | None:
    if not result.distractor_effects:
        return None
    moved = []
    conditions = {}
    for condition, decision in result.distractor_effects.items():
        data = decision_data(decision)
        # The moves of all conditions go in one list.
        for move in data.pop("moved"):
            moved.append(move | {"condition": condition})
        conditions[condition] = data
    return {"verdict": result.distractor_verdict, "moved": moved, "conditions": conditions}


def _lost_points(result: RunResult) -> list[Json]:
    rows = []
    for entry in result.lost_points:
        for loss in entry.losses:
            rows.append(_loss_row(entry.case, loss))
    return rows


def _loss_row(case: Case, loss: Loss) -> Json:
    row: Json = {
        "case": case.id,
        "model": loss.model,
        "condition": loss.condition,
        "picked": loss.picked,
        "outcome": loss.outcome,
        "count": loss.count,
        "points": loss.points,
        "words": loss.words,
    }
    if loss.wordings:
        row["wordings"] = [
            {"wording": case.wordings[wording], "count": count} for wording, count in loss.wordings.items()
        ]
    return row


def _gap_row(gap: Gap) -> Json:
    return {
        "reason": gap.reason,
        "stale": gap.stale,
        "answers": gap.answers,
        "models": gap.models,
        "cases": gap.cases,
    }
