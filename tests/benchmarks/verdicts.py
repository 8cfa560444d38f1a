"""Measures the verdict's error rates and cost, by a seeded simulation of the product's own code.

python -m tests.benchmarks.verdicts [TRIALS]
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass

from toolselect.stats.decide import decide
from toolselect.stats.draws import Side, run_procedure
from toolselect.stats.paired import Metric, Observation, PairedSamples
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import ComparisonDesign


@dataclass(frozen=True)
class Shape:
    name: str
    cases: int = 50
    models: int = 1
    repeats: int = 3
    unsteady: float = 0.27
    miss: float = 0.0
    """The credit of an answer that misses the best tool."""
    models_edited: int | None = None


@dataclass(frozen=True)
class Edit:
    name: str
    first_case: tuple[float, float] | None = None
    factor: float = 1.0
    drift: float = 1.0


HARMLESS = Edit("harmless")
DRIFTED = Edit("harmless, provider lost a tenth", drift=0.9)
EDITS = [
    HARMLESS,
    DRIFTED,
    Edit("one case 1.0 to 0.2", (1.0, 0.2)),
    Edit("one case 1.0 to 0.5", (1.0, 0.5)),
    Edit("one case 0.2 to 1.0", (0.2, 1.0)),
    Edit("every rate down a tenth", factor=0.9),
]
SHAPES = [
    Shape("50 cases, 1 model"),
    Shape("15 cases, 4 models", 15, 4),
    Shape("15 cases, 4 models, 1 affected", 15, 4, models_edited=1),
    Shape("50 cases, half credits", miss=0.5),
    Shape("50 cases, all unsteady", unsteady=1.0),
]
USES = {
    ComparisonDesign.SIDE_BY_SIDE: "distractors, with --confirm",
    ComparisonDesign.FIXED_BASE: "a successor or drift",
}


def trial(shape, edit, seed, design=ComparisonDesign.OLD_BASE):
    """The decision, and the requests sent: the head's repeats and all confirming draws."""
    rng = random.Random(f"{shape.name} {edit.name} {seed}")

    def answer(rate):
        return Observation(1.0, "right") if rng.random() < rate else Observation(shape.miss, "wrong")

    rates = {}
    for model in range(shape.models):
        for case in range(shape.cases):
            old = new = rng.random() if rng.random() < shape.unsteady else 1.0
            if model < (shape.models_edited or shape.models):
                old, new = edit.first_case if edit.first_case and case == 0 else (old, old * edit.factor)
            samples = PairedSamples(
                case=f"case{case}",
                model=f"model{model}",
                condition="plain",
                metric=Metric.FIRST_TOOL,
                pair_id=f"{rng.random()}",
                base=[answer(old) for _ in range(shape.repeats)],
                head=[answer(new * edit.drift) for _ in range(shape.repeats)],
            )
            rates[samples] = {Side.BASE: old * edit.drift, Side.HEAD: new * edit.drift}

    def observe(needed):
        return [answer(rates[draw.samples][draw.side]) for draw in needed]

    decision = run_procedure(decide(list(rates), AnalysisPlan(design=design)), observe)
    return decision, len(rates) * shape.repeats + decision.confirming_draws


def simulate(shape, edit, trials, design=ComparisonDesign.OLD_BASE):
    counts = Counter()
    for seed in range(trials):
        decision, requests = trial(shape, edit, seed, design)
        named = any(move.case == "case0" and move.confirmed for move in decision.moved)
        counts[decision.verdict] += 1
        counts[f"{decision.verdict}, named"] += named
        counts["requests"] += requests
    return Counter({name: number / trials for name, number in counts.items()})


def main(trials):
    print("| Suite | Edit | regressed | improved | undecided | right, naming the case | requests |")
    print("|---|---|---|---|---|---|---|")
    rows = [(shape, edit, ComparisonDesign.OLD_BASE) for shape in SHAPES for edit in EDITS]
    rows += [(SHAPES[0], edit, design) for design in USES for edit in EDITS if edit is not DRIFTED]
    for shape, edit, design in rows:
        rates = simulate(shape, edit, trials, design)
        cells = [f"{rates[verdict]:.1%}" for verdict in ("regressed", "improved", "undecided")]
        named = ""
        if edit.first_case:
            named = f"{rates[('regressed' if edit.first_case[0] == 1 else 'improved') + ', named']:.1%}"
        cells = [USES.get(design, shape.name), edit.name, *cells, named, f"{rates['requests']:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
