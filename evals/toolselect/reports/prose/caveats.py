"""The lines that follow a comparison's verdict: what else changed, which a reviewer must know to trust it."""

from typing import NamedTuple

from toolselect.evaluation.versions import VersionChange
from toolselect.jobs.compare.changed_tests import ChangedTest, ChangeKind
from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.reports.prose.blocks import Line, SpanKind, Tone, span, span_list
from toolselect.reports.prose.case_names import Cases, case_list, case_name
from toolselect.reports.prose.unreviewed import unreviewed_caveats
from toolselect.reports.prose.waivers import waived_sentences
from toolselect.scoring.provenance import count_versions
from toolselect.wording import count, listing, number

_MOST_NAMES = 8
# The topic and the heading of each.
_CHANGES = {
    ChangeKind.RELABELLED: ("relabelled cases", "Relabelled, and so never counted as a gain"),
    ChangeKind.REMOVED_CASE: ("removed cases", "Cases removed, and no longer tested"),
    ChangeKind.REMOVED_MODEL: ("removed models", "Models removed, and no longer tested"),
    ChangeKind.REMOVED_CONDITION: ("removed distractors", "Distractors removed, and no longer tested"),
    ChangeKind.WEAKENED: ("weakened tests", "Tests weakened"),
}


class Caveat(NamedTuple):
    """Something that a reviewer must know. `topic` names its kind in a few words, for a report that lacks room."""

    topic: str
    lines: list[Line]


def caveat_lines(comparison: Comparison) -> list[Line]:
    return [line for caveat in caveats_of(comparison) for line in caveat.lines]


def caveats_of(comparison: Comparison) -> list[Caveat]:
    """The waivers, the changed tests, and then whatever else weakens the verdict."""
    cases = comparison.cases_by_id
    texts_by_topic = {"waivers": waived_sentences(comparison)}
    for kind, (topic, heading) in _CHANGES.items():
        changes = [_changed_test(change, cases) for change in comparison.changed_tests if change.kind is kind]
        if changes:
            texts_by_topic[topic] = [f"{heading}: {listing(changes, most=_MOST_NAMES)}."]
    texts_by_topic |= _case_caveats(comparison)
    texts_by_topic |= _other_caveats(comparison)

    caveats = []
    for topic, texts in texts_by_topic.items():
        if texts:
            caveats.append(Caveat(topic=topic, lines=[Line(text, tone=Tone.WARNING) for text in texts]))
    return caveats


def _changed_test(change: ChangedTest, cases: Cases) -> str:
    if change.case:
        return f"{span(change.name)} on {case_name(change.case, cases)}"
    if change.detail:
        return f"{case_name(change.name, cases)} ({span(change.detail, SpanKind.UNCHANGED)})"
    return case_name(change.name, cases)


def _case_caveats(comparison: Comparison) -> dict[str, list[str]]:
    cases = comparison.cases
    rows = [
        ("reworded cases", "Reworded, so the old wording is no longer tested", cases.reworded),
        ("cases left out", "Left out, because the old tools cannot meet their labels", cases.left_out),
        ("cases left out", "Left out, because the old model never answered them", comparison.never_answered),
        ("renamed tools", "Tools were renamed or merged, so each side uses its own labels", cases.own_labels),
        (
            "provider drift",
            "Outside the edit, the same requests got other answers (provider drift)",
            comparison.drifted_cases,
        ),
    ]
    texts_by_topic: dict[str, list[str]] = {}
    for topic, heading, names in rows:
        if names:
            text = f"{heading}: {case_list(names, comparison.cases_by_id, _MOST_NAMES)}."
            texts_by_topic.setdefault(topic, []).append(text)
    return texts_by_topic


def _other_caveats(comparison: Comparison) -> dict[str, list[str]]:
    searched = []
    if comparison.searched_by_tune:
        cases = count(len(comparison.searched_by_tune), "case")
        searched.append(f"The {cases} that {span('tune')} searched can show a loss, but do not count towards a gain.")
    moved = []
    if comparison.former_path:
        moved.append(f"The suite is taken to have moved, and is compared with {span(comparison.former_path)}.")
    versions = [_version_change(change, comparison.cases_by_id) for change in comparison.version_changes]
    unsent = [span(text, SpanKind.UNCHANGED, limit=600) for text in comparison.unsent_changes[:_MOST_NAMES]]
    upgrades = [span(text, SpanKind.UNCHANGED, limit=1000) for text in comparison.upgrade_notes]
    return {
        "a moved suite": moved,
        "unreviewed labels": unreviewed_caveats(comparison.suite),
        "cases that tune searched": searched,
        "changed model versions": versions + _drift_versions(comparison),
        "an old model that failed": _old_model_caveats(comparison),
        "edits that are not measured": [f"Not measured: {text}" for text in unsent],
        "effects of an upgrade": [f"Upgrade: {text}" for text in upgrades],
    }


def _version_change(change: VersionChange, cases: Cases) -> str:
    text = (
        f"The model's version changed: {span(change.model)} answered the base as {span_list(change.base_versions)} "
        f"and the head as {span_list(change.head_versions)}."
    )
    if not change.settled:
        return text
    text += " The older answers were asked again, and the verdict uses the new ones."
    if change.points_before != change.points_after or change.moved_cases:
        points = f"from {number(change.points_before)} to {number(change.points_after)} of {change.possible:,}"
        moved = f", and moved {case_list(change.moved_cases, cases)}" if change.moved_cases else ""
        text += f" With no edit, the new version took the base {points}{moved}."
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
