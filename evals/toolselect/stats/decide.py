"""Reaches one verdict on two sides. docs/verdicts.md explains the method."""

from msgspec.structs import replace

from toolselect.stats import fixed_base
from toolselect.stats.confirmation import Confirmation
from toolselect.stats.deterministic import changed_picks
from toolselect.stats.draws import Procedure, in_lockstep
from toolselect.stats.groups import judge_groups
from toolselect.stats.paired import (
    EPSILON,
    Direction,
    Metric,
    PairedSamples,
    by_case,
    direction_of,
    distinct,
    values_of,
)
from toolselect.stats.permutation import pick_test, total_test, westfall_young
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import SUGGESTIVE_P, ComparisonDesign, Decision, Move, Total, Verdict, WaivedLoss

_P_OF_DRIFT_IN_RETESTS = 0.001
_P_OF_DRIFT_IN_THE_TOTAL = 0.01


def decide(all_samples: list[PairedSamples], plan: AnalysisPlan) -> Procedure[Decision]:
    """Yields the confirming draws that it needs, and returns the decision."""
    if not all_samples:
        return Decision(Verdict.UNCHANGED)
    decision = Decision(Verdict.WITHIN_CHANCE)
    plain = [samples for samples in all_samples if not samples.is_sample and not samples.gained_by_relabelling]
    grouped = [samples for samples in all_samples if samples.is_sample and not samples.relabelled]
    if plain and grouped:
        plan = replace(plan, level=plan.level / 2)
    yield from in_lockstep([_judge_cases(plain, decision, plan), judge_groups(grouped, decision, plan)])
    decision.confirming_draws = _count_confirming_draws(all_samples)
    _set_aside_single_wordings(plain, decision)
    _set_aside_waived(decision, plan.waived)
    decision.moved.sort(key=lambda move: list(Direction).index(move.direction))
    _conclude(decision)
    decision.base_drifted = _has_base_drifted(all_samples, decision)
    return decision


