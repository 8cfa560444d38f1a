"""Reaches one verdict on two sides. docs/verdicts.md explains the method."""

from toolselect.stats import fixed_base
from toolselect.stats.confirmation import Confirmation
from toolselect.stats.draws import Procedure
from toolselect.stats.paired import EPSILON, Direction, Metric, PairedSamples, by_case, direction_of, distinct
from toolselect.stats.permutation import pick_test, total_test, westfall_young
from toolselect.stats.verdict import LEVEL, SUGGESTIVE_P, ComparisonDesign, Decision, Move, Total, Verdict


def decide(all_samples: list[PairedSamples], design: ComparisonDesign, level: float = LEVEL) -> Procedure[Decision]:
    """Yields the confirming draws that it needs, and returns the decision. `level` bounds its false alarms."""
    if not all_samples:
        return Decision(Verdict.UNCHANGED)
    all_samples = [samples for samples in all_samples if not samples.gained_by_relabelling]
    sampled = [samples for samples in all_samples if not samples.deterministic]
    deterministic = [samples for samples in all_samples if samples.deterministic]
    decision = Decision(Verdict.WITHIN_CHANCE)
    if sampled:
        yield from _test(sampled, decision, design, level)
    decision.deterministic_models = list(dict.fromkeys(samples.model for samples in deterministic))
    decision.moved += _changed_picks(deterministic)
    decision.moved.sort(key=lambda move: list(Direction).index(move.direction))
    _conclude(decision)
    return decision


def _test(sampled: list[PairedSamples], decision: Decision, design: ComparisonDesign, level: float) -> Procedure[None]:
    decision.totals = _totals(sampled)
    if design is not ComparisonDesign.OLD_BASE:
        # Half the error rate goes to the first pass, and half to the confirming draws.
        level /= 2
        _first_pass(sampled, decision, level)
    if design is ComparisonDesign.FIXED_BASE:
        yield from fixed_base.retest_head(sampled, decision, level)
        decision.smallest_case_drop = fixed_base.smallest_visible_drop(sampled, level)
    else:
        yield from _confirm(sampled, decision, level)
        # The smallest drop that fails at least one repeat 7 times in 8, and so is retested. Below 0.4, the most
        # pairs that a case gets would seldom confirm it.
        repeats = min(len(samples.head) for samples in sampled)
        decision.smallest_case_drop = max(0.4, 1 - 0.125 ** (1 / repeats))
    decision.unconfirmed_moves = _unconfirmed_moves(sampled, decision)
    decision.confirming_draws = _count_confirming_draws(sampled)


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


def _confirm(all_samples: list[PairedSamples], decision: Decision, level: float) -> Procedure[None]:
    open_totals = {total.metric: total for total in decision.totals if not total.settled}
    confirmation = Confirmation(
        all_samples,
        first_pass={metric: total.test for metric, total in open_totals.items()},
        level=level,
        established=decision.findings,
    )
    yield from confirmation.run()
    decision.finished = confirmation.finished
    decision.cut_short = confirmation.cut_short
    for case in confirmation.cases:
        if case.significant:
            in_suite_order = sorted(case.remaining, key=all_samples.index)
            decision.moved.append(Move(samples=in_suite_order, direction=case.direction))
    for metric, test in confirmation.totals.items():
        open_totals[metric].settled = test.significant or test.futile
        if test.significant:
            open_totals[metric].significant_direction = test.direction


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


def _changed_picks(deterministic: list[PairedSamples]) -> list[Move]:
    """With a fixed seed or temperature 0 there is no chance to weigh: the usual pick changed, or it did not."""
    changed = [samples for samples in deterministic if samples.share_moved > 0.5]
    moves = []
    for direction in Direction:
        this_way = [samples for samples in changed if direction_of(samples.change) is direction]
        moves += [Move(samples=group, direction=direction) for group in by_case(this_way)]
    return moves


def _conclude(decision: Decision) -> None:
    directions = {move.direction for move in decision.moved} | {
        total.significant_direction for total in decision.totals
    }
    open_losses = _open_losses(decision)
    if Direction.WORSE in directions:
        decision.verdict = Verdict.REGRESSED
    elif open_losses or decision.cut_short or any(map(_looks_worse, decision.totals)):
        decision.verdict = Verdict.UNDECIDED
        # These are the reason for the verdict, so the report leads with them.
        decision.moved = open_losses + decision.moved
        decision.unconfirmed_moves = [move for move in decision.unconfirmed_moves if move not in open_losses]
    elif Direction.BETTER in directions:
        decision.verdict = Verdict.IMPROVED


def _open_losses(decision: Decision) -> list[Move]:
    losses = [move for move in decision.unconfirmed_moves if move.direction is Direction.WORSE]
    return [move for move in losses if (move.case, move.metric) not in decision.cleared]


def _looks_worse(total: Total) -> bool:
    return total.test.change < 0 and total.test.p <= SUGGESTIVE_P and not total.settled
