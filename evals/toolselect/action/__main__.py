import os
import secrets
import sys
import traceback
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from toolselect.action.checkout import at_head, fetch_lfs_from_base, merge_base
from toolselect.action.comment import keep_comment
from toolselect.action.fork import ConfinedFiles, load_from_fork
from toolselect.action.inputs import Inputs, read_inputs
from toolselect.errors import Exit, InputError, ToolselectError
from toolselect.jobs.compare.job import compare
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.several import SuiteResults
from toolselect.reports import render
from toolselect.reports.formats import markdown
from toolselect.reports.prose.blocks import Item, Items, Line, Section, SpanKind, Tone, span
from toolselect.running.options import Callbacks, SendOptions
from toolselect.running.session import Session
from toolselect.suite.finding import find_suites
from toolselect.suite.load import load_suite
from toolselect.suite.selection import Selection
from toolselect.wording import printable


class _Outcome(NamedTuple):
    verdict: str
    exit_code: Exit
    markdown: str


def main() -> int:
    # The log shows text from the pull request, which must not be taken for commands to the runner.
    resume_token = secrets.token_hex(16)
    print(f"::stop-commands::{resume_token}", flush=True)
    inputs = None
    try:
        inputs = read_inputs()
        outcome = _judge(inputs)
    except ToolselectError as error:
        outcome = _stopped(str(error), error.exit_code)
    except Exception as error:  # Python would exit with 1, which says that the edit regressed.
        # Its message could hold a key, so only its kind and its place are shown.
        print("".join(traceback.format_tb(error.__traceback__)))
        outcome = _stopped(f"An error in toolselect itself ({type(error).__name__}). Please report it, with the log.")
    print(f"{outcome.markdown}\n::{resume_token}::")
    _append("GITHUB_STEP_SUMMARY", outcome.markdown)
    _append("GITHUB_OUTPUT", f"verdict={outcome.verdict}\nexit-code={int(outcome.exit_code)}\n")
    if inputs is None:
        return outcome.exit_code
    if inputs.pull and inputs.comment:
        failure = keep_comment(inputs.pull.number, inputs.token, inputs.suite or "", outcome.markdown)
        if failure:
            print(f"::notice::No comment was written ({failure}). It needs pull-requests: write. See the job summary.")
    return outcome.exit_code if inputs.blocking else Exit.OK


def _stopped(message: str, exit_code: Exit = Exit.UNMEASURED) -> _Outcome:
    text = _warning("No verdict: toolselect stopped.", [message])
    return _Outcome(verdict="error", exit_code=exit_code, markdown=text)


def _judge(inputs: Inputs) -> _Outcome:
    comparison = _compare(inputs)
    text = render(comparison, "markdown")
    return _Outcome(verdict=comparison.verdict, exit_code=comparison.exit_code, markdown=text)


def _compare(inputs: Inputs) -> Comparison | SuiteResults:
    base = merge_base(inputs.pull, inputs.token) if inputs.pull else inputs.base
    if base is None:
        raise InputError("This event is no pull request. Give the input base, or pull-request and commit.")
    limits = SendOptions(max_cost=inputs.max_cost, max_requests=inputs.max_requests)
    callbacks = Callbacks(log=lambda text: print(printable(text)))
    if inputs.pull and inputs.distrusts_head:
        fetch_lfs_from_base(inputs.pull, base, inputs.token)
    with at_head(inputs.pull) if inputs.pull else nullcontext():
        if inputs.distrusts_head:
            files = find_suites(inputs.suite_names(), ConfinedFiles(Path.cwd()))
            load = partial(load_from_fork, live=inputs.live, base=base)
        else:
            files = find_suites(inputs.suite_names())
            load = partial(load_suite, sync=inputs.sync)
        with Session(limits if inputs.live else None, callbacks) as session:
            return compare(files, Selection(), session, load=load, base_name=base)


def _warning(heading: str, messages: list[str]) -> str:
    lines = "\n".join(messages).splitlines()
    items = [Item(span(line, SpanKind.UNCHANGED, 300)) for line in lines[:10]]
    return markdown.draw([Section("", [Line(heading, Tone.WARNING), Items(items)])])


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as stream:
        stream.write(text)


if __name__ == "__main__":
    sys.exit(main())
