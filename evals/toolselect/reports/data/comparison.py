"""The report of `compare`, as data."""

from toolselect.core.json_values import Json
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
    }


def _edit_row(edit: Edit) -> Json:
    return {"subject": edit.subject, "what": edit.what, "before": edit.before, "after": edit.after}
