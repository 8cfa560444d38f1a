"""Keeps a comparison from setting one version of a model against another.

A provider can move a model's name to a new version at any time. Where the two sides of a cell name different versions,
the base is asked again. If that does not make them agree, the head was the older one, and is asked again too.
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import CellPair
from toolselect.recordings.keys import digest


class VersionChange(Struct, frozen=True, kw_only=True):
    """One model whose two sides were recorded on different versions."""

    model: str
    base_versions: list[str]
    head_versions: list[str]
    settled: bool
    """Whether asking again has put both sides on the same version."""
    points_before: float
    """What the base scored as first recorded, in the cells that were asked again."""
    points_after: float
    possible: int
    moved_cases: list[str]
    """The cases whose base score moved by half or more, which is the version's doing."""

    @property
    def is_one_mix(self) -> bool:
        """Whether both sides met the same versions all along, as behind some gateways."""
        return self.settled and self.base_versions == self.head_versions


class Alignment(NamedTuple):
    """The pairs of a comparison, each on one version where that could be had."""

    pairs: list[CellPair]
    """In the order given. One that is not settled stays as it was."""
    unsettled: set[int]
    """The positions of the pairs that cannot be compared."""
    changes: list[VersionChange]

    @property
    def comparable(self) -> list[CellPair]:
        return [pair for position, pair in enumerate(self.pairs) if position not in self.unsettled]


def align_versions(pairs: list[CellPair], recorder: Recorder) -> Alignment:
    mixed = _mixed_by_position(pairs)
    alignment = Alignment(pairs=list(pairs), unsettled=set(), changes=[])
    if not mixed:
        return alignment
    asked_again = _ask_all_again(mixed, recorder)
    for model, positions in _positions_by_model(mixed).items():
        after = [asked_again[position] for position in positions]
        settled = _are_comparable(after)
        change = _describe(model, [pairs[position] for position in positions], after, settled=settled)
        if not change.is_one_mix:
            alignment.changes.append(change)
        if not settled:
            alignment.unsettled.update(positions)
            continue
        for position in positions:
            alignment.pairs[position] = asked_again[position]
    return alignment


def _mixed_by_position(pairs: list[CellPair]) -> dict[int, CellPair]:
    return {position: pair for position, pair in enumerate(pairs) if pair.mixes_versions and pair.is_edited}


def _positions_by_model(pairs: dict[int, CellPair]) -> dict[str, list[int]]:
    by_model: defaultdict[str, list[int]] = defaultdict(list)
    for position, pair in pairs.items():
        by_model[pair.head.cell.model.name].append(position)
    return by_model


def _ask_all_again(pairs: dict[int, CellPair], recorder: Recorder) -> dict[int, CellPair]:
    while True:
        asked_again = {position: _ask_again(pair) for position, pair in pairs.items()}
        if not recorder.record_missing():
            return asked_again


def _ask_again(pair: CellPair) -> CellPair:
    # The head's answers are part of the id, so that after `run --fresh` the base is asked once more.
    occasion = digest(["again", pair.base.request_id, pair.head.request_id, pair.head.record_ids])
    pair = pair._replace(base=pair.base.asked_again(occasion))
    if pair.mixes_versions:
        return pair._replace(head=pair.head.asked_again(occasion))
    return pair


def _are_comparable(pairs: list[CellPair]) -> bool:
    return all(pair.base.is_complete and pair.head.is_complete for pair in pairs) and have_same_versions(pairs)


def have_same_versions(pairs: list[CellPair]) -> bool:
    """Whether each pair is on one version, or else both sides draw on the same mix, as behind some gateways."""
    base_versions: set[str] = set()
    head_versions: set[str] = set()
    for pair in pairs:
        if pair.mixes_versions:
            base_versions |= pair.base.versions_or_none
            head_versions |= pair.head.versions_or_none
    return base_versions == head_versions


def _describe(model: str, before: list[CellPair], after: list[CellPair], *, settled: bool) -> VersionChange:
    moved = []
    for old, new in zip(before, after, strict=True):
        if settled and abs(new.base.score.score - old.base.score.score) >= len(old.base.answers) / 2:
            moved.append(old.base.cell.case.id)
    return VersionChange(
        model=model,
        base_versions=sorted(frozenset[str]().union(*(pair.base.versions_or_none for pair in before))),
        head_versions=sorted(frozenset[str]().union(*(pair.head.versions_or_none for pair in before))),
        settled=settled,
        points_before=sum(pair.base.score.score for pair in before),
        points_after=sum(pair.base.score.score for pair in (after if settled else before)),
        possible=sum(len(pair.base.answers) for pair in before),
        moved_cases=list(dict.fromkeys(moved)),
    )
