"""Checks the loss that a report says it could have seen, against how often such a loss is seen.

python -m tests.benchmarks.sensitivity [TRIALS]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from tests.benchmarks.verdicts import FIRST_SEED, HARMLESS, LARGE, SHAPES, Edit, Shape, Use, simulate, trial

THOUSAND = Shape("1,000 cases", cases=1000)
ONE_REPEAT = Shape("600 cases, 1 repeat", cases=600, repeats=1)
TEN_REPEATS = Shape("50 cases, 10 repeats", repeats=10)
SAMPLES = Shape("300 sample cases", cases=300, repeats=1, is_sample=True)
SUITES = [
    SHAPES[0],
    Shape("50 cases, all at 0.9", unsteady=0.0, usual_rate=0.9),
    TEN_REPEATS,
    Shape("200 cases", cases=200),
    ONE_REPEAT,
    THOUSAND,
    LARGE,
    SAMPLES,
    Shape("2,000 sample cases", cases=2000, repeats=1, is_sample=True),
]


def stated_loss(shape):
    """As a share of the points, in the report on a harmless edit."""
    decisions = [trial(shape, HARMLESS, FIRST_SEED + number, Use.EDIT)[0] for number in range(10)]
    if shape.is_sample:
        return fmean(decision.sample_totals[0].smallest_visible for decision in decisions)
    return fmean(decision.totals[0].smallest_visible / decision.totals[0].possible for decision in decisions)


def on_every_case(loss):
    return Edit("on every case", loss=loss)


def on_a_few_cases(loss):
    return Edit("on a few cases", loss=loss, share_hit=1.25 * loss)


def on_unsteady_cases(loss):
    return Edit("on the unsteady cases", loss=loss, spares_steady=True)


def row(shape, trials):
    loss = stated_loss(shape)
    edits = [HARMLESS, on_a_few_cases(loss), on_unsteady_cases(loss)]
    edits += [on_every_case(times * loss) for times in (1, 2, 3)]
    rates = [f"{simulate(shape, edit, trials)['regressed']:.0%}" for edit in edits]
    return f"| {shape.name} | {loss:.1%} | {' | '.join(rates)} |"


def main(trials):
    print("| Suite | Stated loss | No loss | A few cases | The unsteady | Every case | Twice that | Three times |")
    print("|---|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for line in pool.map(partial(row, trials=trials), SUITES):
            print(line, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
