"""The sentence that gives the verdict of a comparison."""

from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.reports.prose.blocks import span, span_list
from toolselect.reports.prose.candidates import how_to_settle, margin_clause
from toolselect.reports.prose.case_names import Cases, case_name
from toolselect.reports.prose.decision import move_summary, total_change
from toolselect.reports.prose.groups import group_summary
from toolselect.reports.prose.provenance import snapshot_subject
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import LEVEL, Decision, Verdict
from toolselect.wording import count, listing

_MOST_CASES_NAMED = 2
_MOST_GROUPS_NAMED = 3


def verdict_sentence(comparison: Comparison) -> str:
    decision = comparison.decision
    cases = comparison.suite.cases_by_id
    cause = _cause(comparison)
    match comparison.verdict:
        case Verdict.UNCHANGED:
            return f"Unchanged: {_unchanged(comparison)}."
        case Verdict.UNRECORDED:
            return f"Unrecorded: {_unrecorded(comparison)}."
        case Verdict.REGRESSED:
            return f"Regressed: with {cause}, {_regressed(decision, cases)}.{_scope(comparison)}"
        case Verdict.IMPROVED:
            return f"Improved: with {cause}, {_improved(decision, cases)}.{_margins(comparison)}"
        case Verdict.UNDECIDED if decision.mixed_versions:
            return f"Undecided: {_mixed_versions(comparison)}."
        case Verdict.UNDECIDED:
            return f"Undecided: with {cause}, {_doubt(comparison)}.{_margins(comparison)}"
        case Verdict.WITHIN_CHANCE:
            return f"Within chance: with {cause}, {_within_chance(comparison)}.{_margins(comparison)}"


def _cause(comparison: Comparison) -> str:
    if comparison.kind is ComparisonKind.SUCCESSOR:
        old = span_list({model.name for model in comparison.base_models.values()})
        return f"the change of model from {old} to {span_list(model.name for model in comparison.base_models)}"
    return "the provider's drift" if comparison.kind is ComparisonKind.DRIFT else "the edit"


def _mixed_versions(comparison: Comparison) -> str:
    text = "the two sides were answered by different versions of the model, so the edit cannot be judged"
    if comparison.to_record:
        return f"{text} until {span('compare --live')} asks again"
    return f"{text}. The version changed again while they were asked, so use {span('run --fresh')} and compare again"


def _unchanged(comparison: Comparison) -> str:
    # What a comparison of these requests cannot have seen.
    caveats = []
    if comparison.suite.has_old_snapshots:
        caveats.append(f"{snapshot_subject(comparison.suite)} were not refreshed")
    if comparison.files_without_history:
        caveats.append(f"git has no history of {span_list(comparison.files_without_history, most=3)}")
    if comparison.unsent_changes:
        caveats.append("something that is not sent did change")
    if comparison.changed_tests:
        caveats.append("the tests did change")
    if comparison.cases.added or comparison.cases.reworded:
        caveats.append("new or reworded cases were asked alike on both sides")

    text = "both sides send the same requests, and their answers do not differ"
    if caveats:
        text += f", but {listing(caveats)}"
    return text


def _unrecorded(comparison: Comparison) -> str:
    if comparison.nothing_shared:
        return comparison.nothing_shared
    missing = sum(estimate.requests for estimate in comparison.to_record)
    answers_are = count(missing, "answer is", "answers are")
    return f"{answers_are} missing, so there is no verdict until {span('compare --live')} is run"


def _regressed(decision: Decision, cases: Cases) -> str:
    text = _shown_changes(decision, Direction.WORSE, cases) + _total_as_context(decision)
    gains = _shown_changes(decision, Direction.BETTER, cases)
    if gains:
        text += f"; on the other hand, {gains}"
    return text


def _scope(comparison: Comparison) -> str:
    """A run's report may say of the same answers that the two models cannot be told apart."""
    if comparison.kind is not ComparisonKind.SUCCESSOR:
        return ""
    return " That speaks of these very cases. On other requests like these, the models may not be told apart."


