from typing import Any

import click

from toolselect.cli import options


@click.command(
    "init",
    epilog=options.example(
        "toolselect init tools.json --model ollama/qwen3",
        'toolselect init --mcp "uvx mcp-server-git" --name git',
        "toolselect init --python myagent.tools:TOOLS",
        "toolselect init --example demo",
    ),
)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--mcp", multiple=True, metavar="COMMAND|URL", help="An MCP server.")
@click.option("--python", multiple=True, metavar="MODULE:ATTRIBUTE", help="Typed functions or pydantic models.")
@click.option("--server", metavar="NAME", help="Which server of a client's mcpServers file.")
@click.option("--name", metavar="NAME", help="The suite becomes cases/NAME.yaml.")
@click.option("--model", "models", multiple=True, metavar="PROVIDER/MODEL", help="A model to list in the suite.")
@click.option("--example", type=click.Path(file_okay=False), help="Write the recorded example to this folder instead.")
def command(**given: Any) -> None:
    """Start a suite from your tools. Nothing is overwritten.

    A SOURCE is a file of tools, a glob, a client's mcpServers file, a server's URL or command, or module:attribute.
    """
    import shlex
    from pathlib import Path

    from toolselect.cli import output
    from toolselect.core.location import display_path
    from toolselect.jobs import init
    from toolselect.wording import count, printable

    if given["example"]:
        path = shlex.quote(display_path(init.write_example(Path(given["example"]).absolute())))
        output.show(printable(f"Wrote the example with its recordings. Next: toolselect replay {path}\n"))
        return
    sources = [init.source_of(text, given["server"]) for text in given["sources"]]
    sources += [{kind: text} for kind in ("mcp", "python") for text in given[kind]]
    suite = init.write_suite(Path.cwd(), sources, given["name"], given["models"])
    for note in suite.notes:
        output.tell(note)
    path = shlex.quote(display_path(suite.path))
    done = f"Wrote {path}, with {count(len(suite.tools), 'tool')}."
    output.show(printable(f"{done} Add some cases to it, then run: toolselect check {path}\n"))
