"""Measures the verdict's error rates and cost on plain cases, by a seeded simulation of the product's own code.

python -m tests.benchmarks.verdicts [TRIALS]
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from toolselect.stats.decide import decide
from toolselect.stats.draws import Side, run_procedure
from toolselect.stats.paired import Metric, Observation, PairedSamples
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.schedule import HOSTED, LOCAL
from toolselect.stats.succession import decide_succession
from toolselect.stats.verdict import ComparisonDesign

# The constants of the method were tuned on lower seeds.
FIRST_SEED = 200_000
MARGIN = 0.1


@dataclass(frozen=True)
class Shape:
    name: str
    cases: int = 50
    models: int = 1
    repeats: int = 3
    unsteady: float = 0.27
    usual_rate: float = 1.0
    """The pass rate of the other cases."""
    miss: float = 0.0
    """The credit of an answer that misses the best tool."""
    models_edited: int | None = None
    is_sample: bool = False


@dataclass(frozen=True)
class Edit:
    name: str
    first_case: tuple[float, float] | None = None
    factor: float = 1.0
    drift: float = 1.0
    loss: float = 0.0
    """A share of the possible points, taken from the cases in proportion to their rates."""
    share_hit: float = 1.0
    """The share of the cases that bear the loss."""
    spares_steady: bool = False


class Use(StrEnum):
    EDIT = "an edit"
    LOCAL_EDIT = "an edit, on a local server"
    DISTRACTORS = "distractors, with --confirm"
    SUCCESSOR = "a successor"
    SUCCESSOR_OF_A_GONE_MODEL = "a successor, old model gone"
    DRIFT = "drift"


HARMLESS = Edit("harmless")
DRIFTED = Edit("harmless, provider lost a tenth", drift=0.9)
BROKEN = Edit("one case 1.0 to 0.2", (1.0, 0.2))
EDITS = [
    HARMLESS,
    DRIFTED,
    BROKEN,
    Edit("one case 1.0 to 0.5", (1.0, 0.5)),
    Edit("one case 0.2 to 1.0", (0.2, 1.0)),
    Edit("every rate down a tenth", factor=0.9),
]
AT_THE_MARGIN = Edit("10 points worse", loss=MARGIN)
SHAPES = [
    Shape("50 cases, 1 model"),
    Shape("15 cases, 4 models", 15, 4),
    Shape("15 cases, 4 models, 1 affected", 15, 4, models_edited=1),
    Shape("50 cases, half credits", miss=0.5),
    Shape("50 cases, all unsteady", unsteady=1.0),
]
LARGE = Shape("1,000 cases, all at 0.9", cases=1000, unsteady=0.0, usual_rate=0.9)


def pass_rates(shape, edit, is_edited, rng):
    """For each case, on the base and on the head."""
    old = [rng.random() if rng.random() < shape.unsteady else shape.usual_rate for _ in range(shape.cases)]
    hit = [case for case in range(round(edit.share_hit * shape.cases)) if old[case] < 1 or not edit.spares_steady]
    factor = edit.factor * (1 - edit.loss * shape.cases / sum(old[case] for case in hit)) if is_edited else 1.0
    rates = [(rate, rate) for rate in old]
    for case in hit:
        rates[case] = (old[case], old[case] * factor)
    if is_edited and edit.first_case:
        rates[0] = edit.first_case
    return rates


def procedure(all_samples, use):
    designs = {Use.DISTRACTORS: ComparisonDesign.SIDE_BY_SIDE, Use.DRIFT: ComparisonDesign.FIXED_BASE}
    plan = AnalysisPlan(
        design=designs.get(use, ComparisonDesign.OLD_BASE), schedule=LOCAL if use is Use.LOCAL_EDIT else HOSTED
    )
    if use in (Use.SUCCESSOR, Use.SUCCESSOR_OF_A_GONE_MODEL):
        return decide_succession(all_samples, plan, margin=MARGIN, base_is_gone=lambda: use is not Use.SUCCESSOR)
    return decide(all_samples, plan)


def trial(shape, edit, seed, use):
    """The decision, and its rounds of confirming draws."""
    rng = random.Random(f"{shape.name} {edit.name} {seed}")

    def answer(rate):
        return Observation(1.0, "right") if rng.random() < rate else Observation(shape.miss, "wrong")

    rates = {}
    for model in range(shape.models):
        is_edited = model < (shape.models_edited or shape.models)
        for case, (old, new) in enumerate(pass_rates(shape, edit, is_edited, rng)):
            samples = PairedSamples(
                case=f"case{case}",
                model=f"model{model}",
                condition="plain",
                metric=Metric.FIRST_TOOL,
                pair_id=f"{rng.random()}",
                base=[answer(old) for _ in range(shape.repeats)],
                head=[answer(new * edit.drift) for _ in range(shape.repeats)],
                wanted=(f"tool{case % 16}",),
                is_sample=shape.is_sample,
            )
            rates[samples] = {Side.BASE: old * edit.drift, Side.HEAD: new * edit.drift}
    rounds = []

    def observe_one(draw):
        if draw.side is Side.BASE and use is Use.SUCCESSOR_OF_A_GONE_MODEL:
            return None
        return answer(rates[draw.samples][draw.side])

    def observe(needed):
        rounds.append(needed)
        return list(map(observe_one, needed))

    return run_procedure(procedure(list(rates), use), observe), len(rounds)


def simulate(shape, edit, trials, use=Use.EDIT):
    """Requests are the head's repeats and all confirming draws."""
    counts = Counter()
    most_rounds = 0
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        decision, rounds = trial(shape, edit, seed, use)
        named = any(move.case == "case0" and move.confirmed for move in decision.moved)
        counts[decision.verdict] += 1
        counts[f"{decision.verdict}, named"] += named
        counts["requests"] += shape.cases * shape.models * shape.repeats + decision.confirming_draws
        counts["rounds"] += rounds
        counts["base drifted"] += decision.base_drifted
        most_rounds = max(most_rounds, rounds)
    return Counter({name: number / trials for name, number in counts.items()} | {"most rounds": most_rounds})


