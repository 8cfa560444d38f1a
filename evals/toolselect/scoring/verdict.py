"""Reaches one verdict on two sides. docs/verdicts.md explains the method."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum

from toolselect.scoring.bets import is_large
from toolselect.scoring.confirming import confirm
from toolselect.scoring.permutation import PickTest, TotalTest, pick_test, total_test, westfall_young
from toolselect.scoring.series import EPSILON, Direction, Mark, Measure, Series, by_case, direction_of, distinct, mean

LEVEL = 0.05
# Two-sided, and so 5% in the direction that is seen.
_LEANS = 0.1
_MOST_EXTRA_DRAWS = 40


class Verdict(StrEnum):
    """From the one that outranks all others down."""

    UNRECORDED = "unrecorded"
    REGRESSED = "regressed"
    UNDECIDED = "undecided"
    IMPROVED = "improved"
    WITHIN_CHANCE = "within_chance"
    UNCHANGED = "unchanged"


class Design(Enum):
    SIDE_BY_SIDE = "both sides were recorded together, so the first pass can decide"
    OLD_BASE = "the base may be months old, so only fresh pairs decide"
    FIXED_BASE = "the base cannot be asked again"


@dataclass(eq=False)
class Move:
    series: list[Series]
    direction: Direction
    confirmed: bool = True
    p: float | None = None
    """Corrected for the number of cases. None where a bet decided, or where no error rate is claimed."""

    @property
    def case(self) -> str:
        return self.series[0].case

    @property
    def measure(self) -> Measure:
        return self.series[0].measure

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(one.model for one in self.series))

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(one.condition for one in self.series))

    @property
    def before(self) -> Counter[str]:
        return Counter(mark.choice for one in self.series for mark in one.all_base)

    @property
    def after(self) -> Counter[str]:
        return Counter(mark.choice for one in self.series for mark in one.all_head)

    @property
    def shares(self) -> tuple[float, float]:
        base = [mark for one in self.series for mark in one.all_base]
        return mean(base), mean([mark for one in self.series for mark in one.all_head])

    @property
    def gainer(self) -> str:
        """The pick whose share grew most."""
        before, after = self.before, self.after
        return max(sorted(after), key=lambda pick: after[pick] / after.total() - before[pick] / before.total())


@dataclass
class Total:
    measure: Measure
    before: float
    after: float
    possible: int
    test: TotalTest
    shown: Direction | None = None
    settled: bool = False

    @property
    def smallest_visible(self) -> float:
        """The loss in points that would be seen four times in five. The loss adds a variance of its own."""
        square = 2.8**2
        return min(self.possible, square / 2 + math.sqrt(square**2 / 4 + 4 * square * self.test.variance))


@dataclass
class Judgement:
    verdict: Verdict
    moved: list[Move] = field(default_factory=list)
    suspects: list[Move] = field(default_factory=list)
    """Cases that moved by half or more and that no test has settled."""
    totals: list[Total] = field(default_factory=list)
    confirming_draws: int = 0
    finished: bool = True
    """False while more confirming draws are called for."""
    cut_short: bool = False
    cleared: set[tuple[str, Measure]] = field(default_factory=set)
    """Suspects that chance explains, although the old side cannot be asked again to show it."""
    deterministic_models: list[str] = field(default_factory=list)
    smallest_case_drop: float | None = None

    @property
    def shown(self) -> set[tuple[str, Measure, Direction]]:
        return {(move.case, move.measure, move.direction) for move in self.moved}


def judge(series: list[Series], design: Design, level: float = LEVEL) -> Judgement:
    if not series:
        return Judgement(Verdict.UNCHANGED)
    sampled = [one for one in series if not one.deterministic]
    fixed = [one for one in series if one.deterministic]
    result = Judgement(Verdict.WITHIN_CHANCE, totals=_totals(sampled))
    result.deterministic_models = list(dict.fromkeys(one.model for one in fixed))
    if design is not Design.OLD_BASE:
        # Two two-sided tests at half the level risk half of it in each direction. Further draws get the rest.
        level /= 2
        _first_pass(sampled, result, level)
    if design is Design.FIXED_BASE:
        _top_up(sampled, result, level)
    else:
        _confirm(sampled, result, level)
    shown = result.shown
    for direction in (Direction.WORSE, Direction.BETTER):
        for group in by_case(one for one in sampled if one.measure is not Measure.TURNS and is_large(one, direction)):
            if (group[0].case, group[0].measure, direction) not in shown:
                result.suspects.append(Move(group, direction, confirmed=False))
    result.moved += _changed_picks(fixed)
    result.moved.sort(key=lambda move: list(Direction).index(move.direction))
    result.confirming_draws = sum(len(one.fresh_base) + len(one.fresh_head) for one in _most_drawn(sampled))
    if sampled and design is Design.FIXED_BASE:
        result.smallest_case_drop = _visible_against_old_repeats(sampled, level)
    elif sampled:
        # A steady case is noticed when at least one of its repeats fails.
        result.smallest_case_drop = max(0.4, 1 - 0.125 ** (1 / min(len(one.head) for one in sampled)))
    result.verdict = _verdict(result)
    if result.verdict is Verdict.UNDECIDED:
        result.moved[:0] = losses = _open_losses(result)
        result.suspects = [move for move in result.suspects if move not in losses]
    return result


def _open_losses(result: Judgement) -> list[Move]:
    losses = (move for move in result.suspects if move.direction is Direction.WORSE)
    return [move for move in losses if (move.case, move.measure) not in result.cleared]


def _most_drawn(series: list[Series]) -> list[Series]:
    return distinct(sorted(series, key=lambda one: -len(one.fresh_head)))


def _verdict(result: Judgement) -> Verdict:
    shown = {*(move.direction for move in result.moved), *(total.shown for total in result.totals)}
    if Direction.WORSE in shown:
        return Verdict.REGRESSED
    looks_worse = any(t.test.change < 0 and t.test.p <= _LEANS and not t.settled for t in result.totals)
    if looks_worse or result.cut_short or _open_losses(result):
        return Verdict.UNDECIDED
    return Verdict.IMPROVED if Direction.BETTER in shown else Verdict.WITHIN_CHANCE


def _totals(series: list[Series]) -> list[Total]:
    totals = []
    for measure in (one for one in Measure if one is not Measure.TURNS):
        if own := distinct(one for one in series if one.measure is measure):
            strata = [_credits(one.base, one.head) for one in own]
            before, after = (sum(sum(stratum[side]) for stratum in strata) for side in (0, 1))
            totals.append(Total(measure, before, after, sum(len(one.head) for one in own), total_test(strata)))
    return totals


def _picks(group: list[Series]) -> PickTest:
    return pick_test((one.kinds(one.all_base), one.kinds(one.all_head)) for one in distinct(group))


def _move(group: list[Series], p: float | None) -> Move:
    most = max(one.share_moved for one in group)
    movers = [one for one in group if one.share_moved >= most / 2]
    # That the picks moved does not show that the credit did: one stray answer must not make it a loss.
    credit = total_test(_credits(one.all_base, one.all_head) for one in distinct(movers))
    return Move(movers, direction_of(credit.change) if credit.p <= _LEANS + EPSILON else Direction.SIDEWAYS, p=p)


def _credits(base: list[Mark], head: list[Mark]) -> tuple[list[float], list[float]]:
    return [mark.value for mark in base], [mark.value for mark in head]


def _first_pass(series: list[Series], result: Judgement, level: float) -> None:
    groups = by_case(series)
    for group, p in zip(groups, westfall_young([_picks(group) for group in groups]), strict=True):
        if p <= level:
            result.moved.append(_move(group, p))
    for total in result.totals:
        if total.test.p <= level / len(result.totals):
            total.shown, total.settled = direction_of(total.test.change), True


def _confirm(series: list[Series], result: Judgement, level: float) -> None:
    open_totals = {total.measure: total for total in result.totals if not total.settled}
    tests = {measure: total.test for measure, total in open_totals.items()}
    confirmation = confirm(series, tests, level, result.shown)
    result.finished, result.cut_short = confirmation.finished, confirmation.cut_short
    for bet in confirmation.cases:
        if bet.shown:
            moved = [one for one in bet.series if one not in bet.dropped]
            result.moved.append(Move(sorted(moved, key=series.index), bet.direction))
    for measure, total_bet in confirmation.totals.items():
        open_totals[measure].shown = total_bet.direction if total_bet.shown else None
        open_totals[measure].settled = total_bet.shown or total_bet.faded


def _top_up(series: list[Series], result: Judgement, level: float) -> None:
    """Asks the new side alone, often enough that a case which flipped stands out against the old repeats."""
    groups, shown = by_case(series), result.shown
    unsteady = sum(any(len({*one.base, *one.head}) > 1 for one in group) for group in groups)
    for total in result.totals:
        # No further draw can speak to the total, so only a near miss stays open.
        total.settled = total.settled or total.test.p > 2 * level
    for group, direction in itertools.product(groups, (Direction.WORSE, Direction.BETTER)):
        large = [one for one in group if is_large(one, direction)]
        if not large or (group[0].case, group[0].measure, direction) in shown:
            continue
        draws = {one: [one.draw_head(n + 1) for n in range(_extra_draws(one, level / len(groups)))] for one in large}
        if not all(all(marks) for marks in draws.values()):
            result.finished = False
            continue
        for one, marks in draws.items():
            one.fresh_head = [mark for mark in marks if mark]
        # The case was chosen for its move, so the correction counts every case that could have been.
        p = total_test(_credits(one.all_base, one.all_head) for one in distinct(group)).p
        if p * len(groups) <= level and direction_of(sum(one.change for one in group)) is direction:
            result.moved.append(Move(large, direction, p=p * len(groups)))
        elif p * unsteady > _LEANS and direction is Direction.WORSE:
            result.cleared.add((group[0].case, group[0].measure))


def _visible_against_old_repeats(series: list[Series], level: float) -> float | None:
    """How far a steady case must fall on one model to be shown. None if even a fall to nothing would not be."""
    level /= len(by_case(series))
    old, new = len(series[0].base), len(series[0].head) + _extra_draws(series[0], level)
    passes = [n for n in range(new) if math.comb(old + n, old) <= level * math.comb(old + new, old)]
    # Half the passes that the test allows, since luck will often give more than the rate does.
    return 1 - max(passes) / 2 / new if passes else None


def _extra_draws(series: Series, level: float) -> int:
    old, new = len(series.base), len(series.head)
    enough = (extra for extra in range(new, _MOST_EXTRA_DRAWS) if math.comb(old + new + extra, old) * level >= 4)
    return next(enough, _MOST_EXTRA_DRAWS)


def _changed_picks(series: list[Series]) -> list[Move]:
    """With a fixed seed or temperature 0 there is no chance to weigh: the usual pick changed, or it did not."""
    changed = [one for one in series if one.share_moved > 0.5]
    return [
        Move(group, direction)
        for direction in Direction
        for group in by_case(one for one in changed if direction_of(one.change) is direction)
    ]
