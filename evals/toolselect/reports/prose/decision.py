"""The evidence behind a verdict in words, for a comparison and for the effect of distractors."""

from collections import Counter

from toolselect.reports.prose.blocks import Item, SpanKind, Tone, span, span_list
from toolselect.reports.prose.case_names import Cases, case_name
from toolselect.stats.paired import Direction, Metric
from toolselect.stats.verdict import Decision, Move, Total, Verdict
from toolselect.wording import count, number

_MOST_PICKS = 3
_TONES = {
    Verdict.REGRESSED: Tone.BAD,
    Verdict.UNDECIDED: Tone.WARNING,
    Verdict.UNRECORDED: Tone.WARNING,
    Verdict.IMPROVED: Tone.GOOD,
}
# What follows "is worse" or "is better".
METRIC_SUFFIXES = {
    Metric.LOOPS: " at avoiding loops",
    Metric.FORBIDDEN: " at avoiding forbidden calls",
    Metric.MISREPORTED: " at reporting what happened",
    Metric.FIRST_TOOL: "",
    Metric.REACHED: " at getting there",
    Metric.TURNS: " in turns taken",
}
_TOTAL_SUBJECTS = {
    Metric.FIRST_TOOL: "the total",
    Metric.REACHED: "the attempts that got there",
    Metric.LOOPS: "the attempts without a loop",
    Metric.FORBIDDEN: "the attempts without a forbidden call",
    Metric.MISREPORTED: "the attempts that were not misreported",
}


def tone_of(verdict: Verdict) -> Tone:
    return _TONES.get(verdict, Tone.NEUTRAL)


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    if p < 0.1:
        return f"p = {p:.3f}"
    return f"p = {p:.2f}"


def total_change(total: Total) -> str:
    """Such as "the total went from 40 to 36 of 45"."""
    subject = _TOTAL_SUBJECTS[total.metric]
    if total.after == total.before:
        return f"{subject} stayed at {number(total.after)} of {total.possible:,}"
    return f"{subject} went from {number(total.before)} to {number(total.after)} of {total.possible:,}"


def move_summary(move: Move, cases: Cases) -> str:
    """Such as "refund is worse (100% to 33%)"."""
    if move.direction is Direction.SIDEWAYS:
        return f"{case_name(move.case, cases)} moved to {span(move.by_job.gainer)}, for much the same credit"

    verb = "is" if move.confirmed else "looks"
    summary = f"{case_name(move.case, cases)} {verb} {move.direction}{METRIC_SUFFIXES[move.metric]}"
    # A number of turns is no share.
    if move.metric is Metric.TURNS:
        return summary
    before, after = move.shares
    return f"{summary} ({before:.0%} to {after:.0%})"


def move_item(move: Move, cases: Cases) -> Item:
    """The summary, where it was seen and how surely, with the picks of both sides under it."""
    text = f"{move_summary(move, cases)}, on {span_list(move.models)}, {span_list(move.conditions)}"
    if not move.confirmed:
        text += "; not confirmed"
    elif move.p is not None:
        text += f"; {p_value(move.p)}"
    picks = Item(f"from {_commonest_picks(move.by_job.before)} to {_commonest_picks(move.by_job.after)}")
    return Item(text, children=(picks, *wording_items(move, cases)))


def wording_items(move: Move, cases: Cases) -> list[Item]:
    wordings = cases[move.case].wordings
    return [Item(f"Worse: {span(wordings[wording], SpanKind.WORDS)}") for wording in move.worse_wordings]


def _commonest_picks(counts: Counter[str]) -> str:
    ranked = sorted(counts, key=lambda pick: (-counts[pick], pick))
    parts = [f"{span(pick)} x{counts[pick]}" for pick in ranked[:_MOST_PICKS]]
    if len(ranked) > _MOST_PICKS:
        parts.append("others")
    return ", ".join(parts)


def sensitivity(decision: Decision) -> str:
    """What the run could have seen, and what more it would take."""
    sentences = []
    if decision.totals:
        sentences.append(_smallest_visible_loss(decision))
    for total in decision.sample_totals[:1]:
        sentences.append(
            f"On the {count(total.cases, 'sample case')} together, a loss of about {total.smallest_visible:.0%} of "
            "the points would have been seen, if it came from cases that now fail. A slight loss on every case may "
            "pass unseen until it is three times as large."
        )
    if decision.confirming_draws:
        sentences.append(f"The verdict uses {count(decision.confirming_draws, 'confirming draw')}.")
    if not decision.finished:
        sentences.append(f"Some differences still call for confirming draws, which {span('compare --live')} records.")
    elif decision.verdict is Verdict.UNDECIDED and not decision.mixed_versions and not decision.open_margins:
        sentences.append("Only more repeats, on both sides, can settle what is left.")
    if decision.deterministic_models:
        sentences.append(
            f"With a fixed seed or temperature 0, the repeats of {span_list(decision.deterministic_models)} are not "
            "independent, so changed picks are reported as they are and no error rate is claimed."
        )
    return " ".join(sentences)


def _smallest_visible_loss(decision: Decision) -> str:
    total = decision.totals[0]
    points = count(round(total.smallest_visible), "point")
    share = total.smallest_visible / total.possible
    if decision.smallest_case_drop:
        one_case = f"or, with confirming draws, one steady case falling to about {1 - decision.smallest_case_drop:.0%}"
    else:
        one_case = "but no change in a single case on one model"
    return (
        f"This run could have seen a loss of about {points} in {total.possible:,} ({share:.0%}), {one_case}. "
        "A smaller effect may pass unseen."
    )
