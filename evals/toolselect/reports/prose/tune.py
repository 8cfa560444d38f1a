"""Says what `tune` changed, and what the sealed cases show."""

from toolselect.core.location import display_path
from toolselect.jobs.compare.diff import Edit
from toolselect.jobs.tune.proof import Evidence, TuneVerdict
from toolselect.jobs.tune.result import TuneResult
from toolselect.jobs.tune.targets import Target
from toolselect.reports.prose.blocks import (
    Block,
    Item,
    Items,
    Line,
    Section,
    SpanKind,
    Tone,
    drop_empty,
    span,
    span_list,
)
from toolselect.reports.prose.case_names import Cases, case_list
from toolselect.reports.prose.comparison import edit_item
from toolselect.reports.prose.tables import estimate_blocks
from toolselect.stats.held_out import Gain
from toolselect.suite.descriptions import description_places
from toolselect.wording import count, dollars, listing

_REQUESTS_SHOWN = 3
_TONES = {TuneVerdict.IMPROVED: Tone.GOOD, TuneVerdict.NOT_SHOWN: Tone.WARNING, TuneVerdict.REGRESSED: Tone.BAD}


def tune_document(result: TuneResult) -> list[Section]:
    if result.estimates is not None:
        note = Line("Nothing was sent. The search may end sooner, and plain cases may add confirming draws.")
        return drop_empty([Section("", [*estimate_blocks(result.estimates), note])])
    if result.is_cut_short:
        return [Section("", [Line("tune was cut short. Run it again: what it has asked is free.", Tone.WARNING)])]
    if result.evidence is None:
        return drop_empty([Section("", [_nothing_found(result), Items(_costs(result))])])
    sections = [
        Section("The edits", [Items([_edit(target, result) for target in result.found.rewrites])]),
        Section("On the sealed cases", [Items(_evidence(result.evidence) + _costs(result))]),
        Section("", [_headline(result.evidence, result.suite.cases_by_id), *_next_steps(result)]),
    ]
    return drop_empty(sections)


def _nothing_found(result: TuneResult) -> Line:
    cause = "no rewrite mended enough of" if result.found.has_failures else "the tools lose no point on"
    text = f"Not shown: {cause} the {count(result.searched, 'searched case')}. The sealed cases were not used."
    return Line(text, Tone.WARNING)


def _headline(evidence: Evidence, cases: Cases) -> Line:
    verdict = evidence.verdict
    text = (
        f"{verdict.replace('_', ' ').capitalize()}: {_points(evidence.gain)} on "
        f"{count(evidence.gain.cases, 'case')} that the search never saw"
    )
    if evidence.broken_cases:
        broke = "break" if verdict is TuneVerdict.REGRESSED else "may break"
        text += f", but the edits {broke} {case_list(evidence.broken_cases, cases)}"
    elif evidence.worse_models and len(evidence.by_model) > 1:
        text += f", and {span_list(evidence.worse_models)} did worse"
    elif verdict is TuneVerdict.NOT_SHOWN and evidence.gain.p > evidence.level:
        text += ", which chance could explain"
    return Line(f"{text}.", _TONES[verdict])


def _points(gain: Gain) -> str:
    return f"{gain.points:+.1f} points (95% interval {gain.low:+.1f} to {gain.high:+.1f})"


def _edit(target: Target, result: TuneResult) -> Item:
    [place] = description_places([target.tool], result.suite)
    edit = Edit(
        subject=target.name, what=f"at {span(place)}", before=target.original, after=result.found.rewrites[target]
    )
    item = edit_item(edit)
    misses = {miss.case.id: miss for miss in result.found.reasons[target]}
    reasons = [
        Item(
            f"{span(miss.case.ask, SpanKind.WORDS, limit=120)} wanted {span(miss.case.wanted)}, got {span(miss.choice)}"
        )
        for miss in list(misses.values())[:_REQUESTS_SHOWN]
    ]
    if len(misses) > _REQUESTS_SHOWN:
        reasons.append(Item(f"and {count(len(misses) - _REQUESTS_SHOWN, 'more request')}"))
    return item._replace(children=(*item.children, *reasons))


def _evidence(evidence: Evidence) -> list[Item]:
    lines = []
    if len(evidence.by_model) > 1:
        lines += [f"{span(model)}: {_points(gain)}" for model, gain in evidence.by_model.items()]
    if evidence.outsiders.cases:
        requests = count(evidence.outsiders.cases, "request")
        lines.append(f"Other servers' tools and no tool, {requests}: {_points(evidence.outsiders)}")
    else:
        lines.append("No sealed request wants another server's tool or none, so a greedy edit could pass unseen.")
    used = "This is their first use" if evidence.use == 1 else f"They have now been used {evidence.use} times"
    lines.append(f"{used}, so a gain needs a p of at most {evidence.level:.2g}. This one has {evidence.gain.p:.2g}.")
    if evidence.use > 1:
        lines.append("For a fresh test, add many new cases.")
    return list(map(Item, lines))


def _costs(result: TuneResult) -> list[Item]:
    lines = []
    if result.found.rewrites:
        verb = "add about" if result.added_tokens >= 0 else "save about"
        lines.append(f"The edits {verb} {count(abs(result.added_tokens), 'token')} in every request.")
    if dropped := result.found.dropped:
        reasons = listing(f"{number} {breach}" for breach, number in dropped.most_common())
        lines.append(f"Of the writer's drafts, {reasons}, and were dropped.")
    cost = f", which cost {dollars(result.cost)}" if result.cost else ""
    lines.append(f"The search and its test used {count(len(result.costs), 'answer')}{cost}.")
    return list(map(Item, lines))


def _next_steps(result: TuneResult) -> list[Block]:
    applied = result.applied
    if result.verdict is not TuneVerdict.IMPROVED:
        return [Line("No file was changed.")]
    if applied is None:
        return [Line(f"Check that the edits are true. To write them, add {span('--apply')}, which asks nothing again.")]
    if applied.obstacle is None:
        files = span_list(map(display_path, applied.files))
        return [Line(f"Wrote the edits to {files}. Check that they are true, and commit them with the recordings.")]
    texts = [
        Item(f"{span(target.name)}: {span(text, SpanKind.UNCHANGED, limit=len(text) + 1)}", is_for_pasting=True)
        for target, text in result.found.rewrites.items()
    ]
    obstacle = span(applied.obstacle, SpanKind.UNCHANGED, limit=800)
    return [Line(f"No file was changed: {obstacle}. The new texts are:", Tone.WARNING), Items(texts)]
