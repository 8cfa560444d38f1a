"""The report of `compare`, in words."""

from collections import defaultdict

from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose.blocks import (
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
from toolselect.reports.prose.case_names import Cases, case_list, case_name
from toolselect.reports.prose.caveats import caveat_lines
from toolselect.reports.prose.decision import move_item, sensitivity, tone_of, wording_items
from toolselect.reports.prose.failures import problem_lines
from toolselect.reports.prose.groups import moved_items
from toolselect.reports.prose.provenance import measured_on, snapshot_subject, unsent_items
from toolselect.reports.prose.searching import search_table
from toolselect.reports.prose.tables import STEPS_HEADER, estimate_blocks, score_cell, steps_cells
from toolselect.reports.prose.verdict import verdict_sentence
from toolselect.reports.prose.waivers import how_to_waive
from toolselect.scoring.tallies import StepTally, Tally
from toolselect.stats.verdict import Move, Verdict, rank_among_comparisons
from toolselect.wording import listing, number

_DIFF_SPAN_KINDS = {"same": SpanKind.UNCHANGED, "removed": SpanKind.REMOVED, "added": SpanKind.ADDED}
_MOST_DIFF_PIECES = 30
_MOST_EDITS_UNFOLDED = 5

EDITS_TITLE = "What was edited"
MOVED_TITLE = "Cases that moved"
WAIVE_TITLE = "If the loss is intended"
WORDINGS_TITLE = "Single wordings that did worse, which decide nothing"
ESTIMATE_TITLE = "What recording it would cost"
LIMITS_TITLE = "What this run can show"
UNCONFIRMED_TITLE = "Large differences left unconfirmed"


def comparison_document(comparison: Comparison) -> list[Section]:
    verdicts = [verdict_line(part) for part in comparison.parts]
    problems = problem_lines(comparison.sending.problems)
    opening = problems + verdicts if failure_leads(comparison) else verdicts + problems
    edits = Items([edit_item(edit) for edit in comparison.edits], most=50)
    cases = comparison.suite.cases_by_id
    moved = Items(moved_items(comparison.decision, cases))
    advice, waivers = how_to_waive(comparison)
    wordings = [worse_wordings_item(move, cases) for move in comparison.decision.wording_moves]
    unconfirmed = Items([move_item(move, cases) for move in comparison.decision.unconfirmed_moves])
    sections = [
        Section("", [*opening, *caveat_lines(comparison)], leads=True),
        Section(EDITS_TITLE, [edits], folded=len(comparison.edits) > _MOST_EDITS_UNFOLDED, leads=True),
        Section(scores_title(comparison), [*score_tables(comparison)], leads=True),
        Section(MOVED_TITLE, [moved], leads=True),
        Section(WAIVE_TITLE, [Line(advice), Items(waivers, most=10)], leads=True),
        Section(WORDINGS_TITLE, [Items(wordings, most=20)]),
        Section(ESTIMATE_TITLE, estimate_blocks(comparison.to_record), leads=True),
        Section(LIMITS_TITLE, [*limit_lines(comparison)], leads=True),
        Section(UNCONFIRMED_TITLE, [unconfirmed], folded=True),
        Section("Measured on", [Items(origin_items(comparison), most=50)]),
        Section("Notes", [Items(note_items(comparison))]),
        Section("Candidates", candidate_blocks(comparison), leads=True),
    ]
    return drop_empty(sections)


def failure_leads(comparison: Comparison) -> bool:
    """Whether a failure to send is the news. A regression that was shown all the same comes before it."""
    return all(part.verdict is not Verdict.REGRESSED for part in comparison.parts)


def verdict_line(comparison: Comparison) -> Line:
    return Line(verdict_sentence(comparison), tone=tone_of(comparison.verdict))


def scores_title(comparison: Comparison) -> str:
    return f"{span(comparison.suite.name)} against {span(comparison.base_name)}"


def worse_wordings_item(move: Move, cases: Cases) -> Item:
    return Item(case_name(move.case, cases), children=tuple(wording_items(move, cases)))


def limit_lines(comparison: Comparison) -> list[Line]:
    if not comparison.candidates:
        text = sensitivity(comparison.decision)
        return [Line(text)] if text else []
    changes_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for candidate in comparison.candidates:
        for new, old in candidate.base_models.items():
            changes_by_text[sensitivity(candidate.decision)].append(f"{span(old.name)} to {span(new.name)}")
    return [Line(f"From {listing(changes)}: {text}") for text, changes in changes_by_text.items() if text]


def origin_items(comparison: Comparison) -> list[Item]:
    before = measured_on(comparison.base.provenances, "before")
    after = measured_on(comparison.head.provenances, "after")
    return before + after + unsent_items(comparison.suite)


def edit_item(edit: Edit) -> Item:
    """What was edited, with a word diff under it."""
    pieces = [span(piece.text, _DIFF_SPAN_KINDS[piece.kind], limit=400) for piece in edit.words]
    diff = " ".join(pieces[:_MOST_DIFF_PIECES])
    if len(pieces) > _MOST_DIFF_PIECES:
        diff += " ..."
    heading = f"{span(edit.subject)}, {edit.what}:" if edit.subject else f"The {edit.what}:"
    return Item(heading, children=(Item(diff),))


def score_tables(comparison: Comparison) -> list[Table]:
    """The scores, the steps and the searches. They have no rows while neither side has an answer."""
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
    """Each tally of the head, after its counterpart in the base, if that has scores. The worst candidate leads."""
    if not comparison.base.answers and not comparison.head.answers:
        return []
    pairs: list[tuple[Tally | None, Tally]] = []
    for part in sorted(comparison.parts, key=lambda part: rank_among_comparisons(part.verdict)):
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


def note_items(comparison: Comparison) -> list[Item]:
    texts = []
    if comparison.suite.has_old_snapshots:
        subject = snapshot_subject(comparison.suite).capitalize()
        texts.append(f"{subject} were not refreshed, so an edit made only in code is not seen.")
    cases = comparison.cases
    if new_cases := [case for case in cases.added if case not in cases.left_out]:
        texts.append(f"New cases, asked of both sides: {case_list(new_cases, comparison.cases_by_id, most=20)}.")

    names_by_note = {
        "Outside the repository, so both sides read today's file": comparison.files_without_history,
        "Attempts ended for want of a canned result. Add one under results for": comparison.lacking_results,
    }
    for note, names in names_by_note.items():
        if names:
            texts.append(f"{note}: {span_list(names, most=20)}.")
    return [Item(text) for text in texts]
