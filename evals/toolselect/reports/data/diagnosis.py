"""The diagnosis of a run, as data."""

from toolselect.core.json_values import Json
from toolselect.core.suite import Suite
from toolselect.jobs.run.result import RunResult
from toolselect.reports.data.decision import rounded_p
from toolselect.scoring.confusions import Confusion, ToolScore
from toolselect.scoring.diagnosis import ArgumentProblem, Diagnosis, TagScore
from toolselect.scoring.incidents import Incident
from toolselect.scoring.lead_in import SearchFailure
from toolselect.scoring.rankings import Lead, OrderEffect
from toolselect.scoring.searching import SearchMiss
from toolselect.suite.descriptions import description_places


def diagnosis_data(result: RunResult) -> Json:
    diagnosis = result.diagnosis
    data: Json = {
        "risky": _incident_rows(diagnosis.risky),
        "confusions": _confusion_rows(diagnosis, result.suite),
        "tools": _tool_rows(diagnosis),
        "taken_by_distractors": _incident_rows(diagnosis.taken_by_distractors),
        "never_best": diagnosis.never_best,
        "best_but_later": _incident_rows(diagnosis.best_but_later),
        "unsteady": diagnosis.unsteady,
        "steady_share": diagnosis.steady_share,
        "argument_problems": [_argument_problem_row(problem) for problem in diagnosis.argument_problems],
        "unchecked_tools": diagnosis.unchecked_tools,
        "tags": [_tag_row(score) for score in diagnosis.tags],
        "never_calls": diagnosis.never_calls,
        "leads": [_lead_row(lead) for lead in result.leads],
        "order_effect": _order_effect(result.order_effect),
    }
    if any(tally.search for tally in result.tallies):
        failures = {failure.value: diagnosis.search_failures.get(failure, []) for failure in SearchFailure}
        data["search"] = failures | {"misses": [_miss_row(miss) for miss in diagnosis.search_misses]}
    return data


def _miss_row(miss: SearchMiss) -> Json:
    return {
        "case": miss.case,
        "tool": miss.tool,
        "query": miss.query,
        "rank": miss.rank,
        "found": miss.found,
        "count": miss.count,
    }


def _confusion_rows(diagnosis: Diagnosis, suite: Suite) -> list[Json]:
    rows = {(confusion.wanted, confusion.pick): _confusion_row(confusion, suite) for confusion in diagnosis.confusions}
    for confusion in diagnosis.job_confusions:
        if (confusion.wanted, confusion.pick) != confusion.between_tools:
            rows[confusion.between_tools].setdefault("jobs", []).append(_confusion_row(confusion, suite))
    return list(rows.values())


def _tool_rows(diagnosis: Diagnosis) -> list[Json]:
    rows = {score.tool: _tool_row(score) for score in diagnosis.tools}
    for score in diagnosis.jobs:
        if score.tool not in rows:
            rows[score.tool.partition("(")[0]].setdefault("jobs", []).append(_tool_row(score))
    return list(rows.values())


def _incident_rows(incidents: list[Incident]) -> list[Json]:
    rows = []
    for incident in incidents:
        rows.append({"case": incident.case, "tool": incident.tool, "count": incident.count, "models": incident.models})
    return rows


def _confusion_row(confusion: Confusion, suite: Suite) -> Json:
    return {
        "wanted": confusion.wanted,
        "picked": str(confusion.pick),
        "answers": confusion.answers,
        "of": confusion.out_of,
        "points": confusion.points,
        "places": description_places(confusion.tools, suite),
    }


def _tool_row(score: ToolScore) -> Json:
    return {
        "tool": score.tool,
        "wanted": score.wanted,
        "picked": score.picked,
        "right": score.right,
        "precision": score.precision,
        "recall": score.recall,
    }


def _argument_problem_row(problem: ArgumentProblem) -> Json:
    return {"tool": problem.tool, "problem": problem.problem, "count": problem.count}


def _tag_row(score: TagScore) -> Json:
    return {
        "tag": score.tag,
        "model": score.model,
        "condition": score.condition,
        "score": score.score,
        "possible": score.possible,
    }


def _lead_row(lead: Lead) -> Json:
    return {"ahead": lead.ahead, "behind": lead.behind, "p": rounded_p(lead.p)}


def _order_effect(effect: OrderEffect | None) -> Json | None:
    if effect is None:
        return None
    return {"early": effect.early, "late": effect.late, "p": rounded_p(effect.p), "mattered": effect.mattered}
