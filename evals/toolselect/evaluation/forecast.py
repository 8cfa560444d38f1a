"""Foresees the requests that may follow a job's first round, so that its estimate includes them."""

from statistics import fmean
from typing import NamedTuple

from toolselect.core.case import Steps
from toolselect.evaluation.conversation import MOST_TURNS_PASSED_OVER
from toolselect.evaluation.scored_cell import CellPair, ScoredCell
from toolselect.running.planned import PlannedRequest
from toolselect.running.preflight import Estimate, ExtraDraws, estimate
from toolselect.running.session import Session
from toolselect.stats.draw_counts import USUAL_MISSED_SHARE, USUAL_UNSTEADY_SHARE, DrawCounts, plain_draws, sample_draws

_MOST_METRICS = 4


class Outlook(NamedTuple):
    """What a job is sure to send, and what may follow."""

    requests: list[PlannedRequest]
    confirming: ExtraDraws
    later_turns: ExtraDraws

    def announce(self, session: Session) -> None:
        session.announce(self.requests, confirming=self.confirming, later_turns=self.later_turns)

    def estimates(self) -> list[Estimate]:
        return estimate(self.requests, self.confirming, self.later_turns)


def announce_together(outlooks: list[Outlook], session: Session) -> None:
    """One estimate and one check for the suites of a command, before any of them sends."""
    total, *others = outlooks
    for other in others:
        total = Outlook(
            requests=total.requests + other.requests,
            confirming=total.confirming + other.confirming,
            later_turns=total.later_turns + other.later_turns,
        )
    total.announce(session)
    if others:
        session.check_all(total.requests)


def outlook(missing: list[PlannedRequest], cells: list[ScoredCell], retested: list[CellPair]) -> Outlook:
    """`retested` are the pairs that may get confirming draws."""
    confirming = _confirming(retested)
    later_turns = _later_turns(cells) + turns_before_picks(missing, confirming)
    return Outlook(requests=missing, confirming=confirming, later_turns=later_turns)


def turns_before_picks(requests: list[PlannedRequest], confirming: ExtraDraws | None = None) -> ExtraDraws:
    """A search that toolselect answers usually takes one more turn, and so does a preamble."""
    pool = [planned for planned in requests if planned.may_take_turns]
    usual = most = len(pool)
    if confirming and (drawn := [planned for planned in confirming.pool if planned.may_take_turns]):
        share = len(drawn) / len(confirming.pool)
        usual += round(share * confirming.usual)
        most += round(share * confirming.most)
        pool += drawn
    return ExtraDraws(pool=pool, usual=usual, most=most * MOST_TURNS_PASSED_OVER)


def _confirming(pairs: list[CellPair]) -> ExtraDraws:
    sampled = [pair for pair in pairs if not any(side.cell.model.deterministic for side in pair)]
    plain = _plain_draws([pair for pair in sampled if not pair.head.cell.case.sample])
    grouped = _sample_draws([pair for pair in sampled if pair.head.cell.case.sample])
    pool = [side.cell.request() for pair in sampled for side in pair]
    return ExtraDraws(pool=pool, usual=plain.usual + grouped.usual, most=plain.most + grouped.most)


def _plain_draws(pairs: list[CellPair]) -> DrawCounts:
    repeated = [side for pair in pairs for side in pair if len(side.answers) > 1]
    share = fmean(map(_is_unsteady, repeated)) if repeated else USUAL_UNSTEADY_SHARE
    return plain_draws(cells=len(pairs), answers=_answers_per_side(pairs), unsteady_share=share)


def _sample_draws(pairs: list[CellPair]) -> DrawCounts:
    misses = [answer.credit < 1 for pair in pairs for answer in pair.base.answers]
    share = fmean(misses) if misses else USUAL_MISSED_SHARE
    return sample_draws(cells=len(pairs), answers=_answers_per_side(pairs), missed_share=share)


def _answers_per_side(pairs: list[CellPair]) -> int:
    """A case with steps counts once for each metric that it can have."""
    return sum(pair.head.cell.repeats * _most_metrics(pair.head.cell.case.steps) for pair in pairs)


def _most_metrics(steps: Steps | None) -> int:
    if steps is None:
        return 1
    return _MOST_METRICS + 1 if steps.says else _MOST_METRICS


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
