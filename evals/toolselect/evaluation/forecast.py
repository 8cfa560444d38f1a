"""Foresees the requests that may follow a job's first round, so that its estimate includes them."""

from typing import NamedTuple

from toolselect.evaluation.scored_cell import CellPair, ScoredCell
from toolselect.running.planned import PlannedRequest
from toolselect.running.preflight import Estimate, ExtraDraws, estimate
from toolselect.running.session import Session
from toolselect.stats.draw_counts import USUAL_UNSTEADY_SHARE, draw_counts


class Outlook(NamedTuple):
    """What a job is sure to send, and what may follow."""

    requests: list[PlannedRequest]
    confirming: ExtraDraws
    later_turns: ExtraDraws

    def announce(self, session: Session) -> None:
        session.announce(self.requests, confirming=self.confirming, later_turns=self.later_turns)

    def estimates(self) -> list[Estimate]:
        return estimate(self.requests, self.confirming, self.later_turns)


def outlook(missing: list[PlannedRequest], cells: list[ScoredCell], retested: list[CellPair]) -> Outlook:
    """`retested` are the pairs that may get confirming draws."""
    return Outlook(requests=missing, confirming=_confirming(retested), later_turns=_later_turns(cells))


def _confirming(pairs: list[CellPair]) -> ExtraDraws:
    sampled = [pair for pair in pairs if not any(side.cell.model.deterministic for side in pair)]
    repeated = [side for pair in sampled for side in pair if len(side.answers) > 1]
    unsteady_share = USUAL_UNSTEADY_SHARE
    if repeated:
        unsteady_share = sum(map(_is_unsteady, repeated)) / len(repeated)
    counts = draw_counts(cells=len(sampled), unsteady_share=unsteady_share)
    pool = [side.cell.request() for pair in sampled for side in pair]
    return ExtraDraws(pool=pool, usual=counts.usual, most=counts.most)


def _is_unsteady(side: ScoredCell) -> bool:
    return len({answer.credit for answer in side.answers}) > 1


def _later_turns(cells: list[ScoredCell]) -> ExtraDraws:
    """An attempt usually takes one turn after its first, and at most all its steps."""
    pool = []
    most = 0
    for scored in cells:
        steps = scored.cell.case.steps
        attempts = scored.score.unanswered + scored.score.unfinished
        if steps and steps.limit > 1:
            pool += [scored.cell.request()] * attempts
            most += attempts * (steps.limit - 1)
    return ExtraDraws(pool=pool, usual=len(pool), most=most)
