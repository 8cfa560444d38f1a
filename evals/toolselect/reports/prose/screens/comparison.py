"""The screen of `compare`."""

from itertools import chain

from toolselect.jobs.compare.result import Comparison
from toolselect.reports.prose import comparison as words
from toolselect.reports.prose.candidates import candidate_blocks
from toolselect.reports.prose.caveats import caveats_of
from toolselect.reports.prose.decision import move_item
from toolselect.reports.prose.groups import group_items
from toolselect.reports.prose.screens.next_steps import after_comparison
from toolselect.reports.prose.screens.parts import (
    Part,
    Priority,
    Screen,
    part_of,
    problems_part,
    table_and_note,
    table_part,
)
from toolselect.reports.prose.tables import estimate_blocks
from toolselect.reports.prose.waivers import how_to_waive
from toolselect.stats.verdict import rank_among_comparisons


def comparison_screen(comparison: Comparison) -> Screen:
    parts = [*_opening(comparison), *_evidence(comparison), *_details(comparison)]
    return Screen(parts, after_comparison(comparison))


def _opening(comparison: Comparison) -> list[Part]:
    """The worst verdict always has room. A caveat that has none is named among what is left out."""
    worst_first = sorted(comparison.parts, key=lambda part: rank_among_comparisons(part.verdict))
    verdicts = Part(
        entries=map(words.verdict_line, worst_first),
        total=len(worst_first),
        noun="verdict",
        priority=Priority.VERDICT,
        pace=0.25,
        most_lines=8,
        group="opening",
    )
    problems = problems_part(comparison.sending.problems)
    parts = [problems, verdicts] if words.failure_leads(comparison) else [verdicts, problems]
    for caveat in caveats_of(comparison):
        parts.append(
            part_of(caveat.lines, topic=caveat.topic, priority=Priority.CAVEAT, pace=0.3, most_lines=4, group="opening")
        )
    return parts


def _evidence(comparison: Comparison) -> list[Part]:
    decision = comparison.decision
    cases = comparison.suite.cases_by_id
    scores, steps, searches = words.score_tables(comparison)
    groups = group_items(decision, cases)
    moved = chain((move_item(move, cases) for move in decision.moved), groups)
    advice, waivers = how_to_waive(comparison)
    # With several candidates, their own table says it all in fewer lines.
    priority = Priority.USEFUL if comparison.candidates else Priority.ESSENTIAL
    return [
        Part(
            title=words.EDITS_TITLE,
            entries=map(words.edit_item, comparison.edits),
            total=len(comparison.edits),
            noun="edit",
            priority=priority,
        ),
        table_part(scores, title=words.scores_title(comparison), noun="score", priority=priority, pace=2),
        table_part(steps, topic="figures on steps", priority=Priority.USEFUL),
        table_part(searches, topic="search figures", priority=Priority.USEFUL),
        Part(title=words.MOVED_TITLE, entries=moved, total=len(decision.moved) + len(groups), noun="move"),
        part_of(
            waivers,
            intro=advice,
            title=words.WAIVE_TITLE,
            topic="lines for a waiver",
            priority=Priority.USEFUL,
        ),
        *table_and_note(estimate_blocks(comparison.to_record), title=words.ESTIMATE_TITLE, noun="estimate"),
    ]


def _details(comparison: Comparison) -> list[Part]:
    decision = comparison.decision
    cases = comparison.suite.cases_by_id
    return [
        Part(
            title=words.WORDINGS_TITLE,
            entries=(words.worse_wordings_item(move, cases) for move in decision.wording_moves),
            total=len(decision.wording_moves),
            topic="wordings that did worse",
            priority=Priority.USEFUL,
        ),
        part_of(
            words.limit_lines(comparison),
            title=words.LIMITS_TITLE,
            topic="limits of this run",
            priority=Priority.USEFUL,
            most_lines=6,
        ),
        Part(
            title=words.UNCONFIRMED_TITLE,
            entries=(move_item(move, cases) for move in decision.unconfirmed_moves),
            total=len(decision.unconfirmed_moves),
            noun="unconfirmed difference",
            priority=Priority.USEFUL,
        ),
        part_of(
            words.origin_items(comparison),
            title="Measured on",
            topic="the models' versions",
            priority=Priority.MINOR,
            pace=2,
        ),
        part_of(words.note_items(comparison), title="Notes", noun="note"),
        *table_and_note(candidate_blocks(comparison), title="Candidates", noun="candidate"),
    ]
