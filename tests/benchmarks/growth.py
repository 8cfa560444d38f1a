"""Times `check`, the pytest plugin and `import` on some work and on ten times as much.

python -m tests.benchmarks.growth
"""

import json
import random
import string
import tempfile
from pathlib import Path

from tests.benchmarks import fast_provider, work
from tests.benchmarks.goals import row
from tests.benchmarks.timing import median, once, product

MOST_GROWTH = 12
MOST_IMPORT_MEGABYTES = 300
CHECKED_KINDS = ("distinct", "near copies", "wrong mentions", "skills", "search")
_SHARED_WORDS = "Returns one record with its state, owner, history and open questions when a user asks about"


def growth_row(name, small, large, most_megabytes=None):
    growth = large.seconds / small.seconds
    figure, goal, met = f"{growth:.1f} times {small.seconds:.2f} s", f"{MOST_GROWTH} times", growth <= MOST_GROWTH
    if most_megabytes:
        figure += f", {large.megabytes:.0f} MB"
        goal += f", {most_megabytes} MB"
        met = met and large.megabytes <= most_megabytes
    row(name, f"{large.seconds:.1f} s", "", figure, goal, met)


def _made_up_words(rng, size):
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 9))) for _ in range(size)]


def made_up_asks(size):
    """No two of them are near copies."""
    rng = random.Random(1)
    return [" ".join(_made_up_words(rng, 8)) for _ in range(size)]


def write_tools(folder, kind, size, **changes):
    """A suite of so many tools, with a case for each."""
    rng = random.Random(0)
    vocabulary = _made_up_words(rng, 2000)
    # As in real text, a few words are very common.
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    standard = work.standard(3)
    suite = standard | {"tools": "../tools.json", "cases": []}
    parameters = standard["tools"][0]["parameters"]
    tools = []
    for number, noun in enumerate(_made_up_words(rng, size)):
        name = f"shop_get_{noun}"
        description = f"{' '.join(rng.choices(vocabulary, weights, k=30))} {noun}."
        if kind == "near copies":
            description = f"{_SHARED_WORDS} a {noun}."
        if kind == "wrong mentions":
            description += f" For several, use shop_list_{noun}."
        # A suite may have far fewer skills than tools.
        if kind == "only skills" or (kind == "skills" and number % 5 == 0):
            name = f"skill:{noun}"
            (folder / "skills" / noun).mkdir(parents=True)
            text = f"---\nname: {noun}\ndescription: {description}\n---\nDo it.\n"
            (folder / "skills" / noun / "SKILL.md").write_text(text)
        else:
            tools.append({"name": name, "description": description, "parameters": parameters})
        suite["cases"].append({"id": noun, "ask": f"Show me the {noun}.", "expect": name})
    if kind.endswith("skills"):
        suite["skills"] = "../skills"
    if not tools:
        del suite["tools"]
    if kind == "search":
        suite["search"] = "bm25"
    # OpenAI takes no list so long.
    suite["models"] = ["ollama/any"]
    work.write(folder, suite | changes)
    (folder / "tools.json").write_text(json.dumps(tools))
    return folder


def checks(toolselect, scratch, url):
    for kind in CHECKED_KINDS:
        timings = []
        for size in (500, 5000):
            folder = write_tools(scratch / f"check-{kind}-{size}", kind, size)
            timings.append(median([toolselect, "check"], folder, url, runs=3))
        growth_row(f"`check`, 5,000 tools against 500: {kind}", small=timings[0], large=timings[1])


def plugin(toolselect, scratch, url):
    timings = []
    for size in (10_000, 100_000):
        folder = work.write(scratch / f"plugin-{size}", work.standard(size))
        once([toolselect, "run", *work.NO_CAP], folder, url)
        command = [toolselect.with_name("python"), "-m", "pytest", "-q", "--toolselect", "cases/work.yaml"]
        timings.append(once(command, folder, url, codes=(1,)))
    growth_row("The pytest plugin, 100,000 answers against 10,000", small=timings[0], large=timings[1])


def write_log(folder, size):
    """A suite with no cases, and a log of so many model calls, each with the whole request."""
    rng = random.Random(0)
    vocabulary = _made_up_words(rng, 2000)
    suite = work.standard(3) | {"cases": []}
    work.write(folder, suite)
    tools = [{"type": "function", "function": tool} for tool in suite["tools"]]
    with (folder / "log.jsonl").open("w") as log:
        for _ in range(size):
            ask = f"Please use {rng.choice(suite['tools'])['name']} for {' '.join(rng.choices(vocabulary, k=8))}."
            messages = [{"role": "system", "content": suite["system"]}, {"role": "user", "content": ask}]
            request = {"model": work.MODEL, "messages": messages, "tools": tools}
            response = fast_provider.answer(json.dumps(request).encode(), rng)
            print(json.dumps({"request": request, "response": response}), file=log)
    return folder


def imports(toolselect, scratch, url):
    timings = []
    for size in (10_000, 100_000):
        folder = write_log(scratch / f"import-{size}", size)
        timings.append(once([toolselect, "import", "cases/work.yaml", "log.jsonl"], folder, url))
        (folder / "log.jsonl").unlink()
    name = "`import`, 100,000 model calls against 10,000"
    growth_row(name, small=timings[0], large=timings[1], most_megabytes=MOST_IMPORT_MEGABYTES)


def main():
    toolselect = product() / "toolselect"
    print("| Work | toolselect | Peers | Result | Goal | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, fast_provider.running() as url:
        for rows in (checks, plugin, imports):
            rows(toolselect, Path(name), url)


if __name__ == "__main__":
    main()
