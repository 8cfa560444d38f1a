"""Seals part of the cases. Wordings and near copies of a request stay on one side."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.near_copies import NearCopies
from toolselect.recordings.marks import tuning_marks

_SEALED_SHARE = 0.4


class Split(NamedTuple):
    """The cases that the search may see, and those that it may not."""

    searched: list[Case]
    sealed_groups: list[list[Case]]
    """Each group is one piece of evidence."""

    @property
    def sealed(self) -> list[Case]:
        return list(chain.from_iterable(self.sealed_groups))


def split_cases(cases: Sequence[Case], searched_before: set[str]) -> Split:
    """A hash decides, so a case keeps its side as the suite grows. One that was ever searched is never sealed."""
    split = Split(searched=[], sealed_groups=[])
    for group in _groups(cases):
        marks = set[str]().union(*map(tuning_marks, group))
        lot = int(min(marks)[-6:], 16) / 16**6
        if lot < _SEALED_SHARE and marks.isdisjoint(searched_before):
            split.sealed_groups.append(group)
        else:
            split.searched.extend(group)
    return split


def _groups(cases: Sequence[Case]) -> list[list[Case]]:
    """Cases that are joined by a chain of near copies, by union-find."""
    parents = {case: case for case in cases}

    def root(case: Case) -> Case:
        while parents[case] is not case:
            parents[case] = parents[parents[case]]
            case = parents[case]
        return case

    texts = NearCopies()
    owners: list[Case] = []
    for case in cases:
        for wording in case.asks:
            for number in texts.copies_of(wording):
                parents[root(owners[number])] = root(case)
            texts.add(wording)
            owners.append(case)
    groups: defaultdict[Case, list[Case]] = defaultdict(list)
    for case in cases:
        groups[root(case)].append(case)
    return list(groups.values())
