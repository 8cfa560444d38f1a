"""The screen of `replay` and `run`."""

from collections import Counter, defaultdict

from toolselect.core.case import PLAIN, Case
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Item, Line, span
from toolselect.reports.prose.case_names import Cases, case_name
from toolselect.reports.prose.diagnosis import RISKY_TITLE, confusion_item, fixable_confusions
from toolselect.reports.prose.effects import distractor_line, position_line, ranking
from toolselect.reports.prose.failures import gap_line
from toolselect.reports.prose.losses import path_item, what_was_picked, what_was_wanted, wording_counts
from toolselect.reports.prose.provenance import measured_on, source_items
from toolselect.reports.prose.run import (
    NO_SCORE,
    below_minimum_line,
    dry_run_blocks,
    run_title,
    steps_table,
    warning_lines,
)
from toolselect.reports.prose.screens.next_steps import after_run
from toolselect.reports.prose.screens.parts import (
    Part,
    Priority,
    Screen,
    part_of,
    problems_part,
    table_and_note,
    table_part,
)
from toolselect.reports.prose.searching import search_advice, search_table
from toolselect.reports.prose.tables import cost_cell, score_line
from toolselect.scoring.confusions import Confusion, find_confusions
from toolselect.scoring.incidents import Incident, doubtful_answers, find_incidents, risky_tools
from toolselect.scoring.losses import FailedPath, losses_of
from toolselect.scoring.tallies import CellScore, Tally
from toolselect.stats.verdict import Verdict
from toolselect.wording import count, listing, number

_MOST_ROWS_FOR_CONDITIONS = 8
DESCRIPTION_LENGTH = 90


def run_screen(result: RunResult) -> Screen:
    suite = result.suite
    if result.estimates is not None:
        parts = table_and_note(dry_run_blocks(result.estimates), title=run_title(suite), noun="model")
        return Screen(parts, after_run(result))

    gaps = (gap_line(gap, suite.cases_by_id) for gap in result.gaps)
    parts = [
        problems_part(result.sending.problems),
        Part(
            entries=gaps,
            total=len(result.gaps),
            noun="cause of missing answers",
            plural="causes of missing answers",
            most_lines=5,
            group="opening",
        ),
    ]
    if result.answers:
        parts += _score_parts(result) + _verdict_parts(result) + _diagnosis_parts(result)
    else:
        parts.append(part_of([Line(NO_SCORE)], title=run_title(suite)))
    parts.append(
        part_of(
            source_items(suite),
            title="Notes",
            topic="notes on snapshots and unsent parts",
            priority=Priority.USEFUL,
            most_lines=4,
        )
    )
    origins = measured_on(result.provenances)
    parts.append(part_of(origins, title="Measured on", priority=Priority.MINOR))
    return Screen(parts, after_run(result))


def _score_parts(result: RunResult) -> list[Part]:
    title = run_title(result.suite)
    if len(result.tallies) <= _MOST_ROWS_FOR_CONDITIONS or len(result.suite.conditions) == 1:
        rows = []
        for tally in result.tallies:
            rows.append([_subject(tally, result), score_line(tally), cost_cell([tally])])
        header = ["Model", "Score (95% interval)", "Cost"]
        return [part_of(rows, title=title, header=header, noun="score", pace=8)]

    by_model: defaultdict[str, list[Tally]] = defaultdict(list)
    for tally in result.tallies:
        by_model[tally.model].append(tally)
    first, *others = result.suite.conditions
    header = ["Model", span(first, limit=30), span(others[0], limit=30), "Cost"]
    if len(others) > 1:
        header[2] = f"Lowest of {len(others)} other conditions"
    rows = [_model_row(tallies) for tallies in by_model.values()]
    return [part_of(rows, title=title, header=header, noun="model", pace=8)]


def _subject(tally: Tally, result: RunResult) -> str:
    if result.suite.conditions == (PLAIN,):
        return span(tally.model)
    return f"{span(tally.model)}, {span(tally.condition)}"


def _model_row(tallies: list[Tally]) -> list[str]:
    first, *others = tallies
    lowest = min(others, key=lambda tally: tally.share or 0)
    return [span(first.model), score_line(first), score_line(lowest), cost_cell(tallies)]


