"""Lists the tools of a Python module, in a child process."""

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
from toolselect.wording import excerpt

TARGET = re.compile(r"[\w.]+:[A-Za-z_][\w.]*")


def list_python_tools(spec: SourceSpec, suite_file: Path, environment: dict[str, str]) -> list[Json]:
    if not TARGET.fullmatch(spec.python or ""):
        raise InputError("python must be module:attribute, as in myagent.tools:TOOLS.")
    root = root_of(suite_file)
    with tempfile.TemporaryDirectory() as scratch:
        # The module may print, so the tools come back through a file.
        output = Path(scratch, "tools.json")
        # Bytecode is keyed on size and whole seconds, so any that we left could hide a quick edit.
        python = [sys.executable, "-P", "-B", "-m", "toolselect.suite.tools.python_child"]
        command = [*python, str(spec.python), str(output), *map(str, (suite_file.parent, root, root / "src"))]
        try:
            done = subprocess.run(
                command,
                cwd=root,
                env=environment | spec.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=spec.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"Importing {spec.python} took over {spec.timeout:g} s. Raise its timeout.") from None
        if not output.is_file():
            said = done.stderr.decode(errors="replace").strip().splitlines() or ["it ended the process"]
            raise InputError(
                f"Cannot read the tools of {spec.python}: {excerpt(said[-1], 600)} "
                "(It is imported by toolselect's own Python, with no provider key set.)"
            )
        tools: list[Json] = json.loads(output.read_text(encoding="utf-8"))
        return tools
