"""What made a difference in a run, in words: the model, the distractors, and the position of a tool."""

from toolselect.core.suite import DISTRACTORS
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Block, Items, Line, Tone, span, span_list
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
        blocks.append(_ranking_line(result))

    for condition, decision in result.distractor_effects.items():
        if decision.verdict is not Verdict.UNRECORDED:
            blocks.append(_distractor_line(condition, decision))
            blocks.append(Items(moved_items(decision, result.suite.cases_by_id), most=10))

    if result.order_effect:
        blocks.append(_position_line(result.order_effect))
    elif result.suite.shuffled and result.answers:
        blocks.append(Line("Position could not be tested: no expected tool stood in both halves. Add repeats."))
    return blocks


def _ranking_line(result: RunResult) -> Line:
    text = "In brackets: the 95% interval, with cases as the sample."
    models_with_answers = {answer.model for answer in result.answers}
    if result.leads:
        leads = "; ".join(f"{span(lead.ahead)} is ahead of {span(lead.behind)}" for lead in result.leads)
        text += f" {leads}."
        if len(result.suite.models) > 2:
            text += " No other two models can be told apart."
    elif len(models_with_answers) > 1:
        text += " The models cannot be told apart on these cases."
    return Line(text)


def _distractor_line(condition: str, decision: Decision) -> Line:
    subject = "The distractors"
    if condition != DISTRACTORS:
        subject += f" {span(condition)}"

    sentences = [f"{subject} {_finding(decision)} ({decision.verdict})."]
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


def _finding(decision: Decision) -> str:
    """Names the cases behind the verdict, since the total may have moved the other way."""
    direction = Direction.BETTER if decision.verdict is Verdict.IMPROVED else Direction.WORSE
    cases = span_list(dict.fromkeys(move.case for move in decision.moved if move.direction is direction), most=3)
    if cases and decision.verdict in _VERDICTS_ON_CASES:
        return _VERDICTS_ON_CASES[decision.verdict].format(cases=cases)
    return _DISTRACTOR_VERDICTS[decision.verdict]


def _position_line(effect: OrderEffect) -> Line:
    evidence = (
        f"the expected tool scored {effect.early:.0%} in the first half of the list "
        f"and {effect.late:.0%} in the second ({p_value(effect.p)})"
    )
    if effect.mattered:
        return Line(f"Position mattered: {evidence}.", tone=Tone.WARNING)
    return Line(f"Position made no difference beyond chance: {evidence}.")
