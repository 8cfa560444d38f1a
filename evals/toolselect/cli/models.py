import click

from toolselect.cli import options

_WIRE_NAMES = {
    "chat": "Chat",
    "responses": "Responses",
    "anthropic": "Messages",
    "gemini": "generateContent",
    "bedrock": "Converse",
}


@click.command("models", epilog=options.example("toolselect models"))
def command() -> None:
    """List the providers, and which of them have a key set."""
    from toolselect.cli import output
    from toolselect.core.hosts import HOSTS
    from toolselect.providers.endpoint import provider_key
    from toolselect.reports.formats.terminal import draw
    from toolselect.reports.prose.blocks import Line, Section, Table

    rows = [
        [name, _WIRE_NAMES[host.wire], host.key_env or "", "set" if provider_key(host) else _unset(host.local)]
        for name, host in HOSTS.items()
    ]
    table = Table(["Provider", "Wire format", "Key", "State"], rows)
    output.show(draw([Section("", [table, Line("Name a model as provider/model, as in ollama/qwen3.")])]))


def _unset(is_local: bool) -> str:
    return "needs none" if is_local else "missing"
