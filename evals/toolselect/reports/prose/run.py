"""The report of `replay` and `run`, in words."""

from toolselect.core.suite import DISTRACTORS
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose import phrases
from toolselect.reports.prose.blocks import (
    Block,
    Item,
    Items,
    Line,
    Section,
    SpanKind,
    Table,
    Tone,
    names,
    sections,
    span,
)
from toolselect.reports.prose.diagnosis import diagnosis_sections, risky_section
from toolselect.scoring.losses import FailedPath
from toolselect.scoring.steps import StepsOutcome
from toolselect.stats.verdict import Decision, Verdict
from toolselect.wording import count, dollars, number

_MOST_CONDITIONS_SIDE_BY_SIDE = 3
_DISTRACTOR_VERDICTS = {
    Verdict.REGRESSED: "cost points",
    Verdict.UNDECIDED: "may cost points, but these repeats cannot tell",
    Verdict.IMPROVED: "raised the score",
    Verdict.WITHIN_CHANCE: "changed the score by no more than chance",
}


def run_document(result: RunResult) -> list[Section]:
    suite = result.suite
    title = f"{span(suite.name)}: {count(len(suite.cases), 'case')}, {count(suite.repeats, 'repeat')}"
    if result.estimates is not None:
        text = "Nothing was sent. These are estimates, without later turns or confirming draws."
        note = Line(text if result.estimates else "Nothing would be sent: every answer is recorded.")
        return sections(Section(title, [phrases.estimate_table(result.estimates), note], leads=True))
    return sections(
        Section(title, [_scores(result), *_warnings(result), *_contrasts(result)], leads=True),
        risky_section(result),
        Section("Lost points", [_lost_points(result)]),
        Section("Past the first call", _steps(result)),
        *diagnosis_sections(result),
        Section("Tokens and cost", [_costs(result)] if result.answers else [], folded=True),
    )


def _scores(result: RunResult) -> Table:
    conditions = result.suite.conditions
    if len(conditions) > _MOST_CONDITIONS_SIDE_BY_SIDE:
        rows = [[span(t.model), span(t.condition), phrases.score_cell(t).replace("\n", ", ")] for t in result.tallies]
        return Table(["Model", "Condition", "Score, share (95% interval)"], rows, charted=True)
    tallies = {(tally.model, tally.condition): tally for tally in result.tallies}
    rows = [
        [span(model.name), *(phrases.score_cell(tallies.get((model.name, name))) for name in conditions)]
        for model in result.suite.models
    ]
    return Table(["Model", *map(span, conditions)], rows, charted=True)


def _warnings(result: RunResult) -> list[Block]:
    lines: list[Block] = []
    for gap in result.gaps[:20]:
        state = "stale" if gap.stale else "missing"
        which = f"{names(gap.models)}; {names(gap.cases, most=3)}"
        reason = span(gap.reason, SpanKind.UNCHANGED, 600)
        lines.append(Line(f"Not scored: {count(gap.answers, f'{state} answer')} ({which}): {reason}.", Tone.WARNING))
    for tally in result.below_minimum:
        subject = f"{span(tally.model)}, {span(tally.condition)}"
        lines.append(Line(f"Below the minimum of {result.min_score:.0%}: {subject}, {phrases.score(tally)}.", Tone.BAD))
    for model in result.diagnosis.never_calls:
        lines.append(Line(f"{span(model)} never called a tool. It or its server may lack tool support.", Tone.WARNING))
    return lines


