"""The `models` command."""

from typing import TYPE_CHECKING

import click

from toolselect.cli import options

if TYPE_CHECKING:
    from toolselect.core.hosts import Host


@click.command("models", epilog=options.example("toolselect models"))
@options.env_file
def command() -> None:
    """List the providers, and which of them have a key set."""
    from toolselect.cli import output
    from toolselect.core.hosts import HOSTS
    from toolselect.providers.wires import WIRES
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.blocks import Line, Section, Table

    rows = []
    for name, host in HOSTS.items():
        rows.append([name, WIRES[host.wire].display_name, host.key_env or "", _key_state(host)])
    table = Table(["Provider", "Wire format", "Key", "State"], rows)
    output.show(draw([Section("", [table, Line("Name a model as provider/model, as in ollama/qwen3.")])]))


def _key_state(host: "Host") -> str:
    from toolselect.providers.environment import variable
    from toolselect.providers.request_headers import key_variable
    from toolselect.providers.sign_in import is_set_up

    if variable(key_variable(host)):
        return "set"
    if host.local:
        return "needs none"
    if host.cloud and is_set_up(host.cloud):
        return "signs in"
    return "missing"
