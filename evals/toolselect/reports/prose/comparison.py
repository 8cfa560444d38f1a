"""The report of `compare`, in words."""

from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.compare.result import Comparison, ComparisonKind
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
from toolselect.scoring.tallies import Tally
from toolselect.stats.paired import Direction
from toolselect.stats.verdict import LEVEL, Decision, Verdict
from toolselect.wording import count, listing, number

_FENCES = {"same": SpanKind.UNCHANGED, "removed": SpanKind.REMOVED, "added": SpanKind.ADDED}
_SUBJECTS = {
    ComparisonKind.EDIT: "the edit",
    ComparisonKind.SUCCESSOR: "the change of model",
    ComparisonKind.DRIFT: "the provider's drift",
}
_MOST_PIECES = 30


def comparison_document(comparison: Comparison) -> list[Section]:
    decision = comparison.decision
    edits = Items([_edit(edit) for edit in comparison.edits], most=50)
    limits = phrases.sensitivity(decision)
    verdict = Line(verdict_sentence(comparison), phrases.TONES.get(comparison.verdict, Tone.NEUTRAL))
    against = f"{span(comparison.suite.name)} against {span(comparison.base_name)}"
    moved, suspects = (Items(list(map(phrases.move_item, moves))) for moves in (decision.moved, decision.suspects))
    return sections(
        Section("", [verdict], leads=True),
        Section("What was edited", [edits], folded=len(comparison.edits) > 5, leads=True),
        Section(against, _scores(comparison), leads=True),
        Section("Cases that moved", [moved], leads=True),
        Section("What recording it would cost", [phrases.estimate_table(comparison.to_record)], leads=True),
        Section("What this run can show", [Line(limits)], leads=True),
        Section("Large differences left unconfirmed", [suspects], folded=True),
        Section("Notes", [Items(_notes(comparison))]),
    )


def verdict_sentence(comparison: Comparison) -> str:
    decision, subject = comparison.decision, _SUBJECTS[comparison.kind]
    match comparison.verdict:
        case Verdict.UNCHANGED:
            caveat = f", but {listing(caveats)}" if (caveats := _caveats(comparison)) else ""
            return f"Unchanged: both sides send the same requests, and their answers do not differ{caveat}."
        case Verdict.UNRECORDED if comparison.nothing_shared:
            return f"Unrecorded: {comparison.nothing_shared}."
        case Verdict.UNRECORDED:
            missing = count(sum(item.requests for item in comparison.to_record), "answer is", "answers are")
            return f"Unrecorded: {missing} missing, so there is no verdict until {span('compare --live')} is run."
        case Verdict.REGRESSED:
            gains = _findings(decision, Direction.BETTER)
            loss = _findings(decision, Direction.WORSE) + _context(decision)
            return f"Regressed: with {subject}, {loss}{f'; on the other hand, {gains}' if gains else ''}."
        case Verdict.IMPROVED:
            gains = _findings(decision, Direction.BETTER) + _context(decision)
            return f"Improved: with {subject}, {gains}, and nothing is shown to be worse."
        case Verdict.UNDECIDED:
            doubts = [f"{span(move.case)} looks worse" for move in decision.moved if not move.confirmed]
            doubt = listing(doubts, most=3) or ("a loss is possible" if decision.cut_short else "the total looks worse")
            return f"Undecided: with {subject}, {doubt}, and confirming draws have not settled it."
    return f"Within chance: with {subject}, {_nothing_shown(decision)}."


def _nothing_shown(decision: Decision) -> str:
    if not decision.totals:
        return "no case's usual pick gained or lost credit"
    total = min(decision.totals, key=lambda one: one.test.p)
    change = phrases.total_change(total)
    if not decision.finished and (total.test.p <= LEVEL or decision.suspects):
        return f"{change}, but nothing counts as shown until confirming draws are bought"
    if total.test.p <= LEVEL and decision.confirming_draws:
        return f"{change}, but fresh draws do not bear that out, so the provider may have changed since the base"
    return f"{change}, as repeats alone could do"


def _caveats(comparison: Comparison) -> list[str]:
    """What a comparison of these requests cannot have seen."""
    cases = comparison.cases
    reasons = {
        "the tools of servers and modules were not refreshed": comparison.suite.has_old_snapshots,
        f"git has no history of {names(comparison.files_without_history, most=3)}": comparison.files_without_history,
        "new or reworded cases were asked alike on both sides": cases.added or cases.reworded,
    }
    return [reason for reason, applies in reasons.items() if applies]


def _findings(decision: Decision, direction: Direction) -> str:
    totals = [phrases.total_change(total) for total in decision.totals if total.shown is direction]
    cases = [phrases.move_summary(move) for move in decision.moved if move.direction is direction and move.confirmed]
    if len(cases) > 2:
        cases[2:] = [count(len(cases) - 2, "more case is", "more cases are") + f" {direction}"]
    return listing([*cases, *totals])


def _context(decision: Decision) -> str:
    metrics = [move.metric for move in decision.moved] or [total.metric for total in decision.totals]
    total = next((total for total in decision.totals if total.metric is metrics[0]), None)
    return f", while {phrases.total_change(total)}" if total and not total.shown else ""


def _edit(edit: Edit) -> Item:
    pieces = [span(piece.text, _FENCES[piece.kind], 400) for piece in edit.words]
    words = " ".join([*pieces[:_MOST_PIECES], "..."] if len(pieces) > _MOST_PIECES else pieces)
    return Item(f"{span(edit.subject)}, {edit.what}:" if edit.subject else f"The {edit.what}:", (Item(words),))


def _scores(comparison: Comparison) -> list[Block]:
    before: list[Tally | None] = [*comparison.base.tallies] or [None] * len(comparison.head.tallies)
    scores, steps = [], []
    for old, new in zip(before, comparison.head.tallies, strict=True):
        model = f"{span(old.model)} to {span(new.model)}" if old and old.model != new.model else span(new.model)
        label = f"{model}\n{span(new.condition)}"
        comparable = old and not old.unanswered and not new.unanswered
        change = f"{'+' * (new.score > old.score)}{number(new.score - old.score)}" if old and comparable else ""
        scores.append([label, phrases.score_cell(old), phrases.score_cell(new), change])
        if old and old.steps and new.steps:
            pairs = zip(phrases.steps_cells(old), phrases.steps_cells(new), strict=True)
            steps.append([label, *(f"{was or '-'}\nto {now or '-'}" for was, now in pairs)])
    return [
        Table(["Model", "Before (95% interval)", "After (95% interval)", "Change"], scores, charted=True),
        Table(["Model", *phrases.STEPS_HEADER], steps),
    ]


def _notes(comparison: Comparison) -> list[Item]:
    cases = comparison.cases
    notes = {
        "Tools were renamed or merged, so each side uses its own labels, and credit is compared": cases.own_labels,
        "New cases, asked of both sides": [case for case in cases.added if case not in cases.left_out],
        "Left out, because the old tools cannot meet their labels": cases.left_out,
        "Reworded cases, asked in their new form of both sides": cases.reworded,
        "Removed cases": cases.removed,
        "Outside the repository, so both sides read today's file": comparison.files_without_history,
        "Attempts ended for want of a canned result. Add one under results for": comparison.lacking_results,
        "Outside the edit, the same requests got other answers (provider drift, not judged here)": (
            comparison.drifted_cases
        ),
    }
    snapshots = "The snapshots of servers and modules were not refreshed, so an edit made only in code is not seen."
    return [Item(snapshots)] * comparison.suite.has_old_snapshots + [
        Item(f"{text}: {names(ids, most=20)}.") for text, ids in notes.items() if ids
    ]
