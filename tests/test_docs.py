"""Runs the commands, suites and programs that the docs show."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.project import COMMAND, REPOSITORY
from tests.support.provider import call, text
from toolselect.core.hosts import HOSTS
from toolselect.jobs.check.findings import BLOCKED, RULES

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def check_console(project, block):
    """The lines under a command must be in its output, in order. A line of dots stands for some left out."""
    command, _, shown = block.partition("\n")
    output = project(*shlex.split(command)[2:], code=None).out
    assert re.search(".*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", shown))), output, re.DOTALL), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_works_from_top_to_bottom(example, provider, page):
    for folder in ("cases", "recordings"):
        shutil.copytree(REPOSITORY / folder, example.root / folder, dirs_exist_ok=True)
    example.commit()
    example.command = COMMAND
    provider.script = lambda seen: call(next(iter(seen.tools))) if seen.tools and not seen.results else text()
    for language, block in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\S+\.(yaml|py))\n", block):
            example.write(named[1], block)
        elif language == "console":
            check_console(example, block)
        elif language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=example.root, env=example.env, check=True)
        elif language == "sh":
            for line in re.findall(r"^toolselect (.*)", block, re.MULTILINE):
                words = shlex.split(line.partition(" > ")[0], comments=True)
                if "mcp-server-git" in line and not shutil.which("mcp-server-git"):
                    pytest.skip("mcp-server-git is not on PATH")
                outcome = example(*words, code=None)
                assert outcome.code != 2, f"{line}\n{outcome.said}"
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_docs_list_every_host_and_rule():
    providers, checking = ((REPOSITORY / "docs" / name).read_text() for name in ("providers.md", "checking.md"))
    for name, host in HOSTS.items():
        assert re.search(rf"\| `{name}` \|.*{host.key_env or 'none'}.*{host.url_env}", providers), name
    assert [rule for rule in RULES if f"`{rule}`" not in checking] == [BLOCKED]


@pytest.mark.parametrize("name", [path.stem for path in sorted(REPOSITORY.glob("cases/*.yaml"))])
def test_the_committed_reports_are_current(project, name):
    for suffix, form in (("md", "markdown"), ("json", "json")):
        replayed = project("replay", REPOSITORY / f"cases/{name}.yaml", "--format", form).out
        assert replayed == (REPOSITORY / f"reports/{name}/report.{suffix}").read_text()


def test_the_tuned_example_replays_and_applies_with_no_request(project, provider):
    for folder in ("cases", "recordings"):
        shutil.copytree(REPOSITORY / folder, project.root / folder)
    report = project.json("tune", "cases/orders.yaml", "--writer", "ollama/smollm3-3b", "--apply").json
    assert (report["verdict"], report["uses"], report["applied"]) == ("improved", 1, ["cases/orders/tools.yaml"])
    assert provider.seen == []