def _judge_cases(plain: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> Procedure[None]:
    sampled = [samples for samples in plain if not samples.deterministic]
    deterministic = [samples for samples in plain if samples.deterministic]
    if sampled:
        yield from _test(sampled, decision, plan)
    decision.deterministic_models = list(dict.fromkeys(samples.model for samples in deterministic))
    moves = yield from changed_picks(deterministic, decision, plan)
    decision.moved += moves


def _test(sampled: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> Procedure[None]:
    decision.totals = _totals([samples for samples in sampled if not samples.waiver(plan.waived)])
    if plan.design is not ComparisonDesign.OLD_BASE:
        # Half the error rate goes to the first pass, and half to the confirming draws.
        plan = replace(plan, level=plan.level / 2)
        _first_pass(sampled, decision, plan.level)
    if plan.design is ComparisonDesign.FIXED_BASE:
        yield from fixed_base.retest_head(sampled, decision, plan.level)
        decision.smallest_case_drop = fixed_base.smallest_visible_drop(sampled, plan.level)
    else:
        yield from _confirm(sampled, decision, plan)
        # The smallest drop that fails at least one repeat 7 times in 8, and so is retested. Below 0.4, the most
        # pairs that a case gets would seldom confirm it.
        repeats = min(len(samples.head) for samples in sampled)
        decision.smallest_case_drop = max(0.4, 1 - 0.125 ** (1 / repeats))
    decision.unconfirmed_moves = _unconfirmed_moves(sampled, decision)


def _totals(all_samples: list[PairedSamples]) -> list[Total]:
    totals = []
    for metric in Metric:
        of_metric = distinct(samples for samples in all_samples if samples.metric is metric)
        if metric is Metric.TURNS or not of_metric:
            continue
        strata = [samples.values for samples in of_metric]
        totals.append(
            Total(
                metric=metric,
                before=sum(sum(base) for base, _ in strata),
                after=sum(sum(head) for _, head in strata),
                possible=sum(len(head) for _, head in strata),
                test=total_test(strata),
            )
        )
    return totals


def _first_pass(all_samples: list[PairedSamples], decision: Decision, level: float) -> None:
    """Permutation tests on the repeats: of each case, and of each total."""
    groups = by_case(all_samples)
    tests = [pick_test(samples.picks for samples in distinct(group)) for group in groups]
    for group, p in zip(groups, westfall_young(tests), strict=True):
        if p <= level:
            decision.moved.append(_significant_move(group, p))
    for total in decision.totals:
        if total.test.p <= level / len(decision.totals):
            total.significant_direction = direction_of(total.test.change)
            total.settled = True


def _significant_move(group: list[PairedSamples], p: float) -> Move:
    largest = max(samples.share_moved for samples in group)
    movers = [samples for samples in group if samples.share_moved >= largest / 2]
    # That the picks moved does not show that the credit did: one stray answer must not make it a loss.
    credit = total_test(samples.values for samples in distinct(movers))
    direction = direction_of(credit.change) if credit.p <= SUGGESTIVE_P + EPSILON else Direction.SIDEWAYS
    return Move(samples=movers, direction=direction, p=p)


def _confirm(all_samples: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> Procedure[None]:
    confirmation = Confirmation(all_samples, decision, plan)
    yield from confirmation.run()
    positions = {samples: position for position, samples in enumerate(all_samples)}
    findings = decision.findings
    for case in confirmation.cases:
        if case.significant:
            move = Move(samples=sorted(case.remaining, key=positions.__getitem__), direction=case.direction)
            if move.finding not in findings:
                findings.add(move.finding)
                decision.moved.append(move)
    for total in decision.totals:
        if test := confirmation.totals.get(total.metric):
            total.settled = test.significant or test.futile
            total.significant_direction = test.direction if test.significant else None


def _unconfirmed_moves(all_samples: list[PairedSamples], decision: Decision) -> list[Move]:
    """The cases that moved by half or more without being significant."""
    findings = decision.findings
    scored = [samples for samples in all_samples if samples.metric is not Metric.TURNS]
    moves = []
    for direction in (Direction.WORSE, Direction.BETTER):
        for group in by_case(samples for samples in scored if samples.moved_by_half(direction)):
            move = Move(samples=group, direction=direction, confirmed=False)
            if move.finding not in findings:
                moves.append(move)
    return moves


def _count_confirming_draws(all_samples: list[PairedSamples]) -> int:
    # Samples of one pair share their draws, so only the most drawn of them counts.
    most_drawn = distinct(sorted(all_samples, key=lambda samples: -len(samples.confirming_head)))
    return sum(len(samples.confirming_base) + len(samples.confirming_head) for samples in most_drawn)


def _has_base_drifted(all_samples: list[PairedSamples], decision: Decision) -> bool:
    """Whether the total moved with no effect of the edit's to explain it, and the base has moved the same way.

    The retests alone cannot show that. Their cases were chosen for a high or low base, which regresses to the mean.
    """
    moves = [total.test.change for total in decision.totals if total.test.p <= _P_OF_DRIFT_IN_THE_TOTAL]
    if not moves or decision.verdict is not Verdict.WITHIN_CHANCE:
        return False
    retested = distinct(samples for samples in all_samples if samples.confirming_base and not samples.is_sample)
    retests = total_test((values_of(samples.base), values_of(samples.confirming_base)) for samples in retested)
    return retests.p <= _P_OF_DRIFT_IN_RETESTS and direction_of(retests.change) in map(direction_of, moves)


def _set_aside_single_wordings(plain: list[PairedSamples], decision: Decision) -> None:
    """A case breaks only when its meaning does, so a move of fewer than half its wordings is only listed."""

    def is_the_cases(move: Move) -> bool:
        return any(samples.most_wordings_moved(move.direction) for samples in move.samples)

    decision.moved = list(filter(is_the_cases, decision.moved))
    decision.unconfirmed_moves = list(filter(is_the_cases, decision.unconfirmed_moves))
    reported = {move.finding for move in decision.moved + decision.unconfirmed_moves}
    for group in by_case(samples for samples in plain if samples.wordings > 1):
        move = Move(samples=group, direction=Direction.WORSE, confirmed=False)
        if move.worse_wordings and move.finding not in reported:
            decision.wording_moves.append(move)


def _set_aside_waived(decision: Decision, waived: frozenset[str]) -> None:
    for move in list(decision.moved):
        if move.direction is Direction.WORSE and (waiver := move.samples[0].waiver(waived)):
            decision.moved.remove(move)
            decision.waived.append(WaivedLoss(waiver, move))
    _set_aside_waived_groups(decision, waived)
    decision.cleared |= {
        (move.case, move.metric) for move in decision.unconfirmed_moves if move.samples[0].waiver(waived)
    }


def _set_aside_waived_groups(decision: Decision, waived: frozenset[str]) -> None:
    for group in list(decision.groups):
        if group.direction is Direction.WORSE and group.tool and group.tool in waived:
            decision.groups.remove(group)
            if group.confirmed:
                decision.waived.append(WaivedLoss(group.tool, group))


def _conclude(decision: Decision) -> None:
    directions = _established_directions(decision)
    open_losses = _open_losses(decision)
    if Direction.WORSE in directions:
        decision.verdict = Verdict.REGRESSED
    elif open_losses or _is_in_doubt(decision):
        decision.verdict = Verdict.UNDECIDED
        # These are the reason for the verdict, so the report leads with them.
        decision.moved = open_losses + decision.moved
        decision.unconfirmed_moves = [move for move in decision.unconfirmed_moves if move not in open_losses]
    elif Direction.BETTER in directions:
        decision.verdict = Verdict.IMPROVED


def _established_directions(decision: Decision) -> set[Direction | None]:
    directions = {total.significant_direction for total in decision.totals}
    directions.update(move.direction for move in decision.moved)
    directions.update(group.direction for group in decision.groups if group.confirmed)
    return directions


def _open_losses(decision: Decision) -> list[Move]:
    losses = [move for move in decision.unconfirmed_moves if move.direction is Direction.WORSE]
    return [move for move in losses if (move.case, move.metric) not in decision.cleared]


def _is_in_doubt(decision: Decision) -> bool:
    has_open_group = any(not group.confirmed for group in decision.groups)
    return decision.cut_short or has_open_group or any(map(_looks_worse, decision.totals))


def _looks_worse(total: Total) -> bool:
    return total.test.change < 0 and total.test.p <= SUGGESTIVE_P and not total.settled
