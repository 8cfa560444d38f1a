"""Runs the user's program against the listener, until it sends a request with tools."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from toolselect.errors import InputError
from toolselect.suite.agent.listener import Capture, Listener
from toolselect.suite.agent.processes import SECONDS_TO_END, ProcessTree, termination_as_interrupt
from toolselect.suite.agent.redirection import redirected
from toolselect.suite.spec import AgentSpec
from toolselect.suite.tools.mcp_server import VariableExpander, split_command
from toolselect.suite.traffic.masking import Masker
from toolselect.wording import count, excerpt, listing

PROBE = "Hello from toolselect"
"""What the program's user says. It has no character that a program would escape."""
_POLL_SECONDS = 0.02
_SECONDS_BETWEEN_LOOKS = 0.1
_LAST_BYTES_READ = 4000


class Outcome(NamedTuple):
    """One start of the program."""

    capture: Capture
    refused_hosts: list[str]


def run_program(spec: AgentSpec, folder: Path, environment: dict[str, str], masker: Masker) -> Outcome:
    """`environment` holds no provider's key. `masker` cleans what the program printed, for an error."""
    with termination_as_interrupt(), Listener() as listener, tempfile.TemporaryFile() as output:
        threading.Thread(target=listener.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            process = _start(spec, folder, environment, listener.address, output)
            tree = ProcessTree(process)
            listener.before_reply = tree.note_descendants
            try:
                has_ended = _wait(process, tree, listener, spec.timeout)
            finally:
                tree.stop()
        finally:
            listener.shutdown()
        refused_hosts = list(dict.fromkeys(listener.refused_hosts))
        if listener.capture:
            return Outcome(listener.capture, refused_hosts)
        ending = f"ended with exit code {process.returncode}" if has_ended else f"ran for {spec.timeout:g} s"
        said = masker.text(_last_lines(output))
        message = f"The agent {ending} and sent no request with tools. {_cause(listener, has_ended=has_ended)}"
        raise InputError(f"{message} It said: {excerpt(said, 600)}" if said else message)


def _start(
    spec: AgentSpec, folder: Path, environment: dict[str, str], address: str, output: IO[bytes]
) -> subprocess.Popen[bytes]:
    variables = redirected(environment, address, spec.allow)
    expander = VariableExpander(variables)

    def fill(text: str) -> str:
        return expander.expand(text).replace("{ask}", PROBE).replace("{url}", f"http://{address}")

    words = split_command(spec.command, of="agent")
    variables |= {name: fill(value) for name, value in spec.env.items()}
    with tempfile.TemporaryFile() as typed:
        if not takes_ask(spec):
            typed.write(f"{PROBE}\n".encode())
            typed.seek(0)
        try:
            return subprocess.Popen(
                list(map(fill, words)),
                cwd=folder,
                env=variables | {"PWD": str(folder)},
                stdin=typed,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(
                f"Cannot start the agent: {words[0]}: {error.strerror}. The command runs in the folder that holds "
                "recordings/, with no shell. For another virtual environment, write .venv/bin/python."
            ) from error


def takes_ask(spec: AgentSpec) -> bool:
    """Whether the command or its environment has a place for the user's words. Otherwise they are typed in."""
    return "{ask}" in str(spec.command) or any("{ask}" in value for value in spec.env.values())


def _wait(process: subprocess.Popen[bytes], tree: ProcessTree, listener: Listener, timeout: float) -> bool:
    """Returns whether the program ended by itself."""
    deadline = time.monotonic() + timeout
    while process.poll() is None and time.monotonic() < deadline:
        tree.note_descendants()
        if listener.has_captured.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_TO_END)
            break
    return process.poll() is not None


def _cause(listener: Listener, *, has_ended: bool) -> str:
    if listener.refused_hosts:
        return (
            f"It tried to reach {listing(dict.fromkeys(listener.refused_hosts))}, which was refused. If that is its "
            "model, make it take the address from OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL, or "
            "pass it {url}. If it needs that host to start, list the host under allow."
        )
    if listener.unanswered:
        return f"It asked for {listing(dict.fromkeys(listener.unanswered))}, which toolselect does not answer."
    if listener.side_requests:
        return f"It sent {count(listener.side_requests, 'request')} without tools. Start the agent that has them."
    if not has_ended:
        return "The command must ask the agent one question. If it only starts slowly, raise timeout."
    return "The command must ask the agent one question, which it gets in place of {ask}."


def _last_lines(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _LAST_BYTES_READ))
    lines = [line.strip() for line in output.read().decode(errors="replace").splitlines() if line.strip()]
    errors = [line for line in lines if "Error" in line.partition(":")[0] and not line.startswith(("at ", "raise "))]
    return errors[-1] if errors else " ".join(lines[-3:])
