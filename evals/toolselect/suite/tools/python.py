"""Lists the tools of a Python module, by running `python_child.py` in a child process."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from toolselect.core.json_values import Json
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.suite.spec import SourceSpec
from toolselect.suite.tools.frameworks import AGENT_LINE
from toolselect.wording import excerpt

_CHILD_MODULE = "toolselect.suite.tools.python_child"


def is_python_target(text: str) -> bool:
    """Whether the text has the form `module:attribute`."""
    return re.fullmatch(r"[\w.]+:[A-Za-z_][\w.]*", text) is not None


def list_python_tools(spec: SourceSpec, suite_file: Path, environment: dict[str, str]) -> list[Json]:
    target = spec.python or ""
    if not is_python_target(target):
        raise InputError("python must be module:attribute, as in myagent.tools:TOOLS.")
    with tempfile.TemporaryDirectory() as scratch:
        # The module may print, so the tools come back through a file.
        output = Path(scratch, "tools.json")
        try:
            process = subprocess.run(
                _child_command(target, output, suite_file),
                cwd=root_of(suite_file),
                env=environment | spec.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=spec.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"Importing {target} took over {spec.timeout:g} s. Raise its timeout.") from None
        if not output.is_file():
            raise _import_failed(target, process.stderr)
        tools: list[Json] = json.loads(output.read_text(encoding="utf-8"))
        return tools


def _child_command(target: str, output: Path, suite_file: Path) -> list[str]:
    root = root_of(suite_file)
    import_folders = [str(suite_file.parent), str(root), str(root / "src")]
    # -P keeps the user's files from shadowing the child's own imports.
    # -B writes no bytecode, which is keyed on size and whole seconds, and so could hide a quick edit.
    return [sys.executable, "-P", "-B", "-m", _CHILD_MODULE, target, str(output), *import_folders]


def _import_failed(target: str, stderr: bytes) -> InputError:
    lines = stderr.decode(errors="replace").strip().splitlines()
    cause = lines[-1] if lines else "it ended the process"
    message = f"Cannot read the tools of {target}: {excerpt(cause, 600)}"
    if AGENT_LINE in cause:
        return InputError(message)
    message += " (It is imported by toolselect's own Python, with no provider key set.)"
    if cause.startswith("ModuleNotFoundError"):
        message += f" If it needs a framework or another environment, name your program instead, as in {AGENT_LINE}"
    return InputError(message)
