import click

from toolselect.cli import options


@click.command("schema", epilog=options.example("toolselect schema > cases/suite.schema.json"))
def command() -> None:
    """Print the JSON Schema of a suite file, for editors."""
    from toolselect.cli import output
    from toolselect.suite.editor_schema import editor_schema

    output.show(editor_schema())
