"""How tool search went, in words."""

from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.blocks import Item, Items, Section, SpanKind, Table, span, span_list
from toolselect.reports.prose.case_names import case_list
from toolselect.scoring.lead_in import SearchFailure
from toolselect.scoring.searching import SearchMiss
from toolselect.scoring.tallies import Tally

_MOST_MISSES = 8
_HEADER = [
    "Model",
    "Did not\nsearch",
    "Search\nmissed",
    "Chose\nwrongly",
    "Tokens\ndeferred",
    "Saved, after\nsearching",
]
_ADVICE = {
    SearchFailure.NOT_SEARCHED: (
        "The model did not search on {cases}. Say in the system prompt what can be found, or defer fewer tools."
    ),
    SearchFailure.NOT_FOUND: "The search missed on {cases}. Put the words that are searched for in the descriptions.",
    SearchFailure.CHOSE_WRONGLY: (
        "The model chose wrongly among the tools that it found on {cases}. Say in each description when to use it."
    ),
}


def search_section(result: RunResult) -> Section:
    table = search_table([("", tally) for tally in result.tallies])
    return Section("Tool search", [table, Items(search_advice(result))], leads=True)


def search_advice(result: RunResult, most_misses: int = _MOST_MISSES) -> list[Item]:
    """An item for each way in which a search failed."""
    if not any(tally.search for tally in result.tallies):
        return []
    diagnosis = result.diagnosis
    items = []
    for failure, advice in _ADVICE.items():
        if cases := diagnosis.search_failures.get(failure):
            misses = diagnosis.search_misses if failure is SearchFailure.NOT_FOUND else []
            details = Items([Item(miss_text(miss)) for miss in misses], most=most_misses)
            items.append(
                Item(
                    advice.format(cases=case_list(cases, result.suite.cases_by_id, most=3)),
                    children=tuple(details.shown()),
                )
            )
    return items


def search_table(tallies: list[tuple[str, Tally]]) -> Table:
    """Each tally comes with its side of a comparison, if any."""
    rows = []
    for side, tally in tallies:
        if search := tally.search:
            subject = f"{span(tally.model)}\n{span(tally.condition)}" + (f", {side}" if side else "")
            failures = [f"{number:,}" for number in search.failures.values()]
            rows.append([subject, *failures, f"~{search.deferred_tokens:,}", _saving(search.saved_tokens)])
    return Table(header=_HEADER, rows=rows)


def _saving(tokens: int) -> str:
    return f"~{tokens:,} an answer" if tokens >= 0 else f"none: ~{-tokens:,} more"


def miss_text(miss: SearchMiss) -> str:
    query = f"{span(miss.query, SpanKind.WORDS)} x{miss.count}"
    if miss.rank:
        return f"{query} gave {span(miss.tool)} rank {miss.rank}, and only the first {len(miss.found)} are found"
    if miss.is_ranked:
        return f"{query} did not match {span(miss.tool)}, so it has no rank"
    found = span_list(miss.found, most=3) or "nothing"
    return f"{query} found {found}, and not {span(miss.tool)}. The provider gives no rank"
