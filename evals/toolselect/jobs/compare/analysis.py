"""Turns a comparison's pairs of cells into samples, and chooses the analysis that fits them."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from toolselect.evaluation.observations import step_metrics
from toolselect.evaluation.pairing import Pairing, schedule_for
from toolselect.evaluation.scored_cell import CellPair
from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.recordings.marks import tuning_marks
from toolselect.recordings.tuning import read_ledger
from toolselect.stats.decide import decide
from toolselect.stats.draws import Procedure, in_lockstep
from toolselect.stats.paired import Metric, PairedSamples
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.succession import decide_succession
from toolselect.stats.verdict import ComparisonDesign, Decision, Verdict, merge_decisions


def analyse(
    comparison: Comparison,
    pairs: list[CellPair],
    pairing: Pairing,
    *,
    level: float,
    base_is_gone: Callable[[], bool],
) -> Procedure[Decision]:
    plan = AnalysisPlan(
        design=ComparisonDesign.OLD_BASE,
        level=level,
        edited_tools=comparison.edited_tools,
        waived=frozenset(comparison.waivers),
        schedule=schedule_for(comparison.suite.models),
    )
    edited, succeeded, asked_again = _sort_samples(comparison, pairs, pairing)
    drifted = [samples.case for samples in asked_again if Counter(samples.base) != Counter(samples.head)]
    if edited or succeeded or comparison.version_changes:
        comparison.drifted_cases = list(dict.fromkeys(drifted))
        decision = yield from _judge_change(edited, succeeded, plan, comparison.margin, base_is_gone)
        if decision.verdict is Verdict.IMPROVED and not succeeded:
            return (yield from _without_searched_cases(decision, comparison, edited, plan))
        return decision
    if drifted:
        comparison.kind = ComparisonKind.DRIFT
        return (yield from decide(asked_again, replace(plan, design=ComparisonDesign.FIXED_BASE)))
    return Decision(Verdict.UNCHANGED)


def _without_searched_cases(
    decision: Decision, comparison: Comparison, edited: list[PairedSamples], plan: AnalysisPlan
) -> Procedure[Decision]:
    """`tune` chose its edits for doing well on the cases that it searched, so those can show a loss, but no gain."""
    searched = _searched_by_tune(comparison)
    if not searched:
        return decision
    comparison.searched_by_tune = searched
    others = [samples for samples in edited if samples.case not in searched]
    for samples in others:
        samples.forget_confirming_draws()
    if not others:
        return Decision(Verdict.WITHIN_CHANCE)
    on_others = yield from decide(others, plan)
    on_others.waived = decision.waived
    return on_others


def _searched_by_tune(comparison: Comparison) -> set[str]:
    suite = comparison.suite
    ledger = read_ledger(suite.recordings)
    # A person may have touched up the text since, so any edit to a tuned tool counts.
    tuned = {tool for proof in ledger.proofs for tool in proof.tools}
    if tuned.isdisjoint(comparison.edited_tools):
        return set()
    marks = set(ledger.searched)
    return {case.id for case in suite.cases if not marks.isdisjoint(tuning_marks(case))}


def _sort_samples(
    comparison: Comparison, pairs: list[CellPair], pairing: Pairing
) -> tuple[list[PairedSamples], list[PairedSamples], list[PairedSamples]]:
    """Those of an edit, those of a change of model, and those whose unchanged requests were asked again."""
    edited = _samples(comparison, [pair for pair in pairs if pair.is_edited and pair.is_same_model], pairing)
    succeeded = _samples(comparison, [pair for pair in pairs if not pair.is_same_model], pairing)
    asked_again = _samples(comparison, [pair for pair in pairs if pair.was_asked_again], pairing)
    return edited, succeeded, asked_again


def _judge_change(
    edited: list[PairedSamples],
    succeeded: list[PairedSamples],
    plan: AnalysisPlan,
    margin: float,
    base_is_gone: Callable[[], bool],
) -> Procedure[Decision]:
    if not succeeded:
        return (yield from decide(edited, plan))
    if edited:
        plan = replace(plan, level=plan.level / 2)
    succession = decide_succession(succeeded, plan, margin=margin / 100, base_is_gone=base_is_gone)
    return merge_decisions((yield from in_lockstep([decide(edited, plan), succession])))


def _samples(comparison: Comparison, pairs: list[CellPair], pairing: Pairing) -> list[PairedSamples]:
    own_labels = set(comparison.cases.own_labels)
    relabelled = comparison.relabelled
    all_samples = []
    for pair in pairs:
        case_id = pair.head.cell.case.id
        metrics = step_metrics(pair)
        # An edit to canned results alone leaves the first tool as it was.
        if pair.base.request_id != pair.head.request_id or pair.was_asked_again:
            metrics.insert(0, Metric.FIRST_TOOL)
        all_samples += pairing.samples_of(
            pair,
            metrics,
            names_comparable=case_id not in own_labels,
            relabelled=case_id in relabelled,
            occasion=pair.head.record_ids if pair.was_asked_again else "",
        )
    return all_samples
