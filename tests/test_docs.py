"""Runs the commands, suites and programs that the docs show, and checks their links and options."""

import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from tests.support.project import COMMAND, REPOSITORY
from tests.support.provider import call, text
from toolselect.cli import commands
from toolselect.core.hosts import HOSTS
from toolselect.jobs.check.findings import BLOCKED, RULES

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
CHANGELOG = REPOSITORY / "CHANGELOG.md"
# These pages also show the options of pytest and of the benchmarks.
DEVELOPER_PAGES = {"development.md", "performance.md"}
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    names = set()
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            names.update(parameter.opts, parameter.secondary_opts)
    return names


def command_words(line):
    return shlex.split(line.partition(" > ")[0], comments=True)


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
                if "mcp-server-git" in line and not shutil.which("mcp-server-git"):
                    pytest.skip("mcp-server-git is not on PATH")
                outcome = example(*command_words(line), code=None)
                assert outcome.code != 2, f"{line}\n{outcome.said}"


@pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists(), link
        if anchor:
            assert anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_commands_that_are_not_run_parse():
    lines = []
    for page in PAGES:
        for language, block in BLOCK.findall(page.read_text()):
            if language in ("shell", "yaml"):
                lines += re.findall(r"(?:^|run: )toolselect (.*)", block, re.MULTILINE)
    assert lines
    for line in lines:
        name, *arguments = command_words(line)
        commands.commands[name].make_context(name, arguments)


def test_the_reference_lists_exactly_the_options_of_each_command():
    reference = (REPOSITORY / "docs/commands.md").read_text()
    documented = {name: set() for name in re.findall(r"^\| \[?`([a-z]+)`\S* \|.*\|.*\|$", reference, re.MULTILINE)}
    for options, names in re.findall(r"^\| (`--.*?) \| (.*?) \|", reference, re.MULTILINE):
        for name in re.findall(r"`(\w+)`", names):
            documented[name].update(OPTION.findall(options))
    assert documented == {name: options_of(command) for name, command in commands.commands.items()}


@pytest.mark.parametrize(
    "page", [page for page in [*PAGES, CHANGELOG] if page.name not in DEVELOPER_PAGES], ids=lambda page: page.name
)
def test_every_option_in_the_text_exists(page):
    known = {"--help", "--version", "--toolselect"}
    for command in commands.commands.values():
        known |= options_of(command)
    for code in re.findall(r"`([^`]+)`", prose(page)):
        first_word = code.removeprefix("toolselect ").partition(" ")[0]
        if first_word in commands.commands:
            assert set(OPTION.findall(code)) <= options_of(commands.commands[first_word]), code
        elif first_word.startswith("--"):
            assert set(OPTION.findall(code)) <= known, code


def test_every_option_has_help_and_no_summary_is_cut_short(project):
    assert "...\n" not in project("--help").out.partition("Commands:")[2]
    for command in commands.commands.values():
        for parameter in command.params:
            if isinstance(parameter, click.Option):
                assert parameter.help, parameter.name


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
