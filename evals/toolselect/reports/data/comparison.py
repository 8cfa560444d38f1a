"""The report of `compare`, as data."""

from toolselect.core.json_values import Json
from toolselect.evaluation.versions import VersionChange
from toolselect.jobs.compare.changed_tests import ChangedTest
from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.data.decision import decision_data
from toolselect.reports.data.rows import estimate_row, tally_row


def comparison_data(comparison: Comparison) -> Json:
    base_tallies = [tally_row(tally) for tally in comparison.base.tallies]
    head_tallies = [tally_row(tally) for tally in comparison.head.tallies]
    return {
        "base": {"name": comparison.base_name, "tallies": base_tallies},
        "head": {"tallies": head_tallies},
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
        },
        "estimates": [estimate_row(estimate) for estimate in comparison.to_record],
        "changed_tests": [_changed_test_row(change) for change in comparison.changed_tests],
        "unsent_changes": comparison.unsent_changes,
        "upgrade_notes": comparison.upgrade_notes,
        "version_changes": [_version_change_row(change) for change in comparison.version_changes],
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