def _improved(decision: Decision, cases: Cases) -> str:
    gains = _shown_changes(decision, Direction.BETTER, cases)
    return f"{gains}{_total_as_context(decision)}, and nothing is shown to be worse"


def _margins(comparison: Comparison) -> str:
    text = ""
    for test in comparison.decision.margins:
        text += f" On these cases, {margin_clause(test)}."
        if not test.is_ruled_out:
            text += f" {how_to_settle(test, max(map(comparison.suite.repeats_of, comparison.suite.cases)))}"
    return text


def _doubt(comparison: Comparison) -> str:
    decision = comparison.decision
    cases = comparison.suite.cases_by_id
    doubts = [f"{case_name(move.case, cases)} looks worse" for move in decision.moved if not move.confirmed]
    doubts += [group_summary(group) for group in decision.groups if not group.confirmed]
    if doubts:
        return f"{listing(doubts, most=3)}, and confirming draws have not settled it"
    if decision.cut_short:
        return "a change is possible, and its confirming draws are not all recorded"
    if decision.open_margins:
        return _recorded_change(comparison)
    return "the total looks worse, and confirming draws have not settled it"


def _recorded_change(comparison: Comparison) -> str:
    decision = comparison.decision
    changes = [group_summary(total) for total in decision.sample_totals[:1]]
    if decision.totals:
        changes.insert(0, total_change(min(decision.totals, key=lambda total: total.test.p)))
    if changes:
        return listing(changes)
    if comparison.relabelled or comparison.waivers:
        return "no other case gained or lost credit"
    return "no case's usual pick gained or lost credit"


def _within_chance(comparison: Comparison) -> str:
    decision = comparison.decision
    change = _recorded_change(comparison)
    if comparison.waivers:
        change = f"apart from what is waived, {change}"
    p_values = [total.test.p for total in decision.totals] + [2 * total.p for total in decision.sample_totals]
    if not p_values:
        return change
    return change + _why_it_does_not_count(decision, looks_significant=min(p_values) <= LEVEL)


def _why_it_does_not_count(decision: Decision, *, looks_significant: bool) -> str:
    if not decision.finished and (looks_significant or decision.unconfirmed_moves):
        return ", but nothing counts as shown until confirming draws are recorded"
    if decision.base_drifted:
        return ", but the base now does about the same, so the provider may have changed since it was recorded"
    if decision.wording_moves:
        return "; some wordings did worse, but no case as a whole is shown to be"
    if looks_significant and decision.confirming_draws:
        return ", but fresh draws do not bear that out"
    return f", as {'chance' if decision.sample_totals else 'repeats'} alone could do"


def _shown_changes(decision: Decision, direction: Direction, cases: Cases) -> str:
    """The cases, and then the totals, that are shown to have moved in this direction."""
    moves = [move for move in decision.moved if move.confirmed and move.direction is direction]
    changes = [move_summary(move, cases) for move in moves[:_MOST_CASES_NAMED]]
    if len(moves) > _MOST_CASES_NAMED:
        more_cases_are = count(len(moves) - _MOST_CASES_NAMED, "more case is", "more cases are")
        changes.append(f"{more_cases_are} {direction}")
    changes += _shown_groups(decision, direction)
    for total in decision.totals:
        if total.significant_direction is direction:
            changes.append(total_change(total))
    return listing(changes)


def _shown_groups(decision: Decision, direction: Direction) -> list[str]:
    groups = [group for group in decision.groups if group.confirmed and group.direction is direction]
    # A tool's name says more than the whole suite does.
    groups.sort(key=lambda group: (group.tool is None, group.p))
    return [group_summary(group) for group in groups[:_MOST_GROUPS_NAMED]]


def _total_as_context(decision: Decision) -> str:
    """A clause on the total that goes with the first move. Empty if that total is itself among the shown changes."""
    totals = decision.totals
    if decision.moved:
        totals = [total for total in totals if total.metric is decision.moved[0].metric]
    if not totals or totals[0].significant_direction:
        return ""
    return f", while {total_change(totals[0])}"
