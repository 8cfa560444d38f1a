"""A cell with its answers, and two of them lined up for a comparison."""

from functools import cached_property
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.case import PREAMBLE_RESULT
from toolselect.core.json_values import Json
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Scorer
from toolselect.providers.reply import FinishReason
from toolselect.recordings.keys import digest
from toolselect.scoring.answer import Answer
from toolselect.scoring.provenance import versions_named
from toolselect.scoring.steps import StepsOutcome
from toolselect.scoring.tallies import CellScore

UNNAMED_VERSION = "(not named)"


class ScoredCell(Struct, kw_only=True, dict=True):
    """A cell on one side of a comparison, with its repeats and the scorer that can find its other draws."""

    cell: Cell
    scorer: Scorer
    score: CellScore

    @property
    def answers(self) -> list[Answer]:
        return self.score.answers

    @property
    def is_complete(self) -> bool:
        return not self.score.unanswered and not self.score.unfinished

    @cached_property
    def request_id(self) -> str:
        """The ids of its requests, one for each wording, and what it is told before its pick."""
        case = self.cell.case
        ids = [self.cell.request_and_key(number)[1].id for number in range(1, len(case.asks) + 1)]
        if told := sorted(item for item in case.preamble.items() if item[1] != PREAMBLE_RESULT):
            ids.append(digest(told))
        return " ".join(ids)

    @property
    def record_ids(self) -> str:
        return " ".join(answer.record.id for answer in self.answers)

    @property
    def calls(self) -> list[object]:
        return [answer.reply.calls for answer in self.answers]

    @property
    def canned_results(self) -> Json:
        steps = self.cell.case.steps
        return dict(sorted(steps.results.items())) if steps else {}

    @cached_property
    def versions(self) -> frozenset[str]:
        """The model versions that its replies name."""
        return versions_of(self.answers)

    @property
    def versions_or_none(self) -> frozenset[str]:
        """Replies that name no version may come from any. A rejected call never names one, and so says nothing."""
        if not self.versions and any(map(_is_ordinary, self.answers)):
            return frozenset({UNNAMED_VERSION})
        return self.versions

    def times_ended(self, outcome: StepsOutcome) -> int:
        return sum(1 for answer in self.answers if answer.attempt and answer.attempt.end is outcome)

    def asked_again(self, occasion: str) -> Self:
        """The same cell with as many other draws, which are recorded under the id `occasion`."""
        return replace(self, score=self.scorer.score_cell(self.cell, occasion=occasion))


def score_cells(cells: list[Cell], scorer: Scorer) -> list[ScoredCell]:
    return [ScoredCell(cell=cell, scorer=scorer, score=scorer.score_cell(cell)) for cell in cells]


def _is_ordinary(answer: Answer) -> bool:
    return answer.reply.finish_reason is FinishReason.FINISHED


def versions_of(answers: list[Answer]) -> frozenset[str]:
    return frozenset(versions_named(answers))


class CellPair(NamedTuple):
    """One case, model and condition, on the base and on the head."""

    base: ScoredCell
    head: ScoredCell

    @property
    def is_edited(self) -> bool:
        """Whether the two sides send anything different."""
        return self.base.request_id != self.head.request_id or self.base.canned_results != self.head.canned_results

    @property
    def was_asked_again(self) -> bool:
        """Whether the two sides send the same, and hold other answers to it."""
        if self.is_edited:
            return False
        # A recording that was edited by hand keeps its ids.
        return self.base.record_ids != self.head.record_ids or self.base.calls != self.head.calls

    @property
    def is_same_model(self) -> bool:
        """False where the user asked to set one model against another."""
        return self.base.cell.model.is_same_as(self.head.cell.model)

    @property
    def mixes_versions(self) -> bool:
        return self.is_same_model and len(self.base.versions_or_none | self.head.versions_or_none) > 1
