"""The diagnosis of a run, in words."""

from collections import defaultdict

from toolselect.core.labels import NO_TOOL
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, span, span_list
from toolselect.reports.prose.case_names import Cases, case_list, case_name
from toolselect.scoring.confusions import Confusion, ToolScore
from toolselect.scoring.diagnosis import Diagnosis, TagScore
from toolselect.scoring.incidents import Incident
from toolselect.scoring.tallies import Tally
from toolselect.suite.descriptions import description_location
from toolselect.wording import count, excerpt, number

RISKY_TITLE = "Risky misses: wrong calls of tools with side effects"
_MOST_TOOLS = 8
_MOST_FIXES = 6
_MOST_INCIDENTS = 8


def risky_section(diagnosis: Diagnosis, cases: Cases) -> Section:
    items = []
    for incident in diagnosis.risky:
        items.append(Item(f"{_incident_text(incident, cases)}, by {span_list(incident.models, most=3)}"))
    return Section(RISKY_TITLE, [Items(items, most=_MOST_INCIDENTS)], leads=True)


def diagnosis_sections(result: RunResult) -> list[Section]:
    diagnosis = result.diagnosis
    return [
        Section("What to fix", [_confusion_list(diagnosis.job_confusions, result.suite)], leads=True),
        Section("Hints", [_hints(diagnosis, result.tallies, result.suite.cases_by_id)]),
        Section("Argument problems", _argument_problems(diagnosis, result.tallies), folded=True),
        Section("Tools that were missed or mistaken", _tool_scores(diagnosis.jobs), folded=True),
        Section("Scores by tag", [_tag_table(diagnosis.tags, result.suite.conditions)], folded=True),
    ]


def _confusion_list(confusions: list[Confusion], suite: Suite) -> Items:
    fixable = fixable_confusions(confusions)
    items = [confusion_item(confusion, suite) for confusion in fixable[:_MOST_FIXES]]
    if len(fixable) > _MOST_FIXES:
        items.append(Item(f"and {len(fixable) - _MOST_FIXES:,} more, in the JSON report"))
    return Items(items)


def fixable_confusions(confusions: list[Confusion]) -> list[Confusion]:
    """Broken and empty replies point at no description. The lost points have them."""
    return [confusion for confusion in confusions if confusion.pick.chosen]


def confusion_item(confusion: Confusion, suite: Suite, *, quote_length: int = 400) -> Item:
    """What took the answers from what, and under it each tool's place and description, in the same order."""
    pick = str(confusion.pick)
    subject = "A text answer" if pick == NO_TOOL else span(pick)
    wanted = "no tool" if confusion.wanted == NO_TOOL else span(confusion.wanted)
    answers = f"{confusion.answers:,} of {count(confusion.out_of, 'answer')}"
    _, picked = confusion.between_tools
    tools = sorted(confusion.tools, key=lambda tool: tool.name != picked.name)
    return Item(
        f"{subject} takes {answers} meant for {wanted} (-{number(confusion.points)}).",
        children=tuple(_description_item(tool, suite, quote_length) for tool in tools),
    )


def _description_item(tool: Tool, suite: Suite, quote_length: int) -> Item:
    place = span(description_location(tool, suite).under(suite.root))
    description = "no description"
    if tool.description.strip():
        description = span(_whole_words(tool.description, quote_length), SpanKind.WORDS, limit=quote_length)
    return Item(f"{span(tool.name)}, at {place}: {description}")


def _whole_words(text: str, limit: int) -> str:
    start = excerpt(text, limit + 1)
    if len(start) <= limit:
        return start
    words, space, _ = start[: limit - 3].rpartition(" ")
    return f"{words} ..." if space else start


def _hints(diagnosis: Diagnosis, tallies: list[Tally], cases: Cases) -> Items:
    items = []
    if diagnosis.never_best:
        names = case_list(diagnosis.never_best, cases, most=12)
        items.append(Item(f"No model ever picks the best tool on {names}. Look at the label or the system prompt."))
    if diagnosis.taken_by_distractors:
        items.append(_incidents_item("Distractors that took a case:", diagnosis.taken_by_distractors, cases))
    if diagnosis.best_but_later:
        items.append(_incidents_item("The best tool was in the reply, but not first:", diagnosis.best_but_later, cases))
    if diagnosis.steady_share is not None:
        items.append(_steadiness_item(diagnosis.steady_share, diagnosis.unsteady, cases))
        items.append(_always_passed_item(tallies))
    return Items(items)


def _incidents_item(heading: str, incidents: list[Incident], cases: Cases) -> Item:
    details = Items([Item(_incident_text(incident, cases)) for incident in incidents], most=_MOST_INCIDENTS)
    return Item(heading, children=tuple(details.shown()))


def _incident_text(incident: Incident, cases: Cases) -> str:
    return f"{span(incident.tool)} x{incident.count} on {case_name(incident.case, cases)}"


def _steadiness_item(steady_share: float, unsteady_cases: list[str], cases: Cases) -> Item:
    text = f"{steady_share:.0%} of the model, case and condition cells give one pick on every repeat."
    if unsteady_cases:
        text += f" Unsteady: {case_list(unsteady_cases, cases)}."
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
