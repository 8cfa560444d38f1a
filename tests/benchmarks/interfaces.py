"""Times every command, format, the Python API and the pytest plugin, on small and large inputs.

python -m tests.benchmarks.interfaces [INPUT...]
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import fast_provider, work
from tests.benchmarks.timing import once, product

FORMATS = ("terminal", "json", "markdown", "html", "junit", "csv")
ANY = (0, 1, 3)


def inputs():
    found = {"small": work.standard(45), "shuffled": work.standard(3600) | {"order": "shuffled"}}
    steps = work.standard(3600)
    results = {tool["name"]: "Nothing." for tool in steps["tools"]}
    found["steps"] = steps | {"steps": 3, "results": results, "cases": [c | {"goal": "stop"} for c in steps["cases"]]}
    if shared := os.environ.get("TOOLSELECT_SHARED"):
        data, base = Path(shared).resolve() / "data", {"system": "Help.", "models": steps["models"]}
        columns = {"ask": "Test Prompt", "expect": "Tool Name"}
        table = {"file": str(data / "cases/azure/requests.csv"), "columns": columns, "exclude": "redis_create"}
        found["azure"] = base | {"tools": str(data / "cases/azure/tools.mcp.json"), "cases": [table]}
        found["search"] = found["azure"] | {"search": "bm25"}
        found["bfcl"] = base | {"cases": str(data / "cases/bfcl/*.json")}
        asks = [{"id": f"c{index}", "ask": f"Request {index}", "expect": "API-get-user"} for index in range(200)]
        found["notion"] = base | {"tools": str(data / "toolsets/notion.mcp.json"), "cases": asks}
    return found | {"10,000": work.standard(10_000), "100,000": work.standard(100_000)}


def page_seconds(folder):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto((folder / "reports/work/report.html").as_uri())
        page.locator("#grid button").first.wait_for()
        return time.perf_counter() - start


def timings(bin_folder, folder, suite, url):
    toolselect, python = bin_folder / "toolselect", bin_folder / "python"

    def seconds(*command):
        return once(command, folder, url, ANY).seconds

    yield "run --dry-run", seconds(toolselect, "run", "--dry-run")
    yield "run", seconds(toolselect, "run", *work.NO_CAP)
    for name in FORMATS:
        yield f"replay, {name}", seconds(toolselect, "replay", "--format", name)
    seconds(toolselect, "replay", "--format", "html", "--save")
    yield "the page opens", page_seconds(folder)
    yield "check", seconds(toolselect, "check")
    first = once([toolselect, "replay", "--format", "csv"], folder, url).output.split("\n")[1].split(",")[2]
    yield "show", seconds(toolselect, "show", first)
    yield "prune", seconds(toolselect, "prune")
    yield "API, to a DataFrame", seconds(python, "-c", "import toolselect; toolselect.replay().answers")
    yield "pytest plugin", seconds(python, "-m", "pytest", "-q", "--toolselect", "cases/work.yaml")
    for command in ("init -b main", "add cases recordings", "commit -m base"):
        seconds("git", *command.split())
    work.write(folder, suite | {"system": "Edited."})
    yield "replay, stale", seconds(toolselect, "replay")
    yield "compare --live", seconds(toolselect, "compare", "--live", *work.NO_CAP)
    yield "compare", seconds(toolselect, "compare")


def main(names):
    bin_folder, table = product(), {}
    chosen = {name: suite for name, suite in inputs().items() if not names or name in names}
    with fast_provider.running() as url:
        for name, suite in chosen.items():
            with tempfile.TemporaryDirectory() as scratch:
                for step, seconds in timings(bin_folder, work.write(Path(scratch), suite), suite, url):
                    table.setdefault(step, []).append(f"{seconds:.1f}")
            print(f"timed {name}", file=sys.stderr)
    print(f"| Seconds | {' | '.join(chosen)} |\n|---|{'---|' * len(chosen)}")
    for step, cells in table.items():
        print(f"| {step} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
