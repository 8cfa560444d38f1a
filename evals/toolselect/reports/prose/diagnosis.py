"""The diagnosis of a run, in words."""

from collections import defaultdict

from toolselect.core.case import NO_TOOL
from toolselect.core.suite import Suite
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, span, span_list
from toolselect.scoring.confusions import Confusion, ToolScore
from toolselect.scoring.diagnosis import Diagnosis, TagScore
from toolselect.scoring.incidents import Incident
from toolselect.scoring.tallies import Tally
from toolselect.suite.descriptions import description_places
from toolselect.wording import count, number

_MOST_TOOLS = 8
_MOST_INCIDENTS = 8


def risky_section(diagnosis: Diagnosis) -> Section:
    items = []
    for incident in diagnosis.risky:
        items.append(Item(f"{_incident_text(incident)}, by {span_list(incident.models, most=3)}"))
    title = "Risky misses: wrong calls of tools with side effects"
    return Section(title, [Items(items, most=_MOST_INCIDENTS)], leads=True)


def diagnosis_sections(result: RunResult) -> list[Section]:
    diagnosis = result.diagnosis
    return [
        Section("What to fix", [_confusion_list(diagnosis.job_confusions, result.suite)], leads=True),
        Section("Hints", [_hints(diagnosis, result.tallies)]),
        Section("Argument problems", _argument_problems(diagnosis, result.tallies), folded=True),
        Section("Tools that were missed or mistaken", _tool_scores(diagnosis.jobs), folded=True),
        Section("Scores by tag", [_tag_table(diagnosis.tags, result.suite.conditions)], folded=True),
    ]


def _confusion_list(confusions: list[Confusion], suite: Suite) -> Items:
    items = []
    for confusion in confusions:
        # Broken and empty replies point at no description. The lost points have them.
        if confusion.pick.chosen:
            items.append(_confusion_item(confusion, suite))
    return Items(items, most=6)


def _confusion_item(confusion: Confusion, suite: Suite) -> Item:
    pick = str(confusion.pick)
    subject = "A text answer" if pick == NO_TOOL else span(pick)
    wanted = "no tool" if confusion.wanted == NO_TOOL else span(confusion.wanted)
    answers = f"{confusion.answers} of {confusion.out_of} answers"
    text = f"{subject} takes {answers} meant for {wanted} (-{number(confusion.points)})."
    if confusion.tools:
        text += f" See {span_list(description_places(confusion.tools, suite), most=3)}."
    return Item(text)


def _hints(diagnosis: Diagnosis, tallies: list[Tally]) -> Items:
    items = []
    if diagnosis.never_best:
        cases = span_list(diagnosis.never_best, most=12)
        items.append(Item(f"No model ever picks the best tool on {cases}. Look at the label or the system prompt."))
    if diagnosis.taken_by_distractors:
        items.append(_incidents_item("Distractors that took a case:", diagnosis.taken_by_distractors))
    if diagnosis.best_but_later:
        items.append(_incidents_item("The best tool was in the reply, but not first:", diagnosis.best_but_later))
    if diagnosis.steady_share is not None:
        items.append(_steadiness_item(diagnosis.steady_share, diagnosis.unsteady))
        items.append(_always_passed_item(tallies))
    return Items(items)


def _incidents_item(heading: str, incidents: list[Incident]) -> Item:
    details = Items([Item(_incident_text(incident)) for incident in incidents], most=_MOST_INCIDENTS)
    return Item(heading, children=tuple(details.shown()))


def _incident_text(incident: Incident) -> str:
    return f"{span(incident.tool)} x{incident.count} on {span(incident.case)}"


def _steadiness_item(steady_share: float, unsteady_cases: list[str]) -> Item:
    text = f"{steady_share:.0%} of the model, case and condition cells give one pick on every repeat."
    if unsteady_cases:
        text += f" Unsteady: {span_list(unsteady_cases)}."
    return Item(text)


def _always_passed_item(tallies: list[Tally]) -> Item:
    details = []
    for tally in tallies:
        if tally.cases:
            passed = f"{tally.cases_always_passed} of {count(tally.cases, 'case')}"
            details.append(Item(f"{span(tally.model)}, {span(tally.condition)}: {passed}"))
    return Item("Passed on every repeat:", children=tuple(details))


def _argument_problems(diagnosis: Diagnosis, tallies: list[Tally]) -> list[Block]:
    sentences = []
    bad_calls = sum(tally.answers_with_argument_problems for tally in tallies)
    if bad_calls:
        sentences.append(f"{count(bad_calls, 'first call')} broke the tool's schema. That costs no points.")
    if diagnosis.unchecked_tools:
        tools = span_list(diagnosis.unchecked_tools)
        sentences.append(f"The schemas of {tools} are invalid, so their calls were not checked.")

    items = []
    for problem in diagnosis.argument_problems:
        detail = span(problem.problem, SpanKind.UNCHANGED, limit=300)
        items.append(Item(f"{span(problem.tool)} x{problem.count}, {detail}"))
    return [Line(" ".join(sentences)), Items(items, most=5)]


def _tool_scores(scores: list[ToolScore]) -> list[Block]:
    imperfect = [score for score in scores if score.mistakes]
    rows = []
    for score in imperfect[:_MOST_TOOLS]:
        rows.append(
            [span(score.tool), str(score.wanted), str(score.picked), _percent(score.precision), _percent(score.recall)]
        )

    blocks: list[Block] = [Table(header=["Tool", "Wanted", "Picked", "Precision", "Recall"], rows=rows)]
    if len(imperfect) > _MOST_TOOLS:
        blocks.append(Line(f"And {len(imperfect) - _MOST_TOOLS} more, in the JSON report."))
    return blocks


def _percent(share: float | None) -> str:
    if share is None:
        return ""
    return f"{share:.0%}"


def _tag_table(scores: list[TagScore], conditions: tuple[str, ...]) -> Table:
    cells: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for score in scores:
        cells[score.tag, score.model][score.condition] = f"{number(score.score)} of {score.possible}"

    rows = []
    for (tag, model), by_condition in cells.items():
        row = [span(tag), span(model)]
        for condition in conditions:
            row.append(by_condition.get(condition, ""))
        rows.append(row)
    return Table(header=["Tag", "Model", *map(span, conditions)], rows=rows)
