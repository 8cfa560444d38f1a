"""Times toolselect beside its peers and prints each speed goal with its ratio.

python -m tests.benchmarks.goals
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from tests.benchmarks import fast_provider, history, work
from tests.benchmarks.timing import installed, median, medians_in_turn, once, product
from tests.support.project import REPOSITORY

PEERS = Path(__file__).parent / "peers"
MET = {True: "yes", False: "NO", None: ""}
LIVE_PEERS = {
    "pydantic-evals": ("with_pydantic_evals.py", "pydantic-evals==2.85.*", "pydantic-ai-slim[openai]"),
    "Arcade": ("with_arcade.py", "arcade-mcp[evals]==1.16.*"),
}


def row(name, ours, beside, figure, goal, met):
    print(f"| {name} | {ours} | {beside} | {figure} | {goal} | {MET[met]} |", flush=True)


def ratio_row(name, ours, peers, goal):
    beside = ", ".join(f"{peer} {seconds:.2f} s" for peer, seconds in peers.items())
    ratio = min(peers.values()) / ours
    result = f"{ratio:.1f} times as fast"
    if goal is None:
        row(name, f"{ours:.2f} s", beside, result, "", None)
    else:
        row(name, f"{ours:.2f} s", beside, result, f"{goal} times", ratio >= goal)


def toolgauge_replay(folder, suite, url):
    """It has no repeats, so it gets three times the cases."""
    tools = [
        {"name": t["name"], "description": t["description"], "inputSchema": t["parameters"]} for t in suite["tools"]
    ]
    cases = [
        {"id": f"{case['id']}-{n}", "kind": "positive", "expected": case["expect"], "prompt": f"{case['ask']} {n}"}
        for case in suite["cases"]
        for n in range(suite["repeats"])
    ]
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "mcp-toolgauge-cases.yaml").write_text(yaml.safe_dump({"cases": cases}))
    program = installed("mcp-toolgauge", "mcp-toolgauge[eval]==0.1.0") / "mcp-toolgauge"
    server = f"{sys.executable} -S {PEERS / 'minimal_server.py'}"
    command = [program, "eval", ".", "--command", server, "--model", f"openai/{work.MODEL}"]
    once(command, folder, url)
    return median([*command, "--offline"], folder, url, runs=7).seconds


def replays(toolselect, scratch, url):
    seconds = {}
    for size, goal in ((360, 4), (3600, 6)):
        suite = work.standard(size)
        folder = work.write(scratch / f"replay-{size}", suite)
        once([toolselect, "run"], folder, url)
        peer = toolgauge_replay(folder, suite, url)
        seconds[size] = median([toolselect, "replay"], folder, url, runs=7).seconds
        ratio_row(f"Replay {size:,} answers", seconds[size], {"mcp-toolgauge": peer}, goal)
    compared = edit_and_compare(toolselect, folder, suite, url).seconds
    replayed = compared / seconds[3600]
    row("`compare`, 3,600 answers a side", f"{compared:.2f} s", "", f"{replayed:.1f} replays", "2.5", replayed <= 2.5)


def edit_and_compare(toolselect, folder, suite, url):
    for command in ("init -b main", "add cases recordings", "commit -m base"):
        once(["git", *command.split()], folder, url)
    edited = suite | {"system": suite["system"] + " Edited."}
    once([toolselect, "compare", "--live", *work.NO_CAP], work.write(folder, edited), url, codes=(0, 1, 3))
    return median([toolselect, "compare"], folder, url, runs=7, codes=(0, 1, 3))


def after_many_edits(toolselect, scratch, url):
    suite = work.standard(10_000)
    young = work.write(scratch / "young", suite)
    once([toolselect, "run", *work.NO_CAP], young, url)
    compared = edit_and_compare(toolselect, young, suite, url)
    replayed = median([toolselect, "replay"], young, url)
    replays = compared.seconds / replayed.seconds
    row(
        "`compare`, 10,000 answers a side",
        f"{compared.seconds:.2f} s",
        "",
        f"{replays:.1f} replays",
        "2.5",
        replays <= 2.5,
    )
    old = shutil.copytree(young, scratch / "old")
    history.add_dead_recordings(old, edits=53)
    for command in ("add recordings/work/2026*", "commit -m edits"):
        once(["git", *command.split()], old, url)
    size = sum(path.stat().st_size for path in old.glob("recordings/*/*")) >> 20
    for name, before in (("replay", replayed), ("compare", compared)):
        after = median([toolselect, name], old, url, codes=(0, 1, 3))
        time, memory = after.seconds / before.seconds, after.megabytes / before.megabytes
        result = f"{time:.1f} times the time, {memory:.1f} times the memory"
        met = time <= 2.5 and memory <= 1.5
        row(f"`{name}` with {size} MB of recordings", f"{after.seconds:.2f} s", "", result, "2.5, 1.5", met)


def live(toolselect, scratch):
    for size, delay in ((360, 0.2), (3600, 0)):
        folder, peers = work.write(scratch / f"live-{size}", work.standard(size)), {}
        with fast_provider.running(delay) as url:
            for name, (script, *requirements) in LIVE_PEERS.items():
                timing = median([installed(name, *requirements) / "python", PEERS / script], folder, url, runs=3)
                assert timing.output.strip() == str(size), timing.output
                peers[name] = timing.seconds
            ours = median([toolselect, "run", "--concurrency", 64], folder, url, unrecorded=True).seconds
            if delay:
                priced = with_own_price(toolselect, folder, size, url)
        name = f"Live, {size:,} answers, {delay * 1000:.0f} ms each, 64 at a time"
        # With a delay, the waiting alone is half of the fastest peer's time, so the goal is set against that.
        ratio_row(name, ours, peers, None if delay else 6)
        if delay:
            # The first request, and then six rounds of 64.
            waits = ours / (7 * delay)
            row("The same, against its waiting", f"{ours:.2f} s", "", f"{waits:.2f} times", "1.15", waits <= 1.15)
            row(
                "The same, with a `price` in the suite",
                f"{priced:.2f} s",
                "",
                f"{priced / (7 * delay):.2f} times",
                "",
                None,
            )


def with_own_price(toolselect, folder, size, url):
    """The list of prices then need not be loaded before the first request."""
    model = {"model": f"openai-chat/{work.MODEL}", "price": {"input": 0.15, "output": 0.6}}
    work.write(folder, work.standard(size) | {"models": [model]})
    return median([toolselect, "run", "--concurrency", 64], folder, url, unrecorded=True).seconds


def limited(toolselect, scratch):
    folder = work.write(scratch / "limited", work.standard(900))
    for name, delay, burst, hint in (
        ("a bucket of 50, Retry-After", 0.2, 50, True),
        ("a bucket of 5, Retry-After", 0, 5, True),
        ("a bucket of 5, no hint", 0.2, 5, False),
        ("a sliding second, Retry-After", 0.05, 0, True),
    ):
        with fast_provider.running(delay, 50, burst, hint) as url:
            seconds = median([toolselect, "run"], folder, url, runs=1, unrecorded=True).seconds
        share = 900 / seconds / 50
        row(f"Live, 900 answers, 50 a second: {name}", f"{seconds:.1f} s", "", f"{share:.0%}", "90%", share >= 0.9)


def large(toolselect, scratch, url):
    folder = work.write(scratch / "large", work.standard(100_000))
    once([toolselect, "run", *work.NO_CAP], folder, url)
    commands = [[program, "replay"] for program in (toolselect, first_release() / "toolselect")]
    (seconds, megabytes, _), (first, _, _) = medians_in_turn(commands, folder, url, runs=5)
    beside = f"toolselect 0.1.0 {first:.1f} s"
    row(
        "Replay 100,000 answers",
        f"{seconds:.1f} s",
        beside,
        f"{seconds / first:.0%} of its time",
        "50%",
        seconds <= first / 2,
    )
    row("The same, its memory", f"{megabytes:.0f} MB", "", "", "250 MB", megabytes <= 250)


def start_up(toolselect, scratch, url):
    commands = [[program, "--help"] for program in (toolselect, first_release() / "toolselect")]
    (ours, _, _), (first, _, _) = medians_in_turn(commands, scratch, url, runs=51)
    row("`--help`", f"{ours:.3f} s", f"toolselect 0.1.0 {first:.3f} s", "", "no slower", ours <= first)


def first_release():
    return installed("first-release", f"git+{REPOSITORY.as_uri()}@f767cfb")


def main():
    toolselect = product() / "toolselect"
    print("| Work | toolselect | Peers | Result | Goal | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, fast_provider.running() as url:
        scratch = Path(name)
        replays(toolselect, scratch, url)
        after_many_edits(toolselect, scratch, url)
        live(toolselect, scratch)
        limited(toolselect, scratch)
        large(toolselect, scratch, url)
        start_up(toolselect, scratch, url)


if __name__ == "__main__":
    main()
