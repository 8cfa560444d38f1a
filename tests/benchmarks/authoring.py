"""Times the commands that write cases and descriptions, the sources beyond files, and folders of suites.

python -m tests.benchmarks.authoring
"""

import tempfile
from pathlib import Path

from tests.benchmarks import fast_provider, growth, work
from tests.benchmarks.timing import once, product

WRITER = f"openai-chat/{work.MODEL}"
AGENT = """
import json, os, sys, urllib.request
tools = [{"type": "function", "function": tool} for tool in json.load(open("tools.json"))]
body = {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": sys.argv[1]}], "tools": tools}
address = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
urllib.request.urlopen(urllib.request.Request(address, json.dumps(body).encode(), {"content-type": "application/json"}))
"""


def api(call):
    return ["python", "-c", f"import toolselect; toolselect.{call}"]


def draft(folder, size):
    work.write(folder, work.standard(3) | {"cases": []})
    yield "`draft`", ["toolselect", "draft", "--writer", WRITER, "--count", size, *work.NO_CAP]


def imports(folder, size):
    growth.write_log(folder / "command", size)
    growth.write_log(folder / "api", size)
    yield "`import`", ["toolselect", "import", "command/cases/work.yaml", "command/log.jsonl"]
    yield "`import`, from Python", api("import_cases('api/cases/work.yaml', 'api/log.jsonl')")


def tune(folder, size):
    suite = work.standard(3 * size)
    words = growth.made_up_asks(size)
    cases = [case | {"ask": f"{case['ask']} {more}"} for case, more in zip(suite["cases"], words, strict=True)]
    work.write(folder, suite | {"cases": cases, "sample": True})
    command = ["toolselect", "tune", "--writer", WRITER, *work.NO_CAP]
    yield "`tune`", command
    yield "`tune`, replayed", command
    yield "`tune`, replayed from Python", api(f"tune(writer='{WRITER}')")


def skills(folder, size):
    growth.write_tools(folder, "only skills", size)
    yield from _run_and_replay("skills")


def agent(folder, size):
    growth.write_tools(folder, "distinct", size, tools=None, system=None, agent={"command": "python app.py {ask}"})
    (folder / "app.py").write_text(AGENT)
    yield from _run_and_replay("an agent")


def _run_and_replay(source):
    yield f"`run`, with {source}", ["toolselect", "run"]
    yield f"`replay`, with {source}", ["toolselect", "replay"]


def suites(folder, size):
    text = (work.write(folder, work.standard(45)) / "cases/work.yaml").read_text()
    for number in range(1, size):
        (folder / f"cases/suite-{number}.yaml").write_text(text)
    yield "`run` on a folder", ["toolselect", "run", "cases"]
    yield "`replay` on a folder", ["toolselect", "replay", "cases"]
    yield "`replay` on a folder, as HTML", ["toolselect", "replay", "cases", "--format", "html"]
    yield "`replay` on a folder, from Python", api("replay('cases').tallies")


WORK = [
    (draft, "cases", 50, 5000),
    (imports, "model calls", 100, 10_000),
    (tune, "cases", 100, 5000),
    (skills, "skills and cases", 10, 1000),
    (agent, "tools and cases", 10, 1000),
    (suites, "suites of 45 answers", 2, 100),
]


def timings(steps, size, bin_folder, url):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        return {
            name: once([bin_folder / program, *words], folder, url).seconds
            for name, (program, *words) in steps(folder, size)
        }


def main():
    bin_folder = product()
    print("| Work | Of | Small | Large |\n|---|---|---|---|")
    with fast_provider.running() as url:
        for steps, unit, few, many in WORK:
            small, large = (timings(steps, size, bin_folder, url) for size in (few, many))
            for name in small:
                print(f"| {name} | {few} and {many:,} {unit} | {small[name]:.1f} s | {large[name]:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
