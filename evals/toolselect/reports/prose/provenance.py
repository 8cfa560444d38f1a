"""What a score was measured on, in words."""

from toolselect.core.location import Location
from toolselect.core.suite import AGENT_SNAPSHOT, Suite
from toolselect.jobs.unsent import unsent_sentences
from toolselect.reports.prose.blocks import Item, Line, SpanKind, Tone, span, span_list
from toolselect.scoring.provenance import Provenance
from toolselect.wording import count, listing


def measured_on(provenances: dict[str, Provenance], side: str = "") -> list[Item]:
    """One item a model, such as "small: qwen3-8b, 2027-01-02"."""
    items = []
    for model, provenance in provenances.items():
        subject = f"{span(model)}, {side}" if side else span(model)
        items.append(Item(f"{subject}: {_versions(provenance)}, {_dates(provenance)}"))
    return items


def mixed_score_lines(provenances: dict[str, Provenance]) -> list[Line]:
    lines = []
    for model, provenance in provenances.items():
        if provenance.is_mixed:
            text = (
                f"Mixed answers: the score of {span(model)} blends {listing(_ingredients(provenance))}, recorded "
                f"{_dates(provenance)}. For one clean pass, use {span('run --fresh')}."
            )
            lines.append(Line(text, tone=Tone.WARNING))
    return lines


def source_items(suite: Suite) -> list[Item]:
    """Where the tools were read from a copy, and what of them no model was sent."""
    items = []
    if suite.snapshots:
        files = span_list(Location(path).under(suite.root) for path in suite.snapshots)
        text = (
            f"{snapshot_subject(suite).capitalize()} were read from the snapshot {files}. {span('replay')} cannot see "
            f"an edit to their source until {span('check')} or {span('run')} refreshes it."
        )
        items.append(Item(text))
    return items + unsent_items(suite)


def snapshot_subject(suite: Suite) -> str:
    """What the suite's snapshots hold."""
    names = {path.name for path in suite.snapshots}
    subjects = []
    if AGENT_SNAPSHOT in names:
        subjects.append("the agent's prompt and tools")
    if names - {AGENT_SNAPSHOT}:
        subjects.append("the tools of servers and modules")
    return listing(subjects)


def unsent_items(suite: Suite) -> list[Item]:
    return [Item(span(sentence, SpanKind.UNCHANGED, limit=600)) for sentence in unsent_sentences(suite)]


def _ingredients(provenance: Provenance) -> list[str]:
    ingredients = []
    if len(provenance.versions) > 1:
        ingredients.append(f"the versions {_versions(provenance)}")
    if provenance.servers > 1:
        ingredients.append(f"answers from {provenance.servers} server addresses")
    if provenance.partly_fresh:
        ingredients.append(f"answers from before and after a {span('--fresh')} that did not replace them all")
    return ingredients


def _versions(provenance: Provenance) -> str:
    if len(provenance.versions) == 1:
        return span(next(iter(provenance.versions)))
    versions = [f"{span(version)} ({count(answers, 'answer')})" for version, answers in provenance.versions.items()]
    return listing(versions) or "no version named"


def _dates(provenance: Provenance) -> str:
    if provenance.first_day == provenance.last_day:
        return provenance.first_day
    return f"{provenance.first_day} to {provenance.last_day}"
