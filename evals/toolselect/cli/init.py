from collections.abc import Sequence

import click

from toolselect.cli import options
from toolselect.errors import Exit


@click.command(
    "init",
    epilog=options.example(
        'toolselect init --agent "python app.py {ask}"',
        "toolselect init tools.json --model ollama/qwen3",
        'toolselect init --mcp "uvx mcp-server-git" --name git',
        "toolselect init --python myagent.tools:TOOLS",
        "toolselect init --example demo",
    ),
)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--agent",
    metavar="COMMAND|FILE",
    help="Your own program, with {ask} for the question, or a file with a request that it sent.",
)
@click.option("--mcp", multiple=True, metavar="COMMAND|URL", help="An MCP server.")
@click.option("--python", multiple=True, metavar="MODULE:ATTRIBUTE", help="Typed functions or pydantic models.")
@click.option("--server", metavar="NAME", help="Only this server of a client's mcpServers file.")
@click.option("--name", metavar="NAME", help="The suite becomes cases/NAME.yaml.")
@click.option("--model", "models", multiple=True, metavar="PROVIDER/MODEL", help="A model to list in the suite.")
@click.option("--example", type=click.Path(file_okay=False), help="Write the recorded example to this folder instead.")
def command(
    *,
    sources: Sequence[str],
    agent: str | None,
    mcp: Sequence[str],
    python: Sequence[str],
    server: str | None,
    name: str | None,
    models: Sequence[str],
    example: str | None,
) -> Exit:
    """Start a suite from your tools. Nothing is overwritten.

    A SOURCE is a file of tools, a glob, a folder of skills, a client's mcpServers file, a server's URL or command,
    or module:attribute.
    """
    import shlex
    from pathlib import Path

    from toolselect.cli import output
    from toolselect.core.location import display_path
    from toolselect.jobs import init
    from toolselect.jobs.init_sources import source_of
    from toolselect.wording import printable

    if example:
        path = shlex.quote(display_path(init.write_example(Path(example).absolute())))
        output.show(printable(f"Wrote the example with its recordings. Next: toolselect replay {path}\n"))
        return Exit.OK
    entries = [source_of(text, server) for text in sources]
    entries += [{"mcp": text} for text in mcp]
    entries += [{"python": text} for text in python]
    suite = init.write_suite(Path.cwd(), entries, name, models, agent=agent)
    for note in suite.notes:
        output.log(note)
    path = shlex.quote(display_path(suite.path))
    done = f"Wrote {path}, with {suite.size}."
    steps = f"Add some cases to it, or have them written: toolselect draft {path} --writer MODEL"
    output.show(printable(f"{done} {steps}\nThen run: toolselect check {path}\n"))
    return Exit.OK
