"""Times toolselect beside its peers and prints each speed goal with its ratio.

python -m tests.benchmarks.goals
"""

import json
import sys
import tempfile
from pathlib import Path

import yaml

from tests.benchmarks import fast_provider, work
from tests.benchmarks.timing import installed, median, once, product

PEERS = Path(__file__).parent / "peers"
LIVE_PEERS = {
    "pydantic-evals": ("with_pydantic_evals.py", "pydantic-evals==2.85.*", "pydantic-ai-slim[openai]"),
    "Arcade": ("with_arcade.py", "arcade-mcp[evals]==1.16.*"),
}


def row(name, ours, beside, figure, goal, met):
    print(f"| {name} | {ours} | {beside} | {figure} | {goal} | {'yes' if met else 'NO'} |", flush=True)


def ratio_row(name, ours, peers, goal):
    beside = ", ".join(f"{peer} {seconds:.2f} s" for peer, seconds in peers.items())
    ratio = min(peers.values()) / ours
    row(name, f"{ours:.2f} s", beside, f"{ratio:.1f} times as fast", f"{goal} times", ratio >= goal)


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
    for size in (360, 3600):
        suite = work.standard(size)
        folder = work.write(scratch / f"replay-{size}", suite)
        once([toolselect, "run"], folder, url)
        peer = toolgauge_replay(folder, suite, url)
        seconds[size] = median([toolselect, "replay"], folder, url, runs=7).seconds
        ratio_row(f"Replay {size:,} answers", seconds[size], {"mcp-toolgauge": peer}, 2)
    for command in ("init -b main", "add cases recordings", "commit -m base"):
        once(["git", *command.split()], folder, url)
    suite["tools"][0]["description"] += " Edited."
    once([toolselect, "compare", "--live", *work.NO_CAP], work.write(folder, suite), url, codes=(0, 1, 3))
    compared = median([toolselect, "compare"], folder, url, runs=7, codes=(0, 1, 3)).seconds
    replayed = compared / seconds[3600]
    row("`compare`, 3,600 answers a side", f"{compared:.2f} s", "", f"{replayed:.1f} replays", "2.5", replayed <= 2.5)


def live(toolselect, scratch):
    for size, delay, goal in ((360, 0.2, 2), (3600, 0, 4)):
        folder, peers = work.write(scratch / f"live-{size}", work.standard(size)), {}
        with fast_provider.running(delay) as url:
            for name, (script, *requirements) in LIVE_PEERS.items():
                timing = median([installed(name, *requirements) / "python", PEERS / script], folder, url, runs=3)
                assert timing.output.strip() == str(size), timing.output
                peers[name] = timing.seconds
            ours = median([toolselect, "run", "--concurrency", 64], folder, url, runs=3, unrecorded=True)
        ratio_row(f"Live, {size:,} answers, {delay * 1000:.0f} ms each, 64 at a time", ours.seconds, peers, goal)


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
        row(f"Live, 900 answers, 50 a second: {name}", f"{seconds:.1f} s", "", f"{share:.0%}", "85%", share >= 0.85)


def large(toolselect, scratch, url):
    timings = {}
    for size in (10_000, 100_000):
        folder = work.write(scratch / f"large-{size}", work.standard(size))
        once([toolselect, "run", *work.NO_CAP], folder, url)
        timings[size] = median([toolselect, "replay"], folder, url, runs=3)
    seconds, megabytes, _ = timings[100_000]
    met = seconds <= 10 and megabytes <= 500
    row("Replay 100,000 answers", f"{seconds:.1f} s", "", f"{megabytes:.0f} MB", "10 s, 500 MB", met)
    growth = seconds / timings[10_000].seconds
    row(
        "Replay 10,000 answers", f"{timings[10_000].seconds:.2f} s", "", f"1/{growth:.1f} of that", "1/12", growth <= 12
    )


def main():
    toolselect = product() / "toolselect"
    print("| Work | toolselect | Peers | Result | Goal | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, fast_provider.running() as url:
        scratch = Path(name)
        replays(toolselect, scratch, url)
        live(toolselect, scratch)
        limited(toolselect, scratch)
        large(toolselect, scratch, url)
        seconds = median([toolselect, "--help"], scratch, url, runs=11).seconds
        row("`--help`", f"{seconds:.2f} s", "", "", "0.15 s", seconds <= 0.15)


if __name__ == "__main__":
    main()
