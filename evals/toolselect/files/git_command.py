"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path


def git(folder: Path, *arguments: str, feed: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes | None:
    """What the command printed, or None if it failed. `feed` is its standard input."""
    # A stranger can commit a folder that looks like a bare repository, with a config that names programs to run.
    command = ["git", "--literal-pathspecs", "-c", "safe.bareRepository=explicit", *arguments]
    environment = {**os.environ, **(variables or {})}
    try:
        process = subprocess.run(command, cwd=folder, input=feed, env=environment, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    if process.returncode != 0:
        return None
    return process.stdout


def git_line(folder: Path, *arguments: str) -> str:
    """The one line that the command printed, or an empty string if it failed."""
    return os.fsdecode(git(folder, *arguments) or b"").strip()


def git_names(folder: Path, *arguments: str) -> list[str]:
    """The fields that a command with `-z` printed."""
    output = git(folder, *arguments) or b""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def is_shallow(folder: Path) -> bool:
    return git_line(folder, "rev-parse", "--is-shallow-repository") == "true"
