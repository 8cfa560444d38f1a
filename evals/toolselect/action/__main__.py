import os
import secrets
import sys
from contextlib import nullcontext
from pathlib import Path

from toolselect.action.checkout import ConfinedFiles, at_head, merge_base
from toolselect.action.comment import keep_comment
from toolselect.action.inputs import Inputs, read_inputs
from toolselect.core.secrets import OWN_KEY_PREFIX
from toolselect.errors import InputError, ToolselectError
from toolselect.files.disk import DISK
from toolselect.jobs.compare.job import compare
from toolselect.jobs.compare.result import Comparison
from toolselect.reports import render
from toolselect.reports.formats import markdown
from toolselect.reports.prose.blocks import Item, Items, Line, Section, SpanKind, Tone, span
from toolselect.running.options import SendOptions
from toolselect.suite.load import find_suite, load_suite
from toolselect.suite.selection import Selection
from toolselect.wording import printable


def main() -> int:
    try:
        inputs = read_inputs()
    except InputError as error:
        print(f"::error::{error}")
        return error.exit_code
    # The log shows text from the pull request, which must not be taken for commands to the runner.
    pause = secrets.token_hex(16)
    print(f"::stop-commands::{pause}", flush=True)
    try:
        comparison = _compare(inputs)
    except ToolselectError as error:
        verdict, code, report = "error", error.exit_code, _listed("No verdict: toolselect stopped.", [str(error)])
    else:
        verdict, code, report = comparison.verdict, comparison.exit_code, render(comparison, "markdown")
        if problems := comparison.sending.problems:
            report += "\n" + _listed("Cut short: some answers could not be bought.", problems)
    print(f"{report}\n::{pause}::")
    _append("GITHUB_STEP_SUMMARY", report)
    _append("GITHUB_OUTPUT", f"verdict={verdict}\nexit-code={int(code)}\n")
    if (
        inputs.pull
        and inputs.comment
        and (why := keep_comment(inputs.pull.number, inputs.token, inputs.suite or "", report))
    ):
        print(f"::notice::No comment was written ({why}). It needs pull-requests: write. See the job summary.")
    return code if inputs.blocking else 0


def _compare(inputs: Inputs) -> Comparison:
    base = merge_base(inputs.pull) if inputs.pull else inputs.base
    if base is None:
        raise InputError("This event is no pull request. Give the input base.")
    live = SendOptions(
        max_cost=inputs.max_cost, max_requests=inputs.max_requests, log=lambda text: print(printable(text))
    )
    with at_head(inputs.pull) if inputs.pull else nullcontext():
        files = ConfinedFiles(Path.cwd()) if inputs.distrusts_head else DISK
        suite = load_suite(find_suite(inputs.suite), files, sync=inputs.sync and not inputs.distrusts_head)
        if inputs.distrusts_head:
            for name in [name for name in os.environ if name.startswith(OWN_KEY_PREFIX)]:
                del os.environ[name]
            if inputs.live and any(model.base_url or model.api_key_env for model in suite.models):
                raise InputError("A fork's suite is not run live with a base_url or api_key_env. Record it yourself.")
        return compare(suite, Selection(), base, live if inputs.live else None)


def _listed(heading: str, messages: list[str]) -> str:
    lines = [Item(span(line, SpanKind.UNCHANGED, 300)) for message in messages for line in message.splitlines()]
    return markdown.draw([Section("", [Line(heading, Tone.WARNING), Items(lines[:10])])])


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as stream:
        stream.write(text)


if __name__ == "__main__":
    sys.exit(main())
