"""What made a difference in a run, in words: the model, the distractors, and the position of a tool."""

import math
from collections import defaultdict

from toolselect.core.suite import DISTRACTORS
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Block, Items, Line, Tone, span, span_list
from toolselect.reports.prose.case_names import Cases, case_list
from toolselect.reports.prose.decision import p_value, tone_of, total_change
from toolselect.reports.prose.groups import group_summary, moved_items
from toolselect.scoring.rankings import OrderEffect
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import Decision, Total, Verdict

_DISTRACTOR_VERDICTS = {
    Verdict.REGRESSED: "cost points",
    Verdict.UNDECIDED: "may cost points, but these repeats cannot tell",
    Verdict.IMPROVED: "raised the score",
    Verdict.WITHIN_CHANCE: "changed the score by no more than chance",
}
_VERDICTS_ON_CASES = {
    Verdict.REGRESSED: "make {cases} worse",
    Verdict.UNDECIDED: "may make {cases} worse, but these repeats cannot tell",
    Verdict.IMPROVED: "make {cases} better",
}


def effect_blocks(result: RunResult) -> list[Block]:
    blocks: list[Block] = []
    if result.answers:
        blocks.append(Line(f"In brackets: the 95% interval, with cases as the sample. {ranking(result)}".rstrip()))

    for condition, decision in result.distractor_effects.items():
        if decision.verdict is not Verdict.UNRECORDED:
            blocks.append(distractor_line(condition, decision, result.suite.cases_by_id))
            blocks.append(Items(moved_items(decision, result.suite.cases_by_id), most=10))

    if result.order_effect:
        blocks.append(position_line(result.order_effect))
    elif result.suite.shuffled and result.answers:
        blocks.append(Line("Position could not be tested: no expected tool stood in both halves. Add repeats."))
    return blocks


def ranking(result: RunResult) -> str:
    """Which models differ. Empty for a single model."""
    if result.leads:
        behind: defaultdict[str, list[str]] = defaultdict(list)
        for lead in result.leads:
            behind[lead.ahead].append(lead.behind)
        leads = [f"{span(model)} is ahead of {span_list(others, most=len(others))}" for model, others in behind.items()]
        text = f"On requests like these, {'; '.join(leads)}."
        if len(result.leads) < math.comb(len(result.suite.models), 2):
            text += " No other two models can be told apart."
        return text
    if len({tally.model for tally in result.tallies if tally.possible}) > 1:
        return (
            "The models cannot be told apart on requests like these. One may still be worse on these very cases, "
            f"which {span('compare --model OLD=NEW')} tests."
        )
    return ""


def distractor_line(condition: str, decision: Decision, cases: Cases) -> Line:
    subject = "The distractors"
    if condition != DISTRACTORS:
        subject += f" {span(condition)}"

    sentences = [f"{subject} {_finding(decision, cases)} ({decision.verdict})."]
    for group in decision.sample_totals:
        sentences.append(f"With them {group_summary(group)}.")
    for total in decision.totals:
        sentences.append(f"With them {total_change(total)}, {_total_finding(total, decision)}.")
    if decision.mixed_versions:
        sentences.append(f"Some cases were answered by two versions of the model, so use {span('run --fresh')}.")
    if decision.verdict is Verdict.UNDECIDED and not decision.finished:
        sentences.append(f"To settle it, use {span('run --confirm')}.")
    if decision.deterministic_models:
        sentences.append("With a fixed seed or temperature 0, changed picks are reported and no error rate is claimed.")
    return Line(" ".join(sentences), tone=tone_of(decision.verdict))


def _total_finding(total: Total, decision: Decision) -> str:
    if total.significant_direction is None:
        return f"within chance ({p_value(total.test.p)})"
    # The p is that of the repeats alone.
    if decision.confirming_draws:
        return f"shown to be {total.significant_direction}"
    return f"shown to be {total.significant_direction} ({p_value(total.test.p)})"


def _finding(decision: Decision, cases: Cases) -> str:
    """Names the cases behind the verdict, since the total may have moved the other way."""
    direction = Direction.BETTER if decision.verdict is Verdict.IMPROVED else Direction.WORSE
    moved = dict.fromkeys(move.case for move in decision.moved if move.direction is direction)
    if moved and decision.verdict in _VERDICTS_ON_CASES:
        return _VERDICTS_ON_CASES[decision.verdict].format(cases=case_list(moved, cases, most=3))
    return _DISTRACTOR_VERDICTS[decision.verdict]


def position_line(effect: OrderEffect) -> Line:
    evidence = (
        f"the expected tool scored {effect.early:.0%} in the first half of the list "
        f"and {effect.late:.0%} in the second ({p_value(effect.p)})"
    )
    if effect.mattered:
        return Line(f"Position mattered: {evidence}.", tone=Tone.WARNING)
    return Line(f"Position made no difference beyond chance: {evidence}.")
