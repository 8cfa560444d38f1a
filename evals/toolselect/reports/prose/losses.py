"""Lost points and failed attempts, in words."""

from collections import defaultdict

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL, Label
from toolselect.core.matchers import as_written
from toolselect.reports.prose.blocks import Item, Items, SpanKind, span, span_list
from toolselect.reports.prose.case_names import case_name
from toolselect.reports.prose.searching import miss_text
from toolselect.scoring.credit import Outcome
from toolselect.scoring.lead_in import SearchFailure
from toolselect.scoring.losses import CaseLosses, FailedPath, Loss
from toolselect.wording import number

_MOST_QUOTES = 3
_FAULTS_OF_A_PICK = {
    Outcome.SECOND_CHOICE: "a second choice",
    Outcome.WRONG_TOOL: "the wrong tool",
    Outcome.DISTRACTOR: "a distractor",
    Outcome.UNKNOWN_TOOL: "a name never offered",
    Outcome.WRONG_ARGUMENTS: "with the wrong arguments",
    Outcome.INCOMPLETE: "with only some of the calls",
}
_SEARCH_FAILURES = {
    SearchFailure.NOT_SEARCHED: "without searching",
    SearchFailure.NOT_FOUND: "after the search missed",
    SearchFailure.CHOSE_WRONGLY: "although the search found the tool",
}
_REPLIES_WITHOUT_A_PICK = {
    Outcome.MALFORMED: "a malformed call",
    Outcome.TRUNCATED: "a truncated reply",
    Outcome.REFUSED: "a refusal",
    Outcome.EMPTY: "an empty reply",
}


def lost_points_list(entries: list[CaseLosses]) -> Items:
    """Each case that lost points, with its losses and its note under it."""
    items = []
    for entry in entries:
        case = entry.case
        details = [loss_item(loss, case) for loss in entry.losses]
        if case.note:
            details.append(Item(f"Note: {span(case.note, SpanKind.UNCHANGED)}"))
        heading = f"{span(case.id)} lost {number(entry.points)} of {entry.possible}{_what_was_asked(entry)}"
        items.append(Item(heading, children=tuple(details)))
    return Items(items)


def _what_was_asked(entry: CaseLosses) -> str:
    case = entry.case
    if not case.wordings:
        return f": {span(case.ask, SpanKind.WORDS)}"
    failed: set[int] = set()
    for loss in entry.losses:
        failed.update(loss.wordings)
    return f", in {len(failed)} of its {len(case.wordings)} wordings:"


def wording_counts(counts: dict[int, int], case: Case) -> tuple[Item, ...]:
    items = []
    for wording, times in counts.items():
        items.append(Item(f"Wording {wording + 1} x{times}: {span(case.wordings[wording], SpanKind.WORDS)}"))
    return tuple(items)


def loss_item(loss: Loss, case: Case) -> Item:
    """Such as "-3 gpt, plain: search x3, the wrong tool; wanted read", with wordings and text answers under it."""
    where = f"{span(loss.model)}, {span(loss.condition)}"
    text = f"-{number(loss.points)} {where}: {what_was_picked(loss)} x{loss.count}"
    if loss.outcome in _FAULTS_OF_A_PICK:
        text += f", {_FAULTS_OF_A_PICK[loss.outcome]}"
    if loss.search_failures:
        text += ", " + " or ".join(_SEARCH_FAILURES[failure] for failure in loss.search_failures)
    if loss.forbidden:
        text += f", with a forbidden call of {span_list(loss.forbidden)}"
    # Beside a wording, a bare quotation could be taken for another.
    label = "Reply: " if case.wordings else ""
    quotes = tuple(Item(label + span(words, SpanKind.WORDS)) for words in loss.words[:_MOST_QUOTES])
    misses = tuple(Item(f"Search: {miss_text(miss)}") for miss in loss.search_misses[:_MOST_QUOTES])
    return Item(
        f"{text}; wanted {what_was_wanted(case)}", children=wording_counts(loss.wordings, case) + misses + quotes
    )


def what_was_picked(loss: Loss) -> str:
    if loss.jobs:
        return span_list(loss.jobs, most=3)
    if loss.picked:
        return span(loss.picked)
    return _REPLIES_WITHOUT_A_PICK.get(loss.outcome, "no call")


def what_was_wanted(case: Case) -> str:
    return " or ".join(_label_text(label) for label in case.labels if label.expected)


def _label_text(label: Label) -> str:
    if label.tool == NO_TOOL:
        return "no tool"
    return " and ".join(span(call.written, limit=300) for call in label.calls)


def failed_paths_list(paths: list[FailedPath], cases: dict[str, Case]) -> Items:
    """Each case that has failed attempts, with their paths under it."""
    paths_by_case: defaultdict[str, list[Item]] = defaultdict(list)
    for path in paths:
        paths_by_case[path.case].append(path_item(path, cases[path.case]))

    items = []
    for case, path_items in paths_by_case.items():
        items.append(Item(f"{case_name(case, cases)} did not get there:", children=tuple(path_items)))
    return Items(items)


def path_item(failed: FailedPath, case: Case) -> Item:
    end = failed.end.replace("_", " ")
    steps = span(" > ".join([*failed.path, end]), limit=600)
    text = f"{span(failed.model)}, {span(failed.condition)}: {steps} x{failed.count}"
    if failed.lacking:
        text += f"; add a canned result for {span(failed.lacking)} under results"
    if failed.words and case.steps:
        text += f"; wanted a text that matches {span(as_written(case.steps.says), limit=300)}"
    quotes = tuple(Item(f"Reply: {span(words, SpanKind.WORDS)}") for words in failed.words[:_MOST_QUOTES])
    return Item(text, children=wording_counts(failed.wordings, case) + quotes)
