"""The lines that follow a comparison's verdict: what else changed, which a reviewer must know to trust it."""

from itertools import groupby

from toolselect.evaluation.versions import VersionChange
from toolselect.jobs.compare.changed_tests import ChangedTest, ChangeKind
from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.reports.prose.blocks import Line, SpanKind, Tone, span, span_list
from toolselect.reports.prose.unreviewed import unreviewed_caveats
from toolselect.scoring.provenance import count_versions
from toolselect.wording import count, listing, number

_MOST_NAMES = 8
_HEADINGS = {
    ChangeKind.RELABELLED: "Relabelled, and so never counted as a gain",
    ChangeKind.REMOVED_CASE: "Cases removed, and no longer tested",
    ChangeKind.REMOVED_MODEL: "Models removed, and no longer tested",
    ChangeKind.REMOVED_CONDITION: "Distractors removed, and no longer tested",
    ChangeKind.WEAKENED: "Tests weakened",
}


def caveat_lines(comparison: Comparison) -> list[Line]:
    texts = []
    for kind, changes in groupby(comparison.changed_tests, key=lambda change: change.kind):
        texts.append(f"{_HEADINGS[kind]}: {listing(map(_changed_test, changes), most=_MOST_NAMES)}.")
    texts += _case_caveats(comparison)
    texts += unreviewed_caveats(comparison.suite)
    if comparison.searched_by_tune:
        cases = count(len(comparison.searched_by_tune), "case")
        texts.append(f"The {cases} that {span('tune')} searched can show a loss, but do not count towards a gain.")
    texts += [_version_change(change) for change in comparison.version_changes]
    texts += _drift_versions(comparison)
    texts += _old_model_caveats(comparison)
    for sentence in comparison.unsent_changes[:_MOST_NAMES]:
        texts.append(f"Not measured: {span(sentence, SpanKind.UNCHANGED, limit=600)}")
    for sentence in comparison.upgrade_notes:
        texts.append(f"Upgrade: {span(sentence, SpanKind.UNCHANGED, limit=1000)}")
    return [Line(text, tone=Tone.WARNING) for text in texts]


def _changed_test(change: ChangedTest) -> str:
    if change.case:
        return f"{span(change.name)} on {span(change.case)}"
    if change.detail:
        return f"{span(change.name)} ({span(change.detail, SpanKind.UNCHANGED)})"
    return span(change.name)


def _case_caveats(comparison: Comparison) -> list[str]:
    cases = comparison.cases
    names_by_heading = {
        "Reworded, so the old wording is no longer tested": cases.reworded,
        "Left out, because the old tools cannot meet their labels": cases.left_out,
        "Left out, because the old model never answered them": comparison.never_answered,
        "Tools were renamed or merged, so each side uses its own labels": cases.own_labels,
        "Outside the edit, the same requests got other answers (provider drift)": comparison.drifted_cases,
    }
    return [f"{heading}: {span_list(names, _MOST_NAMES)}." for heading, names in names_by_heading.items() if names]


def _version_change(change: VersionChange) -> str:
    text = (
        f"The model's version changed: {span(change.model)} answered the base as {span_list(change.base_versions)} "
        f"and the head as {span_list(change.head_versions)}."
    )
    if not change.settled:
        return text
    text += " The older answers were asked again, and the verdict uses the new ones."
    if change.points_before != change.points_after or change.moved_cases:
        points = f"from {number(change.points_before)} to {number(change.points_after)} of {change.possible}"
        cases = f", and moved {span_list(change.moved_cases)}" if change.moved_cases else ""
        text += f" With no edit, the new version took the base {points}{cases}."
    return text


def _old_model_caveats(comparison: Comparison) -> list[str]:
    failures = [span(failure, SpanKind.UNCHANGED, limit=400) for failure in comparison.old_model_failures[:2]]
    if comparison.decision.base_from_recordings:
        text = "Old model not asked again: only its recorded answers stand for it, so one broken case may pass unseen."
        return [" ".join([text, *failures])]
    return [f"Old model: {failure}" for failure in failures]


def _drift_versions(comparison: Comparison) -> list[str]:
    if comparison.kind is not ComparisonKind.DRIFT:
        return []
    before = count_versions(comparison.base.answers).keys()
    after = count_versions(comparison.head.answers).keys()
    if not before - after or not after - before:
        return []
    return [
        f"The model's version changed: from {span_list(sorted(before - after))} to {span_list(sorted(after - before))}."
    ]
