"""The diagnosis of a run, in words."""

from toolselect.core.case import NO_TOOL
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, SpanKind, Table, names, span
from toolselect.scoring.diagnosis import Confusion, Incident
from toolselect.wording import count, number

_MOST_TOOLS = 8


def risky_section(result: RunResult) -> Section:
    items = [
        Item(f"{span(found.tool)} x{found.count} on {span(found.case)}, by {names(found.models, most=3)}")
        for found in result.diagnosis.risky
    ]
    return Section("Risky misses: wrong calls of tools with side effects", [Items(items, most=8)], leads=True)


def diagnosis_sections(result: RunResult) -> list[Section]:
    diagnosis = result.diagnosis
    problems = [
        Item(f"{span(found.tool)} x{found.count}, {span(found.problem, SpanKind.UNCHANGED, 300)}")
        for found in diagnosis.argument_problems
    ]
    # Broken and empty replies point at no description. The lost points have them.
    confusions = [found for found in diagnosis.confusions if not found.picked.startswith("(")]
    flawed = sum(tally.answers_with_argument_problems for tally in result.tallies)
    summary = f"{count(flawed, 'first call')} broke the tool's schema. That costs no points." if flawed else ""
    if diagnosis.unchecked_tools:
        summary += f" The schemas of {names(diagnosis.unchecked_tools)} are invalid, so their calls were not checked."
    return [
        Section("What to fix", [Items([_confusion(found, result) for found in confusions], most=6)], leads=True),
        Section("Hints", [Items(_hints(result))]),
        Section("Argument problems", [Line(summary.strip()), Items(problems, most=5)], folded=True),
        Section("Tools that were missed or mistaken", _tools(result), folded=True),
        Section("Scores by tag", [_tags(result)], folded=True),
    ]


def _confusion(found: Confusion, result: RunResult) -> Item:
    taker = "A text answer" if found.picked == NO_TOOL else span(found.picked)
    wanted = "no tool" if found.wanted == NO_TOOL else span(found.wanted)
    text = f"{taker} takes {found.answers} of {found.of} answers meant for {wanted} (-{number(found.points)})."
    places = names((location.under(result.suite.root) for location in found.places), most=3)
    return Item(f"{text} See {places}." if places else text)


def _incidents(found: list[Incident]) -> tuple[Item, ...]:
    return tuple(Items([Item(f"{span(i.tool)} x{i.count} on {span(i.case)}") for i in found]).shown(8))


def _hints(result: RunResult) -> list[Item]:
    diagnosis, items = result.diagnosis, []
    if diagnosis.never_best:
        cases = names(diagnosis.never_best, most=12)
        items.append(Item(f"No model ever picks the best tool on {cases}. Look at the label or the system prompt."))
    if diagnosis.taken_by_distractors:
        items.append(Item("Distractors that took a case:", _incidents(diagnosis.taken_by_distractors)))
    if diagnosis.best_but_later:
        items.append(Item("The best tool was in the reply, but not first:", _incidents(diagnosis.best_but_later)))
    if diagnosis.steady_share is not None:
        unsteady = f" Unsteady: {names(diagnosis.unsteady)}." if diagnosis.unsteady else ""
        passed = tuple(
            Item(f"{span(t.model)}, {span(t.condition)}: {t.cases_always_passed} of {count(t.cases, 'case')}")
            for t in result.tallies
            if t.cases
        )
        steady = f"{diagnosis.steady_share:.0%} of the model, case and condition cells give one pick on every repeat."
        items += [Item(steady + unsteady), Item("Passed on every repeat:", passed)]
    return items


def _tools(result: RunResult) -> list[Block]:
    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.0%}"

    imperfect = [tool for tool in result.diagnosis.tools if not tool.wanted == tool.picked == tool.right]
    rows = [
        [span(tool.tool), str(tool.wanted), str(tool.picked), share(tool.precision), share(tool.recall)]
        for tool in imperfect[:_MOST_TOOLS]
    ]
    rest = len(imperfect) - _MOST_TOOLS
    table = Table(["Tool", "Wanted", "Picked", "Precision", "Recall"], rows)
    return [table, Line(f"And {rest} more, in the JSON report." if rest > 0 else "")]


def _tags(result: RunResult) -> Table:
    conditions = result.suite.conditions
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for found in result.diagnosis.tags:
        rows.setdefault((found.tag, found.model), {})[found.condition] = f"{number(found.score)} of {found.possible}"
    return Table(
        ["Tag", "Model", *map(span, conditions)],
        [[span(tag), span(model), *(row.get(name, "") for name in conditions)] for (tag, model), row in rows.items()],
    )
