"""Judges the cases of models with a fixed seed or temperature 0, whose repeats are not independent.

There is no chance to weigh: the usual pick changed, or it did not. Hosted models still give a stray answer now and
then, so a change of credit counts only if fresh pairs show it too.
"""

from msgspec.structs import replace

from toolselect.stats.draws import Procedure, draw_pairs
from toolselect.stats.paired import EPSILON, Direction, PairedSamples, by_case, direction_of
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import ComparisonDesign, Decision, Move

_PAIRS = 3


def changed_picks(all_samples: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> Procedure[list[Move]]:
    changed = [samples for samples in all_samples if _usual_pick_changed(samples)]
    if plan.design is ComparisonDesign.OLD_BASE:
        retested = [samples for samples in changed if abs(samples.change) > EPSILON]
        yield from draw_pairs({samples: samples.in_whole_wordings(_PAIRS) for samples in retested}, decision)
    return _moves([samples for samples in changed if not _is_refuted(samples)])


def _moves(changed: list[PairedSamples]) -> list[Move]:
    moves = []
    for direction in Direction:
        this_way = [samples for samples in changed if direction_of(samples.first_change) is direction]
        moves += [Move(samples=group, direction=direction) for group in by_case(this_way)]
    return moves


def _is_refuted(samples: PairedSamples) -> bool:
    if not samples.confirming_head:
        return False
    fresh = replace(
        samples, base=samples.confirming_base, head=samples.confirming_head, confirming_base=[], confirming_head=[]
    )
    return not _usual_pick_changed(fresh) or direction_of(fresh.change) is not direction_of(samples.first_change)


def _usual_pick_changed(samples: PairedSamples) -> bool:
    if samples.wordings > 1 and abs(samples.change) > EPSILON:
        return samples.most_wordings_moved(direction_of(samples.change))
    return samples.share_moved > 0.5