def _verdict_parts(result: RunResult) -> list[Part]:
    below_minimum = [below_minimum_line(tally, result) for tally in result.below_minimum]
    ranked = ranking(result)
    effects = [
        (name, effect) for name, effect in result.distractor_effects.items() if effect.verdict is not Verdict.UNRECORDED
    ]
    effects.sort(key=lambda pair: list(Verdict).index(pair[1].verdict))
    distractors = (distractor_line(name, effect, result.suite.cases_by_id) for name, effect in effects)
    position = [position_line(result.order_effect)] if result.order_effect else []
    return [
        part_of(
            below_minimum,
            noun="score below the minimum",
            plural="scores below the minimum",
            priority=Priority.VERDICT,
            pace=0.2,
            group="verdict",
        ),
        part_of(warning_lines(result), noun="warning", group="verdict"),
        part_of([Line(ranked)] if ranked else [], topic="the ranking", priority=Priority.USEFUL, group="verdict"),
        Part(
            entries=distractors,
            total=len(effects),
            noun="verdict on distractors",
            plural="verdicts on distractors",
            pace=0.5,
            most_lines=4,
            group="verdict",
        ),
        part_of(position, topic="the effect of position", priority=Priority.USEFUL, group="verdict"),
    ]


def _diagnosis_parts(result: RunResult) -> list[Part]:
    cases = result.suite.cases_by_id
    risky = risky_by_tool(result)
    fixes = fixes_of(result)
    losers = _cases_that_lost(result.cells)
    paths = (_failed_path(path, cases) for path in result.failed_paths)
    searches = search_table([("", tally) for tally in result.tallies])
    return [
        Part(
            title=RISKY_TITLE,
            entries=(risky_item(incidents, cases) for incidents in risky),
            total=len(risky),
            noun="risky tool",
            most_lines=2,
        ),
        table_part(searches, title="Tool search", topic="search figures", priority=Priority.USEFUL, group="search"),
        part_of(
            search_advice(result, most_misses=1), topic="search failures", priority=Priority.USEFUL, group="search"
        ),
        table_part(
            steps_table(result.tallies),
            title="Past the first call",
            topic="figures on steps",
            priority=Priority.USEFUL,
            pace=2,
            group="steps",
        ),
        Part(
            entries=paths, total=len(result.failed_paths), noun="failed path", priority=Priority.USEFUL, group="steps"
        ),
        Part(
            title="What to fix",
            entries=(confusion_item(fix, result.suite, quote_length=DESCRIPTION_LENGTH) for fix in fixes),
            total=len(fixes),
            noun="fix",
            plural="fixes",
            pace=1.2,
        ),
        Part(
            title="Lost points",
            entries=(_loss_item(case, points, result) for case, points in losers),
            total=len(losers),
            noun="case that lost points",
            plural="cases that lost points",
            pace=1.5,
        ),
    ]


def fixes_of(result: RunResult) -> list[Confusion]:
    has_jobs = any(case.selectors for case in result.suite.cases)
    return fixable_confusions(find_confusions(result.answers, by_job=has_jobs))


def risky_by_tool(result: RunResult) -> list[list[Incident]]:
    """The risky misses of each tool, from the tool with the most."""
    by_tool: defaultdict[str, list[Incident]] = defaultdict(list)
    for incident in find_incidents(doubtful_answers(result.answers), risky_tools):
        by_tool[incident.tool].append(incident)
    return sorted(by_tool.values(), key=_calls, reverse=True)


def _calls(incidents: list[Incident]) -> int:
    return sum(incident.count for incident in incidents)


def risky_item(incidents: list[Incident], cases: Cases) -> Item:
    """The incidents are those of one tool."""
    first, *others = incidents
    text = f"{span(first.tool)} x{_calls(incidents):,} on {case_name(first.case, cases)}"
    if others:
        text += f" and {count(len(others), 'more case')}"
    return Item(text)


def _failed_path(path: FailedPath, cases: Cases) -> Item:
    item = path_item(path, cases[path.case])
    return Item(f"{case_name(path.case, cases)}, {item.text}", children=item.children[:1])


def _cases_that_lost(cells: list[CellScore]) -> list[tuple[Case, float]]:
    """Each with its lost points, the worst first."""
    lost: defaultdict[Case, float] = defaultdict(float)
    for cell in cells:
        for answer in cell.answers:
            if answer.credit < 1:
                lost[cell.case] += 1 - answer.credit
    return sorted(lost.items(), key=lambda pair: round(pair[1], 6), reverse=True)


def _loss_item(case: Case, points: float, result: RunResult) -> Item:
    """What was picked instead, over all models and conditions, and under it the wording that failed most."""
    picks: Counter[str] = Counter()
    wordings: Counter[int] = Counter()
    possible = 0
    for cell in result.cells:
        if cell.case is case:
            possible += len(cell.answers)
            for loss in losses_of(cell):
                picks[what_was_picked(loss)] += loss.count
                wordings.update(loss.wordings)
    got = listing((f"{pick} x{times}" for pick, times in picks.most_common()), most=3)
    name = case_name(case.id, result.suite.cases_by_id)
    return Item(
        f"{name} lost {number(points)} of {possible}: wanted {what_was_wanted(case)}, got {got}",
        children=wording_counts(dict(wordings.most_common(1)), case),
    )