def main(trials):
    print("| Suite | Edit | regressed | improved | undecided | Right, naming the case | Requests | Rounds | Drift |")
    print("|---|---|---|---|---|---|---|---|---|")
    usual_edits = [HARMLESS, BROKEN, EDITS[-1]]
    rows = [(SHAPES[0], edit, use) for use in (Use.EDIT, Use.LOCAL_EDIT) for edit in EDITS]
    for use in (Use.SUCCESSOR, Use.SUCCESSOR_OF_A_GONE_MODEL):
        rows += [(SHAPES[0], edit, use) for edit in (HARMLESS, BROKEN, AT_THE_MARGIN)]
    rows += [(SHAPES[0], edit, use) for use in (Use.DISTRACTORS, Use.DRIFT) for edit in usual_edits]
    rows += [(shape, edit, Use.EDIT) for shape in SHAPES[1:] for edit in usual_edits]
    rows += [(LARGE, edit, Use.EDIT) for edit in (HARMLESS, DRIFTED, BROKEN)]
    for shape, edit, use in rows:
        rates = simulate(shape, edit, trials, use)
        cells = [shape.name if use is Use.EDIT else use, edit.name]
        cells += [f"{rates[verdict]:.1%}" for verdict in ("regressed", "improved", "undecided")]
        named = ""
        if edit.first_case:
            named = f"{rates[('regressed' if edit.first_case[0] == 1 else 'improved') + ', named']:.1%}"
        cells += [named, f"{rates['requests']:.0f}", f"{rates['rounds']:.1f}, {rates['most rounds']}"]
        print(f"| {' | '.join(cells)} | {rates['base drifted']:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
