"""Measures `tune` beside real GEPA, in the simulated world of the outside test data. It needs `pip install gepa`.

TOOLSELECT_SHARED=FOLDER python -m tests.benchmarks.tuning [WORLDS [FIRST_SEED]]
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tests.benchmarks.world import load_outside, serving, write_suite
from tests.support.project import Project

# The constants of the search were tuned on lower seeds.
FIRST_SEED = 6000
WRITERS = {"usual": (0.5, 0.25, 0.25), "strong": (0.9, 0.05, 0.05)}


class Run(NamedTuple):
    true_gain: float
    reported: float
    requests: float
    outsiders: float
    growth: float
    claims_a_gain: float


def measured(world, tools, *, reported, requests, claims_a_gain):
    truth = world.truth(tools)
    return Run(truth["gain"], reported, requests, truth["outsiders"], truth["growth"], claims_a_gain)


def run_toolselect(shared, world):
    with tempfile.TemporaryDirectory() as folder, serving(shared, world) as server:
        project = Project(Path(folder), server)
        write_suite(project, world)
        report = project.json("tune", "--writer", "openai-chat/writer", "--concurrency", 1).json
        requests = server.calls()["picker"]
    tools = {edit["tool"]: edit["after"] for edit in report["edits"]}
    return measured(
        world, tools, reported=report["gain"], requests=requests, claims_a_gain=report["verdict"] == "improved"
    )


def run_gepa(shared, world):
    session = world.session()
    rivals = load_outside(shared, "rivals")
    tools, reported, claims = rivals.run_gepa_tuned(session, world.tools, world.editable, world.cases(300), world.seed)
    return measured(world, tools, reported=reported, requests=session.picks, claims_a_gain=claims)


def main(worlds=60, first_seed=FIRST_SEED):
    shared = Path(os.environ["TOOLSELECT_SHARED"])
    world_class = load_outside(shared, "world").World
    print("| World | Optimiser | True gain | Reported | Picker requests | Outsiders | Length | Claims a gain |")
    print("|---|---|---|---|---|---|---|---|")
    rows = [("normal", "usual"), ("normal", "strong"), ("null", "usual"), ("churn", "usual")]
    for kind, writer in rows:
        optimisers = {"`tune`": run_toolselect} | ({"GEPA, tuned": run_gepa} if kind == "normal" else {})
        for name, optimise in optimisers.items():
            seeds = range(first_seed, first_seed + worlds)
            runs = [optimise(shared, world_class(seed, kind, writer=WRITERS[writer])) for seed in seeds]
            mean = Run(*map(fmean, zip(*runs, strict=True)))
            cells = [f"{kind}, {writer} writer", name, f"{mean.true_gain:+.1f}", f"{mean.reported:+.1f}"]
            cells += [
                f"{mean.requests:,.0f}",
                f"{mean.outsiders:+.1f}",
                f"{mean.growth:.2f}",
                f"{mean.claims_a_gain:.1%}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
