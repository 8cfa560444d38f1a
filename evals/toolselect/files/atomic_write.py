"""Writes a whole file or nothing."""

import os
from contextlib import suppress
from pathlib import Path

from toolselect.errors import ToolselectError


def save(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> ToolselectError:
    return ToolselectError(
        f"Cannot write to {path.parent}: {error.strerror}. Free some space or make the folder writable, "
        "then run the command again. Nothing already stored is lost."
    )
