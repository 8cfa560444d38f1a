"""The JSON of `tune`."""

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.jobs.tune.result import TuneResult
from toolselect.jobs.tune.targets import Target
from toolselect.reports.data.rows import estimate_row
from toolselect.stats.held_out import Gain
from toolselect.suite.descriptions import description_places


def tune_data(result: TuneResult) -> Json:
    evidence, applied = result.evidence, result.applied
    data: Json = {"format": 1, "suite": result.suite.name, "verdict": result.verdict}
    data |= {"gain": 0.0, "interval": [0.0, 0.0], "p": None, "level": None, "uses": None}
    data |= {"models": {}, "outsiders": None, "broken_cases": []}
    if result.is_cut_short:
        data |= {"gain": None, "interval": None}
    if evidence:
        data |= _gain(evidence.gain) | {
            "level": round(evidence.level, 6),
            "uses": evidence.use,
            "models": {model: _gain(gain) for model, gain in evidence.by_model.items()},
            "outsiders": _gain(evidence.outsiders) if evidence.outsiders.cases else None,
            "broken_cases": evidence.broken_cases,
        }
    return data | {
        "held_out": result.held_out,
        "searched": result.searched,
        "edits": [_edit(target, result) for target in result.found.rewrites],
        "added_tokens": result.added_tokens,
        "answers_used": len(result.costs),
        "cost": result.cost,
        "applied": [Location(path).under(result.suite.root) for path in applied.files] if applied else [],
        "not_applied": applied.obstacle if applied else None,
        "estimates": list(map(estimate_row, result.estimates or [])),
    }


def _gain(gain: Gain) -> Json:
    return {"gain": round(gain.points, 2), "interval": [round(gain.low, 2), round(gain.high, 2)], "p": round(gain.p, 6)}


def _edit(target: Target, result: TuneResult) -> Json:
    return {
        "tool": target.tool.name,
        "parameter": target.parameter,
        "before": target.original,
        "after": result.found.rewrites[target],
        "place": description_places([target.tool], result.suite)[0],
        "cases": list(dict.fromkeys(miss.case.id for miss in result.found.reasons[target])),
    }
