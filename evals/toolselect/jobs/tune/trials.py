"""Asks the models some cases under some rewrites."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.core.tools import Tools
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.tune.targets import Rewrites, rewritten, rewritten_prompt
from toolselect.providers.reply import Reply
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.recordings.replies import RecordedReply
from toolselect.recordings.store import Store
from toolselect.running.planned import PlannedRequest
from toolselect.running.session import Session
from toolselect.scoring.answer import Answer

_FIRST = Draw(number=1)

Answers = dict[Case, list[Answer]]
"""For each of the suite's own cases, one answer from each model."""


class CutShort(Exception):
    """An answer could not be had. Going on without it would make a second run take another path."""


class _CostingScorer(Scorer):
    """Notes what each answer that it reads has cost, so that a replay reports the same sum as the live run."""

    def __init__(self, store: Store, costs: dict[str, float | None]) -> None:
        super().__init__(store)
        self._costs = costs

    def _look_up(self, request: Request, request_id: str, draw: Draw) -> RecordedReply | None:
        found = super()._look_up(request, request_id, draw)
        if found:
            self._costs[found.record.id] = found.record.stats.cost
        return found


class Trials:
    """Its answers are ordinary repeats, so `run` and `compare` reuse them."""

    def __init__(self, suite: Suite, session: Session) -> None:
        self.suite = suite
        store = session.store(suite.recordings)
        self.costs: dict[str, float | None] = {}
        """By the id of each answer that was used."""
        self.scorer = _CostingScorer(store, self.costs)
        self.recorder = Recorder(session=session, store=store, scorers=[self.scorer])
        self._cells: dict[tuple[Case, frozenset[object], bool], list[Cell]] = {}
        self._lists: dict[tuple[Tools, frozenset[object]], Tools] = {}

    def condition_of(self, case: Case) -> str:
        """The one with the most distractors, where a greedy description has most to take."""
        conditions = filter(case.is_asked_in, self.suite.conditions)
        return max(conditions, key=lambda condition: len(case.distractors.get(condition, ())))

    def cells(self, case: Case, rewrites: Rewrites, *, as_in_a_run: bool = False) -> list[Cell]:
        """One for each model, with each wording once. `as_in_a_run` gives every condition and every repeat."""
        key = (case, frozenset[object](rewrites.items()), as_in_a_run)
        if key not in self._cells:
            self._cells[key] = self._new_cells(case, rewrites, as_in_a_run=as_in_a_run)
        return self._cells[key]

    def _new_cells(self, case: Case, rewrites: Rewrites, *, as_in_a_run: bool) -> list[Cell]:
        key = (case.tools, frozenset[object](rewrites.items()))
        if key not in self._lists:
            self._lists[key] = rewritten(case.tools, rewrites)
        edited = replace(case, tools=self._lists[key], system=rewritten_prompt(case.system, rewrites))
        conditions = [self.condition_of(case)]
        repeats = len(case.conversations)
        if as_in_a_run:
            conditions = list(filter(case.is_asked_in, self.suite.conditions))
            repeats = self.suite.repeats_of(case)
        else:
            edited = replace(edited, steps=None)
        return [
            Cell(model=model, condition=condition, case=edited, shuffled=self.suite.shuffled, repeats=repeats)
            for model in self.suite.models
            for condition in conditions
        ]

    def ask(self, variants: Sequence[Rewrites], cases: Iterable[Case]) -> list[Answers]:
        """For each variant, the answers to these cases. All go out in one round."""
        asked = list(cases)
        cells = [{case: self.cells(case, rewrites) for case in asked} for rewrites in variants]
        while True:
            answers = [{case: self._answers(of_case) for case, of_case in side.items()} for side in cells]
            if not self.recorder.missing:
                return answers
            if not self.recorder.record_missing():
                raise CutShort

    def replies_to(self, requests: Sequence[PlannedRequest]) -> list[Reply]:
        """For requests that belong to no case: the writer's."""
        store = self.recorder.store
        replies = []
        for planned, reply in zip(requests, self.recorder.session.replies_to(requests, store), strict=True):
            record = store.find(*planned.slot)
            if reply is None or record is None:
                raise CutShort
            self.costs[record.id] = record.stats.cost
            replies.append(reply)
        return replies

    def _answers(self, cells: list[Cell]) -> list[Answer]:
        return [answer for cell in cells if (answer := self.scorer.answer(cell, _FIRST))]