def _contrasts(result: RunResult) -> list[Block]:
    blocks: list[Block] = []
    if result.answers:
        text = "In brackets: the 95% interval, with cases as the sample."
        if result.leads:
            ahead = "; ".join(f"{span(lead.ahead)} is ahead of {span(lead.behind)}" for lead in result.leads)
            others = " No other two models can be told apart." if len(result.suite.models) > 2 else ""
            text += f" {ahead}.{others}"
        elif len({answer.model for answer in result.answers}) > 1:
            text += " The models cannot be told apart on these cases."
        blocks.append(Line(text))
    for name, decision in result.distractor_effects.items():
        if decision.verdict is not Verdict.UNRECORDED:
            blocks += _distractor_effect(name, decision)
    if order := result.order_effect:
        blocks.append(
            Line(
                f"Position {'mattered' if order.mattered else 'made no difference beyond chance'}: the expected tool "
                f"scored {order.early:.0%} in the first half of the list and {order.late:.0%} in the second "
                f"({phrases.p_value(order.p)}).",
                Tone.WARNING if order.mattered else Tone.NEUTRAL,
            )
        )
    elif result.suite.shuffled and result.answers:
        blocks.append(Line("Position could not be tested: no expected tool stood in both halves. Add repeats."))
    return blocks


def _distractor_effect(name: str, decision: Decision) -> list[Block]:
    subject = "The distractors" if name == DISTRACTORS else f"The distractors {span(name)}"
    text = f"{subject} {_DISTRACTOR_VERDICTS[decision.verdict]} ({decision.verdict})."
    for total in decision.totals:
        finding = f"shown to be {total.shown}" if total.shown else "within chance"
        text += f" With them {phrases.total_change(total)}, {finding} ({phrases.p_value(total.test.p)})."
    if decision.verdict is Verdict.UNDECIDED and not decision.finished:
        text += f" To settle it, use {span('run --confirm')}."
    if decision.deterministic_models:
        text += " With a fixed seed or temperature 0, changed picks are reported and no error rate is claimed."
    items = Items([phrases.move_item(move) for move in decision.moved], most=10)
    return [Line(text, phrases.TONES.get(decision.verdict, Tone.NEUTRAL)), items]


def _lost_points(result: RunResult) -> Items:
    items = []
    for entry in result.lost_points:
        case = entry.case
        note = [Item(f"Note: {span(case.note, SpanKind.UNCHANGED)}")] if case.note else []
        losses = (phrases.loss_item(loss, case) for loss in entry.losses)
        heading = f"{span(case.id)} lost {number(entry.points)} of {entry.possible}: {span(case.ask, SpanKind.WORDS)}"
        items.append(Item(heading, (*losses, *note)))
    return Items(items)


def _steps(result: RunResult) -> list[Block]:
    rows = [[span(t.model), span(t.condition), *phrases.steps_cells(t)] for t in result.tallies if t.steps]
    paths: dict[str, list[Item]] = {}
    for path in result.failed_paths:
        paths.setdefault(path.case, []).append(_path_item(path))
    items = [Item(f"{span(case)} did not get there:", tuple(found)) for case, found in paths.items()]
    return [Table(["Model", "Condition", *phrases.STEPS_HEADER], rows), Items(items)]


def _path_item(path: FailedPath) -> Item:
    steps = span(" > ".join([*path.path, path.end.replace("_", " ")]), limit=600)
    remedy = (
        f"; add a canned result for {span(path.lacking or '')} under results"
        if path.end is StepsOutcome.NO_RESULT
        else ""
    )
    return Item(f"{span(path.model)}, {span(path.condition)}: {steps} x{path.count}{remedy}")


def _costs(result: RunResult) -> Table:
    rows = [
        [
            f"{span(tally.model)}\n{span(tally.condition)}",
            f"{tally.input_tokens:,}\n{tally.cached_tokens / max(1, tally.input_tokens):.0%} cached",
            f"{tally.output_tokens:,}",
            dollars(tally.cost),
            f"{tally.median_latency or 0:.2f} s",
            "\n".join(
                ([] if tally.tool_list_tokens is None else [f"~{tally.tool_list_tokens:,} tokens"])
                + ([dollars(tally.tool_list_cost)] if tally.tool_list_cost else [])
            ),
        ]
        for tally in result.tallies
        if tally.possible
    ]
    return Table(["Model", "Tokens\nin", "Tokens\nout", "Cost", "Median\nlatency", "Tool list,\na request"], rows)
