"""Judges a change of model: like an edit while the old model answers, and then against a margin."""

from collections.abc import Callable

from msgspec.structs import replace

from toolselect.stats.decide import decide
from toolselect.stats.draws import Procedure
from toolselect.stats.margin import margin_test
from toolselect.stats.paired import Metric, PairedSamples, distinct
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import ComparisonDesign, Decision, Verdict


def decide_succession(
    all_samples: list[PairedSamples], plan: AnalysisPlan, *, margin: float, base_is_gone: Callable[[], bool]
) -> Procedure[Decision]:
    """`margin` is a share of the possible points. `base_is_gone` says whether the old model has failed to answer."""
    decision = yield from decide(all_samples, replace(plan, design=ComparisonDesign.OLD_BASE))
    is_open = not decision.finished and decision.verdict is not Verdict.REGRESSED
    # A replay cannot know that the old model is gone, but it finds no confirming draw from it.
    if is_open and (base_is_gone() or not decision.asked_base):
        for samples in all_samples:
            samples.forget_confirming_draws()
        from_recordings = yield from decide(all_samples, replace(plan, design=ComparisonDesign.FIXED_BASE))
        if from_recordings.finished or base_is_gone():
            decision = from_recordings
            decision.base_from_recordings = True
    _require_margin(all_samples, decision, plan, margin)
    return decision


def _require_margin(all_samples: list[PairedSamples], decision: Decision, plan: AnalysisPlan, margin: float) -> None:
    by_model: dict[str, list[PairedSamples]] = {}
    for samples in distinct(all_samples):
        if samples.metric is Metric.FIRST_TOOL and not samples.relabelled and not samples.waiver(plan.waived):
            by_model.setdefault(samples.model, []).append(samples)
    for of_model in by_model.values():
        level = plan.level / len(by_model)
        test = margin_test(of_model, margin=margin, level=level, base_is_fixed=decision.base_from_recordings)
        decision.margins.append(test)
        if not test.is_ruled_out and decision.verdict is not Verdict.REGRESSED:
            decision.verdict = Verdict.UNDECIDED
