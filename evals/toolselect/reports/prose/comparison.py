"""The report of `compare`, in words."""

from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.blocks import (
    Block,
    Item,
    Items,
    Line,
    Section,
    SpanKind,
    Table,
    drop_empty,
    span,
    span_list,
)
from toolselect.reports.prose.candidates import candidate_blocks
from toolselect.reports.prose.caveats import caveat_lines
from toolselect.reports.prose.decision import move_item, sensitivity, tone_of, wording_items
from toolselect.reports.prose.groups import moved_items
from toolselect.reports.prose.provenance import measured_on, unsent_items
from toolselect.reports.prose.searching import search_table
from toolselect.reports.prose.tables import STEPS_HEADER, estimate_blocks, score_cell, steps_cells
from toolselect.reports.prose.verdict import verdict_sentence
from toolselect.reports.prose.waivers import how_to_waive, waived_lines
from toolselect.scoring.tallies import StepTally, Tally
from toolselect.wording import number

_DIFF_SPAN_KINDS = {"same": SpanKind.UNCHANGED, "removed": SpanKind.REMOVED, "added": SpanKind.ADDED}
_MOST_DIFF_PIECES = 30
_MOST_EDITS_UNFOLDED = 5


def comparison_document(comparison: Comparison) -> list[Section]:
    verdicts = [Line(verdict_sentence(part), tone=tone_of(part.verdict)) for part in comparison.parts]
    edits = Items([edit_item(edit) for edit in comparison.edits], most=50)
    scores_title = f"{span(comparison.suite.name)} against {span(comparison.base_name)}"
    cases = comparison.suite.cases_by_id
    moved = Items(moved_items(comparison.decision, cases))
    wordings = [
        Item(span(move.case), children=tuple(wording_items(move, cases))) for move in comparison.decision.wording_moves
    ]
    unconfirmed = Items([move_item(move, cases) for move in comparison.decision.unconfirmed_moves])
    limits: list[Block] = [
        Line(text) for text in dict.fromkeys(sensitivity(part.decision) for part in comparison.parts)
    ]
    origins = measured_on(comparison.base.provenances, "before") + measured_on(comparison.head.provenances, "after")
    sections = [
        Section("", [*verdicts, *waived_lines(comparison), *caveat_lines(comparison)], leads=True),
        Section("What was edited", [edits], folded=len(comparison.edits) > _MOST_EDITS_UNFOLDED, leads=True),
        Section(scores_title, _score_tables(comparison), leads=True),
        Section("Cases that moved", [moved], leads=True),
        Section("If the loss is intended", how_to_waive(comparison), leads=True),
        Section("Single wordings that did worse, which decide nothing", [Items(wordings, most=20)]),
        Section("What recording it would cost", estimate_blocks(comparison.to_record), leads=True),
        Section("What this run can show", limits, leads=True),
        Section("Large differences left unconfirmed", [unconfirmed], folded=True),
        Section("Measured on", [Items(origins + unsent_items(comparison.suite), most=50)]),
        Section("Notes", [_notes(comparison)]),
        Section("Candidates", candidate_blocks(comparison), leads=True),
    ]
    return drop_empty(sections)


def edit_item(edit: Edit) -> Item:
    """What was edited, with a word diff under it."""
    pieces = [span(piece.text, _DIFF_SPAN_KINDS[piece.kind], limit=400) for piece in edit.words]
    diff = " ".join(pieces[:_MOST_DIFF_PIECES])
    if len(pieces) > _MOST_DIFF_PIECES:
        diff += " ..."
    heading = f"{span(edit.subject)}, {edit.what}:" if edit.subject else f"The {edit.what}:"
    return Item(heading, children=(Item(diff),))


def _score_tables(comparison: Comparison) -> list[Block]:
    score_rows = []
    steps_rows = []
    searching = []
    for old, new in _paired_tallies(comparison):
        label = _row_label(old, new)
        score_rows.append([label, score_cell(old), score_cell(new), _score_change(old, new)])
        if old:
            searching.append(("before", old))
        searching.append(("after", new))
        if old and old.steps and new.steps:
            steps_rows.append([label, *_steps_changes(old.steps, new.steps)])

    score_header = ["Model", "Before (95% interval)", "After (95% interval)", "Change"]
    return [
        Table(header=score_header, rows=score_rows, charted=True),
        Table(header=["Model", *STEPS_HEADER], rows=steps_rows),
        search_table(searching),
    ]


def _paired_tallies(comparison: Comparison) -> list[tuple[Tally | None, Tally]]:
    """Each tally of the head, after its counterpart in the base. There is none if the base has no scores."""
    pairs: list[tuple[Tally | None, Tally]] = []
    for part in comparison.parts:
        if part.base.tallies:
            pairs += zip(part.base_tallies, part.head.tallies, strict=True)
        else:
            pairs += [(None, tally) for tally in part.head.tallies]
    return pairs


def _row_label(old: Tally | None, new: Tally) -> str:
    model = span(new.model)
    if old and old.model != new.model:
        model = f"{span(old.model)} to {model}"
    return f"{model}\n{span(new.condition)}"


def _score_change(old: Tally | None, new: Tally) -> str:
    """Empty where answers are missing, because the two scores are then out of different totals."""
    if old is None or old.unanswered or new.unanswered:
        return ""
    change = new.score - old.score
    if change > 0:
        return f"+{number(change)}"
    return number(change)


def _steps_changes(old: StepTally, new: StepTally) -> list[str]:
    cells = []
    for before, after in zip(steps_cells(old), steps_cells(new), strict=True):
        cells.append(f"{before or '-'}\nto {after or '-'}")
    return cells


def _notes(comparison: Comparison) -> Items:
    items = []
    if comparison.suite.has_old_snapshots:
        text = "The snapshots of servers and modules were not refreshed, so an edit made only in code is not seen."
        items.append(Item(text))

    cases = comparison.cases
    asked_new_cases = [case for case in cases.added if case not in cases.left_out]
    names_by_note = {
        "New cases, asked of both sides": asked_new_cases,
        "Outside the repository, so both sides read today's file": comparison.files_without_history,
        "Attempts ended for want of a canned result. Add one under results for": comparison.lacking_results,
    }
    for note, names in names_by_note.items():
        if names:
            items.append(Item(f"{note}: {span_list(names, most=20)}."))
    return Items(items)
