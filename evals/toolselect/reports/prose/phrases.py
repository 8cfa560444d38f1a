"""The sentences that reports of runs and of comparisons share."""

import json
from collections import Counter

from toolselect.core.case import NO_TOOL, Case, Label
from toolselect.reports.prose.blocks import Item, SpanKind, Table, Tone, names, span
from toolselect.running.preflight import Estimate
from toolselect.scoring.credit import Outcome
from toolselect.scoring.losses import Loss
from toolselect.scoring.tallies import Tally
from toolselect.stats.paired import Direction, Metric
from toolselect.stats.verdict import Decision, Move, Total, Verdict
from toolselect.wording import count, dollars, number

TONES = {
    Verdict.REGRESSED: Tone.BAD,
    Verdict.UNDECIDED: Tone.WARNING,
    Verdict.UNRECORDED: Tone.WARNING,
    Verdict.IMPROVED: Tone.GOOD,
}
_OUTCOMES = {
    Outcome.SECOND_CHOICE: "a second choice",
    Outcome.WRONG_TOOL: "the wrong tool",
    Outcome.DISTRACTOR: "a distractor",
    Outcome.UNKNOWN_TOOL: "a name never offered",
    Outcome.WRONG_ARGUMENTS: "with the wrong arguments",
}
_NO_PICK = {
    Outcome.MALFORMED: "a malformed call",
    Outcome.TRUNCATED: "a truncated reply",
    Outcome.REFUSED: "a refusal",
    Outcome.EMPTY: "an empty reply",
}
_METRICS = {
    Metric.LOOPS: " at avoiding loops",
    Metric.FORBIDDEN: " at avoiding forbidden calls",
    Metric.FIRST_TOOL: "",
    Metric.REACHED: " at getting there",
    Metric.TURNS: " in turns taken",
}
_TOTALS = {
    Metric.FIRST_TOOL: "the total",
    Metric.REACHED: "the attempts that got there",
    Metric.LOOPS: "the attempts without a loop",
    Metric.FORBIDDEN: "the attempts without a forbidden call",
}


def score(tally: Tally) -> str:
    return f"{number(tally.score)} of {tally.possible}".replace(",", "")


def score_cell(tally: Tally | None) -> str:
    """Two lines: the points, then the share with its interval."""
    if tally is None:
        return ""
    lines = [score(tally)] if tally.possible else []
    if tally.share is not None and tally.interval:
        lines.append(f"{tally.share:.0%} ({tally.interval[0] * 100:.0f}-{tally.interval[1]:.0%})")
    return "\n".join([*lines, f"{tally.unanswered} unanswered"] if tally.unanswered else lines)


def _label(label: Label) -> str:
    if label.tool == NO_TOOL:
        return "no tool"
    pins = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in label.pins.items())
    return span(f"{label.tool}({pins})" if pins else label.tool)


def loss_item(loss: Loss, case: Case) -> Item:
    what = span(loss.picked) if loss.picked else _NO_PICK.get(loss.outcome, "no call")
    kind = f", {_OUTCOMES[loss.outcome]}" if loss.outcome in _OUTCOMES else ""
    wanted = " or ".join(_label(label) for label in case.labels if label.expected)
    where = f"{span(loss.model)}, {span(loss.condition)}"
    words = tuple(Item(span(text, SpanKind.WORDS)) for text in loss.words[:3])
    return Item(f"-{number(loss.points)} {where}: {what} x{loss.count}{kind}; wanted {wanted}", words)


def _picks(counts: Counter[str]) -> str:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    shown = [f"{span(pick)} x{times}" for pick, times in ranked[:3]]
    return ", ".join([*shown, "others"] if len(ranked) > 3 else shown)


def move_summary(move: Move) -> str:
    before, after = move.shares
    if move.direction is Direction.SIDEWAYS:
        return f"{span(move.case)} moved to {span(move.gainer)}, for much the same credit"
    size = "" if move.metric is Metric.TURNS else f" ({before:.0%} to {after:.0%})"
    return f"{span(move.case)} {'is' if move.confirmed else 'looks'} {move.direction}{_METRICS[move.metric]}{size}"


def move_item(move: Move) -> Item:
    evidence = "" if move.p is None else f"; {p_value(move.p)}"
    where = f"on {names(move.models)}, {names(move.conditions)}{evidence if move.confirmed else '; not confirmed'}"
    return Item(f"{move_summary(move)}, {where}", (Item(f"from {_picks(move.before)} to {_picks(move.after)}"),))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def total_change(total: Total) -> str:
    subject = _TOTALS[total.metric]
    if total.after == total.before:
        return f"{subject} stayed at {number(total.after)} of {total.possible}"
    return f"{subject} went from {number(total.before)} to {number(total.after)} of {total.possible}"


def sensitivity(decision: Decision) -> str:
    sentences = []
    if decision.totals:
        total, drop = decision.totals[0], decision.smallest_case_drop
        case = ", but no change in a single case on one model"
        if drop:
            case = f", or, with confirming draws, one steady case falling to about {1 - drop:.0%}"
        sentences.append(
            f"This run could have seen a loss of about {count(round(total.smallest_visible), 'point')} in "
            f"{total.possible} ({total.smallest_visible / total.possible:.0%}){case}. A smaller effect may pass unseen."
        )
    if decision.confirming_draws:
        sentences.append(f"The verdict uses {count(decision.confirming_draws, 'confirming draw')}.")
    if not decision.finished:
        sentences.append(f"Some differences still call for confirming draws, which {span('compare --live')} buys.")
    elif decision.verdict is Verdict.UNDECIDED:
        sentences.append("Only more repeats, on both sides, can settle what is left.")
    if decision.deterministic_models:
        sentences.append(
            f"With a fixed seed or temperature 0, the repeats of {names(decision.deterministic_models)} are not "
            "independent, so changed picks are reported as they are and no error rate is claimed."
        )
    return " ".join(sentences)


def estimate_table(estimates: list[Estimate]) -> Table:
    return Table(
        ["Model", "Requests", "Tokens in", "Tokens out", "Cost", "If uncached"],
        [
            [
                *(span(item.model), f"{item.requests:,}", f"{item.input_tokens:,}", f"{item.output_tokens:,}"),
                *(dollars(item.cost), dollars(item.cost_uncached)),
            ]
            for item in estimates
        ],
    )


def steps_cells(tally: Tally) -> list[str]:
    if not (steps := tally.steps):
        return []
    turns = "" if steps.median_turns is None else number(steps.median_turns)
    return [f"{steps.reached} of {steps.attempts}", turns, str(steps.loops), str(steps.forbidden)]


STEPS_HEADER = ["Got there", "Median turns", "Loops", "Forbidden"]
