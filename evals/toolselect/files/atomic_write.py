"""Writes a whole file or nothing."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from toolselect.errors import ToolselectError


def save(path: Path, content: str | bytes) -> None:
    """Write to a temporary file and rename it, so that a crash never leaves half a file."""
    if isinstance(content, str):
        content = content.encode()
    # Threads share a process id, and so do containers that share a folder.
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as stream:
            # A private file stays private. A new file has no mode to copy, and some file systems have none.
            with suppress(OSError):
                shutil.copymode(path, temporary)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> ToolselectError:
    """The error to raise when a write to `path` has failed."""
    return ToolselectError(
        f"Cannot write to {path.parent}: {error.strerror}. Free some space or make the folder writable, "
        "then run the command again. Nothing already stored is lost."
    )
