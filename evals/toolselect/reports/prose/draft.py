"""Says what a draft wrote, and what to do next."""

import shlex

from toolselect.core.location import display_path
from toolselect.jobs.draft.result import DraftResult
from toolselect.reports.prose.blocks import Block, Item, Items, Line, Section, Tone, drop_empty, span
from toolselect.reports.prose.tables import estimate_blocks
from toolselect.wording import count, listing


def draft_document(result: DraftResult) -> list[Section]:
    if result.estimates:
        blocks = [*estimate_blocks(result.estimates), Line("Nothing was sent. Dropped requests would add to these.")]
    else:
        blocks = [
            _headline(result),
            Items(list(map(Item, _disputes(result) + _discarded(result)))),
            *_next_steps(result),
        ]
    return drop_empty([Section(title="", blocks=blocks)])


def _headline(result: DraftResult) -> Line:
    path = span(display_path(result.path))
    if result.kept:
        labels = count(len({case.label for case in result.kept}), "label")
        return Line(f"Added {count(len(result.kept), 'model-labelled case')} to {path}, for {labels}.", Tone.GOOD)
    if result.lacking:
        return Line("No case was added.", Tone.WARNING)
    return Line(f"Nothing is missing from {path}. For more cases, raise {span('--count')}.")


def _disputes(result: DraftResult) -> list[str]:
    details = []
    checker = span(result.checker)
    if flagged := sum(1 for case in result.kept if case.is_disputed):
        details.append(
            f"{checker} disputes {count(flagged, 'label')}. It is a model under test, so those cases stay, with the "
            f"tag {span('disputed')}. Read them, or pass {span('--second-opinion')} with another model."
        )
    if result.set_aside:
        place = f"They are in {span(display_path(result.disputed_path))}, for you to settle."
        if not result.path.is_file():
            place = f"If it cannot call tools, pass {span('--second-opinion')} with another model."
        details.append(f"{checker} disputes {count(len(result.set_aside), 'other label')}. {place}")
    if silent := sum(1 for case in result.kept + result.set_aside if case.opinion is None):
        details.append(
            f"On {silent:,} of those it gave no usable pick at all. Choose a model that calls tools well, with "
            f"{span('--second-opinion')}."
        )
    return details


def _discarded(result: DraftResult) -> list[str]:
    details = []
    if result.dropped:
        reasons = listing(f"{number:,} {flaw}" for flaw, number in result.dropped.most_common())
        details.append(f"Dropped {count(result.dropped.total(), 'request')}: {reasons}.")
    if result.bad_batches:
        replies = count(result.bad_batches, "reply", "replies")
        details.append(f"{span(result.writer)} gave {replies} with no usable JSON. A low max_tokens can cause that.")
    return details


def _next_steps(result: DraftResult) -> list[Block]:
    lines: list[Block] = []
    short = listing(f"{span(label)} by {number}" for label, number in result.lacking.items())
    if result.is_cut_short:
        return [Line("The draft was cut short. Run the same command again: what it has asked is free.", Tone.WARNING)]
    if short:
        lines.append(Line(f"Still short: {short}. Another writer may fill them.", Tone.WARNING))
    if result.path.is_file():
        command = shlex.join(["toolselect", "run", display_path(result.suite.path)])
        lines.append(Line(f"Read the cases, since a model wrote them. Then: {span(command)}"))
    return lines
