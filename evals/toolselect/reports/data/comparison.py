"""The report of `compare`, as data."""

from toolselect.core.json_values import Json
from toolselect.evaluation.versions import VersionChange
from toolselect.jobs.compare.candidates import Candidate, candidates_of, cheapest_that_passed
from toolselect.jobs.compare.changed_tests import ChangedTest
from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.data.decision import decision_data
from toolselect.reports.data.rows import estimate_row, tally_row
from toolselect.scoring.tallies import Tally
from toolselect.stats.verdict import MarginTest, Move, WaivedLoss


def comparison_data(comparison: Comparison) -> Json:
    candidates = candidates_of(comparison)
    cheapest = cheapest_that_passed(candidates)
    return {
        "base": {"name": comparison.base_name, "tallies": _tally_rows(comparison.base.tallies)},
        "head": {"tallies": _tally_rows(comparison.head.tallies)},
        **decision_data(comparison.decision),
        "kind": comparison.kind,
        "edits": [_edit_row(edit) for edit in comparison.edits],
        "cases": {
            "added": comparison.cases.added,
            "reworded": comparison.cases.reworded,
            "removed": comparison.cases.removed,
            "own_labels": comparison.cases.own_labels,
            "left_out": comparison.cases.left_out,
            "drifted": comparison.drifted_cases,
            "never_answered": comparison.never_answered,
        },
        "estimates": [estimate_row(estimate) for estimate in comparison.to_record],
        "changed_tests": [_changed_test_row(change) for change in comparison.changed_tests],
        "waived": [_waived_row(waived, comparison) for waived in comparison.decision.waived],
        "waivers": comparison.waivers,
        "margins": [_margin_row(test) for test in comparison.decision.margins],
        "candidates": [_candidate_row(candidate) for candidate in candidates],
        "cheapest": cheapest.model if cheapest else None,
        "base_from_recordings": comparison.decision.base_from_recordings,
        "base_drifted": comparison.decision.base_drifted,
        "unsent_changes": comparison.unsent_changes,
        "upgrade_notes": comparison.upgrade_notes,
        "version_changes": [_version_change_row(change) for change in comparison.version_changes],
    }


def _tally_rows(tallies: list[Tally]) -> list[Json]:
    return [tally_row(tally) for tally in tallies]


def _waived_row(waived: WaivedLoss, comparison: Comparison) -> Json:
    # A group of sample cases goes by the name of its tool.
    case = waived.loss.case if isinstance(waived.loss, Move) else waived.waiver
    return {"case": case, "reason": comparison.waivers[waived.waiver], "waiver": waived.waiver}


def _margin_row(test: MarginTest) -> Json:
    return {
        "model": test.model,
        "margin": round(100 * test.margin, 6),
        "loss": round(100 * test.loss, 2) + 0.0,
        "bound": round(100 * test.bound, 2) + 0.0,
        "ruled_out": test.is_ruled_out,
        "answers": test.answers,
        "answers_needed": test.answers_needed,
    }


def _candidate_row(candidate: Candidate) -> Json:
    return {
        "model": candidate.model,
        "replaces": candidate.replaces,
        "share": None if candidate.share is None else round(candidate.share, 4),
        "verdict": candidate.verdict,
        "cost_per_1000": candidate.cost_per_1000,
        "median_latency": candidate.median_latency,
        "p95_latency": candidate.p95_latency,
    }


def _changed_test_row(change: ChangedTest) -> Json:
    row: Json = {"kind": change.kind, "name": change.name}
    if change.case:
        row["case"] = change.case
    if change.detail:
        row["detail"] = change.detail
    return row


def _version_change_row(change: VersionChange) -> Json:
    return {
        "model": change.model,
        "base": change.base_versions,
        "head": change.head_versions,
        "asked_again": change.settled,
        "moved_by_version": change.moved_cases,
    }


def _edit_row(edit: Edit) -> Json:
    return {"subject": edit.subject, "what": edit.what, "before": edit.before, "after": edit.after}
